package subnet

import "github.com/isrsim/isrsim/internal/ib/mad"

// PKeyCapacity returns the length of the port's partition table.
func (p *Port) PKeyCapacity() int {
	if p.EndPort() == p {
		return int(p.Node.Info.PartitionCap())
	}
	return int(p.Node.Switch.Info.PartitionEnforcementCap())
}

// PKeyModifier returns the attribute modifier of the block that starts at an index.
func (p *Port) PKeyModifier(first int) uint32 {
	modifier := uint32(first / mad.PKeyBlockSize)
	if p.Node.Switch != nil {
		modifier |= uint32(p.Number) << 16
	}
	return modifier
}

// PKeyBlock fills in the block of a partition table that starts at an index.
func PKeyBlock(block mad.Words, table []mad.PKey, first int) {
	clear(block)
	for index := first; index < min(len(table), first+mad.PKeyBlockSize); index++ {
		block.Set(index-first, uint16(table[index]))
	}
}

// Rate returns the nominal rate at which the port runs.
func (p *Port) Rate() mad.Rate { return mad.RateOf(p.Gbps()) }

// Gbps is the same rate as a number.
func (p *Port) Gbps() float64 { return p.Info.Speed().Gbps(p.Info.WidthActive()) }

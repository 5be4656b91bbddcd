package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Table sizes of the InfiniScale III and InfiniHost generation.
const (
	adapterPKeys         = 64
	switchPort0PKeys     = 8
	switchPortPKeys      = 32
	adapterGUIDs         = 32
	vlArbitrationEntries = 8
)

// VL arbitration blocks: the first halves of the low and the high priority table.
const (
	lowPriorityBlock  = 1
	highPriorityBlock = 3
)

type slToVL [8]byte

// portTables are allocated when first written; most ports keep the defaults.
type portTables struct {
	aliasGUIDs [adapterGUIDs]mad.GUID
	// slToVL is by input port on a switch.
	slToVL      map[uint8]slToVL
	arbitration map[uint32][2 * vlArbitrationEntries]byte
}

func newPortTables() portTables {
	return portTables{slToVL: map[uint8]slToVL{}, arbitration: map[uint32][2 * vlArbitrationEntries]byte{}}
}

var untouchedTables portTables

func (a *Agent) tables(port *fabric.Port, forWriting bool) *portTables {
	registers := a.registers(port)
	if registers.tables == nil {
		if !forWriting {
			return &untouchedTables
		}
		registers.tables = new(newPortTables())
	}
	return registers.tables
}

func (a *Agent) guidCapacity() uint8 {
	if a.node.IsSwitch() {
		return 1
	}
	return adapterGUIDs
}

func (a *Agent) guidInfo(r request) mad.Status {
	capacity := int(a.guidCapacity())
	first := int(r.modifier()) * mad.GUIDBlockSize
	if first >= capacity {
		return mad.StatusInvalidField
	}
	block, tables := mad.GUIDInfo(r.data()), a.tables(r.at, r.isSet())
	for i := range mad.GUIDBlockSize {
		index := first + i
		if r.isSet() && index < capacity {
			tables.aliasGUIDs[index] = block.At(i)
		}
		block.Set(i, tables.aliasGUIDs[index])
	}
	if first == 0 {
		block.Set(0, a.PortGUID(r.at))
	}
	return mad.StatusOK
}

func (a *Agent) pkeyCapacity(port *fabric.Port) int {
	switch {
	case !a.node.IsSwitch():
		return adapterPKeys
	case port.Number() == 0:
		return switchPort0PKeys
	default:
		return switchPortPKeys
	}
}

// portInModifier returns the port in the modifier's upper half, which only a switch looks at.
func (a *Agent) portInModifier(r request) *fabric.Port {
	if a.node.IsSwitch() {
		return a.node.Port(int(r.modifier() >> 16))
	}
	return r.at
}

func (a *Agent) pkeyTable(r request) mad.Status {
	port, first := a.portInModifier(r), int(r.modifier()&0xffff)*mad.PKeyBlockSize
	if port == nil || first >= a.pkeyCapacity(port) {
		return mad.StatusInvalidField
	}
	block := mad.Words(r.data())
	if r.isSet() && first == 0 && mad.PKey(block.At(0)) != port.PKey(0) {
		defer a.Reconfigured.Emit(port)
	}
	for i := range mad.PKeyBlockSize {
		if r.isSet() && first+i < a.pkeyCapacity(port) {
			port.SetPKey(first+i, mad.PKey(block.At(i)))
		}
		block.Set(i, uint16(port.PKey(first+i)))
	}
	return mad.StatusOK
}

func (a *Agent) slToVLTable(r request) mad.Status {
	out, in := r.at, uint8(0)
	if a.node.IsSwitch() {
		out, in = a.node.Port(int(r.modifier()&0xff)), uint8(r.modifier()>>8)
		if out == nil || a.node.Port(int(in)) == nil {
			return mad.StatusInvalidField
		}
	}
	tables := a.tables(out, r.isSet())
	if r.isSet() {
		tables.slToVL[in] = slToVL(r.data())
	}
	table, written := tables.slToVL[in]
	if !written {
		// Assumed: service levels are dealt round the data lanes.
		for i := range table {
			table[i] = byte(2*i%a.Identity.DataVLs<<4 | (2*i+1)%a.Identity.DataVLs)
		}
	}
	clear(r.data())
	copy(r.data(), table[:])
	return mad.StatusOK
}

func (a *Agent) vlArbitration(r request) mad.Status {
	port, block := r.at, r.modifier()>>16
	if a.node.IsSwitch() {
		port = a.node.Port(int(r.modifier() & 0xffff))
	}
	if port == nil || block != lowPriorityBlock && block != highPriorityBlock {
		return mad.StatusInvalidField
	}
	tables := a.tables(port, r.isSet())
	if r.isSet() {
		tables.arbitration[block] = [2 * vlArbitrationEntries]byte(r.data())
	}
	table, written := tables.arbitration[block]
	if !written {
		// Assumed: every lane has the same weight, at low priority.
		for entry := range vlArbitrationEntries {
			table[2*entry] = byte(entry % a.Identity.DataVLs)
			if block == lowPriorityBlock {
				table[2*entry+1] = 1
			}
		}
	}
	clear(r.data())
	copy(r.data(), table[:])
	return mad.StatusOK
}

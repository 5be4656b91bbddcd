package sa

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// keyOf returns a port's own key for a partition, or 0 if it is no member.
func keyOf(port *subnet.Port, partition mad.PKey) mad.PKey {
	if index := slices.IndexFunc(port.PKeys, (partition | mad.FullMember).Admits); index >= 0 {
		return port.PKeys[index]
	}
	return 0
}

// commonKey returns a's key for the lowest partition in which it can talk to b, or 0.
func commonKey(a, b *subnet.Port) mad.PKey {
	var lowest mad.PKey
	for _, key := range a.PKeys {
		if (lowest == 0 || key.Base() < lowest.Base()) && slices.ContainsFunc(b.PKeys, key.Admits) {
			lowest = key
		}
	}
	return lowest
}

// acquainted reports whether one end port may learn of another (IBA 15.4.1).
func acquainted(a, b *subnet.Port) bool { return a == b || commonKey(a, b) != 0 }

func (s *Server) pkeyRecords(r *request) mad.Status {
	if !r.trusted {
		return mad.SARequestInvalid
	}
	found := r.portSearch(mad.PKeyLayout, mad.PKeyRecordPort)
	record := mad.TableRecord(found.record)
	var blocks []portBlock
	for port := range s.namedPorts(r) {
		mad.Record(record).SetLID(port.EndPort().LID)
		record.SetPKeyPort(port.Number)
		for first := 0; first < port.PKeyCapacity(); first += mad.PKeyBlockSize {
			record.SetBlockNumber(uint16(first / mad.PKeyBlockSize))
			if !found.at(port).matches(mad.TableIndexSize) {
				continue
			}
			block := portBlock{index: [mad.TableIndexSize]byte(record), port: port, modifier: port.PKeyModifier(first)}
			// Sweeps pass over the tables of ports between switches.
			if port.PKeys != nil {
				block.known = make([]byte, mad.SMPDataSize)
				subnet.PKeyBlock(block.known, port.PKeys, first)
			}
			blocks = append(blocks, block)
		}
		if len(blocks) > maxProbes {
			return mad.SANoResources
		}
	}
	return s.offerBlocks(found, mad.AttrPKeyTable, blocks)
}

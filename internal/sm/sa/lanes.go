package sa

import (
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

// The manager leaves the virtual lane tables as the chips have them, and a
// switch has one for each pair of ports. So they are read when somebody asks.

// laneTable is a block that a query calls for.
type laneTable struct {
	index    [mad.TableIndexSize]byte
	port     *subnet.Port
	modifier uint32
	// empty is a block beyond the port's capacity.
	empty bool
}

func (s *Server) slToVLRecords(r *request) mad.Status {
	found := r.search(mad.SLToVLLayout, mad.RecordLID)
	record := mad.TableRecord(found.record)
	var tables []laneTable
	for out := range s.namedPorts(r) {
		inputs, output := 1, uint8(0)
		if out.Node.Switch != nil {
			inputs, output = len(out.Node.Ports), out.Number
		}
		mad.Record(record).SetLID(out.EndPort().LID)
		record.SetOutputPort(output)
		for input := range inputs {
			record.SetInputPort(uint8(input))
			if (input == 0 || input != int(output)) && found.matches(mad.TableIndexSize) {
				tables = append(tables, laneTable{index: [mad.TableIndexSize]byte(record), port: out, modifier: uint32(input)<<8 | uint32(output)})
			}
		}
		if len(tables) > maxProbes {
			return mad.SANoResources
		}
	}
	return s.readLaneTables(found, mad.AttrSLToVLTable, tables)
}

func (s *Server) arbitrationRecords(r *request) mad.Status {
	const entriesInBlock = 32
	found := r.search(mad.VLArbitrationLayout, mad.RecordLID)
	record := mad.TableRecord(found.record)
	var tables []laneTable
	for port := range s.namedPorts(r) {
		mad.Record(record).SetLID(port.EndPort().LID)
		record.SetArbitrationPort(port.Number)
		low, high := port.Info.VLArbitrationLowCap(), port.Info.VLArbitrationHighCap()
		for index, exists := range []bool{low > 0, low > entriesInBlock, high > 0, high > entriesInBlock} {
			record.SetArbitrationBlock(uint8(index + 1))
			if found.matches(mad.TableIndexSize) {
				tables = append(tables, laneTable{[mad.TableIndexSize]byte(record), port, uint32(index+1)<<16 | uint32(port.Number), !exists})
			}
		}
		if len(tables) > maxProbes {
			return mad.SANoResources
		}
	}
	return s.readLaneTables(found, mad.AttrVLArbitration, tables)
}

// readLaneTables offers each table that its port hands over.
func (s *Server) readLaneTables(found search, attribute mad.Attribute, tables []laneTable) mad.Status {
	record := mad.TableRecord(found.record)
	for _, table := range tables {
		clear(record)
		copy(record, table.index[:])
		if !table.empty {
			block, delay := s.ask(table.port, attribute, table.modifier, nil)
			if block == nil {
				continue
			}
			found.delay = max(found.delay, delay)
			copy(record.Block(), block)
		}
		if !found.offer() {
			break
		}
	}
	return mad.StatusOK
}

package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

// The manager leaves the virtual lane tables as the chips have them, and a
// switch has one for each pair of ports. So they are read when somebody asks.

func (s *Server) slToVLRecords(r *request) mad.Status {
	found := r.portSearch(mad.SLToVLLayout, mad.SLToVLRecordPorts)
	record := mad.TableRecord(found.record)
	var blocks []portBlock
	for out := range s.namedPorts(r) {
		inputs, output := 1, uint8(0)
		if out.Node.Switch != nil {
			inputs, output = len(out.Node.Ports), out.Number
		}
		mad.Record(record).SetLID(out.EndPort().LID)
		record.SetOutputPort(output)
		for input := range inputs {
			record.SetInputPort(uint8(input))
			if found.at(out).matches(mad.TableIndexSize) {
				blocks = append(blocks, portBlock{index: [mad.TableIndexSize]byte(record), port: out, modifier: uint32(input)<<8 | uint32(output)})
			}
		}
		if len(blocks) > maxProbes {
			return mad.SANoResources
		}
	}
	return s.offerBlocks(found, mad.AttrSLToVLTable, blocks)
}

func (s *Server) arbitrationRecords(r *request) mad.Status {
	const entriesInBlock = 32
	found := r.portSearch(mad.VLArbitrationLayout, mad.VLArbitrationRecordPort)
	record := mad.TableRecord(found.record)
	var blocks []portBlock
	for port := range s.namedPorts(r) {
		mad.Record(record).SetLID(port.EndPort().LID)
		record.SetArbitrationPort(port.Number)
		low, high := port.Info.VLArbitrationLowCap(), port.Info.VLArbitrationHighCap()
		for index, exists := range []bool{low > 0, low > entriesInBlock, high > 0, high > entriesInBlock} {
			record.SetArbitrationBlock(uint8(index + 1))
			var known []byte
			if !exists {
				known = []byte{}
			}
			if found.at(port).matches(mad.TableIndexSize) {
				blocks = append(blocks, portBlock{[mad.TableIndexSize]byte(record), port, uint32(index+1)<<16 | uint32(port.Number), known})
			}
		}
		if len(blocks) > maxProbes {
			return mad.SANoResources
		}
	}
	return s.offerBlocks(found, mad.AttrVLArbitration, blocks)
}

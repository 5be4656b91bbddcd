package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

func (s *Server) linearRecords(r *request) mad.Status {
	found := r.search(mad.LinearLayout, mad.RecordLID)
	record := mad.TableRecord(found.record)
	if blocks := len(s.topology.ByLID) / mad.LinearBlockSize; r.table && r.components == 0 &&
		len(s.topology.Switches)*blocks*len(record) > maxAnswerBytes {
		return mad.SANoResources
	}
	for port := range s.named(r) {
		if port.Node.Switch == nil {
			continue
		}
		mad.Record(record).SetLID(port.LID)
		table := port.Node.Switch.Linear
		for block := range len(table) / mad.LinearBlockSize {
			record.SetBlockNumber(uint16(block))
			if !found.matches(mad.TableIndexSize) {
				continue
			}
			copy(record.Block(), table[block*mad.LinearBlockSize:])
			if !found.offer() {
				return mad.StatusOK
			}
		}
	}
	return mad.StatusOK
}

func (s *Server) multicastRecords(r *request) mad.Status {
	found := r.search(mad.MulticastLayout, mad.RecordLID)
	record := mad.TableRecord(found.record)
	for port := range s.named(r) {
		if port.Node.Switch == nil {
			continue
		}
		mad.Record(record).SetLID(port.LID)
		positions := port.Node.MulticastPositions()
		for index, block := range port.Node.Switch.Multicast.Blocks {
			record.SetBlockNumber(uint16(index / positions))
			record.SetPosition(uint8(index % positions))
			copy(record.Block(), block[:])
			if !found.offer() {
				return mad.StatusOK
			}
		}
	}
	return mad.StatusOK
}

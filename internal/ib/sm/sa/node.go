package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

func (s *Server) nodeRecords(r *request) mad.Status {
	found := r.search(mad.NodeLayout, mad.RecordLID)
	record := mad.NodeRecord(found.record)
	for port := range s.named(r) {
		clear(record)
		mad.Record(record).SetLID(port.LID)
		copy(record.Info(), port.Node.Info)
		record.Info().SetPortGUID(port.GUID)
		record.Info().SetLocalPort(port.Number)
		copy(record.Description(), port.Node.Description)
		if !found.offer() {
			break
		}
	}
	return mad.StatusOK
}

package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

func (s *Server) switchRecords(r *request) mad.Status {
	found := r.search(mad.SwitchInfoLayout, mad.RecordLID)
	for port := range s.named(r) {
		if port.Node.Switch == nil {
			continue
		}
		mad.Record(found.record).SetLID(port.LID)
		copy(mad.SwitchInfoRecord(found.record).Info(), port.Node.Switch.Info)
		if !found.offer() {
			break
		}
	}
	return mad.StatusOK
}

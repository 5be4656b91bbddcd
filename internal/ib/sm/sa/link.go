package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

func (s *Server) linkRecords(r *request) mad.Status {
	found := r.search(mad.LinkLayout, mad.RecordLID|mad.LinkRecordToLID)
	record := mad.LinkRecord(found.record)
	to := s.topology.At(mad.LinkRecord(r.data).ToLID())
	for port := range s.namedPorts(r) {
		if port.Peer == nil {
			continue
		}
		far := port.Peer.EndPort()
		if r.components.Has(mad.LinkRecordToLID) && far != to || !acquainted(r.from, far) {
			continue
		}
		mad.Record(record).SetLID(port.EndPort().LID)
		record.SetFromPort(port.Number)
		record.SetToPort(port.Peer.Number)
		record.SetToLID(far.LID)
		if !found.offer() {
			break
		}
	}
	return mad.StatusOK
}

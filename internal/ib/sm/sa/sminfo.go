package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

// Manager is a subnet manager as its SMInfo describes it. Keys are not passed on.
type Manager struct {
	GUID          mad.GUID
	Priority      uint8
	State         mad.SMState
	ActivityCount uint32
}

func (s *Server) managerRecords(r *request) mad.Status {
	found := r.search(mad.SMInfoLayout, mad.RecordLID)
	info, managers := mad.SMInfoRecord(found.record).Info(), s.site.Managers()
	for port := range s.named(r) {
		for _, manager := range managers {
			if manager.GUID != port.GUID {
				continue
			}
			mad.Record(found.record).SetLID(port.LID)
			info.SetGUID(manager.GUID)
			info.SetActivityCount(manager.ActivityCount)
			info.SetPriority(manager.Priority)
			info.SetState(manager.State)
			if !found.offer() {
				return mad.StatusOK
			}
		}
	}
	return mad.StatusOK
}

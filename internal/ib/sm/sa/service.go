package sa

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const maxServices = 16384

type service struct {
	record  mad.ServiceRecord
	lease   *sim.Timer
	expires sim.Time
}

func (s *Server) newService() *service {
	made := &service{}
	made.lease = s.site.Clock.NewTimer(func() { s.dropService(made) })
	return made
}

// findService returns the service with a request's ID, GID and P_Key, or nil.
func (s *Server) findService(query mad.ServiceRecord) *service {
	id, gid, key := query.ID(), query.GID(), query.PKey()
	for _, known := range s.services {
		if known.record.ID() == id && known.record.GID() == gid && known.record.PKey() == key {
			return known
		}
	}
	return nil
}

// mayRegister checks that the requester and the service's port are both in the service's partition, if it has one.
func (s *Server) mayRegister(r *request, query mad.ServiceRecord) bool {
	if !r.components.Has(mad.ServicePKey) || query.PKey().Base() == 0 {
		return true
	}
	if r.components.Has(mad.ServiceGID) && !query.GID().Multicast() {
		if port := s.Port(query.GID().GUID()); port == nil || keyOf(port, query.PKey()) == 0 {
			return false
		}
	}
	return keyOf(r.from, query.PKey()) != 0
}

func (s *Server) registerService(r *request) mad.Status {
	record := mad.ServiceRecord(slices.Clone(r.data[:mad.ServiceLayout.Size()]))
	if !r.components.Has(mad.ServiceID|mad.ServiceGID) || !s.mayRegister(r, record) {
		return mad.SARequestInvalid
	}
	if !r.components.Has(mad.ServiceLease) {
		record.SetLeaseSeconds(mad.IndefiniteLease)
	}
	registered := s.findService(record)
	if registered == nil {
		if len(s.services) == maxServices {
			return mad.SANoResources
		}
		registered = s.newService()
		s.services = append(s.services, registered)
	}
	registered.record = record
	registered.lease.Stop()
	if seconds := record.LeaseSeconds(); seconds != mad.IndefiniteLease {
		lease := time.Duration(seconds) * time.Second
		registered.expires = s.site.Clock.Now().Add(lease)
		registered.lease.Start(sim.Background, lease)
	}
	r.add(s.showService(r, registered))
	return mad.StatusOK
}

func (s *Server) deleteService(r *request) mad.Status {
	if !s.mayRegister(r, r.data) {
		return mad.SARequestInvalid
	}
	if registered := s.findService(r.data); registered != nil && serviceVisible(r, registered) {
		r.add(s.showService(r, registered))
		s.dropService(registered)
	}
	return mad.StatusOK
}

func (s *Server) dropService(dropped *service) {
	dropped.lease.Stop()
	s.services = slices.DeleteFunc(s.services, func(other *service) bool { return other == dropped })
}

func serviceVisible(r *request, registered *service) bool {
	key := registered.record.PKey()
	return key.Base() == 0 || keyOf(r.from, key) != 0
}

// showService returns a record with what is left of its lease, and with its key only for a trusted request.
func (s *Server) showService(r *request, registered *service) mad.ServiceRecord {
	record := slices.Clone(registered.record)
	if registered.lease.Pending() {
		left := registered.expires.Sub(s.site.Clock.Now())
		record.SetLeaseSeconds(uint32((left + time.Second - 1) / time.Second))
	}
	if !r.trusted {
		clear(record.Key())
	}
	return record
}

func (s *Server) serviceRecords(r *request) mad.Status {
	found := r.search(mad.ServiceLayout, mad.ServiceLease)
	for _, registered := range s.services {
		found.record = registered.record
		if found.matches(len(found.record)) && serviceVisible(r, registered) && !r.add(s.showService(r, registered)) {
			break
		}
	}
	return mad.StatusOK
}

package sa

import (
	"bytes"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	maxSubscriptions = 1024
	// The security traps tell of keys, so only a trusted request may subscribe to them.
	firstSecurityTrap mad.TrapNumber = 256
	lastSecurityTrap  mad.TrapNumber = 259
)

type subscription struct {
	port    mad.GUID
	info    mad.InformInfo
	trusted bool
	// sl and key are those that the request came with.
	sl  uint8
	key mad.PKey
}

func securityTrap(number mad.TrapNumber) bool {
	return firstSecurityTrap <= number && number <= lastSecurityTrap
}

// subscribe begins or ends a subscription. Reports go to the queue pair that
// subscribed, whatever it named, and only a request that names that one ends them.
func (s *Server) subscribe(r *request) mad.Status {
	query := mad.InformInfo(r.data[:mad.InformInfoSize])
	if query.Subscribe() > 1 || query.Generic() != 0 && securityTrap(query.Trap()) && !r.trusted {
		return mad.SARequestInvalid
	}
	info := slices.Clone(query)
	info.SetSubscribe(1)
	if query.Subscribe() == 1 {
		info.SetQP(r.packet.SrcQP)
	}
	list := &s.reports.subscriptions
	index := slices.IndexFunc(*list, func(known subscription) bool { return known.port == r.from.GUID && bytes.Equal(known.info, info) })
	made := subscription{r.from.GUID, info, r.trusted, r.packet.SL, r.packet.PKey}
	switch {
	case query.Subscribe() == 0 && index < 0, query.Subscribe() == 1 && !s.mayWatch(r, info):
		query.SetSubscribe(0)
		return mad.SARequestInvalid
	case query.Subscribe() == 0:
		*list = slices.Delete(*list, index, index+1)
	case index >= 0:
		(*list)[index] = made
	case len(*list) == maxSubscriptions:
		query.SetSubscribe(0)
		return mad.SANoResources
	default:
		*list = append(*list, made)
	}
	r.add(query)
	return mad.StatusOK
}

// mayWatch checks that a subscriber names only ports that it may know of.
func (s *Server) mayWatch(r *request, info mad.InformInfo) bool {
	switch gid := info.GID(); {
	case gid.Multicast(), gid == mad.GID{} && info.FirstLID() == mad.AnyLID:
		return true
	case gid != mad.GID{}:
		port := s.portWithGID(gid)
		return port != nil && acquainted(r.from, port)
	}
	for lid := int(info.FirstLID()); lid <= int(max(info.FirstLID(), info.LastLID())); lid++ {
		if port := s.topology.At(mad.LID(lid)); port != nil && !acquainted(r.from, port) {
			return false
		}
	}
	return int(info.FirstLID()) < len(s.topology.ByLID)
}

func (s *Server) unsubscribeAll(port mad.GUID) {
	s.reports.subscriptions = slices.DeleteFunc(s.reports.subscriptions, func(known subscription) bool { return known.port == port })
}

// wants reports whether a notice is one of those subscribed to. The range of
// addresses may name its issuer, or what it is about.
func (s subscription) wants(notice mad.Notice, subject mad.GID, subjectLID mad.LID) bool {
	info := s.info
	inRange := func(lid mad.LID) bool { return info.FirstLID() <= lid && lid <= max(info.FirstLID(), info.LastLID()) }
	addressed := info.FirstLID() == mad.AnyLID || inRange(notice.IssuerLID()) || inRange(subjectLID)
	if gid := info.GID(); gid != (mad.GID{}) {
		addressed = gid == notice.IssuerGID() || gid == subject
	}
	return addressed && (info.Generic() != 0) == notice.Generic() &&
		(info.Type() == mad.AnyType || info.Type() == uint16(notice.Type())) &&
		(info.Trap() == mad.AnyTrap || info.Trap() == notice.Trap()) &&
		(info.Producer() == mad.AnyProducer || info.Producer() == notice.Producer()) &&
		(s.trusted || !notice.Generic() || !securityTrap(notice.Trap()))
}

func (s *Server) subscriptionRecords(r *request) mad.Status {
	found := r.search(mad.InformInfoLayout, 0)
	record := mad.InformInfoRecord(found.record)
	earlier := map[mad.GUID]uint16{}
	for _, known := range s.reports.subscriptions {
		if !acquainted(r.from, s.addressed(known.port)) {
			continue
		}
		record.SetSubscriber(s.gid(known.port))
		record.SetEnum(earlier[known.port])
		earlier[known.port]++
		copy(record.Info(), known.info)
		if !r.trusted {
			record.Info().SetQP(0)
		}
		if !found.offer() {
			break
		}
	}
	return mad.StatusOK
}

package sa

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// The components that a request needs (IBA 15.2.5.17).
const (
	toJoin   = mad.MemberMGID | mad.MemberPortGID | mad.MemberJoinState
	toCreate = toJoin | mad.MemberQKey | mad.MemberPKey | mad.MemberSL | mad.MemberFlowLabel | mad.MemberTClass
)

// The signatures of MGIDs (IBA 4.1.1, RFC 4391).
const (
	signatureSA   = 0xa01b
	signatureIPv4 = 0x401b
	signatureIPv6 = 0x601b
)

// memberQuery is a request's MCMemberRecord.
type memberQuery struct {
	mad.MCMemberRecord
	given  mad.Components
	wishes wishes
}

func newMemberQuery(r *request) memberQuery {
	record, given := mad.MCMemberRecord(r.data[:mad.MCMemberRecordSize]), r.components
	return memberQuery{record, given, wishes{
		newWish(given, mad.MemberMTUSelector, record.MTU(), mtuSize),
		newWish(given, mad.MemberRateSelector, record.Rate(), rateSize),
		newWish(given, mad.MemberLifetimeSelector, record.Lifetime(), lifetimeSize),
	}}
}

// conflict names a given field in which the request differs from a group, or returns "".
func (q memberQuery) conflict(g *group) string {
	switch group := g.record; {
	case q.given.Has(mad.MemberQKey) && q.QKey() != group.QKey():
		return "Q_Key"
	case q.given.Has(mad.MemberPKey) && !q.PKey().Admits(group.PKey()):
		return "P_Key"
	case q.given.Has(mad.MemberTClass) && q.TClass() != group.TClass():
		return "traffic class"
	case q.given.Has(mad.MemberSL) && q.SL() != group.SL():
		return "service level"
	case q.given.Has(mad.MemberFlowLabel) && q.FlowLabel() != group.FlowLabel():
		return "flow label"
	case q.given.Has(mad.MemberHopLimit) && q.HopLimit() != group.HopLimit():
		return "hop limit"
	default:
		return ""
	}
}

// denial is why a join fails: a status for the client, and a reason for the operator.
type denial struct {
	status mad.Status
	reason string
}

func invalid(format string, args ...any) *denial {
	return &denial{mad.SARequestInvalid, fmt.Sprintf(format, args...)}
}

func (s *Server) join(r *request) mad.Status {
	q := newMemberQuery(r)
	port := s.portWithGID(q.PortGID())
	switch {
	case !q.given.Has(toJoin):
		return mad.SAInsufficientComponents
	case !s.local(q.PortGID()):
		return mad.SAInvalidGID
	case port == nil || !acquainted(r.from, port) || !q.wishes.valid() || q.JoinState() == 0:
		return mad.SARequestInvalid
	}
	var denied *denial
	g := s.groups.byGID[q.MGID()]
	if g == nil {
		g, denied = s.create(q, port)
	} else {
		denied = admit(q, g, port, r.from)
	}
	if denied != nil {
		s.refusals.note(port, q.MGID(), denied.reason)
		return denied.status
	}
	s.refusals.withdraw(port.GUID, q.MGID())
	guid := q.PortGID().GUID()
	m, known := g.members[guid]
	if !known {
		m = member{port: port, proxy: port != r.from}
	}
	m.state |= q.JoinState()
	s.setMember(g, guid, m)
	r.add(g.describe(q.MCMemberRecord, q.PortGID(), m))
	return mad.StatusOK
}

// describe fills in and returns the record of one member.
func (g *group) describe(record mad.MCMemberRecord, gid mad.GID, m member) mad.MCMemberRecord {
	copy(record, g.record)
	record.SetPortGID(gid)
	record.SetJoinState(m.state)
	record.SetProxy(m.proxy)
	return record
}

func admit(q memberQuery, g *group, port, requester *subnet.Port) *denial {
	if field := q.conflict(g); field != "" {
		return invalid("it asks for another %s than the group has", field)
	}
	switch {
	case !g.meets(q.wishes):
		return invalid("it asks for another MTU, rate or packet lifetime than the group has")
	case !g.mayChange(q.PortGID().GUID(), requester):
		return invalid("LID %d may not change a membership that the port made itself", requester.LID)
	}
	return fits(port, g.record)
}

// fits checks that a port can carry a group's packets.
func fits(port *subnet.Port, group mad.MCMemberRecord) *denial {
	switch rate, mtu := mad.Rate(group.Rate().Value()), mad.MTU(group.MTU().Value()); {
	case keyOf(port, group.PKey()) == 0:
		return invalid("the port is not in partition 0x%04x", group.PKey().Base())
	case port.Gbps() < rate.Gbps():
		return invalid("the port runs at %v (%v %v), the group at %v", port.Rate(), port.Info.WidthActive(), port.Info.Speed(), rate)
	case linkMTU(port) < mtu:
		return invalid("the link's MTU is %d, the group's %d", linkMTU(port).Bytes(), mtu.Bytes())
	}
	return nil
}

func linkMTU(port *subnet.Port) mad.MTU {
	if port.Peer == nil {
		return port.Info.MTUCap()
	}
	return min(port.Info.MTUCap(), port.Peer.Info.MTUCap())
}

// mayChange keeps a membership that a port made itself from all other ports.
func (g *group) mayChange(guid mad.GUID, requester *subnet.Port) bool {
	m, known := g.members[guid]
	return !known || m.port == requester || m.proxy && keyOf(requester, g.record.PKey()) != 0
}

// create makes the group that a first member asks for.
func (s *Server) create(q memberQuery, port *subnet.Port) (*group, *denial) {
	switch {
	case q.JoinState()&sustaining == 0:
		return nil, invalid("there is no such group, and only a full member can make one")
	case !q.given.Has(toCreate) && q.MGID() == mad.BroadcastGID(partitionOf(q.MGID())):
		return nil, &denial{mad.SAInsufficientComponents, s.whyNoBroadcastGroup(partitionOf(q.MGID()))}
	case !q.given.Has(toCreate):
		return nil, &denial{mad.SAInsufficientComponents, "there is no such group, and the request gives too little to make one"}
	}
	record := slices.Clone(q.MCMemberRecord)
	if q.MGID() == (mad.GID{}) {
		record.SetMGID(s.inventMGID(q))
	} else if denied := s.checkMGID(q); denied != nil {
		return nil, denied
	}
	mtu, mtuMet := q.wishes.mtu.upTo(uint8(linkMTU(port)))
	rate, rateMet := q.wishes.rate.upTo(uint8(port.Rate()))
	lifetime, lifetimeMet := q.wishes.lifetime.upTo(s.settings.PacketLifetime)
	if q.wishes.lifetime.Selector() == mad.SelectExactly {
		lifetime, lifetimeMet = q.Lifetime().Value(), true
	}
	if !mtuMet || !rateMet || !lifetimeMet {
		return nil, invalid("the port cannot have the MTU, rate or packet lifetime that it asks for")
	}
	record.SetMTU(exactly(mtu))
	record.SetRate(exactly(rate))
	record.SetLifetime(exactly(lifetime))
	record.SetScope(record.MGID().Scope())
	record.SetPortGID(mad.GID{})
	record.SetJoinState(0)
	record.SetProxy(false)
	if denied := fits(port, record); denied != nil {
		return nil, denied
	}
	if g := s.newGroup(record); g != nil {
		return g, nil
	}
	return nil, &denial{mad.SANoResources, "every multicast LID is in use"}
}

// partitionOf returns the P_Key in an IPoIB group's GID.
func partitionOf(gid mad.GID) mad.PKey { return mad.PKey(gid.Prefix() >> 16).Base() }

func (s *Server) whyNoBroadcastGroup(key mad.PKey) string {
	if slices.ContainsFunc(s.settings.Partitions, func(p Partition) bool { return p.Key == key }) {
		return fmt.Sprintf("partition 0x%04x has no IPoIB group", key)
	}
	return fmt.Sprintf("partition 0x%04x is not configured", key)
}

func (s *Server) inventMGID(q memberQuery) mad.GID {
	const transient = 0x10
	gid := mad.GID{0xff, transient | mad.LinkLocalScope}
	if q.given.Has(mad.MemberScope) {
		gid[1] = transient | q.Scope()
	}
	binary.BigEndian.PutUint16(gid[2:], signatureSA)
	binary.BigEndian.PutUint64(gid[4:], s.settings.SubnetPrefix)
	for {
		s.groups.invented++
		binary.BigEndian.PutUint32(gid[12:], s.groups.invented)
		if s.groups.byGID[gid] == nil {
			return gid
		}
	}
}

func (s *Server) checkMGID(q memberQuery) *denial {
	const reservedFlags = 0xe0
	switch gid := q.MGID(); {
	case !gid.Multicast() || gid[1]&reservedFlags != 0:
		return invalid("that is no valid multicast GID")
	case gid.Signature() == signatureSA && gid.Scope() == mad.LinkLocalScope:
		return invalid("link-local GIDs with that signature are for the SA to give out")
	case gid.Signature() == signatureIPv4 || gid.Signature() == signatureIPv6:
		// An IP group takes its settings from its partition's broadcast group (RFC 4391).
		broadcast := mad.BroadcastGID(partitionOf(gid))
		broadcast[1] = gid[1]
		if broadcast == gid {
			return nil
		}
		parent := s.groups.byGID[broadcast]
		if parent == nil {
			return invalid("%s", s.whyNoBroadcastGroup(partitionOf(gid)))
		}
		if field := q.conflict(parent); field != "" {
			return invalid("it asks for another %s than the broadcast group has", field)
		}
	}
	return nil
}

func (s *Server) leave(r *request) mad.Status {
	q := newMemberQuery(r)
	g, guid := s.groups.byGID[q.MGID()], q.PortGID().GUID()
	switch {
	case !q.given.Has(toJoin):
		return mad.SAInsufficientComponents
	case !s.local(q.PortGID()):
		return mad.SAInvalidGID
	case g == nil || q.JoinState() == 0 || q.JoinState()&^g.members[guid].state != 0 || !g.mayChange(guid, r.from):
		return mad.SARequestInvalid
	}
	m := g.members[guid]
	m.state &^= q.JoinState()
	s.setMember(g, guid, m)
	r.add(g.describe(q.MCMemberRecord, q.PortGID(), m))
	return mad.StatusOK
}

// memberRecords lists the members to a trusted request. Any other learns only of the groups (IBA 15.4.1.2).
func (s *Server) memberRecords(r *request) mad.Status {
	q := newMemberQuery(r)
	if !q.wishes.valid() {
		return mad.SARequestInvalid
	}
	found := r.search(mad.MCMemberLayout, ^(mad.MemberMGID | mad.MemberMLID | mad.MemberScope))
	record := mad.MCMemberRecord(found.record)
	for g := range s.groups.all {
		copy(record, g.record)
		if !found.matches(len(record)) || keyOf(r.from, record.PKey()) == 0 || q.conflict(g) != "" || !g.meets(q.wishes) {
			continue
		}
		var guids []mad.GUID
		switch {
		case q.given.Has(mad.MemberPortGID):
			guids = []mad.GUID{q.PortGID().GUID()}
		case r.trusted:
			guids = g.inOrder()
		case !r.add(record):
			return mad.StatusOK
		}
		for _, guid := range guids {
			m, known := g.members[guid]
			if !known || q.given.Has(mad.MemberJoinState) && m.state != q.JoinState() || q.given.Has(mad.MemberProxy) && m.proxy != q.Proxy() {
				continue
			}
			if r.trusted {
				g.describe(record, s.gid(guid), m)
			}
			if !r.add(record) {
				return mad.StatusOK
			}
		}
	}
	return mad.StatusOK
}

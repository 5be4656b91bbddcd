package sa

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// broadcastQKey is the one that OpenSM gives IPoIB groups.
	broadcastQKey = 0x0b1b
	// sustaining are the memberships that can make a group, and keep it.
	sustaining = mad.JoinFull | mad.JoinSendOnlyFull
	// receiving are those that get the group's packets.
	receiving = mad.JoinFull | mad.JoinNonMember
)

type groups struct {
	byGID map[mad.GID]*group
	// byLID starts at the first multicast LID, and has nil where one is free.
	byLID []*group
	// invented counts the MGIDs that the SA has made up.
	invented uint32
}

type group struct {
	// record has no port, join state or proxy flag.
	record mad.MCMemberRecord
	// permanent is a broadcast group, which lasts as long as its partition.
	permanent bool
	// members is by the GUID that was joined under, which may be an alias.
	members    map[mad.GUID]member
	sustainers int
}

type member struct {
	port  *subnet.Port
	state mad.JoinState
	proxy bool
}

func (g *groups) all(yield func(*group) bool) {
	for _, group := range g.byLID {
		if group != nil && !yield(group) {
			return
		}
	}
}

func (g *group) has(guid mad.GUID) bool { return g.members[guid].state != 0 }

func (g *group) meets(w wishes) bool {
	return w.mtu.metBy(g.record.MTU().Value()) && w.rate.metBy(g.record.Rate().Value()) && w.lifetime.metBy(g.record.Lifetime().Value())
}

func (s *Server) inAnyGroup(guid mad.GUID) bool {
	return slices.ContainsFunc(s.groups.byLID, func(g *group) bool { return g != nil && g.has(guid) })
}

// newGroup makes a group under the lowest free LID that every switch can forward, or returns nil.
func (s *Server) newGroup(record mad.MCMemberRecord) *group {
	capacity := int(mad.PermissiveLID - mad.FirstMulticastLID)
	for _, node := range s.topology.Switches {
		if own := node.MulticastCapacity(); own > 0 {
			capacity = min(capacity, own)
		}
	}
	index := slices.Index(s.groups.byLID, nil)
	if index < 0 {
		index = len(s.groups.byLID)
	}
	if index >= capacity {
		return nil
	}
	if index == len(s.groups.byLID) {
		s.groups.byLID = append(s.groups.byLID, nil)
	}
	record.SetMLID(mad.FirstMulticastLID + mad.LID(index))
	g := &group{record: record, members: map[mad.GUID]member{}}
	s.groups.byLID[index], s.groups.byGID[record.MGID()] = g, g
	s.announceGroup(mad.TrapGroupCreated, g)
	return g
}

func (s *Server) deleteGroup(g *group) {
	s.groups.byLID[g.record.MLID()-mad.FirstMulticastLID] = nil
	delete(s.groups.byGID, g.record.MGID())
	clear(g.members)
	s.site.MembersChanged(g.record.MLID())
	s.announceGroup(mad.TrapGroupDeleted, g)
}

// setMember changes a membership; an empty join state ends it. A group ends with its last full member.
func (s *Server) setMember(g *group, guid mad.GUID, now member) {
	before := g.members[guid]
	if now.state == 0 {
		delete(g.members, guid)
	} else {
		g.members[guid] = now
	}
	if before.state == now.state {
		return
	}
	if before.state&sustaining != 0 {
		g.sustainers--
	}
	if now.state&sustaining != 0 {
		g.sustainers++
	}
	if g.sustainers == 0 && !g.permanent {
		s.deleteGroup(g)
	} else {
		s.site.MembersChanged(g.record.MLID())
	}
}

func (s *Server) leaveAll(port mad.GUID) {
	for g := range s.groups.all {
		s.setMember(g, port, member{})
		for _, alias := range s.aliases.tables[port] {
			s.setMember(g, alias, member{})
		}
	}
}

// reviewMembers finds each member in a new topology, and drops those that have lost the group's partition.
func (s *Server) reviewMembers() {
	for g := range s.groups.all {
		for guid, m := range g.members {
			// A table that could not be read is no reason to drop anybody.
			m.port = s.Port(guid)
			if m.port == nil || m.port.PKeys != nil && keyOf(m.port, g.record.PKey()) == 0 {
				m.state = 0
			}
			s.setMember(g, guid, m)
		}
	}
}

// provideBroadcastGroups makes the permanent groups agree with the partitions, and reports whether they changed.
func (s *Server) provideBroadcastGroups() (changed bool) {
	var wanted []mad.MCMemberRecord
	for _, partition := range s.settings.Partitions {
		if partition.Broadcast {
			wanted = append(wanted, s.broadcastRecord(partition))
		}
	}
	for g := range s.groups.all {
		index := slices.IndexFunc(wanted, func(w mad.MCMemberRecord) bool { return w.MGID() == g.record.MGID() })
		if index >= 0 {
			wanted[index].SetMLID(g.record.MLID())
		}
		if index >= 0 && bytes.Equal(wanted[index], g.record) {
			g.permanent, wanted = true, slices.Delete(wanted, index, index+1)
		} else if index >= 0 || g.permanent {
			s.deleteGroup(g)
			changed = true
		}
	}
	for _, record := range wanted {
		if g := s.newGroup(record); g != nil {
			g.permanent, changed = true, true
		} else {
			s.site.Log(event.Warning, "no multicast LID is free for broadcast group "+record.MGID().String())
		}
	}
	return changed
}

func (s *Server) broadcastRecord(partition Partition) mad.MCMemberRecord {
	record := make(mad.MCMemberRecord, mad.MCMemberRecordSize)
	record.SetMGID(mad.BroadcastGID(partition.Key))
	record.SetQKey(broadcastQKey)
	record.SetPKey(partition.Key | mad.FullMember)
	record.SetMTU(exactly(partition.MTU))
	record.SetRate(exactly(partition.Rate))
	record.SetLifetime(exactly(s.settings.PacketLifetime))
	record.SetSL(partition.SL)
	record.SetScope(mad.LinkLocalScope)
	return record
}

// TopMulticastLID returns the highest LID that a group has had, or the one before the first.
func (s *Server) TopMulticastLID() mad.LID {
	return mad.FirstMulticastLID + mad.LID(len(s.groups.byLID)) - 1
}

func (s *Server) groupAt(lid mad.LID) *group {
	if lid < mad.FirstMulticastLID || lid > s.TopMulticastLID() {
		return nil
	}
	return s.groups.byLID[lid-mad.FirstMulticastLID]
}

// Attached yields, in no order, the ports that a LID's tree has to reach, and whether each receives.
func (s *Server) Attached(lid mad.LID) func(func(port *subnet.Port, receives bool) bool) {
	return func(yield func(*subnet.Port, bool) bool) {
		if g := s.groupAt(lid); g != nil {
			for _, m := range g.members {
				if !yield(m.port, m.state&receiving != 0) {
					return
				}
			}
		}
	}
}

// Group describes a multicast group to the operator.
type Group struct {
	GID       mad.GID
	LID       mad.LID
	PKey      mad.PKey
	Rate      mad.Rate
	MTU       mad.MTU
	SL        uint8
	Permanent bool
	Members   int
}

// Groups lists the groups in order of their LIDs.
func (s *Server) Groups() []Group {
	var list []Group
	for g := range s.groups.all {
		r := g.record
		list = append(list, Group{r.MGID(), r.MLID(), r.PKey(), mad.Rate(r.Rate().Value()), mad.MTU(r.MTU().Value()), r.SL(), g.permanent, len(g.members)})
	}
	return list
}

// Member describes a member of a group to the operator.
type Member struct {
	GUID  mad.GUID
	LID   mad.LID
	Name  string
	State mad.JoinState
}

// Members lists the members of the group that has a LID, in order of their own.
func (s *Server) Members(lid mad.LID) []Member {
	var list []Member
	if g := s.groupAt(lid); g != nil {
		for _, guid := range g.inOrder() {
			m := g.members[guid]
			list = append(list, Member{guid, m.port.LID, s.site.Name(m.port), m.state})
		}
	}
	slices.SortStableFunc(list, func(a, b Member) int { return cmp.Compare(a.LID, b.LID) })
	return list
}

func (g *group) inOrder() []mad.GUID { return slices.Sorted(maps.Keys(g.members)) }

package sa

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// SeenGroup is a multicast group of another SA.
type SeenGroup struct {
	GID     mad.GID
	LID     mad.LID
	PKey    mad.PKey
	Rate    mad.Rate
	MTU     mad.MTU
	SL      uint8
	Members []mad.GUID
}

// Valid reports whether an SA can have such a group.
func (g SeenGroup) Valid() bool {
	return g.GID.Multicast() && g.LID >= mad.FirstMulticastLID && g.LID != mad.PermissiveLID &&
		g.PKey.Base() != 0 && g.MTU >= mad.MTU256 && g.MTU <= mad.MTU4096 && g.Rate.Gbps() > 0 && g.SL <= 15
}

// TakeOver gives the SA another's groups, under the LIDs that they had. Its own keep their members, and move out of the way.
// No two of the groups have one GID or LID.
func (s *Server) TakeOver(seen []SeenGroup) {
	if s.topology == nil {
		return
	}
	own := s.groups.byLID
	s.groups.byLID = make([]*group, len(own))
	placed := map[*group]bool{}
	for _, other := range seen {
		g := s.groups.byGID[other.GID]
		if g == nil {
			record := s.broadcastRecord(Partition{Key: other.PKey, SL: other.SL, Rate: other.Rate, MTU: other.MTU})
			record.SetMGID(other.GID)
			record.SetScope(other.GID.Scope())
			g = &group{record: record, members: map[mad.GUID]member{}}
			s.groups.byGID[other.GID] = g
		}
		placed[g] = true
		s.placeGroup(g, int(other.LID-mad.FirstMulticastLID))
		for _, guid := range other.Members {
			if port := s.Port(guid); port != nil && !g.has(guid) {
				s.setMember(g, guid, member{port: port, state: mad.JoinFull})
			}
		}
	}
	free := 0
	for index, g := range own {
		s.site.MembersChanged(mad.FirstMulticastLID + mad.LID(index))
		for g != nil && !placed[g] {
			if free >= len(s.groups.byLID) || s.groups.byLID[free] == nil {
				placed[g] = true
				s.placeGroup(g, free)
			}
			free++
		}
	}
}

func (s *Server) placeGroup(g *group, index int) {
	s.groups.byLID = append(s.groups.byLID, make([]*group, max(index+1-len(s.groups.byLID), 0))...)
	s.groups.byLID[index] = g
	g.record.SetMLID(mad.FirstMulticastLID + mad.LID(index))
	s.site.MembersChanged(g.record.MLID())
}

package sa

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// Persist holds the SA and all that is registered with it. To load one, start from Start. topology is the
// manager's, which is also the SA's between two sweeps.
func (s *Server) Persist(a *state.Archive, topology *subnet.Subnet) {
	if a.Loading() {
		s.topology = topology
	} else if s.topology != topology {
		a.Busy("a change of the master SM")
	}
	mad.PersistChannel(a, "channel", s.channel)
	if topology == nil {
		return
	}
	s.settings.persist(a)
	state.Ints(a, "arrived", &s.arrived)
	state.Int(a, "probes", &s.probe.sent)
	s.aliases.persist(a)
	s.persistGroups(a)
	s.refusals.persist(a)
	state.List(a, "services", &s.services, maxServices, func(held **service) { s.persistService(a, held) })
	s.persistReports(a)
}

// persist holds the settings of the last sweep, which a new configuration replaces only at the next.
func (s *Settings) persist(a *state.Archive) {
	state.Int(a, "key", &s.Key)
	state.Int(a, "m_key", &s.MKey)
	state.Int(a, "subnet_prefix", &s.SubnetPrefix)
	state.Int(a, "packet_lifetime", &s.PacketLifetime)
	state.List(a, "partitions", &s.Partitions, int(mad.FullMember), func(p *Partition) {
		state.Int(a, "pkey", &p.Key)
		state.Int(a, "sl", &p.SL)
		state.Bool(a, "broadcast", &p.Broadcast)
		state.Int(a, "rate", &p.Rate)
		state.Int(a, "mtu", &p.MTU)
	})
}

func (al *aliases) persist(a *state.Archive) {
	state.ByNumber(a, "alias_tables", &al.tables, func(table *[]mad.GUID) { state.Ints(a, "guids", table) })
	state.ByNumber(a, "alias_owners", &al.owners, func(owner *mad.GUID) { state.Int(a, "owner", owner) })
	state.Int(a, "last_alias", &al.assigned)
}

func (s *Server) persistGroups(a *state.Archive) {
	state.Int(a, "invented", &s.groups.invented)
	lid := mad.FirstMulticastLID
	state.List(a, "groups", &s.groups.byLID, int(mad.PermissiveLID-mad.FirstMulticastLID), func(held **group) {
		state.Pointer(a, "group", held, func(g *group) {
			s.persistGroup(a, g)
			a.Require(g.record.MLID() == lid, "a multicast group has another's LID")
		})
		lid++
	})
}

func (s *Server) persistGroup(a *state.Archive, g *group) {
	state.Bytes(a, "record", &g.record)
	a.Require(len(g.record) == mad.MCMemberRecordSize, "a multicast group's record is cut short")
	state.Bool(a, "permanent", &g.permanent)
	if a.Loading() {
		a.Require(s.groups.byGID[g.record.MGID()] == nil, "two multicast groups have one GID")
		g.members, s.groups.byGID[g.record.MGID()] = map[mad.GUID]member{}, g
	}
	state.ByNumber(a, "members", &g.members, func(m *member) {
		var port mad.GUID
		if !a.Loading() {
			port = m.port.GUID
		}
		state.Int(a, "port", &port)
		state.Int(a, "state", &m.state)
		state.Bool(a, "proxy", &m.proxy)
		if !a.Loading() {
			return
		}
		m.port = s.topology.EndPort(port)
		a.Require(m.port != nil, "a multicast group has an unknown member")
		if m.state&sustaining != 0 {
			g.sustainers++
		}
	})
}

func (r *refusals) persist(a *state.Archive) {
	state.ByNumber(a, "refusals", &r.byPort, func(held **Refusal) {
		if a.Loading() {
			*held = &Refusal{}
		}
		refusal := *held
		state.Int(a, "port", &refusal.Port)
		state.Int(a, "lid", &refusal.LID)
		state.String(a, "name", &refusal.Name)
		state.Array(a, "group", refusal.Group[:])
		state.String(a, "reason", &refusal.Reason)
		state.Count(a, "tries", &refusal.Tries)
	})
	state.Count(a, "refusals_in_period", &r.inPeriod)
	r.summary.Persist(a, "refusal_summary")
}

func (s *Server) persistService(a *state.Archive, held **service) {
	if a.Loading() {
		*held = s.newService()
	}
	registered := *held
	state.Bytes(a, "record", &registered.record)
	a.Require(len(registered.record) == mad.ServiceLayout.Size(), "a service's record is cut short")
	state.Count(a, "expires", &registered.expires)
	registered.lease.Persist(a, "lease")
}

func (s *Server) persistReports(a *state.Archive) {
	all := &s.reports
	state.List(a, "subscriptions", &all.subscriptions, maxSubscriptions, func(to *subscription) {
		to.persist(a)
		a.Require(s.addressed(to.port) != nil, "an unknown port has subscribed")
	})
	state.Int(a, "last_report", &all.lastTID)
	state.List(a, "queued_reports", &all.queue, maxWaitingReports, func(held **report) { persistReport(a, held) })
	state.ByNumber(a, "unanswered_reports", &all.unanswered, func(held **report) {
		persistReport(a, held)
		pending := *held
		if a.Loading() {
			pending.retry = s.site.Clock.NewTimer(func() { s.sendReport(pending) })
		}
		pending.retry.Persist(a, "retry")
	})
}

func persistReport(a *state.Archive, held **report) {
	if a.Loading() {
		*held = &report{}
	}
	r := *held
	r.to.persist(a)
	state.Bytes(a, "notice", &r.notice)
	state.Int(a, "tid", &r.tid)
	state.IntWithin(a, "attempts", &r.attempts, 0, reportAttempts)
}

func (s *subscription) persist(a *state.Archive) {
	state.Int(a, "port", &s.port)
	state.Bytes(a, "info", &s.info)
	a.Require(len(s.info) == mad.InformInfoSize, "a subscription is cut short")
	state.Bool(a, "trusted", &s.trusted)
	state.Int(a, "sl", &s.sl)
	state.Int(a, "pkey", &s.key)
}

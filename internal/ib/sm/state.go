package sm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxKnown bounds the lists that have at most a few entries for each port of a subnet.
const maxKnown = 1 << 20

// Persist holds the memory.
func (m *Memory) Persist(a *state.Archive) {
	guids := slices.Sorted(maps.Keys(m.LIDs))
	lids := make([]mad.LID, len(guids))
	for index, guid := range guids {
		lids[index] = m.LIDs[guid]
	}
	state.Ints(a, "guids", &guids)
	state.Ints(a, "lids", &lids)
	state.Ints(a, "m_keys", &m.MKeys)
	if !a.Loading() {
		return
	}
	a.Require(len(guids) == len(lids), "the SM remembers LIDs without their ports")
	m.LIDs = make(map[mad.GUID]mad.LID, len(guids))
	for index, guid := range guids {
		m.LIDs[guid] = lids[index]
	}
}

// Persist holds a manager whose tasks all rest. When loading, it makes one on a site, with the settings that flash has.
func Persist(a *state.Archive, manager **Manager, site Site, config Config) {
	if a.Loading() {
		*manager = newManager(site, config)
	}
	m := *manager
	if len(m.jobs) > 0 || m.due {
		a.Busy("a sweep")
	}
	mad.PersistChannel(a, "listener", m.listener)
	m.persistElection(a)
	state.Pointer(a, "topology", &m.topology, func(topology *subnet.Subnet) {
		if a.Loading() {
			*topology = *subnet.New(nil)
		}
		topology.Persist(a)
	})
	m.persistSweeping(a)
	m.persistTraps(a)
	m.persistBadPorts(a)
	m.persistPerformance(a)
	m.persistAdministration(a)
	// Last, since a task that is loaded looks at the manager on its way to its rest.
	m.requester.persist(a, "requester")
	m.watcher.persist(a, "watcher")
	m.performance.poller.persist(a, "poller")
}

func (r *requester) persist(a *state.Archive, name string) {
	a.Group(name, func() {
		mad.PersistChannel(a, "channel", r.channel)
		state.Ints(a, "m_keys", &r.mkeys)
		a.Require(len(r.mkeys) > 0 && len(r.mkeys) <= keptMKeys, "the SM has no M_Key to try")
		state.Int(a, "sent", &r.sent)
		state.Int(a, "repeated", &r.repeated)
		state.Int(a, "tid", &r.tid)
		state.Bool(a, "received", &r.received)
		r.task.Persist(a, "rest")
	})
}

func (m *Manager) persistElection(a *state.Archive) {
	state.IntWithin(a, "state", &m.state, mad.SMNotActive, mad.SMMaster)
	state.Int(a, "guid", &m.guid)
	state.Int(a, "lid", &m.lid)
	state.Int(a, "node_type", &m.nodeType)
	state.List(a, "rivals", &m.rivals, maxKnown, func(held **rival) {
		if a.Loading() {
			*held = &rival{}
		}
		state.Define(a, *held)
		(*held).persist(a)
	})
	if m.leader == nil || state.Defined(a, m.leader) {
		state.Refer(a, "leader", &m.leader)
	}
	// A leader stays in use after it has been dropped from the rivals.
	a.Maybe("former_leader", m.leader != nil && !state.Defined(a, m.leader), func() {
		if a.Loading() {
			m.leader = &rival{}
		}
		m.leader.persist(a)
	})
	state.Int(a, "owed", &m.owed)
	m.site.Clock.PersistPast(a, "contested_since", &m.contestedSince)
	state.Int(a, "served", &m.served)
}

func (r *rival) persist(a *state.Archive) {
	state.Int(a, "guid", &r.GUID)
	state.Int(a, "lid", &r.LID)
	state.Int(a, "priority", &r.Priority)
	state.IntWithin(a, "state", &r.State, mad.SMNotActive, mad.SMMaster)
	state.Int(a, "activity", &r.ActivityCount)
	state.Int(a, "key", &r.Key)
	state.String(a, "name", &r.Name)
	state.Bool(a, "foreign", &r.Foreign)
	persistRoute(a, &r.route)
	state.Bool(a, "heard", &r.heard)
}

func persistRoute(a *state.Archive, route *[]uint8) {
	state.Bytes(a, "route", route)
	a.Require(len(*route) <= mad.MaxHops, "the SM knows a route that is too long")
}

func (m *Manager) persistSweeping(a *state.Archive) {
	state.Bool(a, "thorough", &m.thorough)
	state.Bool(a, "passive", &m.passive)
	state.Bool(a, "newsworthy", &m.newsworthy)
	m.retry.Persist(a, "retry")
	state.Count(a, "failed_sweeps", &m.failedSweeps)
	state.String(a, "trouble", &m.trouble)
	state.List(a, "suspect_routes", &m.suspectRoutes, maxKnown, func(suspect *suspectRoute) {
		persistRoute(a, &suspect.route)
		state.Int(a, "guid", &suspect.guid)
	})
	state.IntWithin(a, "block_checked", &m.blockChecked, 0, int(mad.PermissiveLID))
	state.String(a, "engine", &m.engine)
	state.String(a, "routed_for", &m.routedFor)
	state.String(a, "not_a_tree", &m.notATree)
	state.Count(a, "sweeps_begun", &m.sweepsBegun)
	state.Count(a, "heavy_sweeps", &m.heavySweeps)
	state.Count(a, "light_sweeps", &m.lightSweeps)
	state.Count(a, "blocks_sent", &m.blocksSent)
	state.Count(a, "link_sweeps", &m.unrest.run)
	m.site.Clock.PersistPast(a, "last_sweep", &m.unrest.lastSweep)
	m.site.Clock.PersistPast(a, "last_whole_sweep", &m.unrest.lastWhole)
	state.ByNumber(a, "withheld", &m.unrest.withheld, func(routes *withheldRoutes) {
		state.Int(a, "node", &routes.edge.node)
		state.Int(a, "port", &routes.edge.number)
		state.Bytes(a, "exits", &routes.exits)
	})
}

func (s *trapSource) persist(a *state.Archive) {
	state.Int(a, "lid", &s.lid)
	state.Int(a, "trap", &s.number)
	state.Int(a, "trap_port", &s.port)
}

func (m *Manager) persistTraps(a *state.Archive) {
	desk := &m.traps
	state.Count(a, "traps_received", &desk.received)
	order := func(one, other trapSource) int {
		return cmp.Or(cmp.Compare(one.lid, other.lid), cmp.Compare(one.number, other.number), cmp.Compare(one.port, other.port))
	}
	state.Map(a, "trap_runs", &desk.runs, order, func(source *trapSource, run *trapRun) {
		source.persist(a)
		state.Count(a, "length", &run.length)
		m.site.Clock.PersistPast(a, "last", &run.last)
	})
	state.Count(a, "traps_logged", &desk.events.asked)
	state.Count(a, "overtaken", &desk.overtaken)
	m.site.Clock.PersistPast(a, "last_overtaken", &desk.lastOvertaken)
	desk.holdDown.Persist(a, "hold_down")
}

func (m *Manager) persistBadPorts(a *state.Archive) {
	state.List(a, "bad_ports", &m.badPorts.entries, maxBadPorts, func(held **badPort) {
		if a.Loading() {
			*held = &badPort{}
		}
		entry := *held
		state.String(a, "name", &entry.Name)
		state.Int(a, "node", &entry.NodeGUID)
		state.Int(a, "port", &entry.Port)
		state.String(a, "reason", &entry.Reason)
		state.String(a, "detail", &entry.Detail)
		state.Bool(a, "current", &entry.Current)
		state.Bool(a, "disabled", &entry.Disabled)
		m.site.Clock.PersistPast(a, "since", &entry.since)
		entry.babble.persist(a)
	})
}

func (m *Manager) persistPerformance(a *state.Archive) {
	pm := &m.performance
	state.Map(a, "port_errors", &pm.ports, portID.compare, func(id *portID, held **portRecord) {
		if a.Loading() {
			*held = &portRecord{}
		}
		state.Int(a, "node", &id.node)
		state.Int(a, "port", &id.number)
		(*held).persist(a)
	})
	state.Flags(a, "mute", &pm.mute)
	state.ByNumber(a, "slow", &pm.slow, func(poll *int) { state.Count(a, "poll", poll) })
	state.Count(a, "warnings", &pm.warnings.asked)
	state.Count(a, "reliefs", &pm.reliefs.asked)
	state.Count(a, "polls", &pm.status.Polls)
	state.Count(a, "polled_ports", &pm.status.Ports)
	state.Count(a, "silent_nodes", &pm.status.SilentNodes)
	m.site.Clock.PersistPast(a, "last_poll", &pm.lastPoll)
}

// persist has a row for each field, since a large fabric can have errors on thousands of ports.
func (r *portRecord) persist(a *state.Archive) {
	state.String(a, "name", &r.name)
	state.Count(a, "poll", &r.poll)
	var values, growths, bases [ErrorCounters]uint16
	var alarms [ErrorCounters]uint8
	for counter, c := range r.counters {
		values[counter], growths[counter], bases[counter], alarms[counter] = c.value, c.growth, c.base, c.alarm
	}
	state.Array(a, "values", values[:])
	state.Array(a, "growths", growths[:])
	state.Array(a, "bases", bases[:])
	state.Array(a, "alarms", alarms[:])
	for counter := range r.counters {
		r.counters[counter] = counterRecord{values[counter], growths[counter], bases[counter], alarms[counter]}
	}
}

func (m *Manager) persistAdministration(a *state.Archive) {
	state.Flags(a, "to_reregister", &m.toReregister)
	state.Count(a, "keys_left_out", &m.keysLeftOut)
	state.Flags(a, "stale_trees", &m.trees.stale)
	for lid := range m.trees.stale {
		a.Require(lid >= mad.FirstMulticastLID, "a multicast tree has a unicast LID")
	}
	m.trees.gathering.Persist(a, "gathering")
	if m.state != mad.SMMaster {
		return
	}
	if a.Loading() {
		m.administer(true)
	}
	a.Group("sa", func() { m.sa.Persist(a, m.topology) })
}

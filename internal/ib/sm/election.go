package sm

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// A master that meets a lesser one leaves the subnet alone while it waits to
// be handed it, and looks again now and then (both assumed).
const (
	handoverTimeout = 30 * time.Second
	handoverRecheck = 5 * time.Second
)

// election is a manager's part in the state machine of IBA 14.4.1.
//
//	          no master, none better
//	Discovering ------------------> Master
//	   |    ^                        |  ^
//	   |    | polls unanswered,      |  | HANDOVER
//	   |    | or DISCOVER            |  |
//	   v    |      hands over        |  |
//	  Standby <----------------------'  |
//	   |  ^ '---------------------------'
//	   v  | DISABLE, STANDBY
//	Not active
//
// A master whose own link is down goes back to Discovering.
type election struct {
	state mad.SMState
	// guid, lid and nodeType are those of the manager's own port, as last read.
	guid     mad.GUID
	lid      mad.LID
	nodeType mad.NodeType
	// rivals are the other managers that the last discovery came across.
	rivals []*rival
	// leader is the one that a standby relies on.
	leader *rival
	// owed is the manager whose handover has yet to be acknowledged.
	owed mad.GUID
	// contestedSince is when a lesser master was first met, or 0.
	contestedSince sim.Time
	// served counts the SMInfo requests answered, so that even an idle master shows activity.
	served uint32
}

// rival is a port that claims to have a manager.
type rival struct {
	Peer
	// route is nil for one known only by its LID.
	route []uint8
	// heard says that it answered when last asked.
	heard bool
}

func (p Peer) outranks(other Peer) bool {
	return p.Priority > other.Priority || p.Priority == other.Priority && p.GUID < other.GUID
}

func (r *rival) stands() bool { return r.heard && !r.Foreign && r.State != mad.SMNotActive }

func (r *rival) String() string {
	if r.Name == "" {
		return r.GUID.String()
	}
	return r.Name
}

// rank is as much of self as outranks looks at.
func (m *Manager) rank() Peer { return Peer{GUID: m.guid, Priority: m.config.Priority} }

// defersTo reports whether a manager that is not master should leave the subnet to a rival.
func (m *Manager) defersTo(r *rival) bool {
	return r.stands() && (r.State == mad.SMMaster || r.outranks(m.rank()))
}

// deservesHandover leaves out one that is still discovering, which might miss it.
// Once it stands by, it sends a trap.
func (m *Manager) deservesHandover(r *rival) bool {
	return r.stands() && r.State != mad.SMDiscovering && r.outranks(m.rank())
}

func (m *Manager) become(state mad.SMState) {
	was := m.state
	if was == state {
		return
	}
	m.state, m.leader, m.contestedSince = state, nil, 0
	m.topology, m.jobs, m.trouble, m.suspectRoutes = nil, nil, "", nil
	m.retry.Stop()
	m.traps.holdDown.Stop()
	if was == mad.SMMaster || state == mad.SMMaster {
		m.tellMastered(state == mad.SMMaster)
	}
	m.watcher.rouse()
}

func (m *Manager) standBy(leader *rival, why string) {
	m.become(mad.SMStandby)
	m.leader = leader
	m.report(event.Info, event.SMState, "SM is standby: %s %v (priority %d)", why, leader, leader.Priority)
}

// meet asks the manager on a port for its SMInfo.
func (m *Manager) meet(port *subnet.Port) *rival {
	met := &rival{Peer: Peer{GUID: port.GUID, LID: port.Info.AssignedLID(), Name: m.name(port.Node)}, route: port.Route}
	m.ask(m.requester, met)
	if known := m.rivalAt(met.GUID); met.Foreign && (known == nil || !known.Foreign) {
		m.report(event.Warning, event.SMState, "the SM on %v has another SM_Key and is ignored; give both the same key", met)
	}
	return met
}

func (m *Manager) rivalAt(guid mad.GUID) *rival {
	if index := slices.IndexFunc(m.rivals, func(r *rival) bool { return r.GUID == guid }); index >= 0 {
		return m.rivals[index]
	}
	return nil
}

// elect decides, after a whole discovery, whether this manager is to set the subnet up now.
func (m *Manager) elect() bool {
	if m.state == mad.SMDiscovering {
		m.become(mad.SMMaster)
		m.report(event.Info, event.SMState, "SM is master")
	}
	if former := m.rivalAt(m.owed); former != nil {
		m.order(former, mad.SMAcknowledge)
	}
	m.owed = 0
	var best, otherMaster *rival
	for _, r := range m.rivals {
		if m.deservesHandover(r) && (best == nil || r.outranks(best.Peer)) {
			best = r
		}
		if r.stands() && r.State == mad.SMMaster {
			otherMaster = r
		}
	}
	if best != nil {
		if m.order(best, mad.SMHandover) {
			m.standBy(best, "handed over to")
			return false
		}
		m.requester.fail(best.route, mad.AttrSMInfo)
	}
	if otherMaster == nil {
		m.contestedSince = 0
		return true
	}
	return m.outwait(otherMaster)
}

// outwait reports whether another master has had long enough to hand over.
func (m *Manager) outwait(other *rival) bool {
	now := m.site.Clock.Now()
	if m.contestedSince == 0 {
		m.contestedSince = now
		m.report(event.Warning, event.SMState, "the subnet has a second master, %v (priority %d); waiting for a handover", other, other.Priority)
	}
	if now.Sub(m.contestedSince) >= handoverTimeout {
		return true
	}
	m.retry.Start(sim.Work, handoverRecheck)
	return false
}

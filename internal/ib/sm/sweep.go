package sm

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// computeTime is the virtual time of one short step of computing (assumed).
	computeTime = 20 * time.Microsecond
	// computeBatch is how many nodes or ports make such a step.
	computeBatch = 1024
	// rediscoveries is how often a discovery is begun again because the fabric changed under it.
	rediscoveries = 2

	// An incomplete sweep is repeated after firstRetry, then after twice as long each time.
	// The first few retries are part of the work; the lab can settle between the later ones.
	firstRetry    = time.Second
	maxRetry      = 5 * time.Minute
	promptRetries = 2

	ownLinkDown = "the SM's own link is down"
)

// sweeping is what a manager carries from one sweep to the next.
type sweeping struct {
	// due asks for a heavy sweep, and busy says that one is under way.
	due, busy bool
	// certain says that the sweep has another cause than the traps of suspects.
	certain  bool
	suspects map[mad.LID]bool
	// thorough makes the next sweep treat every node as fresh.
	thorough bool
	// passive says that the manager has accepted a fabric that it did not set up, and has not swept it since.
	passive bool
	// newsworthy says that the next sweep has a cause that the log has not already had too much of.
	newsworthy bool
	retry      *sim.Timer
	unrest     unrest
	// failedSweeps counts incomplete sweeps in a row.
	failedSweeps  int
	trouble       string
	suspectRoutes []suspectRoute
	// blockChecked is the table block that the last light sweep read back.
	blockChecked int
	// engine is the one that the last sweep used when asked for routedFor.
	engine, routedFor routing.Engine
	// notATree says what kept that sweep from routing the fabric as a fat tree.
	notATree string

	sweepsBegun, heavySweeps, lightSweeps, blocksSent int
}

func (m *Manager) pause() { m.task.Sleep(computeTime) }

// pauseAt pauses now and then in a loop over nodes or ports.
func (m *Manager) pauseAt(index int) {
	if index%computeBatch == computeBatch-1 {
		m.pause()
	}
}

// suspect asks for a sweep, provided that a switch still has a link change to show.
func (m *Manager) suspect(lid mad.LID) {
	if m.suspects == nil {
		m.suspects = map[mad.LID]bool{}
	}
	m.due, m.suspects[lid] = true, true
	m.wake()
}

// takeCause reports whether the sweep that is due is needed, and the suspects if they are its only cause. Traps that were
// sent to an earlier master are repeated to this one, after it has seen their news.
func (m *Manager) takeCause() (suspects []mad.LID, needed bool) {
	certain, suspects := m.certain, slices.Sorted(maps.Keys(m.suspects))
	m.due, m.certain, m.suspects = false, false, nil
	if certain || m.topology == nil {
		return nil, true
	}
	return suspects, slices.ContainsFunc(suspects, func(lid mad.LID) bool {
		port := m.topology.At(lid)
		if port == nil || port.Node.Switch == nil {
			return true
		}
		info := mad.SwitchInfo(m.requester.peek(port.Route, mad.AttrSwitchInfo, 0))
		return info == nil || info.PortStateChange() || info.LinearTop() != port.Node.Switch.Info.LinearTop()
	})
}

// sweep is a heavy sweep: discovery, the election, and for a master all the rest.
func (m *Manager) sweep(suspects []mad.LID) {
	m.busy = true
	defer func() { m.busy = false }()
	m.sweepsBegun++
	m.traps.events.close(m, event.Info, event.Trap, "traps that a link has changed state")
	restless := m.isRestless(suspects)
	m.retry.Stop()
	m.traps.holdDown.Stop()
	m.requester.mkeys = m.likelyMKeys()
	if restless && m.sweepPartly(suspects) {
		return
	}
	m.unrest.lastWhole = m.site.Clock.Now()
	d := m.discover()
	switch {
	case d == nil:
		m.failSweep("the SM's own port does not answer")
	case d.superior != nil && m.state == mad.SMDiscovering:
		m.rivals = d.met
		m.standBy(d.superior, "gives way to")
	case d.superior != nil:
		// It was handed the subnet meanwhile, and another sweep is due.
	case d.found.Home.Number != 0 && d.found.Home.Info.State() == mad.PortDown:
		m.rivals = nil
		m.become(mad.SMDiscovering)
		if m.sweepsBegun == 1 {
			// No news: a host starts its manager before its link has trained.
			m.trouble = ownLinkDown
		}
		m.failSweep(ownLinkDown)
	default:
		m.rivals = d.met
		if m.elect() {
			m.setUp(d)
		}
	}
}

func (m *Manager) discover() *discovery {
	if m.state == mad.SMDiscovering {
		if d := m.lookForSuperior(); d == nil || d.superior != nil {
			return d
		}
	}
	for again := 0; ; again++ {
		m.requester.round = round{}
		d := m.begin()
		if d == nil {
			return nil
		}
		d.walk()
		// Half a topology would take the routes away from nodes that are well.
		if d.superior != nil || again == rediscoveries || !d.shifting && len(m.requester.cut) == 0 {
			return d
		}
	}
}

// lookForSuperior tries the cheap ways to learn that another manager is in charge.
func (m *Manager) lookForSuperior() *discovery {
	m.requester.round = round{}
	d := m.begin()
	if d == nil || d.superior != nil {
		return d
	}
	if master := m.askOwnMaster(m.requester); master != nil {
		d.superior, d.met = master, append(d.met, master)
		return d
	}
	d.scout()
	// Only what was heard is kept, so that a foreign manager is not reported twice.
	m.rivals = d.met
	return d
}

// setUp brings all of a discovered subnet into service.
func (m *Manager) setUp(d *discovery) {
	before, after := d.before, d.found
	newsworthy, blocksBefore := m.newsworthy, m.blocksSent
	m.newsworthy = false
	m.inherit(before, after)
	unaddressed := m.assignLIDs(after)
	m.addressPorts(after)
	changed := m.acknowledgeChanges(after)
	m.runStep(func(d duty) step { return d.addressed }, before, after)
	m.route(after)
	m.runStep(func(d duty) step { return d.routed }, before, after)
	m.moveLinks(after, mad.PortArmed)
	m.topology, m.suspectRoutes = after, d.toWatch
	m.moveLinks(after, mad.PortActive)
	if unaddressed > 0 {
		m.demoteUnaddressed(after)
	}
	m.runStep(func(d duty) step { return d.swept }, before, after)

	m.noteBadLinks(d.faults)
	if m.config.Verbosity == Verbose && before != nil && newsworthy {
		m.reportComingsAndGoings(before, after)
	}
	m.conclude(d, changed, unaddressed, newsworthy, m.blocksSent-blocksBefore)
}

// conclude reports a sweep, and sees to it that an incomplete one is repeated.
func (m *Manager) conclude(d *discovery, changed bool, unaddressed int, newsworthy bool, blocks int) {
	m.heavySweeps++
	m.traps.noteSweep(m.site.Clock.Now(), m.due)
	trouble := ""
	switch r := m.requester; {
	case r.failures > 0:
		if newsworthy {
			m.trouble = ""
		}
		m.failSweep(fmt.Sprintf("no valid answer to %v", r.firstFailure))
		return
	case unaddressed > 0:
		trouble = fmt.Sprintf("the LIDs have run out, with ports left over: %d; lower the LMC", unaddressed)
	case len(d.faults) > 0:
		trouble = fmt.Sprintf("bad links left out: %d", len(d.faults))
	case m.contestedSince != 0:
		trouble = "a second master has not handed over"
	}
	if changed || d.shifting {
		m.backOff()
	} else {
		m.failedSweeps = 0
	}
	if newsworthy || trouble != m.trouble {
		status := m.Status()
		summary := fmt.Sprintf("subnet up: %s, %s, %s sent", counted(status.Switches, "switch chip"), counted(status.Adapters, "adapter"), counted(blocks, "table block"))
		if trouble == "" {
			m.report(event.Info, event.Sweep, "%s", summary)
		} else {
			m.report(event.Warning, event.Sweep, "%s; %s", summary, trouble)
		}
	}
	m.trouble = trouble
}

// failSweep logs an incomplete sweep unless it only repeats the last, and plans the next.
func (m *Manager) failSweep(trouble string) {
	if m.trouble == "" || m.failedSweeps == 0 && m.trouble != trouble {
		m.report(event.Warning, event.Sweep, "sweep incomplete: %s; it will be repeated", trouble)
	}
	m.trouble = trouble
	m.backOff()
}

func (m *Manager) backOff() {
	kind := sim.Background
	if m.failedSweeps < promptRetries {
		kind = sim.Work
	}
	m.retry.Start(kind, min(firstRetry<<min(m.failedSweeps, 16), maxRetry))
	m.failedSweeps++
}

// inherit works out which nodes are as the last sweep left them, and carries over what is known of those.
func (m *Manager) inherit(before, after *subnet.Subnet) {
	thorough := m.thorough || m.passive
	m.thorough, m.passive = false, false
	for index, node := range after.Nodes {
		m.pauseAt(index)
		known := before.Node(node.GUID())
		node.Fresh = thorough || known == nil || !asLeft(known, node)
		if node.Fresh || node.Switch == nil {
			continue
		}
		node.Switch.Linear = known.Switch.Linear
		for number := range node.Ports {
			was := &known.Ports[number]
			node.Ports[number].Vacated = node.Ports[number].Peer == nil && (was.Vacated || was.Peer != nil && was.Peer.Node.Switch == nil)
		}
	}
}

// asLeft compares the registers that a restart clears and that another manager would set.
func asLeft(known, node *subnet.Node) bool {
	if len(known.Ports) != len(node.Ports) || known.Info.NodeType() != node.Info.NodeType() {
		return false
	}
	if node.Switch != nil && node.Switch.Info.LinearTop() != known.Switch.Info.LinearTop() {
		return false
	}
	for port := range node.EndPorts {
		was := known.Ports[port.Number].Info
		if was == nil || port.Info.AssignedLID() == 0 || port.Info.LID() != was.LID() || port.Info.SMLID() != was.SMLID() {
			return false
		}
	}
	return true
}

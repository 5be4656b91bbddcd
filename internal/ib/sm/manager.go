// Package sm is the embedded subnet manager. It knows only what MADs told it,
// and sends them through the same fabric as any outside tool.
//
// A manager is three tasks. The main one makes heavy sweeps and runs jobs.
// The watcher makes a master's light sweeps and a standby's polls, and the
// performance manager reads counters; those two recur for ever, and so wait in
// the background, where a silent agent cannot keep the lab from settling.
package sm

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// trapGathering lets the traps of one mishap arrive before the sweep that they cause.
	trapGathering = 100 * time.Millisecond
	// idleRest is a rest that only rousing is meant to end.
	idleRest = 24 * time.Hour
)

// Site is what the machine that runs a manager gives it.
type Site struct {
	Clock    *sim.Scheduler
	Endpoint mad.Endpoint
	// Memory outlives the manager.
	Memory *Memory
	// Report logs an event. Its source is a name from Locate, or "" for the machine itself.
	Report func(severity event.Severity, kind event.Kind, source, text string)
	// Locate names a switch chip, or a port of it (0 for the chip itself), by
	// chassis, slot and panel label. It returns "" for one that it does not know.
	Locate func(guid mad.GUID, port uint8) string
}

// Manager is one running subnet manager.
type Manager struct {
	site   Site
	config Config
	// task is the main one, and requester is its own.
	task      *sim.Task
	requester *requester
	watcher   *requester
	listener  mad.Channel

	// topology is the subnet as a master has set it up. It is nil in the other states.
	topology *subnet.Subnet
	duties   []duty
	jobs     []*job

	election
	sweeping
	traps       trapDesk
	badPorts    badPortList
	performance performanceManager
	administration
}

// Start runs a manager until Stop.
func Start(site Site, config Config) *Manager {
	m := newManager(site, config)
	m.listener.SetIsSM(true)
	m.Notify()
	return m
}

// newManager returns a manager that has not made itself known.
func newManager(site Site, config Config) *Manager {
	m := &Manager{site: site, config: config}
	m.state = mad.SMDiscovering
	m.requester = newRequester(site, sim.Work, "a sweep", m.run)
	m.task = m.requester.task
	m.watcher = newRequester(site, sim.Background, "the SM's look at its subnet", m.watch)
	m.retry = site.Clock.NewTimer(m.sweepSoon)
	m.traps.holdDown = site.Clock.NewTimer(m.sweepSoon)
	m.duties = append(m.administrationDuties(), m.startPerformanceManager())
	m.listener = site.Endpoint.Open(m.receive)
	for _, interest := range []mad.Interest{
		mad.Listening(mad.ClassSubnet, mad.MethodGet, mad.MethodSet, mad.MethodTrap),
		mad.Listening(mad.ClassSubnetDirected, mad.MethodGet, mad.MethodSet),
	} {
		if err := m.listener.Listen(interest); err != nil {
			m.report(event.Warning, event.SMState, "SM cannot listen: %v", err)
		}
	}
	return m
}

// Stop ends the manager. The subnet goes on as it was left.
func (m *Manager) Stop() {
	m.requester.stop()
	m.watcher.stop()
	m.performance.poller.stop()
	m.become(mad.SMNotActive)
	m.listener.Close()
}

// Configure takes new settings into use.
func (m *Manager) Configure(config Config) {
	m.config = config
	if config.BadPorts == BadPortsOff {
		m.badPorts.forget()
	}
	m.tellConfigured()
	m.watcher.rouse()
	m.Notify()
}

// Sweep asks for a heavy sweep that relies on nothing sent before, and
// balances the routes anew. Only a master or a discovering manager sweeps.
func (m *Manager) Sweep() {
	m.thorough = true
	m.Notify()
}

// Notify tells the manager that something has changed, as a host's driver does
// when the manager's own link comes or goes.
func (m *Manager) Notify() {
	m.newsworthy, m.failedSweeps = true, 0
	m.sweepSoon()
}

func (m *Manager) sweepSoon() {
	if m.sweeps() {
		m.due, m.certain = true, true
		m.wake()
	}
}

func (m *Manager) sweeps() bool { return m.state == mad.SMMaster || m.state == mad.SMDiscovering }

func (m *Manager) wake() { m.requester.rouse() }

func (m *Manager) run() {
	for {
		switch {
		case m.due:
			m.task.Sleep(trapGathering)
			suspects, needed := m.takeCause()
			if needed && m.sweeps() {
				m.sweep(suspects)
			}
			// Jobs must get their turn on a subnet that never stops changing.
			m.runJobs()
		case len(m.jobs) > 0 && m.topology != nil:
			m.runJobs()
		default:
			m.requester.rest(sim.Background, idleRest)
		}
	}
}

func (m *Manager) receive(packet *mad.Packet) {
	switch wire := packet.MAD; {
	case len(wire) < mad.Size || wire.Method().Response():
		// Where two subnets use the same LIDs, a response can reach the wrong manager.
	case wire.Method() == mad.MethodTrap:
		m.receiveTrap(packet)
	default:
		m.serveSMInfo(packet)
	}
}

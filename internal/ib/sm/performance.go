package sm

import (
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// A port that cannot be read stays listed for listedPolls. Its record is kept for
// rememberedPolls, so that its old errors are no news when its link returns.
const (
	listedPolls     = 5
	rememberedPolls = 1440
)

// performanceManager reads the error counters of every linked port, by LID, as perfquery does.
type performanceManager struct {
	poller *requester
	// selection is the data of the poller's request.
	selection [mad.SMPDataSize]byte
	// ports has only those with an error on record.
	ports map[portID]*portRecord
	// mute holds the nodes whose agent did not answer the last poll.
	mute map[mad.GUID]bool
	// slow has the last poll at which each slow node was so.
	slow                    map[mad.GUID]int
	pollWanted, clearWanted bool
	// warnings and reliefs ration the events of one poll.
	warnings, reliefs ration
	status            PerformanceStatus
	lastPoll          sim.Time
}

// PerformanceStatus describes the performance manager's last poll.
type PerformanceStatus struct {
	Polls int
	// Age is the time since it ended.
	Age         time.Duration
	Ports       int
	SilentNodes int
}

// PortError is a counter that was not 0 at the last poll.
type PortError struct {
	// Name gives chassis, slot and panel port where they are known, and the far end.
	Name     string
	NodeGUID mad.GUID
	Port     uint8
	Counter  mad.Counter
	Value    uint64
	// Growth is since the poll before; it is 0 at the first.
	Growth uint64
	// Alarm says that it has passed its threshold, and not stood still for long since.
	Alarm bool
}

// Performance describes the last poll.
func (m *Manager) Performance() PerformanceStatus {
	status := m.performance.status
	status.Age = m.site.Clock.Now().Sub(m.performance.lastPoll)
	return status
}

// PortErrors lists the errors that the last poll read, by port.
func (m *Manager) PortErrors() (list []PortError) {
	ports := m.performance.ports
	for _, id := range slices.SortedFunc(maps.Keys(ports), portID.compare) {
		if m.performance.status.Polls-ports[id].poll > listedPolls {
			continue
		}
		for counter, c := range ports[id].counters {
			if c.value != 0 {
				list = append(list, PortError{ports[id].name, id.node, id.number, mad.Counter(counter), uint64(c.value), uint64(c.growth), c.alarm > 0})
			}
		}
	}
	return list
}

// Poll has a master read the counters now.
func (m *Manager) Poll() {
	m.performance.pollWanted = true
	m.performance.poller.promote()
	m.performance.poller.rouse()
}

// ClearCounters has a master reset the error counters of every port that it can reach. Nothing else ever does.
func (m *Manager) ClearCounters() {
	m.performance.clearWanted = true
	m.Poll()
}

// Polling reports that a poll asked for by Poll or ClearCounters has yet to end.
func (m *Manager) Polling() bool {
	return m.performance.pollWanted || m.performance.poller.kind == sim.Work
}

func (m *Manager) startPerformanceManager() duty {
	pm := &m.performance
	pm.ports, pm.mute, pm.slow = map[portID]*portRecord{}, map[mad.GUID]bool{}, map[mad.GUID]int{}
	pm.poller = newRequester(m.site, sim.Background, "the SM's poll of counters", m.keepPolling)
	settings := m.config.Performance
	return duty{
		mastered: func(bool) {
			clear(pm.ports)
			clear(pm.mute)
			clear(pm.slow)
			pm.status, pm.warnings, pm.reliefs = PerformanceStatus{}, ration{}, ration{}
		},
		configured: func() {
			if now := m.config.Performance; now.PollSeconds != settings.PollSeconds {
				settings = now
				pm.poller.rouse()
			}
		},
	}
}

func (m *Manager) keepPolling() {
	pm := &m.performance
	for {
		if !pm.pollWanted {
			roused := pm.poller.rest(sim.Background, time.Duration(m.config.Performance.PollSeconds)*time.Second)
			if roused || !m.config.Performance.Enabled {
				continue
			}
		} else {
			pm.poller.kind = sim.Work
		}
		clearing := pm.clearWanted
		pm.pollWanted, pm.clearWanted = false, false
		if m.topology != nil {
			m.pollCounters(clearing)
		}
		pm.poller.kind = sim.Background
	}
}

func (m *Manager) pollCounters(clearing bool) {
	pm := &m.performance
	status := PerformanceStatus{Polls: pm.status.Polls + 1}
	mute := map[mad.GUID]bool{}
	began, sweeps := m.topology, m.heavySweeps
	for _, node := range began.Nodes {
		// While this goes on, a sweep may bring another topology, or exchange adapters in this one.
		if m.topology != began || m.busy || m.heavySweeps != sweeps {
			node = m.topology.Node(node.GUID())
		}
		if node == nil {
			continue
		}
		read, alive := m.pollNode(node, status.Polls, clearing)
		if m.topology == nil {
			return
		}
		status.Ports += read
		if alive {
			continue
		}
		mute[node.GUID()] = true
		// Tables that are being rewritten lose packets.
		if m.busy || m.due {
			mute[node.GUID()] = pm.mute[node.GUID()]
		} else if !pm.mute[node.GUID()] && pm.warnings.allows() {
			m.report(event.Warning, event.Threshold, "the counters of %s cannot be read", m.name(node))
		}
	}
	maps.DeleteFunc(pm.ports, func(_ portID, record *portRecord) bool {
		unread := status.Polls - record.poll
		return unread > rememberedPolls || clearing && unread > 0
	})
	pm.forgetPromptNodes(status.Polls)
	status.SilentNodes = len(mute)
	pm.mute, pm.status, pm.lastPoll = mute, status, m.site.Clock.Now()
	pm.warnings.close(m, event.Warning, event.Threshold, "warnings about counters")
	pm.reliefs.close(m, event.Info, event.Threshold, "counters have stopped growing or been reset")
	if clearing {
		m.report(event.Info, event.Threshold, "the error counters of %d ports are cleared", status.Ports)
	}
}

// pollNode gives up on a node at its first time-out.
func (m *Manager) pollNode(node *subnet.Node, poll int, clearing bool) (read int, alive bool) {
	poller := m.performance.poller
	selection := mad.PortCounters(m.performance.selection[:])
	clear(selection)
	q := request{class: mad.ClassPerformance, method: mad.MethodGet, attribute: mad.AttrPortCounters, data: selection}
	if clearing {
		q.method = mad.MethodSet
		selection.SetCounterSelect(1<<ErrorCounters - 1)
	}
	for number := 1; number < len(node.Ports); number++ {
		port := &node.Ports[number]
		// Asking for a peer first spares most ports a look at their PortInfo, which is seldom in the cache.
		if port.Info == nil || port.Peer == nil && !clearing && port.Info.State() == mad.PortDown || !addressed(port) {
			continue
		}
		q.lid = port.EndPort().LID
		selection.SetPortSelect(port.Number)
		result := m.timedPoll(node, q, poll)
		if result == timedOut || m.topology == nil {
			return read, false
		}
		if counters := mad.PortCounters(poller.answer()); result == answered && counters.PortSelect() == port.Number {
			read++
			m.judge(port, counters, poll)
		}
	}
	return read, true
}

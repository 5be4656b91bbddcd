package sm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

// calmPolls is how many polls a counter must stand still before it can raise another event.
const calmPolls = 5

// performanceManager reads the error counters of every linked port, by LID, as perfquery does.
type performanceManager struct {
	poller *requester
	// ports has only those with an error on record.
	ports map[portID]*portRecord
	// mute holds the nodes whose agent did not answer the last poll.
	mute                    map[mad.GUID]bool
	pollWanted, clearWanted bool
	events                  ration
	status                  PerformanceStatus
	lastPoll                sim.Time
}

type portID struct {
	node   mad.GUID
	number uint8
}

type portRecord struct {
	name     string
	counters [ErrorCounters]counterRecord
	// poll is the last one that read the port.
	poll int
}

type counterRecord struct {
	value, growth uint16
	// base is the value from which the threshold is measured.
	base uint16
	// alarm counts down the polls for which a counter that has raised an event must yet stand still.
	alarm uint8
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
	for _, id := range slices.SortedFunc(maps.Keys(ports), func(a, b portID) int {
		return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.number, b.number))
	}) {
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
	m.performance.poller.rouse()
}

// ClearCounters has a master reset the error counters of every linked port. Nothing else ever does.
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
	pm.ports, pm.mute = map[portID]*portRecord{}, map[mad.GUID]bool{}
	pm.poller = newRequester(m.site, sim.Background, m.keepPolling)
	settings := m.config.Performance
	return duty{
		mastered: func(bool) {
			clear(pm.ports)
			clear(pm.mute)
			pm.status = PerformanceStatus{}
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
		if m.picture != nil {
			m.pollCounters(clearing)
		}
		pm.poller.kind = sim.Background
	}
}

func (m *Manager) pollCounters(clearing bool) {
	pm := &m.performance
	status := PerformanceStatus{Polls: pm.status.Polls + 1}
	mute := map[mad.GUID]bool{}
	for _, listed := range m.picture.Nodes {
		// A sweep may bring another picture while this goes on.
		node := m.picture.Node(listed.GUID())
		if node == nil {
			continue
		}
		read, alive := m.pollNode(node, status.Polls, clearing)
		if m.picture == nil {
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
		} else if !pm.mute[node.GUID()] && pm.events.allows() {
			m.report(event.Warning, event.Threshold, "the counters of %s cannot be read", m.name(node))
		}
	}
	// A port whose link is down is kept for a while, or a flapping one would be reported afresh each time.
	maps.DeleteFunc(pm.ports, func(_ portID, record *portRecord) bool { return status.Polls-record.poll > calmPolls })
	status.SilentNodes = len(mute)
	pm.mute, pm.status, pm.lastPoll = mute, status, m.site.Clock.Now()
	pm.events.close(m, event.Warning, event.Threshold, "reports on counters")
	if clearing {
		m.report(event.Info, event.Threshold, "the error counters of %d ports are cleared", status.Ports)
	}
}

// pollNode gives up on a node at its first silence.
func (m *Manager) pollNode(node *subnet.Node, poll int, clearing bool) (read int, alive bool) {
	poller := m.performance.poller
	var block [mad.SMPDataSize]byte
	selection := mad.PortCounters(block[:])
	q := request{class: mad.ClassPerformance, method: mad.MethodGet, attribute: mad.AttrPortCounters, data: selection}
	if clearing {
		q.method = mad.MethodSet
		selection.SetCounterSelect(1<<ErrorCounters - 1)
	}
	for number := 1; number < len(node.Ports); number++ {
		port := &node.Ports[number]
		if port.Info == nil || port.Info.State() == mad.PortDown || !addressed(port) {
			continue
		}
		q.lid = port.EndPort().LID
		selection.SetPortSelect(port.Number)
		result := poller.exchange(q)
		if result == silence || m.picture == nil {
			return read, false
		}
		if counters := mad.PortCounters(poller.answer()); result == answered && counters.PortSelect() == port.Number {
			read++
			m.judge(port, counters, poll)
		}
	}
	return read, true
}

// judge compares a port's counters with their past and their thresholds.
func (m *Manager) judge(port *subnet.Port, counters mad.PortCounters, poll int) {
	pm, id := &m.performance, portID{port.Node.GUID(), port.Number}
	if faultless(counters) {
		delete(pm.ports, id)
		return
	}
	record, known := pm.ports[id]
	if !known {
		record = &portRecord{}
		pm.ports[id] = record
	}
	record.poll = poll
	for counter := range ErrorCounters {
		c, threshold := &record.counters[counter], m.config.Performance.Thresholds[counter]
		raised, calmed := c.update(uint16(counters.Value(counter)), threshold, counter)
		if poll == 1 {
			c.growth = 0
		}
		if !known || raised {
			record.name, known = m.linkName(port), true
		}
		if raised && pm.events.allows() {
			m.report(event.Warning, event.Threshold, "%s: %s (threshold %d)", record.name, c.describe(counter), threshold)
		} else if calmed && pm.events.allows() {
			m.report(event.Info, event.Threshold, "%s: %v has stopped growing, at %d", record.name, counter, c.value)
		}
	}
}

func faultless(counters mad.PortCounters) bool {
	for counter := range ErrorCounters {
		if counters.Value(counter) != 0 {
			return false
		}
	}
	return true
}

// update takes a new reading. A threshold of 0 is none.
func (c *counterRecord) update(value, threshold uint16, counter mad.Counter) (raised, calmed bool) {
	if value < c.value {
		// Someone has cleared it, or the chip has restarted.
		*c = counterRecord{}
	}
	c.growth, c.value = value-c.value, value
	full := uint64(value) == counter.Max()
	switch {
	case threshold == 0:
		c.alarm = 0
	case c.alarm == 0:
		if raised = value-c.base >= threshold || full; raised {
			c.alarm = calmPolls
		}
	case c.growth > 0 || full:
		c.alarm = calmPolls
	default:
		if c.alarm--; c.alarm == 0 {
			c.base, calmed = value, true
		}
	}
	return raised, calmed
}

func (c *counterRecord) describe(counter mad.Counter) string {
	switch {
	case uint64(c.value) == counter.Max():
		return fmt.Sprintf("%v stands at its limit of %d, and counts no more until it is cleared", counter, c.value)
	case c.growth == 0:
		return fmt.Sprintf("%v stands at %d", counter, c.value)
	default:
		return fmt.Sprintf("%v is %d, up %d since the last poll", counter, c.value, c.growth)
	}
}

package sm

import (
	"cmp"
	"fmt"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// calmPolls is how many polls a counter must stand still before it can raise another event.
const calmPolls = 5

type portID struct {
	node   mad.GUID
	number uint8
}

func idOf(port *subnet.Port) portID { return portID{port.Node.GUID(), port.Number} }

func (id portID) compare(other portID) int {
	return cmp.Or(cmp.Compare(id.node, other.node), cmp.Compare(id.number, other.number))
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

// judge compares a port's counters with their past and their thresholds.
func (m *Manager) judge(port *subnet.Port, counters mad.PortCounters, poll int) {
	pm, clean := &m.performance, counters.Faultless()
	if clean && len(pm.ports) == 0 {
		return
	}
	id := idOf(port)
	record := pm.ports[id]
	if record == nil {
		if clean {
			return
		}
		record = &portRecord{}
		pm.ports[id] = record
	}
	// The cable may have been moved while the port could not be read.
	if record.name == "" || record.poll != poll-1 {
		record.name = m.linkName(port)
	}
	record.poll = poll
	for counter := range ErrorCounters {
		c, threshold := &record.counters[counter], m.config.Performance.Thresholds[counter]
		value := uint16(counters.Value(counter))
		// A tool has cleared it, or the chip has restarted.
		if value < c.value {
			if c.alarm > 0 && pm.reliefs.allows() {
				m.reportCounter(event.Info, port, fmt.Sprintf("%v has been reset", counter))
			}
			*c = counterRecord{}
		}
		raised, calmed := c.update(value, threshold, counter)
		if poll == 1 {
			c.growth = 0
		}
		if raised {
			record.name = m.linkName(port)
		}
		if raised && pm.warnings.allows() {
			m.reportCounter(event.Warning, port, fmt.Sprintf("%s (threshold %d)", c.describe(counter), threshold))
		} else if calmed && pm.reliefs.allows() {
			m.reportCounter(event.Info, port, fmt.Sprintf("%v has stopped growing, at %d", counter, c.value))
		}
	}
	if clean {
		delete(pm.ports, id)
	}
}

// reportCounter makes a chassis's port the source of its event, so that a trap
// can point at it. The far end is named too, since the cause can be at either.
func (m *Manager) reportCounter(severity event.Severity, port *subnet.Port, text string) {
	if port.Peer != nil {
		text += ", on the link to " + m.portName(port.Peer)
	}
	source := m.locate(port.Node, port.Number)
	if source == "" {
		text = m.portName(port) + ": " + text
	}
	m.reportFrom(source, severity, event.Threshold, text)
}

// update takes a reading that is no lower than the last. A threshold of 0 is none.
func (c *counterRecord) update(value, threshold uint16, counter mad.Counter) (raised, calmed bool) {
	c.growth, c.value = value-c.value, value
	full := uint64(value) == counter.Max()
	switch {
	case threshold == 0:
		c.alarm = 0
	case c.alarm == 0:
		raised = value-c.base >= threshold || full
		if raised {
			c.alarm = calmPolls
		}
	case c.growth > 0 || full:
		c.alarm = calmPolls
	default:
		c.alarm--
		if c.alarm == 0 {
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

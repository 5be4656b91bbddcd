package sm

import (
	"maps"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// slowAnswer is more than one lost request costs, which any noisy link can cause.
	slowAnswer = 50 * time.Millisecond
	// promptPolls is how many polls a slow node must answer in time before it is reported again.
	promptPolls = 10
)

// timedPoll sends a request for counters, and reports a node that has begun to take long over them.
func (m *Manager) timedPoll(node *subnet.Node, q request, poll int) outcome {
	pm := &m.performance
	asked, sweeps, sweeping := m.site.Clock.Now(), m.sweepsBegun, m.busy || m.due
	result := pm.poller.exchange(q)
	took := m.site.Clock.Now().Sub(asked)
	// While tables are out of date, it is the path that loses requests.
	if took < slowAnswer || result == timedOut || m.topology == nil || sweeping || m.due || m.sweepsBegun != sweeps {
		return result
	}
	if _, known := pm.slow[node.GUID()]; !known && pm.warnings.allows() {
		m.report(event.Warning, event.Threshold, "%s is slow to answer: %v for a port's counters", m.name(node), took.Truncate(10*time.Millisecond))
	}
	pm.slow[node.GUID()] = poll
	return result
}

func (pm *performanceManager) forgetPromptNodes(poll int) {
	maps.DeleteFunc(pm.slow, func(_ mad.GUID, lastSlow int) bool { return poll-lastSlow >= promptPolls })
}

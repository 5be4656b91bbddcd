package sm

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// duty is work that a master does beside sweeping. Any function may be nil.
//
// The three steps of a sweep run in the manager's task, and may use its
// requester. Their before is the topology in force, nil in the first sweep as
// master; after is the new one. A request that gets no answer makes the sweep
// incomplete, and it is repeated. The other functions must not pause.
type duty struct {
	// mastered tells that the manager has become master, or has ceased to be. Stop counts as ceasing.
	mastered func(master bool)
	// configured tells that Manager.config has changed. A heavy sweep follows.
	configured func()
	// trapped tells a master of a trap. The notice is only lent.
	trapped func(notice mad.Notice)

	// addressed runs once every end port has its LID.
	addressed func(before, after *subnet.Subnet)
	// routed runs once the unicast tables are sent, before any port is armed.
	routed func(before, after *subnet.Subnet)
	// swept runs last. The new topology has been in force since just before the ports went Active.
	swept func(before, after *subnet.Subnet)
}

// job is MAD work for the manager's task that needs no sweep.
type job struct{ run func() }

// soon has a master run the job in its task, between sweeps and with a
// topology in force. Asking again before it has begun changes nothing. If one
// of its requests gets no answer, a heavy sweep follows.
func (m *Manager) soon(e *job) {
	if m.state == mad.SMMaster && !slices.Contains(m.jobs, e) {
		m.jobs = append(m.jobs, e)
		m.wake()
	}
}

func (m *Manager) runJobs() {
	for left := len(m.jobs); left > 0 && len(m.jobs) > 0 && m.topology != nil; left-- {
		next := m.jobs[0]
		m.jobs = m.jobs[1:]
		m.requester.round = round{}
		next.run()
		if m.requester.failures > 0 && !m.retry.Pending() {
			m.backOff()
		}
	}
}

func (m *Manager) tellMastered(master bool) {
	for _, d := range m.duties {
		if d.mastered != nil {
			d.mastered(master)
		}
	}
}

func (m *Manager) tellConfigured() {
	for _, d := range m.duties {
		if d.configured != nil {
			d.configured()
		}
	}
}

func (m *Manager) tellTrapped(notice mad.Notice) {
	for _, d := range m.duties {
		if d.trapped != nil {
			d.trapped(notice)
		}
	}
}

// step is one of a duty's places in a sweep.
type step func(before, after *subnet.Subnet)

func (m *Manager) runStep(of func(duty) step, before, after *subnet.Subnet) {
	for _, d := range m.duties {
		if run := of(d); run != nil {
			run(before, after)
		}
	}
}

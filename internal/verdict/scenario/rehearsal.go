package scenario

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// brewing is how long a drill's causes have been at work when its ticket is written.
const brewing = 5 * time.Minute

// rehearsal is a lab of its own, in which a drill's incidents are tried and their symptoms seen.
type rehearsal struct {
	*conduct
	// usual is what is wrong with the lab anyway.
	usual condition
}

func rehearse(spec lab.Spec, seed uint64) (*rehearsal, error) {
	spec.Seed, spec.Faults = nil, nil
	l, err := lab.New(spec, lab.Options{Seed: seed})
	if err != nil {
		return nil, err
	}
	r := &rehearsal{}
	l.Clock.Settle(settling)
	l.Clock.RunFor(brewing)
	l.Clock.Settle(settling)
	r.conduct, err = watch(l, &file{Tolerate: health{InactiveHosts: len(l.Hosts())}})
	if err == nil {
		r.usual, err = r.measure()
	}
	if err != nil {
		l.Clock.Close()
	}
	return r, err
}

// try returns what users notice of an incident. It fails if that cannot be caused, or its repair does not mend it.
func (r *rehearsal) try(i incident) (complaints []string, err error) {
	l := r.lab
	before := r.readCounters()
	if _, err := l.Do(input.Exercise, i.cause); err != nil {
		return nil, err
	}
	l.Clock.RunFor(brewing)
	l.Clock.Settle(settling)
	now, err := r.measure()
	if err != nil {
		return nil, err
	}
	complaints = r.complaints(now, before, r.readCounters())
	for _, action := range i.repair {
		if _, err := l.Do(input.Exercise, action); err != nil {
			return nil, err
		}
		l.Clock.Settle(settling)
	}
	l.Clock.RunFor(recovering)
	l.Clock.Settle(settling)
	now, err = r.measure()
	if err == nil && (now != r.usual || l.HarmfulFaults() > 0) {
		err = fmt.Errorf("the repair of %q leaves the lab worse than it was", i.found)
	}
	return complaints, err
}

// recovering is how long a drill's solution waits at its end, for the SM's next sweep and the hosts' next joins.
const recovering = 2 * time.Minute

// errorCounts are sums over all sockets.
type errorCounts struct{ symbols, drops uint64 }

func (r *rehearsal) readCounters() (sum errorCounts) {
	for target := range r.lab.Targets(chassis.SocketItem) {
		sum.symbols += target.Chip.Counter(target.Port, mad.SymbolErrors)
		sum.drops += target.Chip.Counter(target.Port, mad.LinkDowned)
	}
	return sum
}

// complaints puts what has been measured into a user's words.
func (r *rehearsal) complaints(now condition, before, after errorCounts) (all []string) {
	say := func(noticed bool, complaint string) {
		if noticed {
			all = append(all, complaint)
		}
	}
	lost, narrow := now.InactiveHosts-r.usual.InactiveHosts, now.SlowLinks > r.usual.SlowLinks
	errors, flaps := after.symbols > before.symbols, after.drops > before.drops+4
	say(lost > 0 && !flaps && !errors, "The scheduler has lost "+text.Count(lost, "node")+".")
	say(lost <= 0 && now.UnreachablePairs > r.usual.UnreachablePairs, "Some nodes cannot reach others, though all are up.")
	say(narrow, "Some MPI jobs run much more slowly than last week.")
	say(lost <= 0 && now.lostIPoIB > 0, "IP over InfiniBand is gone on "+text.Count(now.lostIPoIB, "node")+".")
	say(errors, "Jobs fail now and then with retry errors.")
	say(flaps && !errors, "Jobs stall for a moment, again and again.")
	say(now.Alarms > r.usual.Alarms, "A switch has raised an alarm.")
	return all
}

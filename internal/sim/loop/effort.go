package loop

import (
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
)

// effortStep is how much more effort it takes to tell of it.
const effortStep = 10 * time.Millisecond

// effort is the wall time that timers and inputs have taken. Reads and waiting do not count.
type effort struct {
	total atomic.Int64
	more  chan struct{}
}

var programStart = time.Now()

// now reads only the monotonic clock, since it is called for every MAD.
func (*effort) now() time.Duration { return time.Since(programStart) }

func (e *effort) add(began time.Duration) {
	spent := e.now() - began
	total := time.Duration(e.total.Add(int64(spent)))
	if total/effortStep != (total-spent)/effortStep {
		wake.Notify(e.more)
	}
}

// Effort returns about how long it would take to do again all that the loop has done to the model.
func (l *Loop) Effort() time.Duration { return time.Duration(l.effort.total.Load()) }

// MoreEffort is told whenever that has grown by some milliseconds. It is for one reader.
func (l *Loop) MoreEffort() <-chan struct{} { return l.effort.more }

package launcher

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
)

// stages prints how far a slow job has come. A quick one prints nothing.
type stages struct {
	describe atomic.Pointer[func() string]
	// stop returns when nothing more will be printed. It may be called again.
	stop func()
}

func showStages(w io.Writer, interval time.Duration, job, first string) *stages {
	s := &stages{}
	s.tell(first)
	s.stop = subcommand.RepeatEvery(interval, func() { fmt.Fprintln(w, job+":", text.Printable((*s.describe.Load())())) })
	return s
}

func (s *stages) enter(describe func() string) { s.describe.Store(&describe) }

func (s *stages) tell(stage string) { s.enter(func() string { return stage }) }

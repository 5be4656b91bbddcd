package launcher

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/control/subcommand"
)

// stages prints how far a slow start has come. A quick one prints nothing.
type stages struct {
	describe atomic.Pointer[func() string]
	// stop returns when nothing more will be printed. It may be called again.
	stop func()
}

func showStages(w io.Writer, interval time.Duration, first string) *stages {
	s := &stages{}
	s.enter(func() string { return first })
	s.stop = subcommand.RepeatEvery(interval, func() { fmt.Fprintln(w, "starting:", (*s.describe.Load())()) })
	return s
}

func (s *stages) enter(describe func() string) { s.describe.Store(&describe) }

package console

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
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
	s.stop = repeatEvery(interval, func() { fmt.Fprintln(w, "starting:", (*s.describe.Load())()) })
	return s
}

// repeatEvery calls do after each interval, on a goroutine of its own. stop waits for that, and may be called again.
func repeatEvery(interval time.Duration, do func()) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(interval):
				do()
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}

func (s *stages) enter(describe func() string) { s.describe.Store(&describe) }

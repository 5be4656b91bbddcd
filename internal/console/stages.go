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
	stopping, stopped := make(chan struct{}), make(chan struct{})
	s := &stages{stop: sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})}
	s.enter(func() string { return first })
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(interval):
				fmt.Fprintln(w, "starting:", (*s.describe.Load())())
			}
		}
	}()
	return s
}

func (s *stages) enter(describe func() string) { s.describe.Store(&describe) }

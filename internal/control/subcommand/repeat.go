package subcommand

import (
	"sync"
	"time"
)

// RepeatEvery calls do after each interval, on a goroutine of its own. stop waits for that, and may be called again.
func RepeatEvery(interval time.Duration, do func()) (stop func()) {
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

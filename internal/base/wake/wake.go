// Package wake has the two ways in which a goroutine is told that there is work: by another goroutine, and by the wall clock.
package wake

import (
	"context"
	"time"
)

// Notify never blocks. The channel has room for one value, so all that happens before its reader looks wakes it once.
func Notify(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// Every calls do after each interval, and returns when ctx has ended.
func Every(ctx context.Context, interval time.Duration, do func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
			do()
		}
	}
}

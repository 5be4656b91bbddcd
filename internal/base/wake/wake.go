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

// After waits for a span of wall time, and reports whether that passed before ctx ended.
func After(ctx context.Context, span time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(span):
		return true
	}
}

// Every calls do after each interval, and returns when ctx has ended.
func Every(ctx context.Context, interval time.Duration, do func()) {
	for After(ctx, interval) {
		do()
	}
}

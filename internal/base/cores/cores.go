// Package cores spreads a computation over the processor's cores. It is the model's only way to use more than one.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work with every index below count, on all cores, and returns when all calls have.
// A call may write only to what its index names, and read only what no call writes.
// The result is then that of a plain loop, so a seed still determines a run.
func Each(count int, work func(index int)) { Begin(count, work)() }

// Begin is Each for a caller that has something else to do first, which must leave alone all that the calls use.
func Begin(count int, work func(index int)) (finish func()) {
	var taken atomic.Int64
	var unfinished sync.WaitGroup
	unfinished.Add(count)
	take := func() {
		for index := taken.Add(1) - 1; index < int64(count); index = taken.Add(1) - 1 {
			work(int(index))
			unfinished.Done()
		}
	}
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		go take()
	}
	// The caller works too, and does not wait for a helper that a busy machine has yet to start.
	return func() {
		take()
		unfinished.Wait()
	}
}

// Package heap readies Go's heap for a burst of allocations, most of which will stay in use.
package heap

import (
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"unsafe"
)

const (
	// worthReserving is the least that gains more than Reserve's own collection costs.
	worthReserving = 16 << 20
	// mostReserved bounds the harm of an estimate that is far too high, since reserved memory is taken from the system whether it is used or not.
	mostReserved = 1 << 30
	// smallestHeap is what the collector takes any smaller heap for.
	smallestHeap = 4 << 20
)

// reserving is held while the collector's setting is changed, which is one for the whole process.
var reserving sync.Mutex

// Reserve has the system hand over that many bytes at once and on another core, where otherwise each 4 KiB would
// take a page fault. It also puts off the next collection until half as much again is used, or until release is called.
func Reserve(bytes int) (release func()) {
	if bytes < worthReserving || !reserving.TryLock() {
		return func() {}
	}
	bytes = min(bytes, mostReserved)
	usual := debug.SetGCPercent(-1)
	populate(untouched(bytes))
	// This frees the block, from which the next allocations are then served.
	runtime.GC()

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	debug.SetGCPercent(max(usual, 150*bytes/max(int(memory.HeapAlloc), smallestHeap)))
	release = sync.OnceFunc(func() {
		debug.SetGCPercent(usual)
		reserving.Unlock()
	})
	// So high a percentage would let a larger heap grow without bound, so it lasts for one collection only.
	runtime.AddCleanup(new([64]byte), func(struct{}) { release() }, struct{}{})
	return release
}

// untouched allocates a block without clearing it, as make would if any part of it had been used before.
func untouched(bytes int) []byte {
	var block strings.Builder
	block.Grow(bytes)
	block.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(block.String()), bytes)
}

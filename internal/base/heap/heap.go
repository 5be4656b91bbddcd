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

// reservation is the one that is in force. The collector has one setting for the whole process.
var reservation struct {
	sync.Mutex
	// bytes is 0 if there is none. usualPercent is the setting that it has replaced.
	bytes, usualPercent int
}

// Reserve has the system hand over that many bytes at once and on another core, where otherwise each 4 KiB would take a page fault.
// It also puts off the next collection until half as much again is used. It does nothing while as large a reservation is in force.
func Reserve(bytes int) {
	reservation.Lock()
	defer reservation.Unlock()
	bytes = min(bytes, mostReserved)
	if bytes < worthReserving || bytes <= reservation.bytes {
		return
	}
	percent := debug.SetGCPercent(-1)
	if reservation.bytes == 0 {
		reservation.usualPercent = percent
	}
	reservation.bytes = bytes
	start := untouched(bytes)
	// This frees the block, from which the next allocations are then served.
	runtime.GC()

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	debug.SetGCPercent(max(reservation.usualPercent, 150*bytes/max(int(memory.HeapAlloc), smallestHeap)))
	go populate(start, start+uintptr(bytes))
	// So high a percentage would let a larger heap grow without bound, so it lasts for one collection only.
	runtime.AddCleanup(new([64]byte), end, bytes)
}

// end ends the reservation of that many bytes, unless a larger one has taken its place.
func end(bytes int) {
	reservation.Lock()
	defer reservation.Unlock()
	if reservation.bytes == bytes {
		reservation.bytes = 0
		debug.SetGCPercent(reservation.usualPercent)
	}
}

// untouched returns the address of a new block. make would clear it, if any part of it had been used before.
func untouched(bytes int) uintptr {
	var block strings.Builder
	block.Grow(bytes)
	block.WriteByte(0)
	return uintptr(unsafe.Pointer(unsafe.StringData(block.String())))
}

package heap_test

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/base/heap"
)

func read(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func percent() uint64 { return read("/gc/gogc:percent") }

func TestAReservationPutsOffOneCollection(t *testing.T) {
	const cycles = "/gc/cycles/total:gc-cycles"
	usual := percent()
	heap.Reserve(16 << 20)
	heap.Reserve(32 << 20)
	before := read(cycles)
	heap.Reserve(24 << 20)
	var blocks [][]byte
	for range 32 {
		blocks = append(blocks, make([]byte, 1<<20))
	}
	if count := read(cycles) - before; count != 0 {
		t.Errorf("%d blocks took %d collections", len(blocks), count)
	}

	runtime.GC()
	for deadline := time.Now().Add(time.Minute); percent() != usual; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("GOGC stays at %d, and was %d", percent(), usual)
		}
	}
}

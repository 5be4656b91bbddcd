package event

import (
	"slices"
	"testing"
)

func TestLogKeepsTheNewest(t *testing.T) {
	log := NewLog(3)
	for range 5 {
		log.Add(Event{})
	}
	for after, want := range map[uint64][]uint64{0: {3, 4, 5}, 3: {4, 5}, 5: nil, 99: nil} {
		var got []uint64
		for _, e := range log.After(after) {
			got = append(got, e.Sequence)
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %d: got %v, want %v", after, got, want)
		}
	}
}

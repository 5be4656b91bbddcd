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

func TestLoginsGiveWayToOtherEvents(t *testing.T) {
	log := NewLog(8)
	add := func(kind Kind, times int, want ...uint64) {
		t.Helper()
		for range times {
			log.Add(Event{Kind: kind})
		}
		var got []uint64
		for _, e := range log.After(0) {
			got = append(got, e.Sequence)
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %d of %s: got %v, want %v", times, kind, got, want)
		}
	}
	add(Login, 1, 1)
	add(LinkDown, 3, 1, 2, 3, 4)
	add(Login, 96, 2, 3, 4, 96, 97, 98, 99, 100)
	add(LinkUp, 5, 3, 4, 100, 101, 102, 103, 104, 105)
	add(LinkUp, 3, 101, 102, 103, 104, 105, 106, 107, 108)
}

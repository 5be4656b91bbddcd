package cores

import (
	"slices"
	"testing"
)

func TestEachIndexIsWorkedOnce(t *testing.T) {
	for _, count := range []int{0, 1, 2, 1000} {
		calls := make([]int, count)
		Each(count, func(index int) { calls[index]++ })
		if !slices.Equal(calls, slices.Repeat([]int{1}, count)) {
			t.Errorf("of %d indices, each was worked on %v times", count, calls)
		}
	}
}

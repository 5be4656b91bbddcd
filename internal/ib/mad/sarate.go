package mad

import (
	"fmt"
	"slices"
)

// Rate is the SA's code for a link's nominal rate. The codes are not in order of speed.
type Rate uint8

var gbpsOfRate = []float64{0, 0, 2.5, 10, 30, 5, 20, 40, 60, 80, 120, 14, 56, 112, 168, 25, 100, 200, 300, 28, 50, 400, 600, 800, 1200}

// RateOf returns the code of the fastest rate that is no more than gbps, or 0.
func RateOf(gbps float64) Rate {
	if exact := slices.Index(gbpsOfRate, gbps); exact >= 0 {
		return Rate(exact)
	}
	var best Rate
	for code, rate := range gbpsOfRate {
		if rate <= gbps && rate > best.Gbps() {
			best = Rate(code)
		}
	}
	return best
}

// Gbps decodes the rate. It is 0 for a code that means nothing.
func (r Rate) Gbps() float64 {
	if int(r) >= len(gbpsOfRate) {
		return 0
	}
	return gbpsOfRate[r]
}

func (r Rate) String() string { return fmt.Sprintf("%g Gb/s", r.Gbps()) }

// Selector says how a request's MTU, rate or packet lifetime is to be met.
type Selector uint8

const (
	SelectGreater Selector = iota
	SelectLess
	SelectExactly
	// SelectBest asks for the largest MTU or rate, or the shortest lifetime.
	SelectBest
)

// Selection is the byte that holds a selector and its value.
type Selection uint8

// Select pairs a selector with an MTU, a rate or a packet lifetime.
func Select[T ~uint8](selector Selector, value T) Selection {
	return Selection(selector<<6) | Selection(value&0x3f)
}

func (s Selection) Selector() Selector { return Selector(s >> 6) }
func (s Selection) Value() uint8       { return uint8(s & 0x3f) }

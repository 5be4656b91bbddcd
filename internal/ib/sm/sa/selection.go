package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

// wish is what a request asks of an MTU, a rate or a packet lifetime.
type wish struct {
	mad.Selection
	// size orders the values, and is 0 for one that means nothing.
	size func(uint8) float64
}

func mtuSize(code uint8) float64 {
	if code > uint8(mad.MTU4096) {
		return 0
	}
	return float64(code)
}

func rateSize(code uint8) float64     { return mad.Rate(code).Gbps() }
func lifetimeSize(code uint8) float64 { return float64(code) + 1 }

// wishes are the three of them.
type wishes struct{ mtu, rate, lifetime wish }

// newWish reads a selection, whose value is the component after its selector's. Both must be given.
func newWish(given, selector mad.Components, selection mad.Selection, size func(uint8) float64) wish {
	if !given.Has(selector | selector<<1) {
		selection = mad.Select(mad.SelectBest, uint8(0))
	}
	return wish{selection, size}
}

func (w wishes) valid() bool { return w.mtu.valid() && w.rate.valid() }

func (w wish) valid() bool { return w.Selector() == mad.SelectBest || w.size(w.Value()) != 0 }

// metBy reports whether a value that is fixed already will do.
func (w wish) metBy(value uint8) bool {
	switch w.Selector() {
	case mad.SelectGreater:
		return w.size(value) > w.size(w.Value())
	case mad.SelectLess:
		return w.size(value) < w.size(w.Value())
	case mad.SelectExactly:
		return value == w.Value()
	default:
		return true
	}
}

// upTo returns the largest value that will do and is no more than most, if there is one.
func (w wish) upTo(most uint8) (best uint8, found bool) {
	if w.metBy(most) {
		return most, true
	}
	const codes = 64
	for code := range uint8(codes) {
		if size := w.size(code); size != 0 && size < w.size(most) && w.metBy(code) && (!found || size > w.size(best)) {
			best, found = code, true
		}
	}
	return best, found
}

func exactly[T ~uint8](value T) mad.Selection { return mad.Select(mad.SelectExactly, value) }

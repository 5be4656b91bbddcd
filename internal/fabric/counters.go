package fabric

import (
	"math"

	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// counters are a port's true totals since power-on. The PMA's narrow,
// resettable registers are views of them.
type counters struct {
	totals [mad.CounterCount]uint64
	// flow is nil on a port where nothing grows by itself.
	flow *flow
}

// flow is steady growth, settled when someone reads or the rate changes.
type flow struct {
	since     [mad.CounterCount]sim.Time
	perSecond [mad.CounterCount]float64
	remainder [mad.CounterCount]float64
}

// Count adds to a counter.
func (p *Port) Count(counter mad.Counter, n uint64) { p.counters.totals[counter] += n }

// Total returns all that a counter has counted since power-on.
func (p *Port) Total(counter mad.Counter) uint64 {
	whole, _ := p.grown(counter)
	return p.counters.totals[counter] + whole
}

// grown returns the growth since the rate last changed. Reading changes
// nothing, so totals do not depend on who looked when.
func (p *Port) grown(counter mad.Counter) (uint64, float64) {
	flow := p.counters.flow
	if flow == nil {
		return 0, 0
	}
	elapsed := p.node.Clock().Now().Sub(flow.since[counter])
	whole, fraction := math.Modf(flow.remainder[counter] + flow.perSecond[counter]*elapsed.Seconds())
	return uint64(whole), fraction
}

// Rate returns how fast a counter grows by itself, per second.
func (p *Port) Rate(counter mad.Counter) float64 {
	if p.counters.flow == nil {
		return 0
	}
	return p.counters.flow.perSecond[counter]
}

// SetRate makes a counter grow steadily from now on.
func (p *Port) SetRate(counter mad.Counter, perSecond float64) {
	if p.Rate(counter) == perSecond {
		return
	}
	whole, fraction := p.grown(counter)
	if p.counters.flow == nil {
		p.counters.flow = &flow{}
	}
	p.Count(counter, whole)
	flow := p.counters.flow
	flow.since[counter], flow.perSecond[counter], flow.remainder[counter] = p.node.Clock().Now(), perSecond, fraction
}

package fabric

import (
	"cmp"
	"math"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// counters and the counts of MADs are a port's true totals since power-on. The PMA's narrow,
// resettable registers are views of them.
type counters struct {
	totals [causeCount]uint64
	// levels is nil until a packet has had a service level other than 0.
	levels *levelWords
	// Traffic and a link's noise each make counters grow. Both are nil on a quiet port.
	traffic, noise *growth
}

var noCounters counters

// growth is steady counting, settled when a rate changes.
type growth [causeCount]struct {
	since     sim.Time
	perSecond float64
	remainder float64
}

func (p *Port) ownCounters() *counters {
	if p.counters == nil {
		p.counters = &counters{}
	}
	return p.counters
}

// Count adds to a counter.
func (p *Port) Count(counter mad.Counter, n uint64) { p.ownCounters().totals[counter] += n }

// MADTotals returns what management packets have added to the four counters from XmitData on, and whether the port has counted nothing else.
func (p *Port) MADTotals() (totals [4]uint64, only bool) {
	return [...]uint64{p.madsSent * madWords, p.madsReceived * madWords, p.madsSent, p.madsReceived}, p.counters == nil
}

// Total returns all that a counter has counted since power-on.
func (p *Port) Total(counter mad.Counter) uint64 {
	if second := secondCause[counter]; second != 0 {
		return p.counted(counter) + p.counted(second)
	}
	return p.counted(counter)
}

// counted is the total of one cause.
func (p *Port) counted(counter mad.Counter) uint64 {
	own := cmp.Or(p.counters, &noCounters)
	total := own.totals[counter]
	if counter >= mad.XmitData && counter <= mad.RcvPackets {
		ofMADs, _ := p.MADTotals()
		total += ofMADs[counter-mad.XmitData]
	}
	if own.traffic == nil && own.noise == nil {
		return total
	}
	now := p.node.Clock().Now()
	byTraffic, _ := own.traffic.grown(counter, now)
	byNoise, _ := own.noise.grown(counter, now)
	return total + byTraffic + byNoise
}

// Totals returns the Total of every counter.
func (p *Port) Totals() (totals [mad.CounterCount]uint64) {
	p.ReadTotals(&totals)
	return totals
}

// ReadTotals is Totals for a poll, to which the copy of the result would matter.
func (p *Port) ReadTotals(totals *[mad.CounterCount]uint64) {
	own := cmp.Or(p.counters, &noCounters)
	counted := &own.totals
	*totals = [mad.CounterCount]uint64(counted[:])
	totals[mad.RcvErrors] += counted[malformed]
	totals[mad.RcvSwitchRelayErrors] += counted[turnedBack]
	totals[mad.XmitDiscards] += counted[expired]
	ofMADs, _ := p.MADTotals()
	for index, total := range ofMADs {
		totals[int(mad.XmitData)+index] += total
	}
	if own.traffic == nil && own.noise == nil {
		return
	}
	for counter := range mad.CounterCount {
		if p.Rate(counter) != 0 {
			totals[counter] = p.Total(counter)
		}
	}
}

// grown returns the growth since the rate last changed. Reading changes
// nothing, so totals do not depend on who looked when.
func (g *growth) grown(counter mad.Counter, now sim.Time) (uint64, float64) {
	if g.rate(counter) == 0 {
		return 0, 0
	}
	line := g[counter]
	// The conversion keeps processors that fuse multiply and add from counting differently.
	whole, fraction := math.Modf(line.remainder + float64(line.perSecond*now.Sub(line.since).Seconds()))
	return uint64(whole), fraction
}

func (g *growth) rate(counter mad.Counter) float64 {
	if g == nil {
		return 0
	}
	return g[counter].perSecond
}

// Rate returns how fast a counter grows by itself, per second.
func (p *Port) Rate(counter mad.Counter) float64 {
	if p.counters == nil {
		return 0
	}
	rate := p.counters.traffic.rate(counter) + p.counters.noise.rate(counter)
	if second := secondCause[counter]; second != 0 {
		rate += p.Rate(second)
	}
	return rate
}

// SetRate makes traffic move a counter steadily from now on.
func (p *Port) SetRate(counter mad.Counter, perSecond float64) {
	if p.counters != nil || perSecond != 0 {
		p.setRate(&p.ownCounters().traffic, counter, perSecond)
	}
}

func (p *Port) setRate(source **growth, counter mad.Counter, perSecond float64) {
	if (*source).rate(counter) == perSecond {
		return
	}
	if *source == nil {
		*source = &growth{}
	}
	now, line := p.node.Clock().Now(), &(*source)[counter]
	if line.perSecond != 0 && line.since != now {
		var whole uint64
		whole, line.remainder = (*source).grown(counter, now)
		p.Count(counter, whole)
	}
	line.since, line.perSecond = now, perSecond
}

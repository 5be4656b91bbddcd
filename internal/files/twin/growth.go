package twin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// takeCounters starts each counter at its last value, and infers the faults of links from the growth of those that count errors.
func (b *builder) takeCounters() {
	done := map[*topofile.Port]bool{}
	for port := range b.graph.Ports {
		if b.histories[port] == nil {
			continue
		}
		for counter := range sampledCounters {
			if h := b.histories[port].of(counter); len(h) > 0 {
				b.startCounter(port, counter, h[len(h)-1])
			}
		}
		if !done[port] {
			done[port.Peer] = true
			b.inferGrowth(port)
		}
	}
	b.listUnreadCounters()
}

func (b *builder) startCounter(port *topofile.Port, counter mad.Counter, last *sample) {
	chip, value := b.chips[port.Node.GUID], last.values[counter]
	if chip == nil || port.Node.GUID == 0 || value == 0 {
		return
	}
	if !b.lab.ModernPMA && !canShow(port.Node.Model().ExtendedCounters, port.Node.Model().Speed, counter, value) {
		b.lab.ModernPMA = true
		b.infer(last.at, fmt.Sprintf("the model of %s cannot show one of these counters, so all chips have 64-bit counters", port.Node.LabName()))
	}
	if counter >= mad.CounterCount {
		running := b.running(port.Node)
		packets := running.MulticastPackets[port.Number]
		packets[counter-multicastSent] = value
		running.MulticastPackets[port.Number] = packets
		return
	}
	entry := chip.Port(port.Number)
	if entry.Counters == nil {
		entry.Counters = map[mad.Counter]uint64{}
	}
	entry.Counters[counter] = value
}

// canShow reports whether a chip has a register for a value. Error counters have 64 bits from EDR on.
func canShow(extended bool, speed mad.Speed, counter mad.Counter, value uint64) bool {
	switch {
	case counter >= mad.CounterCount:
		return extended
	case value <= counter.Max():
		return extended || counter != mad.XmitWait
	case counter < mad.XmitData || counter == mad.XmitWait:
		return extended && speed >= mad.EDR
	default:
		return extended
	}
}

// growth is how a port's counter rose between two samples.
type growth struct {
	port      *topofile.Port
	counter   mad.Counter
	at        place
	from, to  uint64
	perSecond float64
	seen      string
}

// The times of files that are further apart than this are taken for those of copying.
const maxUndatedSpan = 24 * time.Hour

// rising returns the ends of the last stretch of samples in which a counter has not been cleared.
func (h history) rising(counter mad.Counter) (first, last *sample) {
	h = h.of(counter)
	if len(h) == 0 {
		return nil, nil
	}
	// A date is the time of the first run below it, and not of a further one.
	for len(h) > 2 && h[len(h)-1].at.taken == h[len(h)-2].at.taken && h[len(h)-1].at.taken != h[0].at.taken {
		h = h[:len(h)-1]
	}
	start := len(h) - 1
	for start > 0 && h[start-1].values[counter] <= h[start].values[counter] {
		start--
	}
	if start == len(h)-1 {
		start = max(start-1, 0)
	}
	return h[start], h[len(h)-1]
}

func (b *builder) growthOf(port *topofile.Port, counter mad.Counter) growth {
	first, last := b.histories[port].rising(counter)
	if first == last || first.values[counter] == last.values[counter] {
		return growth{}
	}
	from, to := first.values[counter], last.values[counter]
	span, known := last.at.taken.since(first.at.taken)
	seen, dated := fmt.Sprintf("%s of %s went from %d to %d", counter, port.LabName(), from, to), first.at.taken.dated && last.at.taken.dated
	switch {
	case first.at.taken.zone != last.at.taken.zone:
		b.warn(last.at, "%s since %s, but the time between them is not known, since their time zones cannot be compared; use date -u", seen, first.at)
		return growth{}
	case to < from:
		b.warn(last.at, "%s since %s, so it was cleared or the samples are out of order; no rate is inferred", seen, first.at)
		return growth{}
	case !known || span < time.Second || !dated && span > maxUndatedSpan:
		b.warn(last.at, "%s since %s, but the time between them is not known; put the output of date above each", seen, first.at)
		return growth{}
	}
	seen += " in " + span.Round(time.Millisecond).String()
	if !dated {
		seen += " by the files' times"
	}
	if to == counter.Max() {
		seen += " and is full, so the real rate is higher"
	}
	return growth{port, counter, last.at, from, to, float64(to-from) / span.Seconds(), seen}
}

// perSymbolError is what a bad-cable counts for each symbol error.
var perSymbolError = map[mad.Counter]float64{mad.SymbolErrors: 1, mad.RcvErrors: 0.42, mad.LinkErrorRecoveries: 0.01}

// isSteady reports that another counter of a port is known not to have grown along with one.
func (b *builder) isSteady(g growth, other mad.Counter) bool {
	first, last := b.histories[g.port].rising(g.counter)
	return first.has&last.has&(1<<other) != 0 && last.values[other] == first.values[other] && last.values[other] != other.Max()
}

// inferGrowth finds causes for the errors at both ends of a link, and leaves the others to inferOtherGrowth.
func (b *builder) inferGrowth(port *topofile.Port) {
	// Nearly all links have no errors, and each counter's history takes time to work out.
	if !slices.ContainsFunc(slices.Concat(b.histories[port], b.histories[port.Peer]), (*sample).hasErrors) {
		return
	}
	var grown [mad.XmitData][]growth
	for counter := range mad.XmitData {
		for _, end := range []*topofile.Port{port, port.Peer} {
			if g := b.growthOf(end, counter); g.perSecond > 0 {
				grown[counter] = append(grown[counter], g)
			}
		}
	}
	fastest := func(counter mad.Counter) growth {
		return slices.MaxFunc(grown[counter], func(x, y growth) int { return cmp.Compare(x.perSecond, y.perSecond) })
	}
	// Where the symbol errors were suppressed or are full, the counters that they bring along show a bad cable.
	sign := mad.SymbolErrors
	for _, other := range []mad.Counter{mad.RcvErrors, mad.LinkErrorRecoveries} {
		if grown[sign] == nil && grown[other] != nil && !b.isSteady(fastest(other), mad.SymbolErrors) {
			sign = other
		}
	}
	switch {
	case port.Peer == nil:
	case grown[sign] != nil:
		g := fastest(sign)
		g.perSecond /= perSymbolError[sign]
		b.faultOfLink(g.at, g.seen, "bad-cable", g.port, "rate="+rateText(g.perSecond))
		for _, follows := range []mad.Counter{mad.SymbolErrors, mad.RcvErrors, mad.LinkErrorRecoveries, mad.LocalLinkIntegrityErrors, mad.LinkDowned} {
			grown[follows] = nil
		}
	case grown[mad.LinkDowned] != nil && fastest(mad.LinkDowned).to > 1 && !b.wentDown[port]:
		g := fastest(mad.LinkDowned)
		period := min(max(time.Duration(1/g.perSecond)*time.Second, fabric.Beat), 365*text.Day)
		b.faultOfLink(g.at, g.seen, "flapping-link", g.port, "period="+period.String())
		grown[mad.LinkDowned] = nil
	}
	b.unexplained = append(b.unexplained, slices.Concat(grown[:]...)...)
}

// inferOtherGrowth makes a fault of each growing counter that is no symptom of something else.
func (b *builder) inferOtherGrowth() {
	dropped := slices.ContainsFunc(b.unexplained, func(g growth) bool { return g.counter == mad.LinkDowned })
	deadEnds := dropped || b.deadEnds || b.lostQueries > 0 || len(b.unstable)+len(b.wentDown) > 0
	// The tools send each query up to three times, and an SM adds its own.
	few := uint64(100 + 10*b.lostQueries)
	for _, g := range b.unexplained {
		discarded := g.counter == mad.XmitDiscards && (g.to-g.from <= few || !b.carries(g.port) || b.unstable[g.port])
		switch {
		case g.counter == mad.LinkDowned:
			b.infer(g.at, g.seen+", as when a node restarts or a cable is pulled, so it grows no further")
		case deadEnds && (g.counter == mad.RcvSwitchRelayErrors || discarded):
			b.infer(g.at, g.seen+", which packets that meet a dead end explain, so it grows only with those")
		case g.port.Number == 0:
			b.infer(g.at, g.seen+"; a switch's port 0 takes no fault, so it grows no further")
		default:
			b.fault(g.at, g.seen, "growing-counter", g.port.LabName(), "counter="+g.counter.String(), "rate="+rateText(g.perSecond))
		}
	}
}

// rateText has three digits, within what a fault takes.
func rateText(perSecond float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(min(max(perSecond, 0.001), 1e6), 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

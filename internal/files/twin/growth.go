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

// history is the samples of one port, oldest first.
type history []*sample

// ends returns the first and the last sample that have a counter, or nil.
func (h history) ends(counter mad.Counter) (first, last *sample) {
	for _, one := range h {
		if one.has&(1<<counter) != 0 {
			first, last = cmp.Or(first, one), one
		}
	}
	return first, last
}

func (b *builder) portOfSample(one *sample) *topofile.Port {
	end := b.byGUID[one.guid]
	if one.guid == 0 {
		end = b.byLID[one.lid]
	} else if end == nil { // ibqueryerrors --counters prints an adapter's node GUID
		end = b.byGUID[one.guid+mad.GUID(one.port)]
	}
	switch {
	case end == nil || one.port > end.Node.PortCount:
		return nil
	case one.port == 0 && !end.Node.Switch:
		return end
	}
	return end.Node.Port(one.port)
}

// takeCounters starts each counter at its last value, and infers faults from the growth of those that count errors.
func (b *builder) takeCounters() {
	histories := b.histories()
	for _, node := range b.graph.Nodes {
		for _, port := range node.Ports() {
			for counter := range mad.CounterCount {
				if _, last := histories[port].ends(counter); last != nil && last.values[counter] != 0 {
					b.startCounter(port, counter, last)
				}
			}
		}
	}
	done := map[*topofile.Port]bool{}
	for _, node := range b.graph.Nodes {
		for _, port := range node.Ports() {
			if !done[port] && (histories[port] != nil || histories[port.Peer] != nil) {
				done[port.Peer] = true
				b.inferGrowth(port, histories)
			}
		}
	}
}

func (b *builder) histories() map[*topofile.Port]history {
	histories := map[*topofile.Port]history{}
	var wholes []*counterRun
	for _, run := range b.counterRuns {
		if sum := slices.IndexFunc(run.samples, func(one *sample) bool { return one.port == mad.AllPorts }); sum >= 0 {
			b.warn(run.samples[sum].at, "this is a sum over ports, which belongs to no one port; use perfquery without -a")
			run.samples = slices.DeleteFunc(run.samples, func(one *sample) bool { return one.port == mad.AllPorts })
		}
		for _, one := range usable(b, run.samples, "port", func(one *sample) (place, bool) { return one.at, b.portOfSample(one) != nil }) {
			port := b.portOfSample(one)
			histories[port] = append(histories[port], one)
			// A chip that has the extended counters is asked for its data in those.
			b.answered[port] = b.answered[port] || one.has&errorCounters != 0 || !b.graph.ModelOf(port.Node).ExtendedCounters
		}
		if run.refusal == nil && len(run.samples) > 0 {
			run.gave = "the counters of " + run.gave
		} else if run.refusal == nil && run.whole {
			run.gave = "no port has errors"
		}
		if run.refusal == nil && run.whole {
			wholes = append(wholes, run)
		}
	}
	unanswered := map[*topofile.Port]bool{}
	for _, s := range b.timeouts {
		unanswered[b.byLID[s.lid]] = true
	}
	// ibqueryerrors leaves out a port that has no errors. An error that was seen earlier has been cleared, or the run left the port out.
	for port, h := range histories {
		for _, run := range wholes {
			if !unanswered[port.EndPort()] && compareTimes(run.section, h[len(h)-1].at.section) < 0 && !slices.ContainsFunc(h, func(one *sample) bool { return one.at.section == run.section }) {
				h = append(h, &sample{at: place{run.section, run.before + 1}, has: errorCounters})
				slices.SortStableFunc(h, func(x, y *sample) int { return compareTimes(x.at.section, y.at.section) })
			}
		}
		histories[port] = h
	}
	return histories
}

func (b *builder) startCounter(port *topofile.Port, counter mad.Counter, last *sample) {
	chip, value := b.chips[port.Node.GUID], last.values[counter]
	if chip == nil || port.Node.GUID == 0 {
		return
	}
	if !b.lab.ModernPMA && !b.graph.ModelOf(port.Node).ExtendedCounters && (value > counter.Max() || counter == mad.XmitWait) {
		b.lab.ModernPMA = true
		b.infer(last.at, fmt.Sprintf("the model of %s cannot show this %s, so all chips have 64-bit counters", b.graph.NameOf(port.Node), counter))
	}
	entry := chip.Port(port.Number)
	if entry.Counters == nil {
		entry.Counters = map[mad.Counter]uint64{}
	}
	entry.Counters[counter] = value
}

// growth is how fast a port's counter rose between two samples.
type growth struct {
	port      *topofile.Port
	at        place
	perSecond float64
	seen      string
}

// The times of files that are further apart than this are taken for those of copying.
const maxUndatedSpan = 24 * time.Hour

func (b *builder) growthOf(port *topofile.Port, counter mad.Counter, h history) growth {
	first, last := h.ends(counter)
	if first == last || first.values[counter] == last.values[counter] {
		return growth{}
	}
	from, to, span := first.values[counter], last.values[counter], last.at.taken.Sub(first.at.taken)
	seen, dated := fmt.Sprintf("%s of %s went from %d to %d", counter, b.graph.NameOfPort(port), from, to), first.at.dated && last.at.dated
	switch {
	case to < from:
		b.warn(last.at, "%s since %s, so it was cleared or the samples are out of order; no rate is inferred", seen, first.at)
		return growth{}
	case span < time.Second || !dated && span > maxUndatedSpan:
		b.warn(last.at, "%s since %s, but the time between them is not known; put the output of date above each", seen, first.at)
		return growth{}
	}
	seen += " in " + span.String()
	if !dated {
		seen += " by the files' times"
	}
	if to == counter.Max() {
		seen += " and is full, so the real rate is higher"
	}
	return growth{port, last.at, float64(to-from) / span.Seconds(), seen}
}

// inferGrowth finds causes for the errors at both ends of a link.
func (b *builder) inferGrowth(port *topofile.Port, histories map[*topofile.Port]history) {
	var grown [mad.XmitData][]growth
	for counter := range mad.XmitData {
		for _, end := range []*topofile.Port{port, port.Peer} {
			if g := b.growthOf(end, counter, histories[end]); g.perSecond > 0 {
				grown[counter] = append(grown[counter], g)
			}
		}
	}
	fastest := func(counter mad.Counter) growth {
		return slices.MaxFunc(grown[counter], func(x, y growth) int { return cmp.Compare(x.perSecond, y.perSecond) })
	}
	switch {
	case port.Peer == nil:
	case grown[mad.SymbolErrors] != nil:
		g := fastest(mad.SymbolErrors)
		b.badCable[port], b.badCable[port.Peer] = true, true
		b.fault(g.at, g.seen, "bad-cable", b.graph.NameOfPort(g.port), "rate="+rateText(g.perSecond))
		for _, follows := range []mad.Counter{mad.SymbolErrors, mad.RcvErrors, mad.LinkErrorRecoveries, mad.LocalLinkIntegrityErrors, mad.LinkDowned} {
			grown[follows] = nil
		}
	case grown[mad.LinkDowned] != nil:
		g := fastest(mad.LinkDowned)
		period := min(max(time.Duration(1/g.perSecond)*time.Second, fabric.Beat), 365*text.Day)
		b.fault(g.at, g.seen, "flapping-link", b.graph.NameOfPort(g.port), "period="+period.String())
		grown[mad.LinkDowned] = nil
	}
	for counter, ends := range grown {
		for _, g := range ends {
			if g.port.Number != 0 {
				b.fault(g.at, g.seen, "growing-counter", b.graph.NameOfPort(g.port), "counter="+mad.Counter(counter).String(), "rate="+rateText(g.perSecond))
			}
		}
	}
}

// rateText has three digits, within what a fault takes.
func rateText(perSecond float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(min(max(perSecond, 0.001), 1e6), 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

package fabric

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Three of a port's counters each have a second cause, which the PMA's detail counters tell apart. It is
// counted on its own, under one of these numbers, and Total adds the two. mad.CounterCount itself stays unused.
const (
	// malformed is the part of RcvErrors that is not the link's doing.
	malformed = mad.CounterCount + 1 + iota
	// turnedBack is the part of RcvSwitchRelayErrors whose route leads out by the port that it came in by.
	turnedBack
	// expired is the part of XmitDiscards that outlived its lifetime in a forwarding loop.
	expired
	// BadPKey counts the packets that reach an end port with a P_Key that it does not admit. It is
	// no part of PortCounters: PortInfo shows it as P_KeyViolations.
	BadPKey

	causeCount
)

// secondCause has those numbers by counter, and 0 for the counters with one cause.
var secondCause = [causeCount]mad.Counter{mad.RcvErrors: malformed, mad.RcvSwitchRelayErrors: turnedBack, mad.XmitDiscards: expired}

// Cause returns what to give Count or SetRate for the refused packets to a LID, so that they show in Counter and in its details.
func (o Outcome) Cause(dlid mad.LID) mad.Counter {
	switch {
	case o.Counter == mad.RcvErrors && o.Stop != Corrupted:
		return malformed
	case o.Stop == NoRoute && o.Port.node.Route(dlid) == o.Port.number:
		return turnedBack
	case o.Stop == Looping:
		return expired
	default:
		return o.Counter
	}
}

// RcvErrorDetail returns all that a field of PortRcvErrorDetails has counted since power-on.
func (p *Port) RcvErrorDetail(field int) uint64 {
	switch field {
	case mad.LocalPhysicalErrors:
		return p.counted(mad.RcvErrors)
	case mad.MalformedPacketErrors:
		return p.counted(malformed)
	case mad.DLIDMappingErrors:
		return p.counted(mad.RcvSwitchRelayErrors)
	case mad.LoopingErrors:
		return p.counted(turnedBack)
	default: // buffers and virtual lanes are not modelled
		return 0
	}
}

// XmitDiscardDetail is the same for PortXmitDiscardDetails.
func (p *Port) XmitDiscardDetail(field int) uint64 {
	switch field {
	case mad.InactiveDiscards:
		return p.counted(mad.XmitDiscards)
	case mad.SwitchLifetimeDiscards:
		return p.counted(expired)
	default: // no packet is too long for a link, or waits in a queue
		return 0
	}
}

// levelWords is the data that a port has sent and received on each service level but 0, which has all the rest.
type levelWords struct{ sent, received [mad.ServiceLevels]uint64 }

func (p *Port) levels() *levelWords {
	own := p.ownCounters()
	if own.levels == nil {
		own.levels = &levelWords{}
	}
	return own.levels
}

func (p *Port) countOnLevel(level uint8) {
	p.levels().sent[level%mad.ServiceLevels] += madWords
	p.peer.levels().received[level%mad.ServiceLevels] += madWords
}

// XmitDataOnLevel returns a service level's part of Total(mad.XmitData).
func (p *Port) XmitDataOnLevel(level int) uint64 {
	return shareOfLevel(p.Total(mad.XmitData), &p.levelsToRead().sent, level)
}

// RcvDataOnLevel returns a service level's part of Total(mad.RcvData).
func (p *Port) RcvDataOnLevel(level int) uint64 {
	return shareOfLevel(p.Total(mad.RcvData), &p.levelsToRead().received, level)
}

var noLevelWords levelWords

func (p *Port) levelsToRead() *levelWords {
	return cmp.Or(cmp.Or(p.counters, &noCounters).levels, &noLevelWords)
}

func shareOfLevel(total uint64, byLevel *[mad.ServiceLevels]uint64, level int) uint64 {
	if level != 0 {
		return byLevel[level]
	}
	for _, words := range byLevel[1:] {
		total -= words
	}
	return total
}

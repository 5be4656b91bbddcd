package traffic

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// negligibleGbps is what is left of a full link, after rounding.
	negligibleGbps = 1e-9
	bytesPerGbit   = 1e9 / 8
	// waitTicksPerSecond is the rate of XmitWait's clock: one tick in 4 ns (assumed).
	waitTicksPerSecond = 250e6

	none = -1
)

// stream is the traffic to one host from one other, or from all hosts of a bundle.
type stream struct {
	flow *flow
	// from and to are indexes of the flow's hosts.
	from, to int32
	// The directions that it takes are a range of load.paths. A bundle's leave out the senders' own links.
	first, last int32
	// bundle is an index of load.bundles, or none. If the receiver is in that bundle, except is its own direction.
	bundle, except int32
	// origin is the bundle whose way the tables have decided: its own, the one that it was split from, or none.
	origin  int32
	arrives bool
	// offered and gbps are those of each of its pairs.
	pairs, offered, gbps float64
	// refusal is where the stream is discarded; its port is nil if nothing counts that.
	refusal portCounter
}

// direction is one way of a link, from port to far.
type direction struct {
	port, far *fabric.Port
	// farNode and number are copies that spare a visit to the ports.
	farNode        *fabric.Node
	number         uint8
	capacity, loss float64
	// asked is all that the port's own host would like to send, and bundled says that it is in a bundle.
	asked   float64
	bundled bool
	carried
	// set is what the counters were last given, if wasSet.
	set    rates
	wasSet bool
}

// rates are in counts a second.
type rates struct{ words, packets, waiting float64 }

// carried is what goes through a direction.
type carried struct {
	offered, sent   float64 // by the port's own host
	gbps, packetsPS float64
}

func (c *carried) add(other carried, times float64) {
	// The conversions keep processors that fuse multiply and add from counting differently.
	c.offered, c.sent = c.offered+float64(other.offered*times), c.sent+float64(other.sent*times)
	c.gbps, c.packetsPS = c.gbps+float64(other.gbps*times), c.packetsPS+float64(other.packetsPS*times)
}

// load is where all traffic goes, and how fast. Its slices are used again by each calculation.
type load struct {
	streams    []stream
	paths      []int32
	directions []direction
	bundles    []bundle
	// wanted has for each direction what the streams that cross it offer.
	wanted []float64
	// slots has 1 more than the index of each port's direction, by the port's own index.
	slots   []int32
	sharing sharing
	// rewritten has the switches whose tables have changed since the paths were found.
	rewritten map[*fabric.Node]bool
	spare     spare
	// refusing has the counters of refused packets that traffic has been moving.
	refusing map[portCounter]float64
}

// direction returns the index of the direction that a port with a link sends in.
func (all *load) direction(out *fabric.Port) int32 {
	at := all.makeSlot(out)
	if all.slots[at] == 0 {
		all.directions = append(all.directions, direction{
			port: out, far: out.Peer(), farNode: out.Peer().Node(), number: out.Number(),
			capacity: out.Speed().DataGbps(out.Width()), loss: out.Loss(),
		})
		all.wanted = append(all.wanted, 0)
		all.slots[at] = int32(len(all.directions))
	}
	return all.slots[at] - 1
}

// makeSlot returns the index of a port's entry in slots.
func (all *load) makeSlot(port *fabric.Port) int {
	at := port.Index()
	if at >= len(all.slots) {
		all.slots = append(all.slots, make([]int32, at+1-len(all.slots))...)
	}
	return at
}

func (all *load) add(s stream) {
	for _, index := range all.paths[s.first:s.last] {
		all.wanted[index] += float64(s.offered * s.pairs)
	}
	all.streams = append(all.streams, s)
}

// addUp works out what each direction carries and each flow's status, and returns the packets a second that ports refuse.
func (all *load) addUp(flows []*flow) map[portCounter]float64 {
	for _, f := range flows {
		f.status.BlockedPairs, f.status.SentGbps, f.status.DeliveredGbps = f.status.Pairs, 0, 0
	}
	for i := range all.directions {
		all.directions[i].carried = carried{}
	}
	refused, byBundle := map[portCounter]float64{}, make([]carried, len(all.bundles))
	for i := range all.streams {
		s := &all.streams[i]
		status, gbps, path := &s.flow.status, float64(s.gbps*s.pairs), all.paths[s.first:s.last]
		packetsPerGbit := bytesPerGbit / float64(s.flow.settings.packetBytes)
		status.SentGbps += gbps
		own := carried{s.offered, s.gbps, s.gbps, s.gbps * packetsPerGbit}
		if s.bundle == none {
			all.directions[path[0]].add(own, 1)
			gbps, path = gbps*(1-all.directions[path[0]].loss), path[1:]
		} else {
			byBundle[s.bundle].add(own, 1)
			if s.except != none {
				all.directions[s.except].add(own, -1)
			}
			gbps *= 1 - all.bundles[s.bundle].loss
		}
		for _, index := range path {
			d := &all.directions[index]
			d.gbps, d.packetsPS = d.gbps+gbps, d.packetsPS+float64(gbps*packetsPerGbit)
			gbps = float64(gbps * (1 - d.loss))
		}
		if s.arrives {
			status.BlockedPairs -= int(s.pairs)
			status.DeliveredGbps += gbps
		} else if s.refusal.port != nil {
			refused[s.refusal] += float64(gbps * packetsPerGbit)
		}
	}
	for i, b := range all.bundles {
		for _, member := range b.members {
			all.directions[member.direction].add(byBundle[i], 1)
		}
	}
	return refused
}

// setRates has the counters of each port move as the flows say, and no others.
func (all *load) setRates(flows []*flow) {
	all.sharing.share(all)
	refused := all.addUp(flows)
	for i := range all.directions {
		all.directions[i].moveCounters()
	}
	// Each counter stands alone, so the order of these maps changes nothing.
	for at := range all.refusing {
		if refused[at] == 0 {
			at.port.SetRate(at.counter, 0)
		}
	}
	for at, perSecond := range refused {
		at.port.SetRate(at.counter, perSecond)
	}
	all.refusing = refused
}

// stopUnused stops the counters of the former directions that are no longer taken.
func (all *load) stopUnused(former []direction) {
	for _, d := range former {
		if slot := all.slots[d.port.Index()]; slot == 0 || all.directions[slot-1].far != d.far {
			unused := direction{port: d.port, far: d.far}
			unused.moveCounters()
		}
	}
}

func (d *direction) moveCounters() {
	// What is taken away for a bundle's receiver can leave a rounding error below zero.
	wanted := rates{words: max(d.gbps, 0) * bytesPerGbit / 4, packets: max(d.packetsPS, 0)}
	if held := min(d.offered, d.capacity) - d.sent; held > 1e-6 {
		wanted.waiting = held / d.capacity * waitTicksPerSecond
	}
	if d.wasSet && d.set == wanted {
		return
	}
	d.set, d.wasSet = wanted, true
	d.port.SetRate(mad.XmitData, wanted.words)
	d.port.SetRate(mad.XmitPackets, wanted.packets)
	d.port.SetRate(mad.XmitWait, wanted.waiting)
	d.far.SetRate(mad.RcvData, wanted.words)
	d.far.SetRate(mad.RcvPackets, wanted.packets)
}

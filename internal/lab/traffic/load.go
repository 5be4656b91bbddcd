package traffic

import (
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
)

const (
	// sharingRounds is how often bandwidth that some streams cannot use is offered to the others.
	sharingRounds = 8
	// negligibleGbps is what is left of a full link, after rounding.
	negligibleGbps = 1e-9
	bytesPerGbit   = 1e9 / 8
	// waitTicksPerSecond is the rate of XmitWait's clock: one tick in 4 ns (assumed).
	waitTicksPerSecond = 250e6
)

// stream is the traffic of one pair of hosts.
type stream struct {
	flow *flow
	// path holds the directions that the stream takes, as a range of load.paths.
	first, last   int32
	offered, gbps float64
	// refusal is where the stream is discarded; its port is nil if nothing counts that.
	refusal portCounter
	arrives bool
}

// direction is one way of a link, named by its sending port.
type direction struct {
	port            *fabric.Port
	spare, wanted   float64
	share           float64
	offered, sent   float64 // by the port's own host
	gbps, packetsPS float64
}

// load is one calculation of where all traffic goes, and how fast.
type load struct {
	streams    []stream
	paths      []int32
	directions []direction
	indexOf    map[*fabric.Port]int32
}

// carryTraffic sets the rates of all counters that traffic moves, from the tables as they are now.
func (t *Traffic) carryTraffic() {
	t.review.Stop()
	pairs := 0
	for _, f := range t.flows {
		pairs += len(f.pairs)
	}
	all := load{streams: make([]stream, 0, pairs), indexOf: map[*fabric.Port]int32{}}
	for _, f := range t.flows {
		all.route(f)
	}
	all.share()
	moved := all.rates()
	// Each counter stands alone, so the order of these maps changes nothing.
	for at := range t.moved {
		if moved[at] == 0 {
			at.port.SetRate(at.counter, 0)
		}
	}
	for at, perSecond := range moved {
		at.port.SetRate(at.counter, perSecond)
	}
	t.moved = moved
}

func dataGbps(port *fabric.Port) float64 { return port.Speed().DataGbps(port.Width()) }

// route follows each pair of a flow through the tables.
func (all *load) route(f *flow) {
	f.status.BlockedPairs, f.status.SentGbps, f.status.DeliveredGbps = len(f.pairs), 0, 0
	ends := make([]dataEnd, len(f.hosts))
	for i, host := range f.hosts {
		if ends[i] = dataEndOf(host, f.settings.partition); ends[i].port != nil {
			f.lids[i] = ends[i].port.LID()
		}
	}
	receivers := 1.0
	if f.status.Pattern == allToAllTraffic {
		receivers = float64(len(f.hosts) - 1)
	}
	crossed := func(out *fabric.Port) {
		index, known := all.indexOf[out]
		if !known {
			index = int32(len(all.directions))
			all.indexOf[out], all.directions = index, append(all.directions, direction{port: out, spare: dataGbps(out)})
		}
		all.paths = append(all.paths, index)
	}
	for _, pair := range f.pairs {
		from, to, lid := ends[pair[0]], ends[pair[1]], f.lids[pair[1]]
		if from.key == 0 || lid == 0 {
			continue
		}
		s := stream{flow: f, first: int32(len(all.paths)), offered: min(f.settings.gbps, dataGbps(from.port)) / receivers}
		outcome := from.send(to, lid, crossed)
		s.last, s.arrives = int32(len(all.paths)), outcome.Stop == fabric.Arrived
		if !s.arrives && outcome.Counter != noCounter {
			s.refusal = portCounter{outcome.Port, outcome.Counter}
		}
		if s.last > s.first {
			all.streams = append(all.streams, s)
		}
	}
}

// share slows streams until every link can carry them, as credits do: InfiniBand
// drops nothing for want of bandwidth. A full link is divided in proportion to what is offered.
func (all *load) share() {
	growing := make([]*stream, len(all.streams))
	for i := range all.streams {
		growing[i] = &all.streams[i]
	}
	for range sharingRounds {
		for _, s := range growing {
			for _, index := range all.paths[s.first:s.last] {
				all.directions[index].wanted += s.offered
			}
		}
		for i := range all.directions {
			if d := &all.directions[i]; d.wanted > 0 {
				d.share, d.wanted = max(d.spare, 0)/d.wanted, 0
			}
		}
		for _, s := range growing {
			more := s.offered - s.gbps
			for _, index := range all.paths[s.first:s.last] {
				more = min(more, s.offered*all.directions[index].share)
			}
			s.gbps += more
			for _, index := range all.paths[s.first:s.last] {
				all.directions[index].spare -= more
			}
		}
		growing = all.stillGrowing(growing)
	}
}

func (all *load) stillGrowing(streams []*stream) []*stream {
	kept := streams[:0]
	for _, s := range streams {
		room := s.offered - s.gbps
		for _, index := range all.paths[s.first:s.last] {
			room = min(room, all.directions[index].spare)
		}
		if room > negligibleGbps {
			kept = append(kept, s)
		}
	}
	return kept
}

// rates adds up what the streams do to each counter per second, and to each flow's status.
func (all *load) rates() map[portCounter]float64 {
	moved := make(map[portCounter]float64, 4*len(all.directions))
	for _, s := range all.streams {
		status, gbps := &s.flow.status, s.gbps
		packetsPerGbit := bytesPerGbit / float64(s.flow.settings.packetBytes)
		source := &all.directions[all.paths[s.first]]
		source.offered, source.sent = source.offered+s.offered, source.sent+gbps
		status.SentGbps += gbps
		for _, index := range all.paths[s.first:s.last] {
			d := &all.directions[index]
			d.gbps, d.packetsPS = d.gbps+gbps, d.packetsPS+gbps*packetsPerGbit
			gbps *= 1 - d.port.Loss()
		}
		if s.arrives {
			status.BlockedPairs--
			status.DeliveredGbps += gbps
		} else if s.refusal.port != nil {
			moved[s.refusal] += gbps * packetsPerGbit
		}
	}
	for _, d := range all.directions {
		words, far := d.gbps*bytesPerGbit/4, d.port.Peer()
		moved[portCounter{d.port, mad.XmitData}], moved[portCounter{far, mad.RcvData}] = words, words
		moved[portCounter{d.port, mad.XmitPackets}], moved[portCounter{far, mad.RcvPackets}] = d.packetsPS, d.packetsPS
		if held := min(d.offered, dataGbps(d.port)) - d.sent; held > 1e-6 {
			moved[portCounter{d.port, mad.XmitWait}] = held / dataGbps(d.port) * waitTicksPerSecond
		}
	}
	return moved
}

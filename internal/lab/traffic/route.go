package traffic

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// bundle is senders of an all-to-all flow whose packets take the same paths, so that one walk
// serves them all. They have the same switch, and equal links that are wide enough for all they send.
type bundle struct {
	bundleKey
	members []member
}

type bundleKey struct {
	firstSwitch    *fabric.Node
	key            mad.PKey
	capacity, loss float64
}

type member struct{ host, direction int32 }

// carryTraffic sets the rates of all counters that traffic moves, from the tables as they are now.
func (t *Traffic) carryTraffic() {
	t.review.Stop()
	all := &t.load
	former := all.directions
	for _, d := range former {
		all.slots[d.port.Index()] = 0
	}
	all.directions, all.spare.directions, all.wanted = all.spare.directions[:0], former, all.wanted[:0]
	all.streams, all.paths, all.bundles, all.rewritten = all.streams[:0], all.paths[:0], nil, map[*fabric.Node]bool{}
	for _, f := range t.flows {
		all.ask(f)
	}
	for _, f := range t.flows {
		all.route(f)
	}
	t.routed = len(t.flows) > 0
	all.stopUnused(former)
	all.setRates(t.flows)
	if len(t.flows) == 0 {
		t.load = load{}
	}
}

// carryNewFlow is carryTraffic after one more flow has begun. The others keep their paths, if those still hold.
func (t *Traffic) carryNewFlow(f *flow) {
	all := &t.load
	current := t.routed && len(all.rewritten) == 0
	if current {
		all.ask(f)
	}
	if !current || len(all.bundles) > 0 && slices.ContainsFunc(all.directions, func(d direction) bool { return d.bundled && d.overloaded() }) {
		t.carryTraffic()
		return
	}
	all.route(f)
	all.setRates(t.flows)
}

func (d *direction) overloaded() bool { return d.asked > d.capacity+negligibleGbps }

// ask finds the ports of a flow's hosts, and notes what each would like to send.
func (all *load) ask(f *flow) {
	for i, host := range f.hosts {
		f.ports[i] = dataEndOf(host, f.settings.partition)
		if port := f.ports[i].port; port != nil {
			f.lids[i] = port.LID()
		}
	}
	offer := func(from dataEnd) {
		if from.key != 0 {
			index := all.direction(from.port)
			all.directions[index].asked += min(f.settings.gbps, all.directions[index].capacity)
		}
	}
	if f.status.Pattern == allToAllTraffic {
		for _, from := range f.ports {
			offer(from)
		}
	}
	for _, pair := range f.pairs {
		offer(f.ports[pair[0]])
	}
}

// route follows each pair of a flow through the tables.
func (all *load) route(f *flow) {
	for _, pair := range f.pairs {
		all.routePair(f, pair[0], pair[1], none)
	}
	if f.status.Pattern != allToAllTraffic {
		return
	}
	firstBundle := int32(len(all.bundles))
	alone := all.makeBundles(f)
	owners := make(map[mad.LID]int, len(f.ports))
	for _, end := range f.ports {
		for lid := range end.lids {
			owners[lid]++
		}
	}
	for to := range int32(len(f.ports)) {
		// A sender that has the receiver's LID keeps its packets, unlike the rest of its bundle.
		others := owners[f.lids[to]]
		if f.ports[to].port != nil {
			others--
		}
		for index := firstBundle; int(index) < len(all.bundles) && f.lids[to] != 0; index++ {
			if others == 0 {
				all.routeBundle(f, index, to)
			} else {
				all.routeMembers(f, index, to, none)
			}
		}
		for _, from := range alone {
			all.routePair(f, from, to, none)
		}
	}
}

// makeBundles returns the hosts that are in none.
func (all *load) makeBundles(f *flow) (alone []int32) {
	indexOf := map[bundleKey]int{}
	for host, from := range f.ports {
		if from.key == 0 {
			continue
		}
		at := all.direction(from.port)
		d := &all.directions[at]
		if d.overloaded() || !d.farNode.IsSwitch() || from.port.Crossing(from.key).Stop != fabric.Arrived {
			alone = append(alone, int32(host))
			continue
		}
		key := bundleKey{d.farNode, from.key, d.capacity, d.loss}
		index, known := indexOf[key]
		if !known {
			index = len(all.bundles)
			indexOf[key], all.bundles = index, append(all.bundles, bundle{bundleKey: key})
		}
		d.bundled = true
		all.bundles[index].members = append(all.bundles[index].members, member{int32(host), at})
	}
	return alone
}

// follow adds the path of one pair to paths.
func (all *load) follow(f *flow, from, to, origin int32) (stream, fabric.Outcome) {
	s := stream{flow: f, from: from, to: to, first: int32(len(all.paths)), bundle: none, except: none, origin: origin, pairs: 1}
	outcome := f.ports[from].send(f.ports[to], f.lids[to], func(out *fabric.Port) { all.paths = append(all.paths, all.direction(out)) })
	s.last, s.arrives = int32(len(all.paths)), outcome.Stop == fabric.Arrived
	if s.last > s.first {
		s.offered = min(f.settings.gbps, all.directions[all.paths[s.first]].capacity)
	}
	if f.status.Pattern == allToAllTraffic {
		s.offered /= float64(len(f.hosts) - 1)
	}
	if !s.arrives && outcome.Counter != noCounter {
		s.refusal = portCounter{outcome.Port, outcome.Cause(f.lids[to])}
	}
	return s, outcome
}

func (all *load) routePair(f *flow, from, to, origin int32) {
	if from == to || f.ports[from].key == 0 || f.lids[to] == 0 {
		return
	}
	if s, _ := all.follow(f, from, to, origin); s.last > s.first {
		all.add(s)
	}
}

func (all *load) routeMembers(f *flow, index, to, origin int32) {
	for _, from := range all.bundles[index].members {
		all.routePair(f, from.host, to, origin)
	}
}

// routeBundle adds one stream for a whole bundle, unless its members' packets may end in different ways.
func (all *load) routeBundle(f *flow, index, to int32) {
	members := all.bundles[index].members
	from := members[0].host
	if from == to {
		if len(members) == 1 {
			return
		}
		from = members[1].host
	}
	s, outcome := all.follow(f, from, to, index)
	// Up to the second switch it matters by which port a packet has entered the first.
	links := s.last - s.first
	if !s.arrives && (links < 2 || links == 2 && !outcome.Port.Node().IsSwitch()) {
		all.paths = all.paths[:s.first]
		all.routeMembers(f, index, to, index)
		return
	}
	s.first, s.bundle, s.pairs = s.first+1, index, float64(len(members))
	_, hasReceiver := slices.BinarySearchFunc(members, to, func(m member, host int32) int { return cmp.Compare(m.host, host) })
	if hasReceiver {
		s.except, s.pairs = all.direction(f.ports[to].port), s.pairs-1
	}
	all.add(s)
}

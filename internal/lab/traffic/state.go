package traffic

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxDirections is far more than the links of the largest subnet.
const maxDirections = 1 << 22

// Persist holds the flows. The room must have had its turn: its ports hold the rates that the flows have set.
// The paths are found again when they are next needed. When loading, it makes the traffic.
func Persist(a *state.Archive, traffic **Traffic, r *room.Room) {
	if a.Loading() {
		*traffic = idle(r)
	}
	t := *traffic
	a.Each("flows", len(t.flows), func(index int) { t.persistFlow(a, index) })
	state.Count(a, "last_id", &t.lastID)
	t.review.Persist(a, "review")
	t.load.persist(a)
}

func (t *Traffic) persistFlow(a *state.Archive, index int) {
	var wanted spec.Flow
	var hosts []*room.Host
	if !a.Loading() {
		f := t.flows[index]
		wanted, hosts = spec.Flow{Pattern: f.status.Pattern, Hosts: f.status.Hosts, Params: f.status.Params}, f.hosts
	}
	state.String(a, "pattern", &wanted.Pattern)
	state.JSON(a, "named", &wanted.Hosts)
	state.JSON(a, "params", &wanted.Params)
	// A flow among all hosts leaves out the blades that have become hosts since it began.
	count := len(hosts)
	state.Count(a, "host_count", &count)
	if a.Loading() {
		hosts, err := t.room.HostsNamed(wanted.Hosts)
		a.Must(err)
		a.Require(count <= len(hosts) && count >= len(wanted.Hosts), "a flow has hosts that the lab has not")
		_, err = t.newFlowAmong(hosts[:count], wanted)
		a.Must(err)
	}
	f := t.flows[index]
	state.Count(a, "id", &f.status.ID)
	state.Count(a, "blocked_pairs", &f.status.BlockedPairs)
	state.Float(a, "sent", &f.status.SentGbps)
	state.Float(a, "delivered", &f.status.DeliveredGbps)
	state.Array(a, "lids", f.lids)
	state.Count(a, "ends", &f.ends)
	f.timer.Persist(a, "end")
}

func byName(one, other *fabric.Port) int {
	return cmp.Or(cmp.Compare(one.Node().Name, other.Node().Name), cmp.Compare(one.Number(), other.Number()))
}

// persist holds only which counters are moving, so that they can be stopped.
func (all *load) persist(a *state.Archive) {
	persistPort := func(name string, port **fabric.Port) {
		if !a.Loading() && !state.Defined(a, (*port).Node()) {
			a.Busy("the rerouting of traffic") // the port's part has just been thrown away
		}
		fabric.PersistPort(a, name, port)
		a.Require(*port != nil, "traffic moves the counters of no port")
	}
	moving := slices.SortedStableFunc(slices.Values(all.moving), func(one, other [2]*fabric.Port) int { return byName(one[0], other[0]) })
	state.List(a, "moving", &moving, maxDirections, func(ends *[2]*fabric.Port) {
		persistPort("from", &ends[0])
		persistPort("to", &ends[1])
	})
	order := func(one, other portCounter) int {
		return cmp.Or(byName(one.port, other.port), cmp.Compare(one.counter, other.counter))
	}
	state.Map(a, "refusing", &all.refusing, order, func(at *portCounter, perSecond *float64) {
		persistPort("port", &at.port)
		fabric.PersistCounter(a, "counter", &at.counter)
		state.Float(a, "per_second", perSecond)
	})
	if !a.Loading() {
		return
	}
	all.moving = moving
	for _, ends := range moving {
		all.makeSlot(ends[0])
	}
}

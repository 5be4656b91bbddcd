package traffic

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// Persist holds the flows. The room must have had its turn: its ports hold the rates that the flows have set.
// The paths are found again when they are next needed. When loading, it makes the traffic.
func Persist(a *state.Archive, traffic **Traffic, r *room.Room) {
	if a.Loading() {
		*traffic = idle(r)
	}
	t := *traffic
	if t.review.Pending() {
		a.Busy("the rerouting of traffic")
	}
	a.Each("flows", len(t.flows), func(index int) { t.persistFlow(a, index) })
	state.Count(a, "last_id", &t.lastID)
	t.load.persistRefusing(a)
	if a.Loading() && len(t.flows) > 0 {
		t.load.findMoving(r)
	}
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

// persistRefusing holds which counters count refused packets, so that they can be stopped.
func (all *load) persistRefusing(a *state.Archive) {
	order := func(one, other portCounter) int {
		return cmp.Or(byName(one.port, other.port), cmp.Compare(one.counter, other.counter))
	}
	state.Map(a, "refusing", &all.refusing, order, func(at *portCounter, perSecond *float64) {
		fabric.PersistPort(a, "port", &at.port)
		a.Require(at.port != nil, "traffic is refused at no port")
		fabric.PersistCounter(a, "counter", &at.counter)
		state.Float(a, "per_second", perSecond)
	})
}

// findMoving does the same for the ports that send, by their rates.
func (all *load) findMoving(r *room.Room) {
	for chip := range r.Chips {
		for port := range chip.Node().Ports {
			if port.Peer() != nil && port.Rate(mad.XmitData)+port.Rate(mad.XmitPackets)+port.Rate(mad.XmitWait) > 0 {
				all.makeSlot(port)
				all.directions = append(all.directions, direction{port: port, far: port.Peer()})
			}
		}
	}
}

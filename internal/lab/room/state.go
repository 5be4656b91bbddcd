package room

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/sma"
)

// maxCables is far more than the largest subnet has.
const maxCables = 1 << 20

// Persist holds the clock and all equipment. Flash is not in it.
func (r *Room) Persist(a *state.Archive) {
	if !r.Booted() {
		a.Busy("the lab's boot")
	}
	a.Group("clock", func() { r.Clock.Persist(a) })
	state.FloatWithin(a, "ambient", &r.ambient, -1000, 1000)
	a.Each("chassis", len(r.chassis), func(index int) {
		a.Require(index < len(r.chassis), "it has more chassis than its lab")
		r.chassis[index].Persist(a, r.factory)
	})
	r.persistBench(a)
	a.Each("hosts", len(r.hosts), func(index int) { r.persistHost(a, index) })
	state.List(a, "cables", &r.cables, maxCables, func(cable **Cable) { r.persistCable(a, cable) })
	state.Count(a, "cables_made", &r.cablesMade)
	r.persistPresets(a)
	if r.hostSM != nil {
		a.Group("host_sm", func() { r.hostSM.persist(a) })
	}
	a.Group("factory", func() { r.factory.Persist(a) })
	r.Journal.Persist(a, "journal", r.options.Epoch.Location())
}

func (r *Room) persistBench(a *state.Archive) {
	slots := slices.SortedFunc(maps.Keys(r.bench), func(one, other *chassis.Slot) int { return cmp.Compare(one.Name(), other.Name()) })
	if a.Loading() {
		clear(r.bench)
	}
	a.Each("bench", len(slots), func(index int) {
		var slot *chassis.Slot
		if !a.Loading() {
			slot = slots[index]
		}
		state.Refer(a, "slot", &slot)
		if slot == nil {
			return
		}
		a.Require(r.bench[slot] == nil, "two parts have been pulled from one slot")
		r.factory.PersistPart(a, "part", r.bench[slot], func(part *boards.Part) { r.bench[slot] = part })
		a.Require(r.bench[slot] != nil && !r.bench[slot].Powered(), "a part on the bench has power")
	})
}

// persistHost finds the host by name. When loading, it adds a blade that has become a host since the lab was built.
func (r *Room) persistHost(a *state.Archive, index int) {
	var name string
	if !a.Loading() {
		name = r.hosts[index].Name
	}
	state.String(a, "name", &name)
	host, known := r.hostNamed[strings.ToLower(name)]
	if !known {
		a.Must(r.checkNameFree(name))
		host = &Host{Name: name}
	}
	state.Define(a, host)
	state.Bool(a, "powered", &host.powered)
	state.Refer(a, "bay", &host.bay)
	a.Require(known && host.adapter.Model.Kind == hwprofiles.Adapter && host.bay == nil || host.bay != nil && host.bay.Spec().Kind == hwprofiles.Server,
		"a host is in a place that is no bay")
	r.persistAdapter(a, host)
	if !known {
		r.enlist(host)
	}
	if a.Loading() {
		r.bindDriver(host)
	}
	host.driver.persist(a)
}

// persistAdapter refers to a blade that is in a bay or on the bench, and holds any other adapter itself.
func (r *Room) persistAdapter(a *state.Archive, host *Host) {
	var blade *boards.Part
	if !a.Loading() && state.Defined(a, host.adapter) {
		blade = host.adapter
	}
	state.Refer(a, "blade", &blade)
	take := func(adapter *boards.Part) {
		a.Require(adapter != nil && len(adapter.Chips) == 1 && !adapter.Chips[0].Node().IsSwitch(), "a host has no adapter")
		host.follow(adapter)
	}
	switch {
	case blade == nil && a.Loading() && host.bay != nil:
		r.factory.PersistPart(a, "adapter", nil, take) // its blade has been thrown away
	case blade == nil:
		r.factory.PersistPart(a, "adapter", host.adapter, take)
	case a.Loading():
		take(blade)
	}
	a.Require(host.adapter != nil, "a host has no adapter")
}

func (d *driver) persist(a *state.Archive) {
	a.Each("interfaces", len(d.interfaces), func(number int) {
		port := d.chip.Node().Port(number)
		if port == nil {
			return
		}
		a.Maybe("ipoib", d.interfaces[number] != nil, func() { d.interfaceOn(port).Persist(a) })
	})
}

// Persist holds which socket is meant. Its slot or host must have had its turn.
func (s *Socket) Persist(a *state.Archive, name string) {
	a.Maybe(name, *s != Socket{}, func() {
		state.Refer(a, "slot", &s.Slot)
		state.Refer(a, "host", &s.Host)
		state.IntWithin(a, "label", &s.Label, 1, 1<<16)
		a.Require((s.Slot == nil) != (s.Host == nil), "a socket is nowhere")
	})
}

func (r *Room) persistCable(a *state.Archive, held **Cable) {
	if a.Loading() {
		*held = &Cable{Link: r.fabric.NewLink("")}
	}
	cable := *held
	cable.Ends[0].Persist(a, "from")
	cable.Ends[1].Persist(a, "to")
	state.Bool(a, "from_plugged", &cable.Plugged[0])
	state.Bool(a, "to_plugged", &cable.Plugged[1])
	if a.Loading() {
		for _, socket := range cable.Ends {
			if socket != (Socket{}) {
				a.Require(r.cableAt[socket] == nil, "a socket has two cables")
				r.cableAt[socket] = cable
			}
		}
		cable.attach()
	}
	cable.Link.Persist(a)
}

// persistPresets holds which chips have yet to be given the spec's registers, never having had power.
func (r *Room) persistPresets(a *state.Archive) {
	state.Row(a, "presets", r.presets, func(held **preset) {
		p := *held
		var waiting *sma.Agent
		if state.Defined(a, p.waiting) {
			waiting = p.waiting
		}
		state.Refer(a, "chip", &waiting)
		if !a.Loading() {
			return
		}
		p.cancel()
		if waiting != nil {
			a.Require(!slices.ContainsFunc(p.ports, func(port spec.Port) bool { return waiting.Node().Port(port.Number) == nil }), "a chip lacks a port that its lab describes")
			p.await(waiting)
		}
	})
}

func (s *hostSM) persist(a *state.Archive) {
	a.Group("memory", func() { s.memory.Persist(a) })
	a.Maybe("manager", s.manager != nil, func() {
		state.IntWithin(a, "port", &s.port, 0, s.chip().Node().Spec().Ports)
		a.Require(s.chip().Node().Port(s.port) != nil, "a subnet manager is on no port")
		sm.Persist(a, &s.manager, s.site(), s.config)
		if a.Loading() {
			s.watchLink()
		}
	})
}

package soak

import (
	"slices"
	"time"

	labfault "github.com/isrsim/isrsim/internal/lab/fault"
	labparam "github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/traffic"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
)

// act does something in the room, and reports whether the lab took it.
func (r *round) act(action func() (string, error)) (taken bool) {
	r.inWorld(func() error {
		_, refusal := action()
		if taken = refusal == nil; !taken {
			r.story[len(r.story)-1] += " (refused)"
		}
		return nil
	})
	return taken
}

func (r *round) slot() *chassis.Slot { return pick(r, pick(r, r.lab.AllChassis()).Slots()) }

// slotWhere prefers a slot in some state, so that damage is undone about as often as it is done.
func (r *round) slotWhere(wanted func(*chassis.Slot) bool) *chassis.Slot {
	slot := r.slot()
	for tries := 0; tries < 20 && !wanted(slot); tries++ {
		slot = r.slot()
	}
	return slot
}

// name returns something of one of the kinds, if the lab has any.
func (r *round) name(kinds ...chassis.ItemKind) string {
	for range 20 {
		switch kind := pick(r, kinds); {
		case kind == lab.ChassisItem:
			return pick(r, r.lab.AllChassis()).Name()
		case kind == lab.HostItem:
			return pick(r, r.lab.Hosts()).Name
		case kind == chassis.SocketItem && !r.oneIn(4):
			// Most sockets are empty, and little follows from what is done there.
			return pick(r, r.lab.Cables()).Ends[r.random.IntN(2)].Name()
		default:
			if items := slices.DeleteFunc(r.slot().Items(), func(item chassis.Item) bool { return item.Kind != kind }); len(items) > 0 {
				return pick(r, items).Name
			}
		}
	}
	return "nothing"
}

func (r *round) advance() bool {
	scale := oneOf(r, time.Millisecond, 100*time.Millisecond, time.Second, time.Second, 10*time.Second, 10*time.Second, time.Minute)
	if r.oneIn(100) {
		scale = 20 * time.Minute // long enough to overheat
	}
	by := time.Duration(r.random.Int64N(int64(scale)))
	r.tell("advance %v", by)
	r.inWorld(func() error {
		r.lab.Clock.RunFor(by)
		return nil
	})
	return true
}

func (r *round) pull() bool {
	name := r.slot().Name()
	r.tell("pull %s", name)
	return r.act(func() (string, error) { return r.lab.Pull(name) })
}

func (r *round) insert() bool {
	vacant := func(slot *chassis.Slot) bool { return slot.Connected() == nil }
	slot, how := r.slotWhere(vacant), lab.Insertion{Partly: r.oneIn(8)}
	switch r.random.IntN(4) {
	case 0:
		how.Model = pick(r, slot.Spec().Accepts)
	case 1:
		how.From = r.slotWhere(vacant).Name()
	}
	r.tell("insert %s %+v", slot.Name(), how)
	return r.act(func() (string, error) { return r.lab.Insert(slot.Name(), how) })
}

func (r *round) press() bool {
	name, held := r.name(chassis.ButtonItem), oneOf(r, 0, time.Second, 3*time.Second, 7*time.Second)
	r.tell("press %s for %v", name, held)
	return r.act(func() (string, error) { return r.lab.Press(name, held) })
}

func (r *round) pluggable() string {
	return r.name(chassis.SocketItem, chassis.SocketItem, chassis.SocketItem, chassis.PartItem, chassis.JackItem)
}

func (r *round) unplug() bool {
	name := r.pluggable()
	r.tell("unplug %s", name)
	return r.act(func() (string, error) { return r.lab.Unplug(name) })
}

func (r *round) plug() bool {
	name, other := r.pluggable(), ""
	loose := slices.DeleteFunc(slices.Clone(r.lab.Cables()), func(c *lab.Cable) bool { return c.Plugged == [2]bool{true, true} })
	if cable := pick(r, loose); cable != nil && r.oneIn(2) {
		name = cable.Ends[slices.Index(cable.Plugged[:], false)].Name()
	}
	if r.oneIn(2) {
		other = r.name(chassis.SocketItem)
	}
	r.tell("plug %s %s", name, other)
	return r.act(func() (string, error) { return r.lab.Plug(name, other) })
}

func (r *round) replace() bool {
	name := r.name(chassis.PartItem, chassis.SocketItem, lab.HostItem)
	r.tell("replace %s", name)
	return r.act(func() (string, error) { return r.lab.Replace(name) })
}

func (r *round) power() bool {
	name, action := r.name(lab.HostItem, lab.HostItem, lab.HostItem, lab.ChassisItem), oneOf(r, lab.PowerOn, lab.PowerOff, lab.PowerCycle)
	for _, c := range r.lab.AllChassis() {
		if !c.Mains() {
			name, action = c.Name(), lab.PowerOn
		}
	}
	r.tell("power %s %s", action, name)
	return r.act(func() (string, error) { return r.lab.Power(name, action) })
}

func (r *round) ambient() bool {
	celsius := oneOf[float64](r, room.ColdestCelsius, 22, 22, 45, 70, room.HottestCelsius)
	r.tell("ambient %v", celsius)
	return r.act(func() (string, error) { return r.lab.SetAmbient(celsius) })
}

// settingValues has what to try for each setting of a fault or flow, beside its default.
var settingValues = map[string][]string{
	"start": {"1ms", "5s", "2m"}, "for": {"1ms", "5s", "2m"}, "every": {"10s", "3m"},
	"in": {"cable", "port", "midplane"}, "rate": {"0.001", "4", "5000", "1000000", "max"}, "lanes": {"1", "3", "4", "8"},
	"time": {"1s", "30s", "20m"}, "period": {"100ms", "10s", "45s"}, "down": {"0s", "20s"}, "trap": {"129", "130"},
	"class": {"sma", "pma", "sa"}, "method": {"get", "set"},
	"attribute": {"NodeInfo", "NodeDescription", "SwitchInfo", "PortInfo", "PKeyTable", "LFT", "MFT", "SMInfo", "PortCounters"},
	"delay":     {"1ms", "700ms", "1m"}, "loss": {"5%", "90%"}, "of": {"h1", "h2", "0x1"}, "share": {"30%", "90%"}, "watchdog": {"on"},
	"size": {"64", "1024"}, "pkey": {"0x7fff", "0x1"}, "draw": {"2", "3"},
}

func (r *round) settings(offered []labparam.Param) map[string]string {
	chosen := map[string]string{}
	for _, param := range offered {
		if values := settingValues[param.Name]; len(values) > 0 && r.oneIn(4) {
			chosen[param.Name] = pick(r, values)
		}
	}
	return chosen
}

var faultKinds = labfault.Kinds()

func (r *round) addFault() bool {
	kind := pick(r, faultKinds)
	spec := lab.FaultSpec{Kind: kind.Name, Target: r.name(kind.Items...), Params: r.settings(kind.Params)}
	r.tell("fault add %s %s %v", spec.Kind, spec.Target, spec.Params)
	return r.counts.count("fault "+kind.Name, r.act(func() (string, error) {
		_, err := r.lab.AddFault(spec)
		return "", err
	}))
}

// clearFault takes a cause away, or replaces the thing that has it.
func (r *round) clearFault() bool {
	fault := pick(r, r.lab.Faults())
	if r.oneIn(3) {
		r.tell("replace %s, for fault %d", fault.Target, fault.ID)
		return r.act(func() (string, error) { return r.lab.Replace(fault.Target) })
	}
	r.tell("fault clear %d (%s on %s)", fault.ID, fault.Kind, fault.Target)
	return r.act(func() (string, error) {
		_, err := r.lab.ClearFault(fault.ID)
		return "", err
	})
}

func (r *round) traffic() bool {
	if flow := pick(r, r.lab.Flows()); flow.ID != 0 && r.oneIn(2) {
		r.tell("traffic stop %d", flow.ID)
		return r.act(func() (string, error) {
			_, err := r.lab.StopFlow(flow.ID)
			return "", err
		})
	}
	spec := lab.FlowSpec{Pattern: pick(r, traffic.FlowPatterns()), Params: r.settings(traffic.FlowParams())}
	for range 2 * r.random.IntN(3) {
		spec.Hosts = append(spec.Hosts, r.name(lab.HostItem))
	}
	r.tell("traffic start %s %v %v", spec.Pattern, spec.Hosts, spec.Params)
	return r.act(func() (string, error) {
		_, err := r.lab.StartFlow(spec)
		return "", err
	})
}

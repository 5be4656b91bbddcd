package soak

import (
	"reflect"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	labfault "github.com/isrsim/isrsim/internal/lab/fault"
	labparam "github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/sim/input"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
)

// act does something in the room, and reports whether the lab took it.
func (r *round) act(action lab.Action) (taken bool) {
	r.tell("%s", lab.CommandLine(lab.Command(action)))
	r.inWorld(func() error {
		_, refusal := r.lab.Do(input.Test, action)
		taken = refusal == nil
		if !taken {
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
	return r.act(lab.Pull{Target: r.slot().Name()})
}

func (r *round) insert() bool {
	vacant := func(slot *chassis.Slot) bool { return slot.Connected() == nil }
	slot, how := r.slotWhere(vacant), lab.Insert{Partly: r.oneIn(8)}
	switch r.random.IntN(4) {
	case 0:
		how.Model = pick(r, slot.Spec().Accepts)
	case 1:
		how.From = r.slotWhere(vacant).Name()
	}
	how.Target = slot.Name()
	return r.act(how)
}

func (r *round) press() bool {
	return r.act(lab.Press{Target: r.name(chassis.ButtonItem), Hold: text.Span(oneOf(r, 0, time.Second, 3*time.Second, 7*time.Second))})
}

// otherVerb takes a hands-on action that has no move of its own, so that a new one is soaked unasked.
func (r *round) otherVerb() bool {
	others := slices.DeleteFunc(slices.Clone(lab.Verbs()), func(verb *lab.Verb) bool {
		return !verb.HandsOn || slices.Contains([]string{"pull", "insert", "press", "unplug", "plug", "replace", "power", "ambient"}, verb.Name)
	})
	verb := pick(r, others)
	action, err := verb.Make(func(field lab.Field, value reflect.Value) error {
		if field.Kinds != nil {
			value.SetString(r.name(field.Kinds...))
		} else if field.Enum != nil {
			value.SetString(pick(r, field.Enum))
		}
		return nil
	})
	r.check(err)
	return r.counts.count("verb "+verb.Name, r.act(action))
}

func (r *round) pluggable() string {
	return r.name(chassis.SocketItem, chassis.SocketItem, chassis.SocketItem, chassis.PartItem, chassis.JackItem)
}

func (r *round) unplug() bool {
	return r.act(lab.Unplug{Target: r.pluggable()})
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
	return r.act(lab.Plug{Target: name, To: other})
}

func (r *round) replace() bool {
	return r.act(lab.Replace{Target: r.name(chassis.PartItem, chassis.SocketItem, lab.HostItem)})
}

func (r *round) power() bool {
	name, action := r.name(lab.HostItem, lab.HostItem, lab.HostItem, lab.ChassisItem), oneOf(r, lab.PowerOn, lab.PowerOff, lab.PowerCycle)
	for _, c := range r.lab.AllChassis() {
		if !c.Mains() {
			name, action = c.Name(), lab.PowerOn
		}
	}
	return r.act(lab.Power{Action: action, Target: name})
}

func (r *round) ambient() bool {
	return r.act(lab.Ambient{Celsius: oneOf[lab.Celsius](r, room.ColdestCelsius, 22, 22, 45, 70, room.HottestCelsius)})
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
	return r.counts.count("fault "+kind.Name, r.act(lab.AddFault{Kind: kind.Name, Target: r.name(kind.Items...), Params: r.settings(kind.Params)}))
}

// clearFault takes a cause away, or replaces the thing that has it.
func (r *round) clearFault() bool {
	fault := pick(r, r.lab.Faults())
	if r.oneIn(3) {
		return r.act(lab.Replace{Target: fault.Target})
	}
	return r.act(lab.ClearFaults{ID: fault.ID})
}

func (r *round) traffic() bool {
	if flow := pick(r, r.lab.Flows()); flow.ID != 0 && r.oneIn(2) {
		return r.act(lab.StopFlows{ID: flow.ID})
	}
	spec := lab.StartFlow{Pattern: pick(r, traffic.FlowPatterns()), Params: r.settings(traffic.FlowParams())}
	for range 2 * r.random.IntN(3) {
		spec.Hosts = append(spec.Hosts, r.name(lab.HostItem))
	}
	return r.act(spec)
}

package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

// Power switches an outlet: a host, the rack's feed to a chassis, or the cord of one PSU.
type Power struct {
	Action PowerAction `json:"action" arg:"on|off|cycle" enum:"on,off,cycle"`
	Target string      `json:"target" arg:"HOST|CHASSIS" kinds:"chassis,host" maxLength:"256" example:"h17"`
}

var _ = define[Power](Verb{
	Name: "power", Summary: "Switch a host or a chassis", Role: Trainee, HandsOn: true,
	Help: "A chassis that loses power loses its tables and counters, and keeps its flash. A PSU, such as sw1/psu2, can be switched too. " +
		"Switching on what is on succeeds, and so does switching off what is off. `outlets` shows which are on.",
	Example: "isrsim power cycle h17\nisrsim power off 'h[1-4]'\nisrsim power off sw1",
})

// OutletItems are the kinds of thing that can have an outlet. Of the parts, PSUs and server blades do.
var OutletItems = []chassis.ItemKind{ChassisItem, HostItem, chassis.PartItem}

func (Power) targetKinds() ([]chassis.ItemKind, error) { return OutletItems, nil }

func (a Power) apply(l *Lab) (Result, error) {
	outlet, err := l.Outlet(a.Target)
	if err != nil {
		return Result{}, err
	}
	already := a.Action != PowerCycle && outlet.On == (a.Action == PowerOn)
	switch {
	case outlet.Kind != PSUOutlet:
		result, err := said(l.Power(outlet.Name, a.Action))
		result.unchanged = already
		return result, err
	case already:
		return Result{Lines: []string{outlet.Name + ": already " + string(a.Action)}, unchanged: true}, nil
	case a.Action == PowerOff:
		return said(l.Unplug(outlet.Name))
	case outlet.On:
		if _, err := l.Unplug(outlet.Name); err != nil {
			return Result{}, err
		}
	}
	return said(l.Plug(outlet.Name, ""))
}

// OutletKind says what an outlet feeds.
type OutletKind string

// The kinds of outlet.
const (
	ChassisOutlet OutletKind = "chassis"
	PSUOutlet     OutletKind = "psu"
	HostOutlet    OutletKind = "host"
)

// Outlet is a power switch as it stands. A PSU has power only while its chassis's outlet is on too.
type Outlet struct {
	Name string     `json:"name"`
	Kind OutletKind `json:"kind" enum:"chassis,psu,host"`
	On   bool       `json:"on"`
}

// Outlets lists each chassis with its PSUs, and then the hosts.
func (l *Lab) Outlets() []Outlet {
	all := []Outlet{}
	for _, c := range l.AllChassis() {
		all = append(all, Outlet{c.Name(), ChassisOutlet, c.Mains()})
		for _, slot := range c.Slots(hwprofiles.PSU) {
			all = append(all, Outlet{slot.Name(), PSUOutlet, slot.Corded()})
		}
	}
	for _, host := range l.Hosts() {
		all = append(all, Outlet{host.Name, HostOutlet, host.Powered()})
	}
	return all
}

// Outlet finds one by the name of what it feeds.
func (l *Lab) Outlet(name string) (Outlet, error) {
	target, err := l.Resolve(name, OutletItems...)
	switch {
	case err != nil:
		return Outlet{}, err
	case target.Host != nil:
		return Outlet{target.Host.Name, HostOutlet, target.Host.Powered()}, nil
	case target.Name == target.Chassis.Name():
		return Outlet{target.Name, ChassisOutlet, target.Chassis.Mains()}, nil
	case target.Slot.Spec().Kind == hwprofiles.PSU:
		return Outlet{target.Name, PSUOutlet, target.Slot.Corded()}, nil
	}
	if blade := l.FindHost(func(h *Host) bool { return h.Bay() == target.Slot }); blade != nil {
		return Outlet{blade.Name, HostOutlet, blade.Powered()}, nil
	}
	return Outlet{}, fmt.Errorf("%s has no outlet of its own; name a chassis, a PSU or a host", target.Name)
}

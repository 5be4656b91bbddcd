package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
)

// Replace swaps a part, a host's adapter or a port's cable for a new one, which has none of its defects.
func (l *Lab) Replace(name string) (string, error) {
	defer l.act()()
	target, err := l.Resolve(name, chassis.PartItem, chassis.SocketItem, HostItem)
	switch {
	case err != nil:
		return "", err
	case target.Kind == chassis.SocketItem:
		return l.replaceCable(target.Socket())
	case target.Kind == chassis.PartItem:
		return l.replacePart(target.Slot)
	case target.Host.bay != nil:
		return l.replacePart(target.Host.bay)
	default:
		return l.replaceAdapter(target.Host)
	}
}

func (l *Lab) replacePart(slot *chassis.Slot) (string, error) {
	old, model := cmp.Or(slot.Part(), l.bench[slot]), slot.Spec().Accepts[0]
	if old != nil {
		model = old.Model.Model
	}
	board, err := l.options.Catalog.Board(model)
	if err == nil {
		err = slot.CheckExchange(board)
	}
	if err != nil {
		return "", err
	}
	part := l.factory.Make(board)
	if old != nil && slot.Part() == nil {
		part.Blades = old.Blades
	}
	if err := slot.Exchange(part); err != nil {
		return "", err
	}
	delete(l.bench, slot)
	return l.did(slot.Name(), "fitted a new "+model+", serial "+part.Serial)
}

// replaceAdapter takes the host down for the work, and leaves it as it found it.
func (l *Lab) replaceAdapter(host *Host) (string, error) {
	host.adapter.Extract()
	host.fit(l.factory.Make(host.adapter.Model))
	for label := 1; label <= host.adapter.Sockets(); label++ {
		if cable := l.cableAt[Socket{Host: host, Label: label}]; cable != nil {
			cable.attach()
		}
	}
	host.Changed.Emit(struct{}{})
	host.SetPower(host.powered)
	return l.did(host.Name, "fitted a new "+host.adapter.Model.Model+", serial "+host.adapter.Serial)
}

func (l *Lab) replaceCable(socket Socket) (string, error) {
	cable := l.cableAt[socket]
	if cable == nil {
		return "", fmt.Errorf("no cable belongs in %s; lay one with plug and a second port", socket.Name())
	}
	cable.Link.Attach(nil, nil)
	cable.Link = l.newCableLink()
	for end, socket := range cable.Ends {
		cable.Plugged[end] = socket != Socket{}
	}
	cable.attach()
	return l.did(socket.Name(), "laid a new cable")
}

// Clean clears a chassis's air intake. Whatever recurs comes back at its time.
func (l *Lab) Clean(name string) (string, error) {
	defer l.act()()
	target, err := l.Resolve(name, ChassisItem)
	if err != nil {
		return "", err
	}
	text := "cleaned the air intake, which was free"
	if target.Chassis.IntakeBlocked() > 0 {
		text = "cleaned the air intake, and took away what covered it"
	}
	message, err := l.did(target.Name, text)
	for _, f := range slices.Clone(l.faults.all) {
		if f.blocks(target.Chassis) {
			f.endEpisode("the intake was cleaned")
		}
	}
	return message, err
}

// PowerAction is what can be done with a power switch.
type PowerAction string

// The things that can be done with a power switch.
const (
	PowerOn    PowerAction = "on"
	PowerOff   PowerAction = "off"
	PowerCycle PowerAction = "cycle"
)

// Power switches a host, or the rack's feed to a chassis. A server blade also goes by its slot's name.
func (l *Lab) Power(name string, action PowerAction) (string, error) {
	defer l.act()()
	if action != PowerOn && action != PowerOff && action != PowerCycle {
		return "", fmt.Errorf("power takes on, off or cycle, not %.40q", action)
	}
	target, err := l.Resolve(name, ChassisItem, HostItem)
	if err != nil {
		blade := l.findHost(func(h *Host) bool { return h.bay != nil && strings.EqualFold(h.bay.Name(), name) })
		if blade == nil {
			return "", err
		}
		target.Name, target.Host = blade.Name, blade
	}
	var isOn bool
	var set func(bool)
	switch host := target.Host; {
	case host == nil:
		isOn, set = target.Chassis.Mains(), target.Chassis.SetMains
	case host.bay != nil && host.bay.Connected() == nil:
		return "", fmt.Errorf("the blade of %s is not in its bay; insert %s first", host.Name, host.bay.Name())
	case host.bay != nil && !host.bay.Chassis().Live():
		return "", fmt.Errorf("%s is a blade in %s, which has no power; power that on first", host.Name, host.bay.Chassis().Name())
	default:
		isOn, set = host.Powered(), host.SetPower
	}
	if action == PowerCycle {
		set(false)
		set(true)
		return l.did(target.Name, "switched off and on")
	}
	if isOn == (action == PowerOn) {
		return "", fmt.Errorf("%s is already %s", target.Name, action)
	}
	set(action == PowerOn)
	return l.did(target.Name, "switched "+string(action))
}

// The range of room temperatures, which is wider than any chassis is rated for.
const (
	ColdestCelsius = -40
	HottestCelsius = 125
)

// Ambient returns the room's temperature.
func (l *Lab) Ambient() float64 { return l.ambient }

// SetAmbient changes the room's temperature.
func (l *Lab) SetAmbient(celsius float64) (string, error) {
	defer l.act()()
	if within := celsius >= ColdestCelsius && celsius <= HottestCelsius; !within {
		return "", fmt.Errorf("the room cannot be at %g °C; give %d to %d", celsius, ColdestCelsius, HottestCelsius)
	}
	l.ambient = celsius
	for _, c := range l.chassis {
		c.SetAmbient(celsius)
	}
	return l.did("room", "set to "+strconv.FormatFloat(celsius, 'f', -1, 64)+" °C")
}

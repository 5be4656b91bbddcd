package room

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
)

// Replace swaps a part, a host's adapter or a port's cable for a new one, which has none of its defects.
func (r *Room) Replace(name string) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, chassis.PartItem, chassis.SocketItem, HostItem)
	switch {
	case err != nil:
		return "", err
	case target.Kind == chassis.SocketItem:
		return r.replaceCable(target.Socket())
	case target.Kind == chassis.PartItem:
		return r.replacePart(target.Slot)
	case target.Host.bay != nil:
		return r.replacePart(target.Host.bay)
	default:
		return r.replaceAdapter(target.Host)
	}
}

func (r *Room) replacePart(slot *chassis.Slot) (string, error) {
	old, model := cmp.Or(slot.Part(), r.bench[slot]), slot.Spec().Accepts[0]
	if old != nil {
		model = old.Model.Model
	}
	board, err := r.options.Catalog.Board(model)
	if err == nil {
		err = slot.CheckExchange(board)
	}
	if err != nil {
		return "", err
	}
	part := r.factory.Make(board)
	if old != nil && slot.Part() == nil {
		part.Blades = old.Blades
	}
	if err := slot.Exchange(part); err != nil {
		return "", err
	}
	delete(r.bench, slot)
	return r.didMove(slot.Name(), "fitted a new "+model+", serial "+part.Serial)
}

// replaceAdapter takes the host down for the work, and leaves it as it found it.
func (r *Room) replaceAdapter(host *Host) (string, error) {
	host.adapter.Extract()
	host.fit(r.factory.Make(host.adapter.Model))
	r.reattachCables(Socket{Host: host}, host.adapter.Sockets())
	host.Changed.Emit(struct{}{})
	host.SetPower(host.powered)
	return r.didMove(host.Name, "fitted a new "+host.adapter.Model.Model+", serial "+host.adapter.Serial)
}

func (r *Room) replaceCable(socket Socket) (string, error) {
	cable := r.cableAt[socket]
	if cable == nil {
		return "", fmt.Errorf("no cable belongs in %s; lay one with plug and a second port", socket.Name())
	}
	cable.Link.Attach(nil, nil)
	alike, _ := cable.Link.Cable()
	alike.Serial, alike.Warmer = "", [2]float64{}
	cable.Link = r.newCableLink(alike)
	for end, socket := range cable.Ends {
		cable.Plugged[end] = socket != Socket{}
	}
	cable.attach()
	laid, _ := cable.Link.Cable()
	return r.didMove(socket.Name(), "laid a new cable, serial "+laid.Serial)
}

type PowerAction string

const (
	PowerOn    PowerAction = "on"
	PowerOff   PowerAction = "off"
	PowerCycle PowerAction = "cycle"
)

// Power switches a host, or the rack's feed to a chassis.
func (r *Room) Power(name string, action PowerAction) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, ChassisItem, HostItem)
	if err != nil {
		return "", err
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
		return r.Did(target.Name, "switched off and on"+target.Host.denial())
	}
	if isOn == (action == PowerOn) {
		return target.Name + ": already " + string(action) + target.Host.denial(), nil
	}
	set(action == PowerOn)
	return r.Did(target.Name, "switched "+string(action)+target.Host.denial())
}

// denial is what has to be added to "switched on" for a blade that stays off all the same. The host may be nil.
func (h *Host) denial() string {
	if h == nil || h.bay == nil || h.bay.Denial() == "" {
		return ""
	}
	return ", but the enclosure keeps it off: " + h.bay.Denial()
}

// The range of room temperatures, which is wider than any chassis is rated for.
const (
	ColdestCelsius = -40
	HottestCelsius = 125
)

func (r *Room) Ambient() float64 { return r.ambient }

func (r *Room) SetAmbient(celsius float64) (string, error) {
	defer r.Act()()
	if within := celsius >= ColdestCelsius && celsius <= HottestCelsius; !within {
		return "", fmt.Errorf("the room cannot be at %g °C; give %d to %d", celsius, ColdestCelsius, HottestCelsius)
	}
	r.FollowAmbient(celsius)
	return r.Did("room", "set to "+strconv.FormatFloat(celsius, 'f', -1, 64)+" °C")
}

// FollowAmbient is SetAmbient for a probe, whose many readings would crowd all else out of the journal.
func (r *Room) FollowAmbient(celsius float64) {
	r.ambient = min(max(celsius, ColdestCelsius), HottestCelsius)
	for _, c := range r.chassis {
		c.SetAmbient(r.ambient)
	}
}

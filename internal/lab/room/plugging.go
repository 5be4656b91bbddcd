package room

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
)

// Unplug takes a cable out of a port, or the power cord out of a PSU.
func (r *Room) Unplug(name string) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, chassis.SocketItem, chassis.PartItem, chassis.JackItem)
	switch {
	case err != nil:
		return "", err
	case target.Kind == chassis.PartItem:
		return r.setCord(target.Slot, false, "unplugged the power cord")
	case target.Kind == chassis.JackItem:
		return r.patch(target, false, "unplugged the cable")
	}
	socket := target.Socket()
	cable := r.cableAt[socket]
	if !cable.PluggedInto(socket) {
		return "", fmt.Errorf("no cable is plugged into %s", target.Name)
	}
	cable.Plugged[cable.end(socket)] = false
	cable.attach()
	return r.Did(target.Name, "unplugged the cable")
}

// Plug puts a cable or power cord back. Given a second port, it leads the
// first port's cable there instead, or a new cable if the port has none.
func (r *Room) Plug(name, other string) (string, error) {
	defer r.Act()()
	if other != "" {
		return r.recable(name, other)
	}
	target, err := r.Resolve(name, chassis.SocketItem, chassis.PartItem, chassis.JackItem)
	switch {
	case err != nil:
		return "", err
	case target.Kind == chassis.PartItem:
		return r.setCord(target.Slot, true, "plugged in the power cord")
	case target.Kind == chassis.JackItem:
		return r.patch(target, true, "plugged in the cable")
	}
	socket := target.Socket()
	cable := r.cableAt[socket]
	switch {
	case cable == nil:
		return "", fmt.Errorf("no cable belongs in %s; name a second port to lay one", target.Name)
	case cable.PluggedInto(socket):
		return "", fmt.Errorf("%s is already plugged in", target.Name)
	}
	cable.Plugged[cable.end(socket)] = true
	cable.attach()
	return r.Did(target.Name, "plugged in the cable")
}

func (r *Room) setCord(slot *chassis.Slot, plugged bool, text string) (string, error) {
	if err := slot.SetCorded(plugged); err != nil {
		return "", err
	}
	return r.Did(slot.Name(), text)
}

func (r *Room) patch(jack Target, plugged bool, text string) (string, error) {
	if err := jack.Slot.SetPatched(jack.Jack, plugged); err != nil {
		return "", err
	}
	return r.Did(jack.Name, text)
}

func (r *Room) recable(name, other string) (string, error) {
	var ends [2]Socket
	var err error
	for end, name := range []string{name, other} {
		ends[end], err = r.Socket(name)
		if err != nil {
			return "", err
		}
	}
	if ends[0] == ends[1] {
		return "", fmt.Errorf("both ends of a cable cannot go into %s", ends[0].Name())
	}
	// Either port may hold a cable already, if that cable's far end is free to go to the other.
	cable, inPlace := r.cableAt[ends[0]], false
	for _, socket := range ends {
		held := r.cableAt[socket]
		if !held.PluggedInto(socket) {
			continue
		}
		if inPlace || held.Plugged == [2]bool{true, true} {
			return "", fmt.Errorf("%s already has a cable; unplug it first", socket.Name())
		}
		cable, inPlace = held, true
	}
	if cable == nil || !inPlace && cable.Plugged != [2]bool{} && cable.Far(ends[0]) != ends[1] {
		cable = r.newCable(fabric.Cable{})
	}
	r.connect(cable, ends)
	return r.Did(ends[0].Name(), "cabled to "+ends[1].Name())
}

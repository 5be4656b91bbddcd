package room

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
)

// Unplug takes a cable out of a port, or the power cord out of a PSU.
func (r *Room) Unplug(name string) (string, error) {
	defer r.Act()()
	return r.setPlugged(name, false, "unplugged")
}

// Plug puts a cable or power cord back. Given a second port, it leads the
// first port's cable there instead, or a new cable if the port has none.
func (r *Room) Plug(name, other string) (string, error) {
	defer r.Act()()
	if other != "" {
		return r.recable(name, other)
	}
	return r.setPlugged(name, true, "plugged in")
}

func (r *Room) setPlugged(name string, plugged bool, did string) (string, error) {
	target, err := r.Resolve(name, chassis.SocketItem, chassis.PartItem, chassis.JackItem)
	what := "cable"
	switch {
	case err != nil:
	case target.Kind == chassis.PartItem:
		what, err = "power cord", target.Slot.SetCorded(plugged)
	case target.Kind == chassis.JackItem:
		err = target.Slot.SetPatched(target.Jack, plugged)
	default:
		err = r.setCablePlugged(target.Socket(), plugged)
	}
	if err != nil {
		return "", err
	}
	return r.Did(target.Name, did+" the "+what)
}

func (r *Room) setCablePlugged(socket Socket, plugged bool) error {
	cable := r.cableAt[socket]
	switch isIn := cable.PluggedInto(socket); {
	case !plugged && !isIn:
		return fmt.Errorf("no cable is plugged into %s", socket.Name())
	case cable == nil:
		return fmt.Errorf("no cable belongs in %s; name a second port to lay one", socket.Name())
	case plugged && isIn:
		return fmt.Errorf("%s is already plugged in", socket.Name())
	}
	cable.Plugged[cable.end(socket)] = plugged
	cable.attach()
	return nil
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
	return r.didMove(ends[0].Name(), "cabled to "+ends[1].Name())
}

// connect plugs a cable into two sockets. Other cables that belonged there forget it, and go if no socket leads to them any more.
func (r *Room) connect(cable *Cable, ends [2]Socket) {
	for _, socket := range cable.Ends {
		delete(r.cableAt, socket)
	}
	for _, socket := range ends {
		if displaced := r.cableAt[socket]; displaced != nil {
			displaced.Ends[displaced.end(socket)] = Socket{}
			if displaced.Ends == [2]Socket{} {
				r.cables = slices.DeleteFunc(r.cables, func(other *Cable) bool { return other == displaced })
			}
		}
		r.cableAt[socket] = cable
	}
	cable.Ends, cable.Plugged = ends, [2]bool{true, true}
	cable.attach()
}

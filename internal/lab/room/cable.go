package room

import (
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// Socket is where a cable can go: a label on a slot's panel or on a host. It
// stays the same place whichever part is fitted. The zero value is nowhere.
type Socket struct {
	Slot  *chassis.Slot
	Host  *Host
	Label int
}

// Name returns the socket's full name, or "" for nowhere.
func (s Socket) Name() string {
	switch {
	case s.Slot != nil:
		return s.Slot.Name() + "/" + strconv.Itoa(s.Label)
	case s.Host != nil:
		return s.Host.Name + "/" + strconv.Itoa(s.Label)
	default:
		return ""
	}
}

// Port returns the chip port that is behind the socket now, or nil.
func (s Socket) Port() *fabric.Port {
	switch {
	case s.Host != nil && s.Host.Adapter() != nil:
		return s.Host.Adapter().Socket(s.Label)
	case s.Slot != nil && s.Slot.Part() != nil:
		return s.Slot.Part().Socket(s.Label)
	default:
		return nil
	}
}

// Cable remembers where both its ends go, also while they hang loose.
type Cable struct {
	Link    *fabric.Link
	Ends    [2]Socket
	Plugged [2]bool
}

// CableAt returns the cable that belongs in a socket, or nil.
func (r *Room) CableAt(socket Socket) *Cable { return r.cableAt[socket] }

// end returns which of the cable's ends belongs in a socket.
func (c *Cable) end(socket Socket) int {
	if c.Ends[0] == socket {
		return 0
	}
	return 1
}

// Far returns where the cable's other end belongs.
func (c *Cable) Far(socket Socket) Socket { return c.Ends[1-c.end(socket)] }

// PluggedInto reports that the cable's end for a socket is in it. A nil cable is not.
func (c *Cable) PluggedInto(socket Socket) bool { return c != nil && c.Plugged[c.end(socket)] }

func (c *Cable) attach() {
	var ports [2]*fabric.Port
	for end, socket := range c.Ends {
		if c.Plugged[end] {
			ports[end] = socket.Port()
		}
	}
	c.Link.Attach(ports[0], ports[1])
}

func (r *Room) addCable(wanted spec.Cable) error {
	var ends [2]Socket
	for end, name := range []string{wanted.From, wanted.To} {
		if name == "" && end == 1 {
			continue
		}
		socket, err := r.cableSocket(name, wanted.Loose[end])
		if err != nil {
			return err
		}
		if r.cableAt[socket] != nil || socket == ends[0] {
			return fmt.Errorf("%s has two cables", socket.Name())
		}
		ends[end] = socket
	}
	cable := r.newCable(wanted.Identity)
	cable.Link.Rate(wanted.Limits())
	for end, socket := range ends {
		if socket != (Socket{}) {
			cable.Ends[end], cable.Plugged[end], r.cableAt[socket] = socket, !wanted.Loose[end], cable
		}
	}
	cable.attach()
	return nil
}

// cableSocket is Socket, but it also finds the places in front of an empty slot, where cables
// wait for a board, and for a loose end those that another model of board would have.
func (r *Room) cableSocket(name string, loose bool) (Socket, error) {
	place := r.placeNamed(name)
	mayWait := place.Slot != nil && (place.Slot.Part() == nil || loose)
	if place.Port() != nil || mayWait && place.Label >= 1 && place.Label <= r.maxSockets(place.Slot) {
		return place, nil
	}
	return r.Socket(name)
}

// maxSockets returns the longest row of sockets that a part in the slot can have.
func (r *Room) maxSockets(slot *chassis.Slot) (most int) {
	for _, name := range slot.Spec().Accepts {
		if model, err := r.options.Catalog.Board(name); err == nil && model.Panel != nil {
			most = max(most, len(model.Panel.Ports))
		}
	}
	return most
}

func (r *Room) newCable(identity fabric.Cable) *Cable {
	cable := &Cable{Link: r.newCableLink(identity)}
	r.cables = append(r.cables, cable)
	return cable
}

func (r *Room) newCableLink(identity fabric.Cable) *fabric.Link {
	r.cablesMade++
	return r.fabric.NewCable(r.cablesMade, identity)
}

// addCables skips the numbers of the serial numbers that some cables bring along, so that no two have the same.
func (r *Room) addCables(wanted *spec.Lab) error {
	taken, highest := map[int]bool{}, 0
	for _, cable := range wanted.Cables {
		number := cable.Identity.Number()
		taken[number], highest = true, max(highest, number)
	}
	for _, cable := range wanted.Cables {
		for cable.Identity.Serial == "" && taken[r.cablesMade+1] {
			r.cablesMade++
		}
		err := r.addCable(cable)
		if err != nil && cable.Line == 0 && wanted.Source != "" {
			return fmt.Errorf("%s: a cable of its base no longer fits: %w", wanted.Source, err)
		}
		if err != nil {
			return wanted.Locate(cable.Line, err)
		}
	}
	r.cablesMade = max(r.cablesMade, highest)
	return nil
}

// reattachCables joins cables to the part that is now in a place, whose label does not matter.
func (r *Room) reattachCables(place Socket, sockets int) {
	for place.Label = 1; place.Label <= sockets; place.Label++ {
		if cable := r.cableAt[place]; cable != nil {
			cable.attach()
		}
	}
}

// IsInner reports a host that is part of a switch, such as its aggregation node. The host may be nil.
func (r *Room) IsInner(host *Host) bool {
	socket := Socket{Host: host, Label: 1}
	cable := r.cableAt[socket]
	if cable == nil {
		return false
	}
	far := cable.Far(socket)
	return far.Slot != nil && far.Port() != nil && far.Label > far.Slot.Part().OuterSockets()
}

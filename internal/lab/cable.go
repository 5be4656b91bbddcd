package lab

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/fabric"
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
func (l *Lab) CableAt(socket Socket) *Cable { return l.cableAt[socket] }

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

func (l *Lab) addCable(spec CableSpec) error {
	var ends [2]Socket
	for end, name := range []string{spec.From, spec.To} {
		socket, err := l.Socket(name)
		if err != nil {
			return err
		}
		if l.cableAt[socket] != nil || socket == ends[0] {
			return fmt.Errorf("%s has two cables", socket.Name())
		}
		ends[end] = socket
	}
	l.connect(l.newCable(), ends)
	return nil
}

func (l *Lab) newCable() *Cable {
	cable := &Cable{Link: l.newCableLink()}
	l.cables = append(l.cables, cable)
	return cable
}

func (l *Lab) newCableLink() *fabric.Link {
	l.cablesMade++
	return l.Fabric.NewLink("cable" + strconv.Itoa(l.cablesMade))
}

// connect plugs a cable into two sockets. Other cables that belonged there forget it.
func (l *Lab) connect(cable *Cable, ends [2]Socket) {
	for _, socket := range cable.Ends {
		delete(l.cableAt, socket)
	}
	for _, socket := range ends {
		if displaced := l.cableAt[socket]; displaced != nil {
			displaced.Ends[displaced.end(socket)] = Socket{}
			l.discardIfLost(displaced)
		}
		l.cableAt[socket] = cable
	}
	cable.Ends, cable.Plugged = ends, [2]bool{true, true}
	cable.attach()
}

// discardIfLost drops a cable that no socket leads to any more.
func (l *Lab) discardIfLost(cable *Cable) {
	if cable.Ends == [2]Socket{} {
		l.cables = slices.DeleteFunc(l.cables, func(other *Cable) bool { return other == cable })
	}
}

func (l *Lab) reattachCables(slot *chassis.Slot) {
	for _, cable := range l.cables {
		if cable.Ends[0].Slot == slot || cable.Ends[1].Slot == slot {
			cable.attach()
		}
	}
}

package fault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/sma"
)

// carrier is the physical thing that has a fault: a part, a cable, or a
// chassis with its midplane. Its name follows from where it is now.
type carrier struct {
	part    *boards.Part
	chassis *chassis.Chassis
	// link is a midplane trace if chassis is set, and otherwise a cable's.
	link *fabric.Link
	// within is the rest of the name, after that of the part's place or of the chassis: /chip1/4.
	within string
	// socket is the end by which a cable was named.
	socket room.Socket
	// lastSlot is where the part was last seen, which saves a search.
	lastSlot *chassis.Slot
	// host is set if the part was named by its host. Unless it is a blade, it has no slot.
	host *room.Host
}

// whereabouts says whether a carrier is still in the room.
type whereabouts uint8

const (
	fitted whereabouts = iota
	onBench
	discarded
)

func partCarrier(target room.Target) carrier {
	if host := target.Host; host != nil {
		return carrier{part: host.Adapter(), host: host, lastSlot: host.Bay(), within: strings.TrimPrefix(target.Name, host.Name)}
	}
	return carrier{part: target.Slot.Part(), lastSlot: target.Slot, within: strings.TrimPrefix(target.Name, target.Slot.Name())}
}

func chassisCarrier(target room.Target, trace *fabric.Link) carrier {
	return carrier{chassis: target.Chassis, link: trace, within: strings.TrimPrefix(target.Name, target.Chassis.Name())}
}

// slotOf returns the slot that holds the carrier's part, or nil.
func (s *Set) slotOf(c *carrier) *chassis.Slot {
	if c.lastSlot == nil || c.lastSlot.Part() == c.part {
		return c.lastSlot
	}
	for slot, part := range s.room.Fitted {
		if part == c.part {
			c.lastSlot = slot
			return slot
		}
	}
	return nil
}

// nameOf returns the name that the carrier has now, or last had.
func (s *Set) nameOf(c *carrier) string {
	s.locate(c)
	switch {
	case c.chassis != nil:
		return c.chassis.Name() + c.within
	case c.link != nil:
		return c.socket.Name()
	case c.host != nil:
		return c.host.Name + c.within
	default:
		return c.lastSlot.Name() + c.within
	}
}

// locate also follows the carrier to its present socket, host or slot.
func (s *Set) locate(c *carrier) whereabouts {
	switch {
	case c.chassis != nil:
		return fitted
	case c.link != nil:
		return s.locateCable(c)
	case c.host != nil && c.host.Adapter() != c.part:
		// A blade that was put aside becomes the host of the next bay that it goes into.
		c.host = cmp.Or(s.room.FindHost(func(h *room.Host) bool { return h.Adapter() == c.part }), c.host)
	}
	if s.slotOf(c) != nil || c.lastSlot == nil && c.host.Adapter() == c.part {
		return fitted
	}
	for _, part := range s.room.Bench {
		if part == c.part || slices.Contains(part.Blades, c.part) {
			return onBench
		}
	}
	return discarded
}

func (s *Set) locateCable(c *carrier) whereabouts {
	if cable := s.room.CableAt(c.socket); cable != nil && cable.Link == c.link {
		return fitted
	}
	for _, cable := range s.room.Cables() {
		if cable.Link == c.link {
			c.socket = cable.Far(room.Socket{})
			return fitted
		}
	}
	return discarded
}

// change alters a cause in the carrier, and lets the chassis that holds it work out the effects.
func (s *Set) change(c *carrier, alter func()) {
	if c.chassis != nil {
		c.chassis.Change(alter)
		return
	}
	if slot := s.slotOf(c); slot != nil {
		slot.Chassis().Change(alter)
		return
	}
	alter()
	if c.lastSlot == nil && c.host.Adapter() == c.part {
		c.host.SetPower(c.host.Powered())
	}
}

// hold sets a cause that is either there or not, until every fault that holds it has let go.
func (s *Set) hold(c *carrier, cause *bool) (release func()) {
	adjust := func(by int) {
		s.holds[cause] += by
		if s.holds[cause] == 0 {
			delete(s.holds, cause)
		}
		if held := s.holds[cause] > 0; held != *cause {
			s.change(c, func() { *cause = held })
		}
	}
	adjust(1)
	return func() { adjust(-1) }
}

// firstPort takes a host to mean its first port.
func firstPort(target room.Target) room.Target {
	if target.Kind == room.HostItem {
		return room.HostTargets(target.Host)[1]
	}
	return target
}

// chipsOf returns the chip that a target names, or all those of its part.
func chipsOf(target room.Target) ([]*sma.Agent, error) {
	if target.Chip != nil {
		return []*sma.Agent{target.Chip}, nil
	}
	if chips := target.Slot.Part().Chips; len(chips) > 0 {
		return chips, nil
	}
	return nil, fmt.Errorf("%s has no InfiniBand chip; name a host, or a line or fabric board", target.Name)
}

// inSwitchChips is part of a cause that goes into each switch chip of its target.
type inSwitchChips struct{ chips []*sma.Agent }

func (c *inSwitchChips) bind(f *Fault, target room.Target) (err error) {
	c.chips, err = chipsOf(target)
	if err != nil {
		return err
	}
	if !c.chips[0].Node().IsSwitch() {
		return fmt.Errorf("%s is no switch; name a switch chip or its board", target.Name)
	}
	f.carrier = partCarrier(target)
	return nil
}

func (c *inSwitchChips) persist(a *state.Archive, f *Fault) {
	f.carrier.persistChips(a, &c.chips)
	a.Require(c.chips[0].Node().IsSwitch(), "a fault of switches is in an adapter")
}

// oneForEach returns a list with an entry for each chip, of which a checkpoint may have too few or too many.
func oneForEach[T any](chips []*sma.Agent, kept []T) []T {
	list := make([]T, len(chips))
	copy(list, kept)
	return list
}

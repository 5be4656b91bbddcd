package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/sma"
)

var _ = define(Kind{
	Name: "duplicate-guid", Summary: "a chip restarts with the GUIDs of another", group: ofChips,
	Target: "a host or a chip", Items: chipItems, Repair: newPartRepair, ShowsWithin: 10 * time.Second,
	Lesson: Lesson{10, Advanced, "A port that stays in Init has been refused by the SM. Compare its GUID in `ibstat` with those that the SM knows; a GUID goes with the adapter.", "had the GUID of"},
}, func(c *duplicateGUID) []param.Setting {
	return []param.Setting{param.New("of", "", "the host, chip or node GUID to copy; usually the first other node of the same type",
		&c.original, func(text string) (string, error) { return text, nil })}
})

type duplicateGUID struct {
	original string
	chip     *sma.Agent
	// Own is what the chip was made with, and Copied what it answers with.
	Own, Copied guids
}

type guids struct {
	Node  mad.GUID
	Ports []mad.GUID
}

func guidsOf(identity sma.Identity) guids { return guids{identity.NodeGUID, identity.PortGUIDs} }

// stage copies the nearest node before the target that is like it. Left to itself the fault
// would copy the first host, where the tools usually run, and they crash on meeting their own GUID.
func (c *duplicateGUID) stage(r *room.Room, target room.Target, toolHost *room.Host) (param.Values, []room.Target) {
	var nearest []room.Target
	passed := false
	for other := range r.Targets(target.Kind) {
		switch {
		case other.Chip == target.Chip:
			passed = true
		case other.Chip == nil || !other.Chip.Node().Powered() || toolHost != nil && other.Chip == toolHost.Chip():
		case !passed || nearest == nil:
			nearest = []room.Target{other}
		}
		if passed && nearest != nil {
			return param.Values{"of": nearest[0].Name}, nearest
		}
	}
	return nil, nil
}

func (c *duplicateGUID) bind(f *Fault, target room.Target) error {
	chips, err := chipsOf(target)
	if err != nil {
		return err
	}
	c.chip = chips[0]
	copied, err := f.set.identityToCopy(c.chip, c.original)
	if err != nil {
		return err
	}
	c.Own, c.Copied = guidsOf(f.set.OwnIdentity(c.chip)), guidsOf(copied)
	if c.Copied.Node == c.Own.Node {
		return fmt.Errorf("%s has that GUID already; name another node with of=", target.Name)
	}
	// By number, because the original may be moved or replaced.
	c.original = c.Copied.Node.String()
	f.params["of"] = c.original
	f.carrier = partCarrier(target)
	return nil
}

func (c *duplicateGUID) persist(a *state.Archive, _ *Fault) {
	state.Refer(a, "chip", &c.chip)
	a.Require(c.chip != nil, "a fault is in no chip")
}

func (c *duplicateGUID) begin(f *Fault) {
	c.resume(f)
	c.restartWith(c.Copied)
}

func (c *duplicateGUID) resume(f *Fault) {
	f.set.disguises[c.chip] = append(f.set.disguises[c.chip], c)
}

func (c *duplicateGUID) end(f *Fault) {
	others := slices.DeleteFunc(f.set.disguises[c.chip], func(other *duplicateGUID) bool { return other == c })
	if len(others) == 0 {
		delete(f.set.disguises, c.chip)
		c.restartWith(c.Own)
		return
	}
	f.set.disguises[c.chip] = others
	c.restartWith(others[len(others)-1].Copied)
}

// restartWith gives the chip other GUIDs, which it reads only when it starts.
func (c *duplicateGUID) restartWith(shown guids) {
	node := c.chip.Node()
	powered := node.Powered()
	node.SetPowered(false)
	c.chip.Identity.NodeGUID, c.chip.Identity.PortGUIDs = shown.Node, shown.Ports
	node.SetPowered(powered)
}

// OwnIdentity returns a chip's identity with the GUIDs that it was made with, whatever a fault has made of them.
func (s *Set) OwnIdentity(chip *sma.Agent) sma.Identity {
	identity := chip.Identity
	if faults := s.disguises[chip]; faults != nil {
		identity.NodeGUID, identity.PortGUIDs = faults[0].Own.Node, faults[0].Own.Ports
	}
	return identity
}

// copiesNothing reports a duplicate GUID whose original has gone.
func (f *Fault) copiesNothing() bool {
	c, is := f.cause.(*duplicateGUID)
	if !is || !f.active() {
		return false
	}
	for other := range f.set.room.Chips {
		if other != c.chip && other.Identity.NodeGUID == c.Copied.Node {
			return false
		}
	}
	return true
}

func (s *Set) identityToCopy(chip *sma.Agent, original string) (sma.Identity, error) {
	var guid mad.GUID
	if strings.HasPrefix(original, "0x") {
		if err := guid.UnmarshalText([]byte(original)); err != nil {
			return sma.Identity{}, err
		}
		if guid == 0 {
			return sma.Identity{}, errors.New("no node has the GUID 0; give another with of=")
		}
	} else if original != "" {
		target, err := s.room.Resolve(original, room.HostItem, chassis.ChipItem)
		if err != nil {
			return sma.Identity{}, err
		}
		return s.OwnIdentity(target.Chip), nil
	}
	var chips []*sma.Agent
	for _, part := range s.room.Fitted {
		chips = append(chips, part.Chips...)
	}
	for _, host := range s.room.Hosts() {
		chips = append(chips, host.Chip())
	}
	var last *sma.Agent
	for _, other := range chips {
		identity := s.OwnIdentity(other)
		if identity.NodeGUID == guid || original == "" && other != chip && other.Node().Spec().Type == chip.Node().Spec().Type {
			return identity, nil
		}
		if other != chip {
			last = other
		}
	}
	switch {
	case original == "" && last != nil:
		return s.OwnIdentity(last), nil
	case guid == 0:
		return sma.Identity{}, errors.New("there is no other node to copy; give a GUID with of=")
	}
	return sma.Identity{NodeGUID: guid}, nil
}

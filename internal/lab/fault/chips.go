package fault

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/sma"
)

var agentClasses = map[string]mad.Class{"sma": mad.ClassSubnet, "pma": mad.ClassPerformance, "sa": mad.ClassSA}

// parseAttribute gives the class too, if a name has told it.
func parseAttribute(text string) (mad.ClassAttribute, error) {
	if id, err := strconv.ParseUint(text, 0, 16); err == nil && id != 0 {
		return mad.ClassAttribute{ID: mad.Attribute(id)}, nil
	}
	return param.OneOf(mad.AttributesByName())(text)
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

func bindHungAgent(f *Fault, target room.Target) error {
	f.settings.impairment.Loss = 1
	return bindAgent(f, target)
}

func bindAgent(f *Fault, target room.Target) error {
	chips, err := chipsOf(target)
	if err != nil {
		return err
	}
	impairment, only := f.settings.impairment, f.settings.attribute
	impairment.Attribute = only.ID
	if only.Class != 0 {
		if impairment.Class != 0 && impairment.Class != only.Class {
			return fmt.Errorf("%s is not an attribute of the %s; leave class= out", f.params["attribute"], f.params["class"])
		}
		impairment.Class = only.Class
	}
	if port := target.Port; port != nil && port.Node().IsSwitch() {
		impairment.Port = port.Number()
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() {
		cure := inflictEach(chips, func(chip *sma.Agent) func() { return chip.Impair(impairment) })
		unwatch := chips[0].Node().PowerChanged.Watch(func(on bool) {
			if !on {
				f.endEpisode("the node was restarted or switched off")
			}
		})
		return func() {
			unwatch()
			cure()
		}
	}
	return nil
}

func bindLostTable(f *Fault, target room.Target) error {
	chips, err := chipsOf(target)
	if err != nil {
		return err
	}
	if !chips[0].Node().IsSwitch() {
		return fmt.Errorf("%s is no switch, and has no forwarding table", target.Name)
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() {
		missing := len(chips)
		return inflictEach(chips, func(chip *sma.Agent) func() {
			return chip.Node().LoseTable(func() {
				missing--
				if missing == 0 {
					f.endEpisode("the table was written again, or the chip restarted")
				}
			})
		})
	}
	return nil
}

// disguise is what a chip with duplicate GUIDs really has, and what it has been given, latest last.
type disguise struct {
	own  sma.Identity
	worn []*sma.Identity
}

// OwnIdentity returns a chip's identity with the GUIDs that it was made with, whatever a fault has made of them.
func (s *Set) OwnIdentity(chip *sma.Agent) sma.Identity {
	identity := chip.Identity
	if d := s.disguises[chip]; d != nil {
		identity.NodeGUID, identity.PortGUIDs = d.own.NodeGUID, d.own.PortGUIDs
	}
	return identity
}

func bindDuplicateGUID(f *Fault, target room.Target) error {
	chips, err := chipsOf(target)
	if err != nil {
		return err
	}
	s, chip := f.set, chips[0]
	copied, err := s.identityToCopy(chip, f.settings.original)
	if err != nil {
		return err
	}
	if copied.NodeGUID == s.OwnIdentity(chip).NodeGUID {
		return fmt.Errorf("%s has that GUID already; name another node with of=", target.Name)
	}
	// By number, because the original may be moved or replaced.
	f.params["of"], f.copiedGUID = copied.NodeGUID.String(), copied.NodeGUID
	f.carrier = partCarrier(target)
	f.inflict = func() func() {
		d := s.disguises[chip]
		if d == nil {
			d = &disguise{own: chip.Identity}
			s.disguises[chip] = d
		}
		d.worn = append(d.worn, &copied)
		d.show(chip)
		return func() {
			d.worn = slices.DeleteFunc(d.worn, func(worn *sma.Identity) bool { return worn == &copied })
			d.show(chip)
			if len(d.worn) == 0 {
				delete(s.disguises, chip)
			}
		}
	}
	return nil
}

// show gives the chip its present GUIDs. A chip reads them when it starts, so it is restarted.
func (d *disguise) show(chip *sma.Agent) {
	shown := &d.own
	if len(d.worn) > 0 {
		shown = d.worn[len(d.worn)-1]
	}
	powered := chip.Node().Powered()
	chip.Node().SetPowered(false)
	chip.Identity.NodeGUID, chip.Identity.PortGUIDs = shown.NodeGUID, shown.PortGUIDs
	chip.Node().SetPowered(powered)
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
	var last *sma.Agent
	for other := range s.room.Targets(room.HostItem, chassis.ChipItem) {
		identity := s.OwnIdentity(other.Chip)
		if identity.NodeGUID == guid || original == "" && other.Chip != chip && other.Chip.Node().Spec().Type == chip.Node().Spec().Type {
			return identity, nil
		}
		if other.Chip != chip {
			last = other.Chip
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

package fault

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// Staging is how a kind of fault would stand at a target, for a trial or a drill.
type Staging struct {
	// Settings are those that it needs there to take effect, and Others the further things that they name.
	Settings param.Values
	Others   []room.Target
	Remedy   Remedy
	// Carrier is what would have the fault: a cable by one of its ports, a host, a part or a chassis.
	Carrier room.Target
	// Darkens says that the carrier would have no power.
	Darkens bool
}

// Stage changes nothing, and refuses a target that cannot take the kind. toolHost, if there is one, is kept out of the settings.
func (s *Set) Stage(kind Kind, target room.Target, toolHost *room.Host) (Staging, error) {
	if !slices.Contains(kind.Items, target.Kind) {
		return Staging{}, fmt.Errorf("%s needs as its target %s", kind.Name, kind.Target)
	}
	staging := Staging{Darkens: kind.darkens}
	blank, _ := kind.newCause()
	if choosing, is := blank.(stager); is {
		staging.Settings, staging.Others = choosing.stage(s.room, target, toolHost)
	}
	f, err := s.configure(kind, staging.Settings)
	if err != nil {
		return Staging{}, err
	}
	if err := f.bind(target); err != nil {
		return Staging{}, err
	}
	staging.Remedy = f.remedy
	switch c := f.carrier; {
	case c.chassis != nil:
		staging.Carrier, err = s.room.Resolve(c.chassis.Name(), room.ChassisItem)
	case c.link != nil:
		staging.Carrier = firstPort(target)
	case c.host != nil:
		staging.Carrier = c.host.Target()
	default:
		staging.Carrier, err = s.room.Resolve(c.lastSlot.Name(), chassis.PartItem)
	}
	return staging, err
}

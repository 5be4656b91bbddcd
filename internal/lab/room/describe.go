package room

import (
	"cmp"
	"fmt"
	"math"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/sma"
)

// describePart gives a new part the identity and the first registers that the spec has for it.
func (r *Room) describePart(name string, part *boards.Part, wanted spec.Part) error {
	part.Serial = cmp.Or(wanted.Serial, part.Serial)
	if wanted.Rise != nil && (part.Model.Heat == nil || !(math.Abs(*wanted.Rise) <= boards.MaxRise)) {
		return fmt.Errorf("%s: a rise needs a part with a temperature sensor, and is at most %d kelvin", name, boards.MaxRise)
	}
	part.Rise = wanted.Rise
	if len(wanted.Chips) > len(part.Chips) {
		return fmt.Errorf("%s: %d chips are described, and the %s has %d", name, len(wanted.Chips), part.Model.Model, len(part.Chips))
	}
	for index, chip := range wanted.Chips {
		if err := describeChip(part.Chips[index], chip); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(chip.Ports) > 0 {
			r.presets = append(r.presets, &preset{ports: chip.Ports})
			r.presets[len(r.presets)-1].await(part.Chips[index])
		}
	}
	return nil
}

func describeChip(chip *sma.Agent, wanted spec.Chip) error {
	identity, node := &chip.Identity, chip.Node()
	identity.NodeGUID = cmp.Or(wanted.GUID, identity.NodeGUID)
	identity.SystemImageGUID = cmp.Or(wanted.SystemGUID, wanted.GUID, identity.SystemImageGUID)
	identity.VendorID = *cmp.Or(wanted.VendorID, &identity.VendorID)
	identity.DeviceID = *cmp.Or(wanted.DeviceID, &identity.DeviceID)
	identity.Firmware = cmp.Or(wanted.Firmware, identity.Firmware)
	identity.PSID = cmp.Or(wanted.PSID, identity.PSID)
	if wanted.Description != nil {
		identity.Description = *wanted.Description
	}
	if wanted.EnhancedPort0 != nil {
		node.SetEnhancedPort0(*wanted.EnhancedPort0)
	}
	for _, portSpec := range wanted.Ports {
		switch port := node.Port(portSpec.Number); {
		case port == nil:
			return fmt.Errorf("the chip has no port %d; its last is %d", portSpec.Number, node.Spec().Ports)
		case portSpec.LID != 0 && !port.IsEndPort():
			return fmt.Errorf("port %d cannot have a LID: a switch has one for all its ports", portSpec.Number)
		case portSpec.GUID != 0 && node.IsSwitch():
			return fmt.Errorf("port %d cannot have a GUID: a switch has one for all its ports", portSpec.Number)
		case portSpec.Number == 0 && (portSpec.Disabled || portSpec.Rating != spec.Rating{}):
			return fmt.Errorf("port %d has no link to disable or limit", portSpec.Number)
		case portSpec.GUID != 0:
			if identity.PortGUIDs == nil {
				identity.PortGUIDs = make([]mad.GUID, node.Spec().Ports)
			}
			identity.PortGUIDs[portSpec.Number-1] = portSpec.GUID
		}
	}
	return nil
}

// preset is the registers that a spec gives a chip. They are loaded just after its first power-on, which resets them.
type preset struct {
	ports []spec.Port
	// waiting is the chip, until it has had power.
	waiting *sma.Agent
	unwatch func()
}

func (p *preset) await(chip *sma.Agent) {
	p.waiting = chip
	p.unwatch = chip.Node().PowerChanged.Watch(func(bool) {
		p.cancel()
		for _, port := range p.ports {
			loadPort(chip, port)
		}
	})
}

func (p *preset) cancel() {
	p.unwatch()
	p.waiting = nil
}

func loadPort(chip *sma.Agent, wanted spec.Port) {
	port := chip.Node().Port(wanted.Number)
	if wanted.LID != 0 {
		port.SetAddress(wanted.LID, wanted.LMC)
	}
	if wanted.Rating != (spec.Rating{}) {
		port.Enable(wanted.Limits())
	}
	if wanted.Disabled {
		port.Restart(mad.PhysDisabled)
	}
	for counter, value := range wanted.Counters {
		chip.StartCounter(port, counter, value)
	}
}

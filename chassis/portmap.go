package chassis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// PortStatus is the verdict of electronic keying, which compares a card with the module that it faces. It says nothing of the link.
type PortStatus string

const (
	PortOK       PortStatus = "ok"
	PortMismatch PortStatus = "mismatch"
	// PortNoConnect faces an empty bay, or none.
	PortNoConnect PortStatus = "no-connect"
)

// MappedPort is a port of a card in a blade, and where the midplane leads it.
type MappedPort struct {
	Blade           *Slot
	Mezzanine, Port int
	Medium          hwprofiles.Medium
	// GUID is that of an InfiniBand port.
	GUID mad.GUID
	// Bay is the interconnect bay, and Module its slot. They are 0 and nil for a port that leads nowhere.
	Bay    int
	Module *Slot
	// ModulePort is the module's downlink, which has the number of the blade's bay.
	ModulePort int
	Status     PortStatus
}

// PortMap returns the ports of the blade in the slot.
func (s *Slot) PortMap() []MappedPort {
	blade, enclosure := s.Connected(), s.chassis.model.Enclosure
	if blade == nil || enclosure == nil || s.spec.Kind != hwprofiles.Server {
		return nil
	}
	var ports []MappedPort
	for _, place := range enclosure.Mezzanines {
		if place.BuiltIn != "" {
			for index, bay := range place.Bays {
				ports = append(ports, s.mapPort(MappedPort{Mezzanine: place.Number, Port: index + 1, Medium: place.BuiltIn, Bay: bay}))
			}
		}
		if holdsAdapter := blade.Mezzanine == place.Number || blade.Mezzanine == 0 && place.Wired; !holdsAdapter {
			continue
		}
		chip := blade.Chips[0]
		for port := range chip.Node().Ports {
			mapped := MappedPort{Mezzanine: place.Number, Port: int(port.Number()), Medium: hwprofiles.InfiniBand, GUID: chip.PortGUID(port)}
			if first := 2 * (mapped.Port - 1); first < len(place.Bays) {
				mapped.Bay = place.Bays[first]
			}
			ports = append(ports, s.mapPort(mapped))
		}
	}
	return ports
}

func (s *Slot) mapPort(port MappedPort) MappedPort {
	port.Blade, port.ModulePort, port.Status = s, s.Bay(), PortNoConnect
	port.Module = s.chassis.find(func(slot *Slot) bool { return slices.Contains(slot.spec.InterconnectBays(), port.Bay) })
	switch module := port.Module.Connected(); {
	case module == nil:
	case module.Model.Network() == port.Medium:
		port.Status = PortOK
	default:
		port.Status = PortMismatch
	}
	return port
}

// Downlinks returns the blades' ports that face the slot, in the order of the blades.
func (s *Slot) Downlinks() []MappedPort {
	var ports []MappedPort
	for _, blade := range s.chassis.Slots(hwprofiles.Server) {
		for _, port := range blade.PortMap() {
			if port.Module == s {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// mismatch describes the first port of the slot's blade that faces a module of another network, or returns "".
func (s *Slot) mismatch() string {
	for _, port := range s.PortMap() {
		if port.Status == PortMismatch {
			return fmt.Sprintf("port mismatch: mezzanine %d is %s, and the module in interconnect bay %d is %s",
				port.Mezzanine, port.Medium, port.Bay, port.Module.part.Model.Network())
		}
	}
	return ""
}

// FitMezzanine moves the InfiniBand card of a blade that belongs in the slot to another of its places.
// The blade has to be open, and so out of its bay.
func (s *Slot) FitMezzanine(blade *boards.Part, number int) error {
	enclosure := s.chassis.model.Enclosure
	if enclosure == nil || blade.Model.Kind != hwprofiles.Server {
		return fmt.Errorf("%s is not an enclosure's bay for a server blade, so it has no mezzanine", s.Name())
	}
	var open []string
	for _, place := range enclosure.Mezzanines {
		switch {
		case place.BuiltIn != "":
		case place.Number != number:
			open = append(open, strconv.Itoa(place.Number))
		case place.Wired:
			blade.Mezzanine = 0
			return nil
		default:
			blade.Mezzanine = number
			return nil
		}
	}
	return fmt.Errorf("a blade has no mezzanine slot %d for a card; use %s", number, cmp.Or(suggest.Or(open), "none"))
}

package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sma"
)

// Host is a server with one channel adapter.
type Host struct {
	Name string
	// Changed tells that the adapter has started or stopped, or been exchanged.
	Changed sim.Signal[struct{}]

	adapter *boards.Part
	powered bool
}

func (l *Lab) addHost(spec HostSpec) error {
	key, err := l.claimName(spec.Name)
	if err != nil {
		return err
	}
	adapter, err := l.makePart(spec.Adapter)
	if err != nil {
		return fmt.Errorf("%s: %w", spec.Name, err)
	}
	if adapter.Model.Kind != hwprofiles.Adapter {
		return fmt.Errorf("%s: %s is not a channel adapter", spec.Name, adapter.Model.Model)
	}
	host := &Host{Name: spec.Name}
	host.fit(adapter)
	l.hosts, l.hostNamed[key] = append(l.hosts, host), host
	return nil
}

func (h *Host) fit(adapter *boards.Part) {
	h.adapter = adapter
	chip := h.Chip()
	chip.Node().Name = h.Name
	// The driver puts the host's name in front, as OFED's start-up script does.
	chip.Identity.Description = h.Name + " " + adapter.Model.Chips.Description
	adapter.Stepped.Watch(func(boards.State) { h.Changed.Emit(struct{}{}) })
}

// Adapter returns the card that the host has now.
func (h *Host) Adapter() *boards.Part { return h.adapter }

// Chip returns the agent of that card's chip.
func (h *Host) Chip() *sma.Agent { return h.adapter.Chips[0] }

// Powered reports whether the host is switched on.
func (h *Host) Powered() bool { return h.powered }

// SetPower switches the host on or off.
func (h *Host) SetPower(on bool) {
	h.powered = on
	h.adapter.Supply(on)
}

// Active reports whether any of the host's ports is Active.
func (h *Host) Active() bool {
	for port := range h.Chip().Node().Ports {
		if port.State() == mad.PortActive {
			return true
		}
	}
	return false
}

// LEDs works out the adapter's indicators, under their full names.
func (h *Host) LEDs() []boards.LED {
	leds := h.adapter.LEDs(func(hwprofiles.LED) boards.Light { return boards.Dark })
	for i := range leds {
		leds[i].Name = h.Name + "/" + leds[i].Name
	}
	return leds
}

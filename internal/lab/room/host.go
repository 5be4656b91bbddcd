package room

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sma"
)

// Host is a server with one channel adapter.
type Host struct {
	Name string
	// Changed tells that the adapter has started or stopped, or been exchanged.
	Changed sim.Signal[struct{}]

	adapter *boards.Part
	driver  *driver
	unwatch func()
	// bay is the slot of a host that is a server blade.
	bay     *chassis.Slot
	powered bool
}

func (r *Room) addHost(wanted spec.Host) error {
	err := r.checkNameFree(wanted.Name)
	if err != nil {
		return err
	}
	host := &Host{Name: wanted.Name}
	if wanted.Bay != "" {
		err = r.fitBlade(host, wanted.Bay)
	} else {
		err = r.fitAdapter(host, wanted.Adapter)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", wanted.Name, err)
	}
	r.enlist(host)
	if wanted.Router {
		host.Chip().Node().MakeRouter()
	}
	return r.describePart(host.Name, host.adapter, spec.Part{Serial: wanted.Serial, Chips: []spec.Chip{wanted.Chip}})
}

// enlist adds a host that has its adapter to the room.
func (r *Room) enlist(host *Host) {
	r.bindDriver(host)
	host.Changed.Watch(func(struct{}) { r.bindDriver(host) })
	r.hosts, r.hostNamed[strings.ToLower(host.Name)] = append(r.hosts, host), host
	seenElsewhere := r.origin.Twin != nil && r.origin.Twin.SM.Port != 0
	if len(r.hosts) == 1 && !seenElsewhere && !slices.ContainsFunc(r.chassis, (*chassis.Chassis).HasSM) {
		r.runSM(&hostSM{host: host})
	}
}

func (r *Room) fitAdapter(host *Host, model string) error {
	adapter, err := r.makePart(model)
	if err != nil {
		return err
	}
	if adapter.Model.Kind != hwprofiles.Adapter {
		return fmt.Errorf("%s is not a channel adapter", adapter.Model.Model)
	}
	host.fit(adapter)
	return nil
}

// fit gives the host an adapter, which takes over what the host's software had made of the one before.
func (h *Host) fit(adapter *boards.Part) {
	chip := adapter.Chips[0]
	chip.Node().Name, chip.Identity.Description = h.Name, h.usualDescription(adapter)
	if h.adapter != nil {
		if own := h.Chip().Identity.Description; own != h.usualDescription(h.adapter) {
			chip.Identity.Description = own
		}
		if h.Chip().Node().Spec().Type == mad.NodeRouter {
			chip.Node().MakeRouter()
		}
	}
	h.follow(adapter)
}

// follow makes an adapter the host's, as it is.
func (h *Host) follow(adapter *boards.Part) {
	if h.adapter != nil {
		h.unwatch()
	}
	h.adapter = adapter
	h.unwatch = adapter.Stepped.Watch(func(boards.State) { h.Changed.Emit(struct{}{}) })
}

// usualDescription has the host's name in front, where OFED's start-up script puts it.
func (h *Host) usualDescription(adapter *boards.Part) string {
	return strings.TrimSpace(h.Name + " " + adapter.Model.Chips.Description)
}

func (h *Host) Adapter() *boards.Part { return h.adapter }
func (h *Host) Chip() *sma.Agent      { return h.adapter.Chips[0] }

func (h *Host) Powered() bool {
	if h.bay != nil {
		return h.bay.Connected() != nil && h.bay.Enabled() && h.bay.Chassis().Live()
	}
	return h.powered
}

// Bay returns the slot of a host that is a server blade, or nil.
func (h *Host) Bay() *chassis.Slot { return h.bay }

func (h *Host) SetPower(on bool) {
	if h.bay != nil {
		_ = h.bay.SetEnabled(on) // a blade on the bench has nothing to switch
		return
	}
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

package chassis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/sma"
)

// PortSetting is what an operator has asked of a port. The zero value leaves the port to itself.
type PortSetting struct {
	Disabled bool `json:"disabled,omitempty"`
	// Width and Speed are the most that the port offers.
	Width mad.Width `json:"width,omitempty"`
	Speed mad.Speed `json:"speed,omitempty"`
}

// PortSettings are by a port's name within the chassis, such as line3/7. They
// belong to the place, so whichever board comes into the slot takes them up.
type PortSettings map[string]PortSetting

const maxPortSettings = 4096

var portSettingName = text.Pattern(`^([a-z0-9-]{1,32}/){0,3}[1-9][0-9]{0,2}$`)

// maxDescriptionBytes is as much as SNMP's ifAlias and a node description hold.
const maxDescriptionBytes = 64

// namedPorts returns the ports that have settings or a description.
func (c Config) namedPorts() []string {
	return append(slices.Sorted(maps.Keys(c.Ports)), slices.Sorted(maps.Keys(c.PortDescriptions))...)
}

// placesChangedFrom leaves out the ports and slots that are as before. Checking all again would make a file of
// commands take quadratic time, and a place of another model, which flash may hold, would stand in the way of every change.
func (c Config) placesChangedFrom(before Config) Config {
	c.Ports, c.PortDescriptions = changedFrom(c.Ports, before.Ports), changedFrom(c.PortDescriptions, before.PortDescriptions)
	c.EmptySlots = slices.DeleteFunc(slices.Clone(c.EmptySlots), func(name string) bool { return slices.Contains(before.EmptySlots, name) })
	return c
}

func changedFrom[V comparable](now, before map[string]V) map[string]V {
	changed := map[string]V{}
	for name, value := range now {
		if old, had := before[name]; !had || old != value {
			changed[name] = value
		}
	}
	return changed
}

func (c Config) checkPortCounts() error {
	switch {
	case len(c.Ports) > maxPortSettings:
		return fmt.Errorf("at most %d ports can have settings", maxPortSettings)
	case len(c.PortDescriptions) > maxPortSettings:
		return fmt.Errorf("at most %d ports can have descriptions", maxPortSettings)
	}
	return nil
}

func (c Config) checkPorts() error {
	for _, name := range c.namedPorts() {
		if !portSettingName().MatchString(name) {
			return fmt.Errorf("%.40q is not a port's name within the chassis, such as line3/7, or 7 on a 1U switch", name)
		}
		if description, has := c.PortDescriptions[name]; has {
			if err := checkText("the description of "+name, description, 1, maxDescriptionBytes); err != nil {
				return err
			}
		}
	}
	return nil
}

var onBaseBoard = text.Pattern(`^(chip[0-9]+/)?[0-9]+$`)

// checkPlaces refuses settings made for another model, which no command could take away again.
func (c *Chassis) checkPlaces(config Config) error {
	lacks := func(place string) bool {
		return c.find(func(slot *Slot) bool { return slot.spec.Name == place }) == nil
	}
	for _, name := range config.EmptySlots {
		place, _, _ := strings.Cut(name, "/")
		if lacks(place) {
			return fmt.Errorf("the %s has no slot %.40q, so \"empty_slots\" cannot name it", c.Model().Product, name)
		}
	}
	for _, name := range config.namedPorts() {
		place, _, _ := strings.Cut(name, "/")
		if onBaseBoard().MatchString(name) {
			place = ""
		}
		if lacks(place) {
			return fmt.Errorf("the %s has no place for the port %s, so \"ports\" cannot name it", c.Model().Product, name)
		}
	}
	return c.checkEnclosure(config.Enclosure)
}

// changePortSettings gives every chip what differs from the settings before.
func (c *Chassis) changePortSettings(before PortSettings) {
	if maps.Equal(before, c.config.Ports) {
		return
	}
	for item := range c.Items {
		if item.Kind == ChipItem {
			item.Slot.applyPortSettings(item.Chip, before)
		}
	}
}

// applyPortSettings does so for one of the slot's chips, if it runs. One that has just started had none before.
func (s *Slot) applyPortSettings(chip *sma.Agent, before PortSettings) {
	now := s.chassis.config.Ports
	if !chip.Node().Powered() || maps.Equal(before, now) {
		return
	}
	for _, item := range s.Items() {
		if item.Chip == chip && item.Port != nil {
			name := strings.TrimPrefix(item.Name, s.chassis.name+"/")
			now[name].apply(item.Port, before[name])
		}
	}
}

func (p PortSetting) apply(port *fabric.Port, before PortSetting) {
	if p == before {
		return
	}
	widths, speeds := port.WidthEnabled(), port.SpeedEnabled()
	if p.Width != before.Width {
		widths = cmp.Or(p.Width, port.WidthSupported()).AndNarrower()
	}
	if p.Speed != before.Speed {
		speeds = cmp.Or(p.Speed, port.SpeedSupported()).AndSlower()
	}
	port.Enable(widths, speeds)
	if p.Disabled {
		port.Restart(mad.PhysDisabled)
	} else if before.Disabled || port.PhysState() != mad.PhysDisabled {
		port.Restart(mad.PhysPolling)
	}
}

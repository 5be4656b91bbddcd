package hwprofiles

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The limits of a model, which keep a mistyped figure from filling the memory.
const (
	maxChips     = 16
	maxChipPorts = 254
	maxFans      = 64
	maxSlots     = 256
	maxWatts     = 100_000
	maxGUIDBlock = 4096
)

// The lengths are checked apart, because counted repeats are slow to compile.
var (
	modelName    = text.Pattern(`^[A-Za-z0-9][A-Za-z0-9._+-]*$`)
	serialPrefix = text.Pattern(`^[A-Z]*$`)
	// Names start with a letter, because a number is a socket's label.
	itemName = text.Pattern(`^[a-z][a-z0-9-]*$`)
	ledName  = text.Pattern(`^[a-z][a-z0-9/-]*$`)
)

// flaw is what is wrong with a model, and under which key, such as panel.ports.3.
type flaw struct {
	path string
	err  error
}

// checker remembers the first flaw of one model.
type checker struct {
	model string
	first *flaw
}

func (c *checker) ok(err error, path string) bool {
	if err != nil && c.first == nil {
		if c.model != "" {
			err = fmt.Errorf("%.64s: %w", c.model, err)
		}
		c.first = &flaw{path, err}
	}
	return err == nil
}

func (c *checker) that(holds bool, path, format string, args ...any) bool {
	return holds || c.ok(fmt.Errorf(format, args...), path)
}

func within[N int | uint64 | float64](c *checker, value, least, most N, path string) bool {
	return c.that(value >= least && value <= most, path, "%s is %v, and must be from %v to %v", path, value, least, most)
}

func among[S ~string](c *checker, value S, choices []S, path string) {
	if !slices.Contains(choices, value) {
		c.that(false, path, "%s is %.40q, and must be %s", path, value, suggest.Or(choices))
	}
}

func at(path string, index int) string { return path + "." + strconv.Itoa(index) }

// name checks the name of a thing among others, and adds it to them.
func (c *checker) name(name string, form *regexp.Regexp, others map[string]bool, path string) {
	c.that(len(name) <= 32 && form.MatchString(name), path, "the name %.40q must start with a letter and have up to 32 small letters, digits and dashes", name)
	c.that(!others[name], path, "the name %q is used twice", name)
	others[name] = true
}

func (c *checker) heading(model, title string) {
	c.that(len(model) <= 64 && modelName().MatchString(model), "model", "model must be a name of up to 64 letters, digits, dots and dashes")
	c.words(title, 200, "title")
}

func (c *checker) words(value string, maxBytes int, path string) {
	c.that(len(value) <= maxBytes && !strings.ContainsFunc(value, unicode.IsControl), path, "%s must be one line of at most %d bytes", path, maxBytes)
}

func (c *checker) series(prefix string) {
	c.that(len(prefix) <= 8 && serialPrefix().MatchString(prefix), "serial_prefix", "serial_prefix must be 1 to 8 capital letters")
}

func (c *checker) board(b *Board) {
	c.heading(b.Model, b.Title)
	among(c, b.Kind, kinds, "kind")
	c.label(b.Label)
	c.series(b.SerialPrefix)
	c.that(slices.Contains(otherMedia, b.Medium) == (b.Kind == Interconnect), "medium", "every interconnect has a medium, %s, and nothing else has", suggest.Or(otherMedia))
	c.i2c(b.I2C, EEPROM, Thermometer, Tachometer, PMBus)
	within(c, b.Watts, 0, maxWatts, "watts")
	within(c, b.SupplyWatts, 0, maxWatts, "supply_watts")
	c.that((b.Kind == PSU) == (b.SupplyWatts > 0), "supply_watts", "every PSU has supply_watts, and nothing else has")
	c.that((b.Kind == FanUnit) == (b.Fans != nil), "fans", "every fan unit has fans, and nothing else has")
	c.that((b.Kind == Drawer) == (b.Bays != nil), "bays", "every drawer has bays, and nothing else has")
	switches, endNode := slices.Contains([]Kind{Line, Fabric, Base}, b.Kind), slices.Contains([]Kind{Adapter, Router, Server}, b.Kind)
	switch {
	case switches:
		c.that(b.Chips != nil && b.Chips.Switch, "chips", "a %s board needs chips with \"switch: true\"", b.Kind)
	case endNode:
		c.that(b.Chips != nil && !b.Chips.Switch && b.Chips.Count == 1, "chips", "a part of kind %s needs one chip, which is not a switch", b.Kind)
	default:
		c.that(b.Chips == nil, "chips", "a part of kind %s has no chips", b.Kind)
	}
	if b.Chips != nil {
		c.chips(b.Chips)
	}
	c.that(b.Panel != nil || b.Kind != Adapter, "panel", "an adapter needs a panel")
	if b.Panel != nil && c.that(switches || b.Kind == Adapter, "panel", "a part of kind %s has no panel", b.Kind) && c.first == nil {
		c.panel(b)
	}
	if b.Fans != nil {
		within(c, b.Fans.Count, 1, maxFans, "fans.count")
		within(c, b.Fans.MaxRPM, 1, 100_000, "fans.max_rpm")
	}
	if heat := b.Heat; heat != nil {
		within(c, heat.JoulesPerKelvin, 1, 1_000_000, "heat.joules_per_kelvin")
		within(c, heat.StillWattsPerKelvin, 0.01, 10_000, "heat.still_watts_per_kelvin")
		within(c, heat.BlownWattsPerKelvin, 0, 10_000, "heat.blown_watts_per_kelvin")
		c.that(0 < heat.WarningCelsius && heat.WarningCelsius < heat.AlarmCelsius && heat.AlarmCelsius < heat.ShutdownCelsius,
			"heat", "warning_celsius, alarm_celsius and shutdown_celsius must rise in that order")
	}
	c.controls(b)
}

func (c *checker) chips(chips *Chips) {
	within(c, chips.Count, 1, maxChips, "chips.count")
	within(c, chips.Ports, 1, maxChipPorts, "chips.ports")
	within(c, chips.ManagedChip, 0, chips.Count, "chips.managed")
	c.that(chips.Switch || chips.ManagedChip == 0, "chips.managed", "only a switch chip can be managed")
	c.that(chips.VendorID < 1<<24, "chips.vendor_id", "chips.vendor_id has 24 bits")
	c.words(chips.Description, 64, "chips.description")
	c.words(chips.Firmware, 32, "chips.firmware")
	c.that(chips.Speed != 0, "chips.speed", "chips.speed is missing; give SDR, DDR or QDR")
	c.that(slices.Contains([]int{256, 512, 1024, 2048, 4096}, chips.MTUBytes), "chips.mtu", "chips.mtu must be 256, 512, 1024, 2048 or 4096")
	c.that(slices.Contains([]int{1, 2, 4, 8, 15}, chips.DataVLs), "chips.data_vls", "chips.data_vls must be 1, 2, 4, 8 or 15")
	needed := uint64(chips.Count)
	if !chips.Switch {
		needed += uint64(chips.Ports) // each port has its own
	}
	c.that(chips.GUIDs.Base != 0 && chips.GUIDs.Base < 0xffffffff00000000, "chips.guids", "chips.guids needs a base, such as 0x0008f10400500000")
	within(c, chips.GUIDs.Offset, 0, maxGUIDBlock, "chips.guids.offset")
	within(c, chips.GUIDs.Block, chips.GUIDs.Offset+needed, maxGUIDBlock, "chips.guids.block")
}

// socketOn returns the label of the socket that takes up a chip port, or 0. A wide socket takes a port for every four lanes.
func (p *Panel) socketOn(chip, port int) int {
	if p == nil {
		return 0
	}
	return 1 + slices.IndexFunc(p.Ports, func(behind [2]int) bool {
		return behind[0] == chip && port >= behind[1] && port < behind[1]+p.portsPerSocket()
	})
}

func (p *Panel) portsPerSocket() int { return max(p.Width.Widest().Lanes()/mad.Width4X.Lanes(), 1) }

func (c *checker) panel(b *Board) {
	panel := b.Panel
	if len(panel.Ports) == 0 && within(c, panel.Sockets, 0, b.Chips.Ports, "panel.sockets") {
		for port := 1; port <= panel.Sockets; port++ {
			panel.Ports = append(panel.Ports, [2]int{1, port})
		}
	}
	if !c.that(panel.Width != 0 && len(panel.Ports) > 0, "panel", "a panel needs a width, such as 4X, and its ports") {
		return
	}
	within(c, panel.Inner, 0, len(panel.Ports)-1, "panel.inner")
	for index, behind := range panel.Ports {
		path, label, chip := at("panel.ports", index), index+1, behind[0]
		if !b.Chips.Switch {
			c.that(behind == [2]int{1, label} && label <= b.Chips.Ports, path, "socket %d of an adapter must lead to [1, %d], a port that its chip has", label, label)
			continue
		}
		for port := behind[1]; port < behind[1]+panel.portsPerSocket(); port++ {
			c.that(chip >= 1 && chip <= b.Chips.Count && port >= 1 && port <= b.Chips.Ports, path,
				"socket %d leads to port %d of chip %d, and the board has %d chips of %d ports", label, port, chip, b.Chips.Count, b.Chips.Ports)
			other := panel.socketOn(chip, port)
			c.that(other == label, path, "sockets %d and %d both lead to port %d of chip %d", other, label, port, chip)
		}
		if c.first != nil {
			return
		}
	}
	names := map[string]bool{}
	for index, led := range panel.LEDs {
		c.led(led, names, linkSignals, at("panel.leds", index))
	}
}

func (c *checker) led(led LED, others map[string]bool, allowed []Signal, path string) {
	c.name(led.Name, ledName(), others, path)
	among(c, led.Color, []Color{Green, Amber, Yellow, Blue}, path+".color")
	among(c, led.Shows, allowed, path+".shows")
}

func (c *checker) hold(hold Hold, path string) {
	if hold.Does == "" {
		among(c, hold.Resets, []Reset{ResetManagement, ResetChassis}, path+".resets")
		return
	}
	among(c, hold.Does, []Effect{TogglePower, CutPower, ResetPart, ToggleUID, ToggleEnclosureUID}, path+".does")
	c.that(hold.Resets == "", path, "a hold has \"resets\" or \"does\", not both")
}

// controls checks the jacks, buttons and LEDs.
func (c *checker) controls(b *Board) {
	names := map[string]bool{"latch": true}
	for index, jack := range b.Jacks {
		c.name(jack.Name, itemName(), names, at("jacks", index))
		among(c, jack.Medium, otherMedia, at("jacks", index)+".medium")
	}
	for index, button := range b.Buttons {
		path := at("buttons", index)
		c.name(button.Name, itemName(), names, path)
		c.that(len(button.Holds) > 0, path, "the button %s needs holds", button.Name)
		for index, hold := range button.Holds {
			c.hold(hold, at(path+".holds", index))
			c.that(hold.AtLeast >= 0 && (index == 0 || hold.AtLeast > button.Holds[index-1].AtLeast), at(path+".holds", index), "the holds of a button must rise from 0s")
		}
	}
	leds := map[string]bool{}
	for index, led := range b.LEDs {
		path := at("leds", index)
		c.led(led, leds, signals, path)
		switch {
		case led.Shows == JackLink || led.Shows == JackActivity:
			c.that(slices.ContainsFunc(b.Jacks, func(jack Jack) bool { return jack.Name == led.Of }), path, "the LED %s needs \"of\" with one of the part's jacks", led.Name)
		case !slices.Contains(linkSignals, led.Shows):
			c.that(led.Each == "" && led.Port == 0, path, "only the LED of a link has \"each\" or \"port\"")
		case led.Each != "":
			among(c, led.Each, kinds, path+".each")
		default:
			c.that(b.Chips != nil && led.Port >= 1 && led.Port <= b.Chips.Ports, path, "the LED %s needs \"each\", or \"port\" with a port of chip 1", led.Name)
		}
	}
}

package voltaire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

func hardwareCommands() []cli.Command {
	lit, powered := cli.Toggle("light", "The beacon's state", "on", "off"), cli.Toggle("power", "The board's power", "on", "off")
	slot, place := cli.Params{slotParam}, cli.Phrase("place", "A slot's name, such as fabric4", 32)
	return []cli.Command{
		{Mode: topMode, Syntax: "system show", Help: "Show the switch at a glance", Show: showSystem},
		{
			Mode: topMode, Syntax: "slot show [<slot>]", Params: slot, Fits: isDirector, Help: "Show what is in the slots, and its state",
			Show: func(c *cli.Call, sw *chassis.Chassis) { showSlots(c, chosenSlots(c, sw)) },
		},
		{Mode: topMode, Syntax: "front show", Help: "Show the parts at the front", Basis: cli.Known, Show: showSide(true)},
		{Mode: topMode, Syntax: "rear show", Help: "Show the parts at the rear", Basis: cli.Assumed, Show: showSide(false)},
		{Mode: topMode, Syntax: "inventory show", Help: "Show the model, serial number and GUID of every part", Show: showInventory},
		{Mode: topMode, Syntax: "leds show [<slot>]", Params: slot, Help: "Show the LEDs; with a slot, its ports' too", Show: showLEDs},
		{Mode: topMode, Syntax: "info-led show", Help: "Show the Info beacons", Basis: cli.Known, Fits: hasBeacon, Show: showBeacons},
		{
			Mode: topMode, Syntax: "info-led set <light> [<slot>]", Params: cli.Params{lit, slotParam}, Level: chassis.Admin, Fits: hasBeacon,
			Help: "Switch the Info beacon of one board, or of all",
			Do:   func(c *cli.Call, sw *chassis.Chassis) error { return setBeacons(c, sw, lit.Of(c)) },
		},
		{
			Mode: privilegedMode, Syntax: "slot power set <slot> <power>", Params: cli.Params{slotParam, powered}, Fits: isDirector,
			Help: "Switch a board on or off",
			Do: func(c *cli.Call, sw *chassis.Chassis) error {
				return c.RecordUnless(inLocalTerms(sw, slotParam.Of(c).SetEnabled(powered.Of(c))))
			},
		},
		{
			Mode: privilegedMode, Syntax: "slot acknowledge <slot>", Params: slot, Fits: isDirector,
			Help: "Say that a slot is meant to stay empty, which ends its alarm until a part is put in", Do: acknowledge(true),
		},
		{
			Mode: privilegedMode, Syntax: "slot unacknowledge <slot>", Params: slot, Fits: isDirector,
			Help: "Raise the alarm for an empty slot again", Do: acknowledge(false),
		},
		{
			Mode: privilegedMode, Syntax: "slot restore <place> empty", Params: cli.Params{place}, Fits: isDirector, Drafting: cli.Allowed,
			Help: "Acknowledge a slot whatever is in it now, as running-config show commands does",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				if !slices.Contains(config.EmptySlots, place.Of(c)) {
					config.EmptySlots = append(config.EmptySlots, place.Of(c))
				}
			}),
		},
	}
}

func acknowledge(meant bool) cli.Action {
	return func(c *cli.Call, sw *chassis.Chassis) error {
		return c.RecordUnless(inLocalTerms(sw, slotParam.Of(c).Acknowledge(meant)))
	}
}

func showSystem(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table()
	list.Field("name", sw.Config().Name)
	list.Field("model", sw.Model().Product)
	list.Field("serial number", sw.Serial())
	list.Field("chassis guid", sw.GUID().String())
	list.Field("software", sw.Software().Version)
	list.Field("date", sw.Date().Format(time.DateTime))
	list.Field("uptime", sw.Uptime().Truncate(time.Second).String())
	list.Field("ports", linkSummary(sw.Slots()))
	list.Field("alarms", decimal(len(sw.Alarms())))
}

func showSlots(c *cli.Call, slots []*chassis.Slot) {
	list := c.Table("Slot", "Part", "State", "Temperature", "Detail")
	for _, slot := range slots {
		// A part that is not pushed home makes no contact, so the firmware cannot read what it is.
		part := slot.Connected()
		if part == nil {
			list.Row(slotName(slot), "-", string(slot.Condition()), "-", either(slot.Acknowledged(), "acknowledged", ""))
			continue
		}
		temperature, details := "-", []string{linkSummary([]*chassis.Slot{slot})}
		if slot.Spec().Kind == hwprofiles.Management {
			details = append(details, string(slot.Role()))
		}
		if len(part.Fans) > 0 {
			details = append(details, fmt.Sprintf("%d of %d fans turning", part.TurningFans(), len(part.Fans)))
		}
		for _, sensor := range slot.Sensors() {
			if strings.HasSuffix(sensor.Name, "/temp") {
				temperature = reading(sensor)
			} else if strings.HasSuffix(sensor.Name, "/output") {
				details = append(details, reading(sensor))
			}
		}
		details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
		list.Row(slotName(slot), part.Model.Model, string(slot.Condition()), temperature, strings.Join(details, ", "))
	}
}

// linkSummary counts the Active panel ports of some slots or, if they have no panel, their midplane links.
func linkSummary(slots []*chassis.Slot) string {
	ports, noun := itemsOf(slots, chassis.SocketItem), "ports"
	if len(ports) == 0 {
		ports, noun = itemsOf(slots, chassis.PinItem), "midplane links"
	}
	if len(ports) == 0 {
		return ""
	}
	total := len(ports)
	ports = slices.DeleteFunc(ports, func(port chassis.Item) bool { return port.Port.State() != mad.PortActive })
	return fmt.Sprintf("%d of %d %s Active", len(ports), total, noun)
}

// showSide takes the ports to be at the rear, with a director's supplies and its serial port.
func showSide(front bool) cli.View {
	return func(c *cli.Call, sw *chassis.Chassis) {
		atFront := []hwprofiles.Kind{hwprofiles.Fabric, hwprofiles.Management, hwprofiles.FanUnit}
		if !isDirector(sw) {
			atFront = append(atFront, hwprofiles.PSU)
		}
		showSlots(c, slices.DeleteFunc(sw.Slots(), func(slot *chassis.Slot) bool { return slices.Contains(atFront, slot.Spec().Kind) != front }))
	}
}

func showInventory(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("Place", "Part", "Serial number", "GUID", "Description")
	list.Row("chassis", sw.Model().Product, sw.Serial(), sw.GUID().String(), sw.Model().Title)
	for _, slot := range sw.Slots() {
		part, guid := slot.Connected(), "-"
		if part == nil {
			continue
		}
		if len(part.Chips) > 0 {
			guid = part.Chips[0].Identity.NodeGUID.String()
		}
		list.Row(cmp.Or(slot.Spec().Name, "base"), part.Model.Model, part.Serial, guid, part.Model.Title)
	}
}

func showLEDs(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("LED", "Color", "State")
	for _, slot := range chosenSlots(c, sw) {
		if slot.Connected() == nil {
			continue
		}
		for _, led := range slot.LEDs() {
			if !led.OfLink || slotParam.Given(c) {
				list.Row(local(sw, led.Name), string(led.Color), string(led.State))
			}
		}
	}
	list.OrElse("There are no LEDs here.")
}

func withBeacon(slots []*chassis.Slot) []*chassis.Slot {
	return slices.DeleteFunc(slots, func(slot *chassis.Slot) bool {
		part := slot.Connected()
		return part == nil || !slices.ContainsFunc(part.Model.LEDs, func(led hwprofiles.LED) bool { return led.Shows == hwprofiles.Beacon })
	})
}

func hasBeacon(sw *chassis.Chassis) bool { return len(withBeacon(sw.Slots())) > 0 }

func showBeacons(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("Slot", "Info LED")
	for _, slot := range withBeacon(sw.Slots()) {
		list.Row(slotName(slot), string(boards.LitIf(slot.Part().Beacon())))
	}
}

func setBeacons(c *cli.Call, sw *chassis.Chassis, lit bool) error {
	slots := slices.DeleteFunc(withBeacon(chosenSlots(c, sw)), func(slot *chassis.Slot) bool { return !slot.Part().Powered() })
	if len(slots) == 0 {
		return errors.New("no powered board with an Info LED is there; info-led show lists them")
	}
	c.Record()
	sw.Change(func() {
		for _, slot := range slots {
			slot.Part().SetBeacon(lit)
		}
	})
	return nil
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

func hardwareCommands() []command {
	lit, powered := toggle("light", "The beacon's state", "on", "off"), toggle("power", "The board's power", "on", "off")
	slot := params{slotParam}
	return []command{
		{mode: topMode, syntax: "system show", help: "Show the switch at a glance", do: showSystem},
		{
			mode: topMode, syntax: "slot show [<slot>]", params: slot, fits: isDirector, help: "Show what is in the slots, and its state",
			do: func(c *call, sw *chassis.Chassis) error { return showSlots(c, chosenSlots(c, sw)) },
		},
		{mode: topMode, syntax: "front show", help: "Show the parts at the front", basis: known, do: showSide(true)},
		{mode: topMode, syntax: "rear show", help: "Show the parts at the rear", basis: assumed, do: showSide(false)},
		{mode: topMode, syntax: "inventory show", help: "Show the model, serial number and GUID of every part", do: showInventory},
		{mode: topMode, syntax: "leds show [<slot>]", params: slot, help: "Show the LEDs; with a slot, its ports' too", do: showLEDs},
		{mode: topMode, syntax: "info-led show", help: "Show the Info beacons", basis: known, fits: hasBeacon, do: showBeacons},
		{
			mode: topMode, syntax: "info-led set <light> [<slot>]", params: params{lit, slotParam}, level: chassis.Admin, fits: hasBeacon,
			help: "Switch the Info beacon of one board, or of all",
			do:   func(c *call, sw *chassis.Chassis) error { return setBeacons(c, sw, lit.of(c)) },
		},
		{
			mode: privilegedMode, syntax: "slot power set <slot> <power>", params: params{slotParam, powered}, fits: isDirector,
			help: "Switch a board on or off",
			do: func(c *call, sw *chassis.Chassis) error {
				return c.recordUnless(inLocalTerms(sw, slotParam.of(c).SetEnabled(powered.of(c))))
			},
		},
	}
}

func showSystem(c *call, sw *chassis.Chassis) error {
	list := c.table()
	list.field("name", sw.Config().Name)
	list.field("model", sw.Model().Product)
	list.field("serial number", sw.Serial())
	list.field("chassis guid", sw.GUID().String())
	list.field("software", sw.Software().Version)
	list.field("date", sw.Date().Format(time.DateTime))
	list.field("uptime", sw.Uptime().Truncate(time.Second).String())
	list.field("ports", linkSummary(sw.Slots()))
	list.field("alarms", decimal(len(sw.Alarms())))
	return nil
}

func showSlots(c *call, slots []*chassis.Slot) error {
	list := c.table("Slot", "Part", "State", "Temperature", "Detail")
	for _, slot := range slots {
		// A part that is not pushed home makes no contact, so the firmware cannot read what it is.
		part := slot.Connected()
		if part == nil {
			list.row(slotName(slot), "-", string(slot.Condition()), "-")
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
		list.row(slotName(slot), part.Model.Model, string(slot.Condition()), temperature, strings.Join(details, ", "))
	}
	return nil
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
func showSide(front bool) func(*call, *chassis.Chassis) error {
	return func(c *call, sw *chassis.Chassis) error {
		atFront := []hwprofiles.Kind{hwprofiles.Fabric, hwprofiles.Management, hwprofiles.FanUnit}
		if !isDirector(sw) {
			atFront = append(atFront, hwprofiles.PSU)
		}
		return showSlots(c, slices.DeleteFunc(sw.Slots(), func(slot *chassis.Slot) bool { return slices.Contains(atFront, slot.Spec().Kind) != front }))
	}
}

func showInventory(c *call, sw *chassis.Chassis) error {
	list := c.table("Place", "Part", "Serial number", "GUID", "Description")
	list.row("chassis", sw.Model().Product, sw.Serial(), sw.GUID().String(), sw.Model().Title)
	for _, slot := range sw.Slots() {
		part, guid := slot.Connected(), "-"
		if part == nil {
			continue
		}
		if len(part.Chips) > 0 {
			guid = part.Chips[0].Identity.NodeGUID.String()
		}
		list.row(cmp.Or(slot.Spec().Name, "base"), part.Model.Model, part.Serial, guid, part.Model.Title)
	}
	return nil
}

func showLEDs(c *call, sw *chassis.Chassis) error {
	list := c.table("LED", "Color", "State")
	for _, slot := range chosenSlots(c, sw) {
		if slot.Connected() == nil {
			continue
		}
		for _, led := range slot.LEDs() {
			if !led.OfLink || slotParam.given(c) {
				list.row(local(sw, led.Name), string(led.Color), string(led.State))
			}
		}
	}
	list.orElse("There are no LEDs here.")
	return nil
}

func withBeacon(slots []*chassis.Slot) []*chassis.Slot {
	return slices.DeleteFunc(slots, func(slot *chassis.Slot) bool {
		part := slot.Connected()
		return part == nil || !slices.ContainsFunc(part.Model.LEDs, func(led hwprofiles.LED) bool { return led.Shows == hwprofiles.Beacon })
	})
}

func hasBeacon(sw *chassis.Chassis) bool { return len(withBeacon(sw.Slots())) > 0 }

func showBeacons(c *call, sw *chassis.Chassis) error {
	list := c.table("Slot", "Info LED")
	for _, slot := range withBeacon(sw.Slots()) {
		list.row(slotName(slot), string(boards.LitIf(slot.Part().Beacon())))
	}
	return nil
}

func setBeacons(c *call, sw *chassis.Chassis, lit bool) error {
	slots := slices.DeleteFunc(withBeacon(chosenSlots(c, sw)), func(slot *chassis.Slot) bool { return !slot.Part().Powered() })
	if len(slots) == 0 {
		return errors.New("no powered board with an Info LED is there; info-led show lists them")
	}
	c.record()
	sw.Change(func() {
		for _, slot := range slots {
			slot.Part().SetBeacon(lit)
		}
	})
	return nil
}

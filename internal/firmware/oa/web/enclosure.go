package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

// This file has SOAP's structures for the enclosure and its subsystems.

func (v visit) enclosureInfo() element {
	e := v.whole(bays.Enclosure)
	count := func(name string, kind bays.Kind) element { return number(name, len(bays.Of(v.Chassis, kind))) }
	return group("enclosureInfo", text("rackName", e.Rack), text("enclosureName", e.Name), text("hwVersion", "A0"),
		count("bladeBays", bays.Blade), count("fanBays", bays.Fan), count("powerSupplyBays", bays.Supply), number("thermalSensors", 1),
		count("interconnectTrayBays", bays.Interconnect), count("oaBays", bays.Manager),
		text("name", e.Label.Product), text("partNumber", e.Label.Part), text("serialNumber", e.Serial), text("uuid", e.UUID()),
		text("assetTag", v.Config().Enclosure.AssetTag), text("manufacturer", e.Label.Maker), text("chassisSparePartNumber", e.Label.Spare),
		text("interposerManufacturer", e.Label.Maker), text("pduType", inputModulePart)).
		and(size(bays.Height, bays.Width, bays.Depth)...)
}

func enclosureStatus(e bays.State) element {
	return group("enclosureStatus", operationalStatus(e), uid(e), text("wizardStatus", "WIZARD_SETUP_COMPLETE"), diagnosticChecks(e))
}

// rackTopology has this enclosure alone, since the lab links none.
func (v visit) rackTopology() element {
	e := v.whole(bays.Enclosure)
	managers := bays.Fitted(v.Chassis, bays.Manager)
	links := cli.Each(managers, func(s bays.State) element {
		return group("encLinkOa", flag("activeOa", s.Active), bayNumber(s), text("oaName", s.Name),
			text("ipAddress", v.addressOf(s)), text("macAddress", s.MAC()), text("fwVersion", v.Software().Version))
	})
	return group("rackTopology2", text("ruid", e.UUID()), group("enclosures", group("enclosure",
		number("enclosureNumber", 1), number("productId", 9), number("mfgId", 232), text("enclosureUuid", e.UUID()), text("enclosureSerialNumber", e.Serial),
		text("enclosureName", e.Name), text("enclosureProductName", e.Label.Product), text("enclosureStatus", opStatus[e.Health]),
		text("enclosureRackIpAddress", bays.NoAddress), group("enclosureUrl"), text("rackName", e.Rack), flag("primaryEnclosure", true), group("encLinkOaArray", links...))))
}

func lcdInfo() element {
	return group("lcdInfo", text("name", displayName), text("partNumber", displayPart), text("manufacturer", "HP"), text("fwVersion", displayFirmware))
}

// lcdStatus has a sound display, which shows the enclosure's health and UID.
func lcdStatus(e bays.State) element {
	return group("lcdStatus", text("status", opStatus[chassis.HealthOK]), text("display", "UID_"+onOff(e.UID)), flag("lcdPin", false), flag("buttonLock", false),
		text("lcdSetupHealth", "LCD_SETUP_HEALTH_"+strings.ToUpper(e.Health.String())), diagnosticChecks(bays.State{Bay: e.Bay}))
}

// powerSubsystemInfo has the meanings of xmlPower. The model's supplies lose nothing, so the input is the load.
func powerSubsystemInfo(s bays.State) element {
	c := s.Chassis
	power := c.Power()
	needed, wanted := c.SupplyCounts()
	return group("powerSubsystemInfo", text("subsystemType", "INTERNAL_AC"), operationalStatus(s), text("redundancy", redundancy(s)),
		text("redundancyMode", powerModes[c.Config().Enclosure.PowerMode]), number("capacity", power.UsableWatts),
		number("redundantCapacity", power.AvailableWatts()), number("outputPower", power.CapacityWatts), number("powerConsumed", power.BudgetWatts),
		number("inputPowerVa", power.LoadWatts), number("inputPowerCapacityVa", power.CapacityWatts),
		number("inputPower", power.LoadWatts), number("inputPowerCapacity", power.CapacityWatts),
		number("goodPowerSupplies", power.Supplies), number("wantedPowerSupplies", wanted), number("neededPowerSupplies", needed),
		extraData("ACLimitLow", "1"), extraData("ACLimitHigh", strconv.Itoa(int(power.CapacityWatts))))
}

func (v visit) powerConfigInfo() element {
	settings := v.Config().Enclosure
	return group("powerConfigInfo", number("powerCeiling", settings.PowerLimitWatts), text("redundancyMode", powerModes[settings.PowerMode]),
		flag("dynamicPowerSaverEnabled", settings.PowerSavings))
}

// powerCapConfig says that there is no dynamic cap, which the model lacks.
func (v visit) powerCapConfig() element {
	power := v.Power()
	optedOut := cli.Each(bays.Of(v.Chassis, bays.Blade), func(bays.Bay) element { return flag("bay", false) })
	return group("powerCapConfig", number("enclosureMinWattageMeasured", power.LoadWatts), number("enclosureMaxWattageMeasured", power.LoadWatts),
		number("enclosurePowerCapLowerBound", power.BudgetWatts), number("enclosurePowerCapUpperBound", power.CapacityWatts),
		flag("enclosureHighLine", true), number("enclosureAcPhaseType", 3), number("enclosureEstimatedVoltage", 208),
		number("powerCap", 0), group("optOutBayArray", optedOut...))
}

func thermalSubsystemInfo(s bays.State) element {
	cooling := s.Chassis.Cooling()
	return group("thermalSubsystemInfo", operationalStatus(s), text("redundancy", redundancy(s)),
		number("goodFans", cooling.Working), number("wantedFans", cooling.Wanted), number("neededFans", cooling.Needed))
}

// fanZones has the fans of each zone, as OpenHPI maps them. That a zone cools four blades in their order is assumed.
var fanZones = [][]int{{3, 4, 5}, {1, 2, 3}, {8, 9, 10}, {6, 7, 8}}

// fanZone shares the state of the whole cooling if one of its own fans is out, and is sound otherwise.
func (v visit) fanZone(zone int) element {
	fans := slices.DeleteFunc(bays.States(v.Chassis, bays.Fan), func(s bays.State) bool { return !slices.Contains(fanZones[zone-1], s.Number) })
	state, rpm := bays.State{Health: chassis.HealthOK, Redundant: true}, 0.0
	for _, fan := range fans {
		rpm = max(rpm, fan.Slot.FanRPM())
		if fan.Slot.FanRPM() == 0 {
			state = v.whole(bays.Cooling)
		}
	}
	blades := cli.Each([]int{3, 2, 1, 0}, func(back int) element { return number("bay", 4*zone-back) })
	return group("fanZone", number("zoneNumber", zone), text("redundant", redundancy(state)), operationalStatus(state),
		number("targetRpm", rpm), number("targetPwm", 255*v.FanDuty()), group("deviceBayArray", blades...), group("fanInfoArray", cli.Each(fans, fanInfo)...))
}

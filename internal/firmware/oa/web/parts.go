package web

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

// This file has SOAP's structures for the parts. An empty bay has every field too: OpenHPI crashes on a number that is left out.

func bayNumber(s bays.State) element { return number("bayNumber", s.Number) }
func operationalStatus(s bays.State) element {
	return text("operationalStatus", opStatus[s.Health])
}
func uid(s bays.State) element {
	return text("uid", "UID_"+cli.Either(s.Present, onOff(s.UID), "UNKNOWN"))
}
func powered(s bays.State) element {
	return text("powered", "POWER_"+cli.Either(s.Present, onOff(s.On), "UNKNOWN"))
}
func thermal(s bays.State) element { return text("thermal", "SENSOR_STATUS_"+sensorStatus[heatOf(s)]) }

// heatOf takes in the heat within a blade, whose own reading is that of its inlet.
func heatOf(s bays.State) chassis.Health {
	switch {
	case s.Diagnostics.ThermalDanger:
		return chassis.HealthFailed
	case s.Diagnostics.ThermalWarning:
		return chassis.HealthDegraded
	}
	return s.Temperature.Health
}

func presence(s bays.State) element {
	return text("presence", cli.Either(s.Present, "PRESENT", cli.Either(s.Subsumed, "SUBSUMED", "ABSENT")))
}

func diagnosticChecks(s bays.State) element {
	return group("diagnosticChecks", diagnostics(s, func(c check) string { return c.soap }, "DIAGNOSTIC_CHECK_NOT_PERFORMED")...)
}

func extraData(name, value string) element { return text("extraData", value).with("hpoa:name", name) }

func labels(s bays.State) []element {
	return []element{text("name", s.Label.Product), text("manufacturer", s.Label.Maker), text("partNumber", s.Label.Part),
		text("sparePartNumber", s.Label.Spare), text("serialNumber", s.Serial)}
}

// bladeInfo gives no processors, memory or Ethernet addresses, which the model lacks.
func bladeInfo(s bays.State) element {
	bayCount := cli.Either(s.Present, 1, 0)
	return group("bladeInfo", bayNumber(s), presence(s), text("bladeType", cli.Either(s.Present, "BLADE_TYPE_SERVER", "BLADE_TYPE_UNKNOWN")),
		number("width", bayCount), number("height", bayCount)).
		and(labels(s)...).
		and(text("serverName", s.Name), text("uuid", s.UUID()), group("rbsuOsName"), group("assetTag"), group("romVersion"),
			number("numberOfCpus", 0), group("cpus"), number("memory", 0), number("numberOfNics", 0), group("nics")).
		and(size(bayCount*bays.BladeHeight, bayCount*bays.BladeWidth, bayCount*bays.BladeDepth)...).
		and(number("deviceId", 0), number("productId", 0))
}

func bladeStatus(s bays.State) element {
	return group("bladeStatus", bayNumber(s), presence(s), operationalStatus(s), thermal(s), powered(s),
		text("powerState", cli.Either(s.On, "PS_AUTOMATIC", "PS_OFF")), text("shutdown", "SHUTDOWN_OK"), uid(s),
		number("powerConsumed", s.Slot.Watts()), diagnosticChecks(s))
}

func bladeProcessorInfo(s bays.State) element {
	return group("bladeMpInfo", bayNumber(s), text("ipAddress", bays.NoAddress), group("macAddress"), group("dnsName"), group("modelName"), group("fwVersion"))
}

func bladePortMap(s bays.State) element {
	cards := cli.Each(mezzanines(s), func(ports []chassis.MappedPort) element {
		name, slotType, verdict := cardOf(ports)
		slots := group("mezzSlots", text("type", "MEZZ_SLOT_TYPE_"+slotType))
		device := group("mezzDevices", text("name", name), text("type", "MEZZ_DEV_TYPE_"+slotType), text("status", "MEZZ_DEV_STATUS_"+verdict))
		for _, p := range ports {
			slots = slots.and(group("slot", number("slotNumber", p.Port), number("interconnectTrayBayNumber", p.Bay), number("interconnectTrayPortNumber", p.ModulePort)))
			device = device.and(group("port", number("portNumber", p.Port), text("wwpn", portAddress(p)),
				text("fabric", "FABRIC_TYPE_"+media[p.Medium].fabric), text("status", "FABRIC_STATUS_"+portStatuses[p.Status])))
		}
		return group("mezz", number("mezzNumber", ports[0].Mezzanine), slots, device)
	})
	return group("bladePortMap", number("bladeBayNumber", s.Number), text("status", cli.Either(s.Present, keying(s), "UNKNOWN")),
		text("bladeSizeType", cli.Either(s.Present, "BLADE_SIZE_TYPE_1X1", "BLADE_SIZE_TYPE_MT")), number("numberOfMezzes", len(cards))).and(cards...)
}

// bladeZones are those that OpenHPI looks for. It reads memory that it never set for one that is left out, so those
// without a sensor are listed as not present.
var bladeZones = []string{
	"Ambient Zone", "System Zone", "CPU Zone", "CPU 1", "CPU 2", "CPU 3", "CPU 4",
	"Disk Zone", "Memory Zone", "Storage Zone", "I/O Board Zone", "Power Supply Zone", "Chassis Zone",
}

func bladeThermalInfo(s bays.State) element {
	all := group("bladeThermalInfoArray")
	for n, zone := range bladeZones {
		t := cli.Either(n == 0, s.Temperature, chassis.Temperature{})
		all = all.and(group("bladeThermalInfo", number("sensorNumber", n+1), number("sensorType", 1), number("entityId", 0), number("entityInstance", 0),
			number("criticalThreshold", t.Critical), number("cautionThreshold", t.Caution), number("temperatureC", t.Celsius), number("oem", 0),
			text("description", zone), extraData("SensorPresent", cli.Either(t.Health == chassis.HealthUnknown, "false", "true"))))
	}
	return all
}

func thermalInfo(sensorType string, s bays.State) element {
	t := s.Temperature
	return group("thermalInfo", text("sensorType", sensorType), bayNumber(s), text("sensorStatus", "SENSOR_STATUS_"+sensorStatus[t.Health]),
		text("operationalStatus", opStatus[t.Health]), number("temperatureC", t.Celsius), number("cautionThreshold", t.Caution), number("criticalThreshold", t.Critical))
}

func trayType(s bays.State) string {
	return "INTERCONNECT_TRAY_TYPE_" + media[s.Model().Network()].tray
}

func trayWidth(s bays.State) int {
	if !s.Present {
		return 0
	}
	return len(s.Slot.Spec().InterconnectBays())
}

// trayInfo must have swmFWVersion: without it OpenHPI crashes when a module is inserted.
func trayInfo(s bays.State) element {
	return group("interconnectTrayInfo", bayNumber(s), text("interconnectTrayType", trayType(s)), flag("passThroughSupport", false),
		flag("portDisableSupport", false), flag("temperatureSensorSupport", s.Model().Heat != nil), number("width", trayWidth(s))).
		and(labels(s)...).
		and(flag("rs232PortRoute", false), flag("ethernetPortRoute", false), group("userAssignedName"), text("inBandIpAddress", bays.NoAddress), group("urlToMgmt"),
			number("powerOnWatts", s.Model().Watts), number("powerOffWatts", 0), extraData("swmFWVersion", bays.Unknown))
}

func trayStatus(s bays.State) element {
	return group("interconnectTrayStatus", bayNumber(s), operationalStatus(s), presence(s), thermal(s),
		flag("cpuFault", s.Diagnostics.Processor), flag("healthLed", s.Health > chassis.HealthOK), uid(s), powered(s), group("ports"), diagnosticChecks(s))
}

func trayPortMap(s bays.State) element {
	portMap := group("interconnectTrayPortMap", number("interconnectTrayBayNumber", s.Number), text("status", cli.Either(s.Present, keying(s), "UNKNOWN")),
		text("sizeType", "INTERCONNECT_TRAY_SIZE_TYPE_"+[]string{"MT", "1X1", "2X1"}[min(trayWidth(s), 2)]),
		text("passThroughModeEnabled", "INTERCONNECT_TRAY_PASSTHROUGH_DISABLED"), number("numberOfSlots", cli.Either(s.Present, 1, 0)))
	if !s.Present {
		return portMap
	}
	ports := cli.Each(s.Slot.Downlinks(), func(p chassis.MappedPort) element {
		return group("port", number("interconnectTraySlotPortNumber", p.ModulePort), number("bladeBayNumber", p.Blade.Bay()),
			number("bladeMezzNumber", p.Mezzanine), number("bladeMezzPortNumber", p.Port),
			text("portStatus", "INTERCONNECT_TRAY_PORT_STATUS_"+portStatuses[p.Status]), text("portEnabled", "INTERCONNECT_TRAY_PORT_ENABLED_UNKNOWN"),
			text("portUidStatus", "INTERCONNECT_TRAY_UID_UNKNOWN"), text("portLinkLedStatus", "INTERCONNECT_TRAY_LINK_LED_UNKNOWN"))
	})
	return portMap.and(group("slot", number("interconnectTraySlotNumber", 1), text("type", trayType(s))).and(ports...))
}

func managerInfo(s bays.State) element {
	place := grids[bays.Manager]
	return group("oaInfo", bayNumber(s), flag("youAreHere", s.Active)).
		and(labels(s)...).
		and(text("uuid", s.UUID()), group("assetTag"), text("hwVersion", "B1"), text("fwVersion", cli.Either(s.Present, s.Chassis.Software().Version, ""))).
		and(size(place.height, place.width, place.depth)...)
}

// managerStatus calls a manager that is booting or hung a standby without redundancy, which OpenHPI takes for absent.
func managerStatus(s bays.State) element {
	return group("oaStatus", bayNumber(s), text("oaName", s.Name), text("oaRole", cli.Either(s.Present, role(s), "OA_ABSENT")), operationalStatus(s), uid(s),
		number("restartCause", 0), flag("oaRedundancy", s.Redundant), diagnosticChecks(s))
}

// managerNetworkInfo leaves out IpSwap, which would say that the active manager keeps its address through
// a failover. Told so, OpenHPI 3.8 locks itself up at the first one.
func (v visit) managerNetworkInfo(s bays.State) element {
	return group("oaNetworkInfo", bayNumber(s), flag("dhcpEnabled", false), flag("dynDnsEnabled", false), text("macAddress", s.MAC()),
		text("ipAddress", v.addressOf(s)), text("netmask", v.Config().Network.Mask().String()), text("gateway", bays.NoAddress), group("dns"),
		text("elinkIpAddress", bays.NoAddress), flag("linkActive", s.Running))
}

func supplyInfo(s bays.State) element {
	return group("powerSupplyInfo", bayNumber(s), presence(s), text("modelNumber", s.Label.Part), text("sparePartNumber", s.Label.Spare),
		text("serialNumber", s.Serial), number("capacity", s.Model().SupplyWatts), number("actualOutput", s.Slot.Watts()), extraData("productName", s.Label.Product))
}

func supplyStatus(s bays.State) element {
	return group("powerSupplyStatus", bayNumber(s), presence(s), operationalStatus(s),
		text("inputStatus", opStatus[cli.Either(s.Present, inputHealth(s), chassis.HealthUnknown)]), diagnosticChecks(s))
}

func fanInfo(s bays.State) element {
	maxRPM := cmp.Or(s.Model().Fans, &hwprofiles.Fans{}).MaxRPM
	// A real fan has no serial number, and OpenHPI has no place for one.
	return group("fanInfo", bayNumber(s), presence(s), text("name", s.Label.Product), text("partNumber", s.Label.Part),
		text("sparePartNumber", s.Label.Spare), group("serialNumber"), number("powerConsumed", s.Slot.Watts()), number("fanSpeed", s.Slot.FanRPM()), number("maxFanSpeed", maxRPM),
		number("lowLimitFanSpeed", bays.MinFanRPM), operationalStatus(s), diagnosticChecks(s))
}

package web

import (
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

// xmlData describes the active manager, and if whole the enclosure too.
func (v visit) xmlData(whole bool) element {
	active := bays.Active(v.Chassis).Read()
	root := group("RIMP", group("MP",
		number("ST", 1), flag("PRIM", true), text("PN", active.Label.Product), text("FWRI", v.Software().Version), text("HWRI", "65.49"),
		text("SN", active.Serial), text("UUID", active.UUID()),
		flag("STE", false), flag("USESTE", false), flag("SSO", false), flag("CIMOM", false), number("ERS", 0)))
	if !whole {
		return root
	}
	const linkAddress = "A9FE01F0" // 169.254.1.240, the first on the link between a rack's enclosures
	e := v.whole(bays.Enclosure)
	return root.and(
		group("INFRA2",
			text("RACK", e.Rack), text("ENCL", e.Name), text("DATETIME", v.Date().Format("2006-01-02T15:04:05-07:00")), text("TIMEZONE", "UTC"),
			text("PN", e.Label.Product), text("ASSET", v.Config().Enclosure.AssetTag), status(e), diag(e),
			text("ENCL_SN", e.Serial), text("PART", e.Label.Part), text("UUID", e.UUID()), uidStatus(e),
			text("ADDR", linkAddress), text("SOLUTIONSID", "0000000000000000"), group("DIM", size(bays.Height, bays.Width, bays.Depth)...),
			group("BLADES", v.fitted(bays.Blade, xmlBlade)...),
			group("SWITCHES", v.fitted(bays.Interconnect, xmlSwitch)...),
			group("MANAGERS", v.fitted(bays.Manager, v.xmlManager)...),
			xmlDisplay(), v.xmlFans(), v.xmlPower(), temps(e, 9),
			group("VCM", flag("vcmMode", false), text("vcmUrl", "empty"), group("vcmDomainName"), group("vcmDomainId")),
			group("VM", text("DVDDRIVE", "ABSENT"))),
		group("RK_TPLGY", text("RUID", e.UUID()),
			group("ICMB", group("LEFT"), group("RIGHT")).
				with("ADDR", linkAddress).with("MFG", "232").with("PROD_ID", "0x0009").with("SER", e.Serial).with("UUID", e.UUID())).with("CNT", "1"),
		group("SPATIAL", text("DISCOVERY_RACK", "Not Supported"), number("UHEIGHT", 1000), number("UOFFSET", 2)))
}

// grid says where bays are, in millimetres: their size, the corner of the first, and the steps to the next column and row.
type grid struct {
	side                 string
	height, width, depth int
	x, y, across, down   int
	columns              int
}

var grids = map[bays.Kind]grid{
	bays.Blade:        {"FRONT", 181, 56, 480, 0, 7, 56, 181, 8},
	bays.Interconnect: {"REAR", 28, 193, 268, 0, 95, 193, 28, 2},
	bays.Manager:      {"REAR", 21, 160, 177, 0, 225, 255, 0, 2},
	bays.Fan:          {"REAR", 93, 78, 194, 20, 0, 78, 261, 5},
	bays.Supply:       {"FRONT", 56, 70, 700, 0, 365, 70, 0, 6},
}

func (g grid) describe(count int) element {
	all := group("BAYS")
	for n := range count {
		bay := group("BAY", text("SIDE", g.side)).with("NAME", strconv.Itoa(n+1)).and(size(g.height, g.width, g.depth)...)
		all = all.and(bay.and(number("mmXOffset", g.x+n%g.columns*g.across), number("mmYOffset", g.y+n/g.columns*g.down)))
	}
	return all
}

func size(height, width, depth int) []element {
	return []element{number("mmHeight", height), number("mmWidth", width), number("mmDepth", depth)}
}

// fitted lists where a kind's bays are, and then the parts in them.
func (v visit) fitted(kind bays.Kind, describe func(bays.State) element) []element {
	places := grids[kind].describe(len(bays.Of(v.Chassis, kind)))
	return append([]element{places}, cli.Each(bays.Fitted(v.Chassis, kind), describe)...)
}

func inBay(bay int) element          { return group("BAY", number("CONNECTION", bay)) }
func status(s bays.State) element    { return text("STATUS", xmlStatus[s.Health]) }
func uidStatus(s bays.State) element { return text("UIDSTATUS", onOff(s.UID)) }

func diag(s bays.State) element {
	return group("DIAG", diagnostics(s, func(c check) string { return c.xml }, "NOT_TESTED")...)
}

func temps(s bays.State, location int) element {
	t := s.Temperature
	if t.Health == chassis.HealthUnknown {
		return group("TEMPS")
	}
	return group("TEMPS", group("TEMP", number("LOCATION", location), text("DESC", "AMBIENT"), number("C", t.Celsius),
		group("THRESHOLD", text("DESC", "CAUTION"), number("C", t.Caution), text("STATUS", xmlStatus[chassis.HealthDegraded])),
		group("THRESHOLD", text("DESC", "CRITICAL"), number("C", t.Critical), text("STATUS", xmlStatus[chassis.HealthFailed]))))
}

func xmlBlade(s bays.State) element {
	return group("BLADE", inBay(s.Number), text("MGMTIPADDR", bays.NoAddress), group("MGMTDNSNAME"), group("MGMTPN"), group("MGMTFWVERSION"),
		text("PN", s.Label.Part), group("BLADEROMVER"), text("NAME", s.Name), text("SPN", s.Label.Product), text("BSN", s.Serial), text("UUID", s.UUID()),
		text("TYPE", "SERVER"), text("MANUFACTURER", s.Label.Maker), status(s), diag(s), uidStatus(s),
		group("PORTMAP", text("STATUS", keying(s))).and(cli.Each(mezzanines(s), xmlMezzanine)...),
		temps(s, 14),
		group("POWER", text("POWERSTATE", onOff(s.On)), text("POWERMODE", "UNKNOWN"), number("POWER_CONSUMED", s.Slot.Watts())),
		flag("CONJOINABLE", false))
}

func xmlMezzanine(ports []chassis.MappedPort) element {
	name, slotType, verdict := cardOf(ports)
	slot := group("SLOT", text("TYPE", "MEZZ_SLOT_TYPE_"+slotType))
	device := group("DEVICE", text("NAME", name), text("TYPE", "MEZZ_DEV_TYPE_"+slotType), text("STATUS", verdict))
	for _, p := range ports {
		slot = slot.and(group("PORT", number("NUMBER", p.Port), number("TRAYBAYNUMBER", p.Bay), number("TRAYPORTNUMBER", p.ModulePort)))
		device = device.and(group("PORT", number("NUMBER", p.Port), text("WWPN", portAddress(p)),
			text("TYPE", "INTERCONNECT_TYPE_"+media[p.Medium].xml), text("STATUS", portStatuses[p.Status])))
	}
	return group("MEZZ", number("NUMBER", ports[0].Mezzanine), slot, device)
}

func xmlSwitch(s bays.State) element {
	medium := "INTERCONNECT_TYPE_" + media[s.Model().Network()].xml
	ports := cli.Each(s.Slot.Downlinks(), func(p chassis.MappedPort) element {
		return group("PORT", number("NUMBER", p.ModulePort), number("BLADEBAYNUMBER", p.Blade.Bay()),
			number("BLADEMEZZNUMBER", p.Mezzanine), number("BLADEMEZZPORTNUMBER", p.Port), text("STATUS", portStatuses[p.Status]),
			text("ENABLED", "UNKNOWN"), text("UID_STATUS", "UNKNOWN"), text("LINK_LED_STATUS", "UNKNOWN"))
	})
	return group("SWITCH", inBay(s.Number), text("MGMTIPADDR", bays.NoAddress), group("MGMTURL"), text("BSN", s.Serial), text("PN", s.Label.Part),
		text("FWRI", bays.Unknown), text("FABRICTYPE", medium), text("SPN", s.Label.Product), text("MANUFACTURER", s.Label.Maker),
		status(s), diag(s), uidStatus(s),
		group("PORTMAP", text("STATUS", keying(s)), text("PASSTHRU_MODE_ENABLED", "DISABLED"),
			group("SLOT", number("NUMBER", 1), text("TYPE", medium)).and(ports...)),
		temps(s, 13), text("THERMAL", sensorStatus[s.Temperature.Health]),
		group("POWER", text("POWERSTATE", onOff(s.On)), number("POWER_ON_WATTAGE", s.Model().Watts), number("POWER_OFF_WATTAGE", 0)))
}

func (v visit) xmlManager(s bays.State) element {
	return group("MANAGER", inBay(s.Number), text("MGMTIPADDR", v.addressOf(s)), text("NAME", s.Name), text("ROLE", role(s)),
		status(s), text("FWRI", v.Software().Version), diag(s), uidStatus(s), text("WIZARDSTATUS", "WIZARD_SETUP_COMPLETE"),
		flag("YOUAREHERE", s.Active), text("BSN", s.Serial), text("UUID", s.UUID()), text("SPN", s.Label.Product), text("MANUFACTURER", s.Label.Maker),
		temps(s, 17), group("POWER", text("POWERSTATE", onOff(s.On))), text("MACADDR", s.MAC()), text("IPV6STATUS", "DISABLED"))
}

func xmlDisplay() element {
	return group("LCDS", grid{"FRONT", 55, 92, 15, 145, 365, 0, 0, 1}.describe(1),
		group("LCD", inBay(1), text("STATUS", "OK"), text("SPN", displayName), text("MANUFACTURER", "HP"), text("FWRI", displayFirmware),
			flag("PIN_ENABLED", false), flag("BUTTON_LOCK_ENABLED", false), text("PN", displayPart)))
}

func (v visit) xmlFans() element {
	whole, cooling := v.whole(bays.Cooling), v.Cooling()
	fans := v.fitted(bays.Fan, func(s bays.State) element {
		return group("FAN", inBay(s.Number), status(s), text("PN", s.Label.Part), text("PRODUCTNAME", s.Label.Product), number("PWR_USED", s.Slot.Watts()),
			number("RPM_CUR", s.Slot.FanRPM()), number("RPM_MAX", s.Model().Fans.MaxRPM), number("RPM_MIN", bays.MinFanRPM))
	})
	return group("FANS", status(whole), text("REDUNDANCY", redundancy(whole)), number("WANTED_FANS", cooling.Wanted), number("NEEDED_FANS", cooling.Needed)).and(fans...)
}

// xmlPower has the meanings of the real reply, in which CAPACITY less POWER_CONSUMED is REDUNDANT_CAPACITY, and POWER_CONSUMED is what is allotted.
func (v visit) xmlPower() element {
	whole, power := v.whole(bays.Power), v.Power()
	needed, wanted := v.SupplyCounts()
	supplies := v.fitted(bays.Supply, func(s bays.State) element {
		return group("POWERSUPPLY", inBay(s.Number), status(s), diag(s), text("ACINPUT", xmlStatus[inputHealth(s)]), number("ACTUALOUTPUT", s.Slot.Watts()),
			number("CAPACITY", s.Model().SupplyWatts), text("SN", s.Serial), text("FWRI", "0.00"), text("PN", s.Label.Part))
	})
	return group("POWER", text("TYPE", "INTERNAL_AC"), status(whole), number("CAPACITY", power.UsableWatts), number("OUTPUT_POWER", power.CapacityWatts),
		number("POWER_CONSUMED", power.BudgetWatts), number("REDUNDANT_CAPACITY", power.AvailableWatts()),
		text("REDUNDANCY", redundancy(whole)), text("REDUNDANCYMODE", powerModes[v.Config().Enclosure.PowerMode]),
		number("WANTED_PS", wanted), number("NEEDED_PS", needed), flag("DYNAMICPOWERSAVER", v.Config().Enclosure.PowerSavings), flag("POWERONFLAG", false)).
		and(supplies...).and(text("PDU", inputModulePart))
}

func inputHealth(supply bays.State) chassis.Health {
	return cli.Either(supply.Diagnostics.AC, chassis.HealthFailed, chassis.HealthOK)
}

// HealthPage is where Health is read. SOAP shows the same.
const HealthPage = "/xmldata?item=All"

// Health returns a row for each element of that page that tells how something is doing: its path, and its text. Call it on the model's goroutine.
func Health(c *chassis.Chassis) (rows []string) {
	var walk func(e element, path string)
	walk = func(e element, path string) {
		name := e.XMLName.Local
		if slices.Contains([]string{"STATUS", "REDUNDANCY", "ROLE", "POWERSTATE", "ACINPUT", "THERMAL"}, name) {
			rows = append(rows, path+name+"  "+e.Text)
		}
		// A part begins with its bay, and a port or a mezzanine card with its number.
		if len(e.Children) > 0 && e.Children[0].XMLName.Local == "BAY" && e.Children[0].Attributes == nil {
			name += "[" + e.Children[0].Children[0].Text + "]"
		} else if len(e.Children) > 0 && e.Children[0].XMLName.Local == "NUMBER" {
			name += "[" + e.Children[0].Text + "]"
		}
		for _, child := range e.Children {
			walk(child, path+name+"/")
		}
	}
	walk(visit{c, bays.NoAddress}.xmlData(true), "")
	return rows
}

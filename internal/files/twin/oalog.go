package twin

import (
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// oaMark matches a line that only the show commands of an Onboard Administrator print.
const oaMark = `^(?:Enclosure Information:|Power Subsystem:|(?:Power Supply|Fan|Onboard Administrator|(?:Server )?Blade|Interconnect Module) #\d+ \w+( Map)?:|` +
	`Bay (?:Server Name|iLO Name|Interconnect Type) |Power Mode: |Rack Name: |Locale +Bay|Totals: \d+ server blades|\s*AC Input Status: )`

var (
	oaHeading = text.Pattern(`^(Power Supply|Fan|Onboard Administrator|Blade|Server Blade|Interconnect Module) #(\d+) [\w ]+:$`)
	oaSlots   = map[string]string{"Power Supply": "psu", "Fan": "fan", "Onboard Administrator": "oa", "Blade": "blade", "Server Blade": "blade"}
	// moduleSlots is by the lower of a module's bays.
	moduleSlots = map[string]string{"5": "module", "7": "module2", "1": "interconnect1", "2": "interconnect2", "3": "interconnect3", "4": "interconnect4"}
	oaField     = text.Pattern(`^([A-Za-z][\w /-]*?) ?(?::\s*| {3,})(.*)$`)
	serverRow   = text.Pattern(`^(\d+) +(?:(\[Absent\])|(\S.*?) +(\S+) +(OK|Failed|Degraded|Other|Unknown) +(On|Off))`)
	moduleRow   = text.Pattern(`^(\d) +(Ethernet|Fibre Channel|InfiniBand) .*? (On|Off) +(\w+)`)
	inletRow    = text.Pattern(`^Enclosure +\w+ +(\d+)C/`)
	// bladePort is a GUID as the port maps write it.
	bladePort  = text.Pattern(`(?i)\b(?:[0-9a-f]{2}:){7}[0-9a-f]{2}\b`)
	powerModes = map[string]chassis.PowerMode{
		"Not Redundant": chassis.NotRedundant, "Redundant": chassis.ACRedundant, "AC Redundant": chassis.ACRedundant, "Power Supply Redundant": chassis.SupplyRedundant,
	}
	enclosureSettings = map[string]string{"Enclosure Name": "enclosure.name", "Rack Name": "enclosure.rack"}
)

func readOALog(e *evidence, s *section) error {
	log := e.logOf(s, true)
	// slot is the part whose fields follow, and otherwise block is the heading that they are under.
	slot, block := "", ""
	for at, line := range s.lines() {
		line = strings.Clone(line)
		heading, field := oaHeading().FindStringSubmatch(line), oaField().FindStringSubmatch(line)
		if guid := bladePort().FindString(line); guid != "" {
			log.guids = append(log.guids, mad.GUID(number("0x"+strings.ReplaceAll(guid, ":", ""))))
		}
		switch inlet := inletRow().FindStringSubmatch(line); {
		case heading != nil && oaSlots[heading[1]] != "":
			slot, block = oaSlots[heading[1]]+heading[2], ""
		case heading != nil:
			slot, block = moduleSlots[heading[2]], ""
		case strings.Contains(line, " #") && strings.HasSuffix(line, ":") && field == nil:
			slot, block = "", line
			e.warn(at, "this heading is garbled, so its part is passed over")
		case strings.HasPrefix(line, "Bay ") || strings.HasSuffix(line, " Subsystem:") || strings.HasPrefix(line, "Enclosure") && strings.HasSuffix(line, ":") && !strings.Contains(line, "Name") ||
			strings.HasSuffix(line, "Onboard Administrator:"):
			slot, block = "", line
		case inlet != nil:
			log.celsius = celsiusOf(inlet[1])
		case line[0] >= '0' && line[0] <= '9', hasServers(block) && !strings.ContainsAny(line, ":>") && line[0] != '-':
			if !log.readOARow(at, block, line) {
				e.warn(at, "this row of a server is garbled or has no heading, and is passed over; %s", wrappedAdvice)
			}
		case field != nil && (slot == "" || field[1] == "Power Mode" || field[1] == "Rack Name"):
			log.readEnclosureField(at, block, field[1], field[2])
		case field != nil:
			log.readBayField(at, slot, field[1], field[2])
		case slot != "" && (strings.HasSuffix(line, " Failed") || strings.HasSuffix(line, " Empty")):
			log.symptom(at, slot+" "+line)
		}
	}
	return nil
}

func hasServers(block string) bool { return strings.Contains(block, " Name ") }

// readOARow reports false for the row of a server that it cannot take.
func (log *chassisLog) readOARow(at place, block, line string) bool {
	server, module := serverRow().FindStringSubmatch(line), moduleRow().FindStringSubmatch(line)
	switch {
	case strings.HasPrefix(block, "Bay Interconnect") && module != nil && moduleSlots[module[1]] != "":
		model := map[string]string{"Ethernet": "HP-Ethernet", "Fibre Channel": "HP-FC"}[module[2]]
		log.part(at, moduleSlots[module[1]]).seen(at, stateOfBay(module[4], module[3]), model)
	case server == nil:
		return !hasServers(block) || strings.HasSuffix(line, "]") // as for the lower bay of a tall blade
	case !hasServers(block):
		return server[2] != ""
	case server[2] != "":
		log.part(at, "blade"+server[1]).seen(at, absent, "")
	default:
		blade := log.part(at, "blade"+server[1])
		blade.seen(at, stateOfBay(server[5], server[6]), "")
		if !strings.Contains(block, "iLO") {
			blade.server, blade.serial = server[3], server[4]
		}
	}
	return true
}

func stateOfBay(health, power string) partState {
	switch {
	case health == "Failed" || health == "Critical":
		return failed
	case power == "Off":
		return switchedOff
	default:
		return running
	}
}

func (log *chassisLog) readEnclosureField(at place, block, name, value string) {
	fan, isFan := strings.CutPrefix(name, "Fan ")
	switch {
	case enclosureSettings[name] != "":
		log.set(at, enclosureSettings[name], value)
	case name == "Asset Tag" && block == "Enclosure Information:" && value != "":
		log.set(at, "enclosure.asset_tag", value)
	case name == "Serial Number" && block == "Enclosure Information:":
		log.serial = value
	case name == "Power Mode" && powerModes[value] != "":
		log.set(at, "enclosure.power_mode", string(powerModes[value]))
	case name == "Set Power Limit" && number(strings.Fields(value + " 0")[0]) != 0:
		log.set(at, "enclosure.power_limit_watts", strings.Fields(value)[0])
	case isFan && strings.HasPrefix(value, "0 RPM"):
		log.fault(at, "a fan has stopped", "fan-stall", "fan"+fan)
	case name == "Status" && value != "OK":
		log.symptom(at, strings.TrimSuffix(block, ":")+" is "+value)
	}
}

func (log *chassisLog) readBayField(at place, slot, name, value string) {
	part := log.part(at, slot)
	isHealth := name == "Status" || name == "Health"
	switch {
	case isHealth && strings.HasSuffix(value, "Empty"):
		part.seen(at, absent, "")
	case isHealth && strings.HasPrefix(slot, "fan") && stateOfBay(value, "") == failed:
		log.fault(at, "a fan has stopped", "fan-stall", slot)
	case isHealth && stateOfBay(value, "") == failed, name == "Device Failure" && value == "Failed" && !strings.HasPrefix(slot, "fan"):
		part.seen(at, failed, "")
	case isHealth && value != "OK", name == "AC Input Status" && value != "OK" && value != "Failed":
		log.symptom(at, slot+" is "+value)
	// The OA calls a PSU without AC failed too, and says below whether it has a defect of its own.
	case name == "AC Input Status" && value == "Failed" && strings.HasPrefix(slot, "psu"):
		part.states = map[partState]place{unpowered: at}
	case name == "Power" && value == "Off":
		part.seen(at, switchedOff, "")
	case name == "Internal Data" && value == "Failed":
		log.fault(at, "the FRU data is not valid", "corrupt-eeprom", slot)
	case name == "Serial Number" && !strings.HasPrefix(value, "["):
		part.serial = value
	case name == "Server Name":
		part.server = value
	case name == "Name" && slot == "oa1":
		log.set(at, "name", value)
	case name == "Name" && slot == "oa2":
		log.set(at, "enclosure.second_name", value)
	}
}

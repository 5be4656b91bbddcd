package twin

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/cli/voltaire"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// voltaireMark matches a line that only the show commands of a Voltaire switch print. A log needs no prompts.
const voltaireMark = `^(?:ISR \w+\S* version: |Anafa self address: |(?:Line|Spine) \d+\s*\n\d +[0-9a-f]{16} |subnet manager info is:|(?:chassis guid|serial number) += |` +
	`(?:Slot|Supply|Place) +Part  |Fan +Speed +State|Sensor +Temperature |Since +Severity |Name +P_Key |Port +Description|No alarms|` +
	`ip address += |sm\.priority += |running-config begin|` + partRow + `)`

// partRow is a line of slot show or power show.
const partRow = `(?:line|fabric|smb|psu)\d+  +[\w-]+  +(?:running|empty|failed|unpowered|badly-seated|disabled)\b`

var (
	isPartRow = text.Pattern(`^` + partRow)
	columnGap = text.Pattern(`\s{2,}`)
	fieldLine = text.Pattern(`^([a-z][\w./ -]*?) += ?(.*)$`)
	// ownGUID is that of a chip, in module-firmware show.
	ownGUID       = text.Pattern(`^(?:\d\s+|Anafa self address: .* gid 0x[0-9a-f]{16})([0-9a-f]{16})\b`)
	partitionPath = text.Pattern(`^sm\.partitions\.(\d+)\.(?:members\.\d+\.)?(\w+)$`)
	// copiedSetting matches the settings that a twin takes. It takes no account, key or community, and no server or receiver, which it must not talk to.
	copiedSetting = text.Pattern(`^(?:name|contact|location|name_in_fabric|telnet|network\.\w+|snmp\.enabled|port_descriptions\.[\w/-]+|ports\.[\w/-]+\.\w+|` +
		`sm\.(?:algorithm|priority|sweep_seconds|verbosity|bad_ports_mode|subnet_prefix|pm\.[\w.]+))$`)
	// pathOfField has the settings that system show and sm-info show print.
	pathOfField = map[string]string{
		"algorithm": "sm.algorithm", "priority": "sm.priority", "sweep interval": "sm.sweep_seconds", "verbosity": "sm.verbosity",
		"subnet prefix": "sm.subnet_prefix", "bad ports mode": "sm.bad_ports_mode", "pm mode": "sm.pm.enabled", "default gateway": "network.gateway",
	}
	// faultOfAlarm has the alarms that have one cause. Others follow from those, or from the room.
	faultOfAlarm = map[string]string{
		"fan has stopped": "fan-stall", "FRU EEPROM has a wrong checksum": "corrupt-eeprom", "temperature sensor has failed": "sensor-failure",
		"management card does not respond": "hung-smb", "the I2C service bus is stuck": "stuck-i2c",
	}
	stateOfAlarm = map[string]partState{
		"failed": failed, "no AC input": unpowered, "badly seated": unseated, "fan unit is missing": absent, "missing": absent, "switched off": switchedOff,
	}
)

// voltaireReader reads one command's output. What it is shows in the heading of a table, or in a field's name.
type voltaireReader struct {
	*chassisLog
	e *evidence
	// heading has the first two columns of the table that is being read.
	heading string
	// partition is the one whose fields or members follow, by its number in running-config show.
	partition *loggedPartition
	number    string
	smPort    mad.GUID
	priority  int
	// draft is set within the output of running-config show commands.
	draft *draft
}

func readVoltaireLog(e *evidence, s *section) error {
	r := voltaireReader{chassisLog: e.logOf(s, false), e: e, priority: -1}
	previous := ""
	for at, line := range s.lines() {
		line = strings.Clone(line)
		field, guid := fieldLine().FindStringSubmatch(line), ownGUID().FindStringSubmatch(line)
		switch {
		case line == voltaire.CLI.Draft.Begin || r.draft != nil:
			r.readCommand(at, line)
		case strings.HasPrefix(line, "--"):
			r.heading = strings.Join(append(columnGap().Split(previous, 3), "")[:2], ", ")
		case guid != nil:
			r.guids = append(r.guids, mad.GUID(number("0x"+guid[1])))
		case field != nil && r.heading != "Port, Description":
			r.readField(at, field[1], field[2])
		case strings.Contains(line, "  = ") && r.heading != "Port, Description":
			e.warn(at, "the name of this field is garbled, so it is passed over")
		case isPartRow().MatchString(line) && r.heading != "Slot, Part" && r.heading != "Supply, Part":
			e.warn(at, "this row has no heading, and is passed over; %s", wrappedAdvice)
		default:
			r.readRow(at, columnGap().Split(line, 6))
		}
		previous = line
	}
	r.dropDraft()
	return nil
}

func (r *voltaireReader) readField(at place, name, value string) {
	path := cmp.Or(pathOfField[name], name)
	switch inPartition := partitionPath().FindStringSubmatch(name); {
	case value == "none" && inPartition == nil:
	case name == "chassis guid":
		r.guids = append(r.guids, mad.GUID(number(value)))
	case name == "serial number":
		r.serial = value
	case name == "port guid":
		r.smPort, r.guids = mad.GUID(number(value)), append(r.guids, mad.GUID(number(value)))
	case name == "state" && r.smPort != 0 && value == "master":
		r.e.managers = append(r.e.managers, manager{at, r.smPort, 0, r.priority, true})
	case name == "mode" && r.priority >= 0, name == "sm.enabled":
		r.smEnabled = new(value == "enable" || value == "true")
	case strings.HasPrefix(name, "empty_slots."):
		r.meantEmpty = append(r.meantEmpty, value)
	case name == "ip address":
		r.address = value
	case name == "netmask" && r.address != "":
		r.setAddress(at, value)
	case inPartition != nil:
		r.readPartitionField(at, inPartition[1], inPartition[2], value)
	case copiedSetting().MatchString(path):
		r.set(at, path, value)
		if path == "sm.priority" {
			r.priority = countOf(value)
		}
	}
}

func (r *voltaireReader) readPartitionField(at place, partition, field, value string) {
	if r.number != partition {
		r.number, r.partition = partition, r.newPartition(at)
	}
	r.partition.set(field, value)
}

func (p *loggedPartition) set(field, value string) {
	switch field {
	case "name":
		p.Name = value
	case "pkey":
		p.PKey = mad.PKey(number(value))
	case "others":
		p.Others = sm.Membership(value)
	case "ipoib":
		p.IPoIB = value == "true"
	case "mtu_bytes":
		p.MTUBytes = countOf(value)
	case "rate_gbps":
		p.RateGbps, _ = strconv.ParseFloat(value, 64) // the partitions are validated as a whole
	case "sl":
		p.SL = uint8(min(number(value), 255))
	case "membership":
		p.Members, p.named = append(p.Members, sm.Member{Membership: sm.Membership(value)}), p.named+1
	case "port_guid":
		if len(p.Members) > 0 {
			p.Members[len(p.Members)-1].Port = mad.GUID(number(value))
		}
	}
}

var groupColumn = text.Pattern(`^([\d.]+) Gb/s, MTU (\d+)$`)

func (r *voltaireReader) readRow(at place, cells []string) {
	if len(cells) < 2 || cells[0][0] >= 'A' && cells[0][0] <= 'Z' && r.heading != "Name, P_Key" {
		return
	}
	cell := func(index int) string { return append(cells, make([]string, 6)...)[index] }
	switch r.heading {
	case "Slot, Part", "Supply, Part":
		if state, known := stateNamed[cell(2)]; known {
			r.part(at, cells[0]).seen(at, state, cells[1])
		} else if cell(2) != "" {
			r.symptom(at, cells[0]+" is "+cell(2))
		}
	case "Place, Part":
		if strings.HasPrefix(cell(3), "0x") {
			r.guids = append(r.guids, mad.GUID(number(cell(3))))
		}
		if cells[0] == "chassis" {
			r.serial = cell(2)
		} else {
			r.part(at, cells[0]).serial = cell(2)
		}
	case "Fan, Speed":
		if cell(2) == "failed" {
			r.fault(at, "a fan has stopped", "fan-stall", cells[0])
		}
	case "Sensor, Temperature":
		if cells[0] == "inlet" {
			r.celsius = celsiusOf(strings.TrimSuffix(cells[1], " C"))
		} else if cell(2) == "failed" {
			r.fault(at, "a temperature sensor has failed", "sensor-failure", cells[0])
		}
	case "Since, Severity":
		r.readAlarm(at, strings.TrimSuffix(cell(2), "/temp"), cell(3))
	case "Port, Description":
		r.set(at, "port_descriptions."+cells[0], strings.Join(cells[1:], "  "))
	case "Name, P_Key":
		if !strings.HasPrefix(cells[1], "0x") {
			return
		}
		r.partition = r.newPartition(at)
		p := r.partition
		p.Name, p.PKey, p.named, p.Others, p.SL = cells[0], mad.PKey(number(cells[1])), countOf(cell(2)), sm.Membership(cell(3)), uint8(min(number(cell(4)), 255))
		if group := groupColumn().FindStringSubmatch(cell(5)); group != nil {
			p.RateGbps, _ = strconv.ParseFloat(group[1], 64) // the partitions are validated as a whole
			p.IPoIB, p.MTUBytes = true, countOf(group[2])
		}
	case "Port GUID, Membership":
		if r.partition != nil && strings.HasPrefix(cells[0], "0x") {
			r.partition.Members = append(r.partition.Members, sm.Member{Port: mad.GUID(number(cells[0])), Membership: sm.Membership(cells[1])})
		}
	}
}

func (r *voltaireReader) readAlarm(at place, source, alarm string) {
	if source == "chassis" {
		source = ""
	}
	cause, _, _ := strings.Cut(alarm, ":")
	state, isState := stateOfAlarm[cause]
	switch {
	case isState:
		r.part(at, source).seen(at, state, "")
	case faultOfAlarm[cause] != "":
		r.fault(at, "an alarm says "+strconv.Quote(alarm), faultOfAlarm[cause], source)
	case alarm != "":
		r.symptom(at, strings.TrimSpace(source+" "+alarm))
	}
}

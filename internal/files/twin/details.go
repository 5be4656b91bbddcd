package twin

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// details is what ibdiagnet2 has read from a node. Zero values are not known.
type details struct {
	temperature temperature
	// firmware is a version such as 31.2012.1024.
	firmware, psid string
	// serial, part and product are those of the box around it.
	serial, part, product string
}

// temperature has no place if it is not known.
type temperature struct {
	at      place
	celsius float64
}

// plug is what one end of a cable says of itself. Its GUID is that of a node or of a port.
type plug struct {
	portID
	at          place
	cable       fabric.Cable
	temperature temperature
}

// record is a row of a db_csv or a block of a .cables.
type record struct {
	topofile.Row
	at place
	e  *evidence
}

func (e *evidence) readDatabaseDetails(s *section, db *topofile.Database) {
	each := func(table string, read func(record, *details)) {
		for _, row := range db.Tables[table] {
			read(record{row, place{s, row.Line}, e}, entryOf(e.details, mad.GUID(row.Number("NodeGUID"))))
		}
	}
	each("TEMP_SENSING", func(r record, node *details) { node.temperature = r.temperature("CurrentTemperature") })
	each("GENERAL_INFO_SMP", record.readFirmware)
	each("NODES_INFO", record.readFirmware)
	each("SYSTEM_GENERAL_INFORMATION", func(r record, node *details) {
		node.serial, node.part, node.product = r.label("SerialNumber", 32), r.label("PartNumber", 20), r.label("ProductName", 64)
	})
	each("CABLE_INFO", func(r record, _ *details) {
		e.plugs = append(e.plugs, r.plug(portID{mad.GUID(r.Number("NodeGUID")), portOf(r.Text("PortNum"))}))
	})
}

func (r record) readFirmware(node *details) {
	for _, prefix := range []string{"FWInfo_", "FWInfo_Extended_"} {
		if major := r.Number(prefix + "Major"); major != 0 {
			node.firmware = fmt.Sprintf("%d.%d.%d", major, r.Number(prefix+"Minor"), r.Number(prefix+"SubMinor"))
		}
	}
	node.psid = cmp.Or(r.label("FWInfo_PSID", 16), node.psid)
}

// label returns text that an EEPROM's field can hold, or "" for what cannot have come from one.
func (r record) label(column string, bytes int) string {
	seen := r.Text(column)
	if len(seen) > bytes || strings.ContainsFunc(seen, func(letter rune) bool { return letter < ' ' || letter > '~' }) {
		r.e.warn(r.at, "%s holds up to %d plain characters, so %.80q is passed over", column, bytes, seen)
		return ""
	}
	return strings.Clone(seen)
}

func (r record) temperature(column string) temperature {
	written := r.Text(column)
	if celsius := celsiusOf(written); celsius != nil {
		return temperature{r.at, *celsius}
	}
	if written != "" {
		r.e.warn(r.at, "%.40q is no temperature, and is passed over", written)
	}
	return temperature{}
}

func celsiusOf(written string) *float64 {
	celsius, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(written, "C")), 64)
	if err != nil || !(celsius > -100 && celsius < 200) {
		return nil
	}
	return &celsius
}

var (
	metersIn = text.Pattern(`^(\d+(?:\.\d+)?) ?(k?m)?$`)
	// A module names its transmitter, as in "850 nm VCSEL" and "Copper cable- unequalized".
	optics = text.Pattern(`(?i)\d ?nm\b|vcsel|optic`)
	// plugField is a line such as "Attenuation(5,7,12): 7 8 13".
	plugField = text.Pattern(`^([\w ()/,.-]+):(.*)$`)
)

func (r record) plug(port portID) plug {
	const fieldBytes = 16
	cable := fabric.Cable{Serial: r.label("SN", fieldBytes), Vendor: r.label("Vendor", fieldBytes), Part: r.label("PN", fieldBytes)}
	if optics().MatchString(cmp.Or(r.Text("TypeDesc"), r.Text("Type"))) {
		cable.Kind = fabric.Optical
	}
	written := cmp.Or(r.Text("LengthDesc"), r.Text("Length"), r.Text("LengthCopperOrActive"))
	if length := metersIn().FindStringSubmatch(written); length != nil {
		meters, _ := strconv.ParseFloat(length[1], 64) // the pattern has matched
		if length[2] == "km" {
			meters *= 1000
		}
		cable.Meters = min(meters, fabric.MaxCableMeters)
	} else if written != "" {
		r.e.warn(r.at, "%.40q is no length, so the cable has the usual one", written)
	}
	return plug{port, r.at, cable, r.temperature("Temperature")}
}

// readCables reads the .cables of ibdiagnet2, which has a block of "name: value" for each end of a cable.
func readCables(e *evidence, s *section) error {
	var port portID
	var open record
	leave := func() {
		if port.guid != 0 {
			e.plugs = append(e.plugs, open.plug(port))
		}
	}
	for at, line := range s.lines() {
		where, numbered, field := diagnetWhere().FindStringSubmatch(line), diagnetPort().FindStringSubmatch(line), plugField().FindStringSubmatch(line)
		switch {
		case where != nil && numbered != nil:
			leave()
			port, open = portID{mad.GUID(number(where[2])), portOf(numbered[1])}, record{at: at, e: e}
		case hasAny(line, "Port=|GUID=0x"):
			leave()
			port = portID{}
			e.warn(at, "this heading is garbled, so its cable is passed over")
		case field != nil:
			open.Columns, open.Fields = append(open.Columns, field[1]), append(open.Fields, strings.TrimSpace(field[2]))
		case port.guid != 0 && !isRemark(line) && strings.Trim(line, "-") != "":
			e.warn(at, "this is no line of a cable's data, and is passed over; %s", wrappedAdvice)
		}
	}
	leave()
	return nil
}

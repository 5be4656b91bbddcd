package topofile

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Row is a line of one of the tables in the db_csv of ibdiagnet2.
type Row struct {
	Line int
	// Columns are the table's, and Fields has a value for each.
	Columns, Fields []string
}

// Text returns a field, or "" if there is no such column or the tool has no value. Tables spell their columns in different cases.
func (r Row) Text(column string) string {
	for index, name := range r.Columns {
		if field := r.Fields[index]; strings.EqualFold(name, column) && field != "N/A" && field != "NA" {
			return strings.TrimSpace(field)
		}
	}
	return ""
}

// Number returns a field that is decimal or starts with 0x, or 0.
func (r Row) Number(column string) uint64 {
	value, _ := strconv.ParseUint(r.Text(column), 0, 64)
	return value
}

// Database is a db_csv: its tables by name, and the fabric that they describe.
type Database struct {
	Tables map[string][]Row
	// Unfinished is the table that the file ends in, or "".
	Unfinished string
	Graph      *Graph
}

// ParseDatabase reads the db_csv of ibdiagnet2.
func ParseDatabase(source, content string) (*Database, error) {
	p := newParser(source)
	db := &Database{Tables: map[string][]Row{}, Graph: p.Graph}
	p.readTables(db, content)
	if db.Unfinished == "NODES" || db.Unfinished == "PORTS" || db.Tables["PORTS"] == nil || db.Tables["LINKS"] == nil {
		return nil, fmt.Errorf("%s: the database lacks its NODES, PORTS or LINKS; it may be cut short, or saved by a spreadsheet with another separator than the comma", source)
	}
	nodes, err := p.readNodes(db.Tables["NODES"])
	if err != nil {
		return nil, err
	}
	portAt := func(row Row, nodeColumn, portColumn string) *Port {
		node, number := nodes[mad.GUID(row.Number(nodeColumn))], row.Number(portColumn)
		if node == nil || number > uint64(node.PortCount) || number == 0 && !node.Switch {
			p.warn(row.Line, "this row is about a port that NODES does not have, and is passed over")
			return nil
		}
		return node.port(int(number), row.Line)
	}
	supported := map[*Port]mad.Speed{}
	for _, row := range db.Tables["PORTS"] {
		if port := portAt(row, "NodeGuid", "PortNum"); port != nil {
			p.readPort(row, port)
			supported[port] = speedsOf(row.Number("LinkSpeedSup"))
		}
	}
	for _, row := range db.Tables["SWITCHES"] {
		if node := nodes[mad.GUID(row.Number("NodeGUID"))]; node != nil && node.Switch && row.Text("ENP0") != "" {
			node.EnhancedPort0 = new(row.Number("ENP0") == 1)
		}
	}
	for _, row := range db.Tables["LINKS"] {
		near, far := portAt(row, "NodeGuid1", "PortNum1"), portAt(row, "NodeGuid2", "PortNum2")
		if near == nil || far == nil || near.Number == 0 || far.Number == 0 {
			continue
		}
		if err := p.join(row.Line, near, far, far.Width, far.Speed); err != nil {
			return nil, err
		}
		far.listed, near.BestSpeed = true, (supported[near] & supported[far]).Fastest()
	}
	if len(p.Warnings) == 0 {
		p.markUnanswered(func(*Node) bool { return true })
	}
	_, err = p.finish()
	return db, err
}

func (p *parser) readTables(db *Database, content string) {
	var columns []string
	for line := range strings.Lines(content) {
		p.line++
		line = strings.TrimSpace(line)
		// A spreadsheet fills up short rows with commas.
		mark := strings.Trim(line, `,"`)
		name, starts := strings.CutPrefix(mark, "START_")
		table, isUsed := usedTables[db.Unfinished]
		switch {
		case starts && !strings.Contains(name, ","):
			if db.Unfinished != "" {
				p.warn(p.line, "the table %.40q above has no end, so its name may be garbled", db.Unfinished)
			}
			db.Unfinished, columns = name, nil
		case mark == "END_"+db.Unfinished:
			db.Unfinished = ""
		case db.Unfinished == "" && strings.HasPrefix(mark, "END_"):
			p.warn(p.line, "this table has no start, and is passed over")
		case !isUsed || mark == "" || line[0] == '#':
		case columns == nil:
			columns = p.readColumns(line, table)
		default:
			fields := splitFields(line)
			if table.hasGarbledNumber(columns, fields) {
				p.warn(p.line, "this row of %s has a garbled number, and is passed over", db.Unfinished)
			} else if len(fields) == len(columns) {
				db.Tables[db.Unfinished] = append(db.Tables[db.Unfinished], Row{p.line, columns, fields})
			} else {
				p.warn(p.line, "this row of %s has %d fields for %d columns, and is passed over", db.Unfinished, len(fields), len(columns))
			}
		}
	}
	if db.Unfinished != "" {
		p.warn(p.line, "the file ends within the table %.40s, so it is cut short", db.Unfinished)
		rows := db.Tables[db.Unfinished]
		db.Tables[db.Unfinished] = rows[:max(len(rows)-1, 0)]
	}
}

// tableForm has the columns without which a table would be misread. Those hold numbers, and so do all others unless it has labels.
type tableForm struct {
	needed    []string
	hasLabels bool
}

// usedTables are those that a lab is built from. Others quote messages, in which the tool does not escape its commas.
var usedTables = map[string]tableForm{
	"RUN_INFO":                   {nil, true},
	"NODES":                      {[]string{"NodeGUID", "NumPorts", "NodeType", "VendorID", "DeviceID"}, false},
	"PORTS":                      {[]string{"NodeGUID", "PortGUID", "PortNum", "LID", "PortState", "LinkWidthActv", "LinkSpeedActv"}, false},
	"SWITCHES":                   {[]string{"NodeGUID"}, false},
	"LINKS":                      {[]string{"NodeGuid1", "PortNum1", "NodeGuid2", "PortNum2"}, false},
	"PM_INFO":                    {[]string{"PortGUID", "PortNumber"}, false},
	"PM_DELTA":                   {[]string{"PortGUID", "PortNumber"}, false},
	"PKEY":                       {[]string{"NodeGUID", "PortGUID", "PKey", "Membership"}, false},
	"SM_INFO":                    {[]string{"PortGUID", "SmState", "Priority"}, false},
	"TEMP_SENSING":               {[]string{"NodeGUID"}, true},
	"NODES_INFO":                 {[]string{"NodeGUID"}, true},
	"GENERAL_INFO_SMP":           {[]string{"NodeGUID"}, true},
	"SYSTEM_GENERAL_INFORMATION": {[]string{"NodeGUID"}, true},
	"CABLE_INFO":                 {[]string{"NodeGUID", "PortNum"}, true},
}

var columnName = text.Pattern(`^[\w .#/()[\]-]*$`)

func (p *parser) readColumns(line string, table tableForm) []string {
	columns := splitFields(line)
	for index, name := range columns {
		columns[index] = strings.TrimSpace(name)
		if !columnName().MatchString(name) {
			p.warn(p.line, "the name of the column %.40q is garbled, so it is passed over", name)
		}
	}
	p.checkColumns(p.line, columns, table.needed)
	return columns
}

func (p *parser) checkColumns(line int, columns, needed []string) {
	for _, name := range needed {
		if !hasColumn(columns, name) {
			p.warn(line, "this heading lacks %s, so the table gives less than it should", name)
		}
	}
}

func hasColumn(columns []string, name string) bool {
	return slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
}

// hasGarbledNumber finds one that would read as 0. A word such as N/A or ERR stands where the tool has no value.
func (t tableForm) hasGarbledNumber(columns, fields []string) bool {
	for index, field := range fields[:min(len(fields), len(columns))] {
		name := columns[index]
		isVersion := strings.HasSuffix(name, "Major") || strings.HasSuffix(name, "Minor")
		if name == "NodeDesc" || t.hasLabels && !isVersion && !hasColumn(t.needed, name) {
			continue
		}
		field = strings.TrimPrefix(strings.TrimSpace(field), "-")
		if field != "" && !unicode.IsLetter(rune(field[0])) && strings.Trim(field, "0123456789abcdefABCDEFx.") != "" {
			return true
		}
	}
	return false
}

func splitFields(line string) []string {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, ",")
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.LazyQuotes = true
	fields, _ := reader.Read() // a row without fields is reported
	return fields
}

func (p *parser) readNodes(rows []Row) (map[mad.GUID]*Node, error) {
	nodes := map[mad.GUID]*Node{}
	for _, row := range rows {
		kind, ports := mad.NodeType(row.Number("NodeType")), row.Number("NumPorts")
		node := &Node{
			Line: row.Line, GUID: mad.GUID(row.Number("NodeGUID")), SystemGUID: mad.GUID(row.Number("SystemImageGUID")),
			Switch: kind == mad.NodeSwitch, Router: kind == mad.NodeRouter, PortCount: int(ports), recorded: true,
			VendorID: uint32(row.Number("VendorID")) & 0xffffff, DeviceID: uint16(row.Number("DeviceID")), hasVendorID: true, hasDeviceID: true,
		}
		if node.GUID == 0 || ports < 1 || ports > maxPorts {
			p.warn(row.Line, "this node needs a NodeGUID, and NumPorts from 1 to %d; it is passed over", maxPorts)
			continue
		}
		node.ID, nodes[node.GUID] = node.guidID(), node
		p.describe(row.Line, node, row.Text("NodeDesc"), true)
		if err := p.add(node); err != nil {
			return nil, err
		}
		// The tool lists first the node that it ran on.
		p.Origin, p.OriginPort = cmp.Or(p.Origin, node.GUID), cmp.Or(p.OriginPort, mad.GUID(row.Number("PortGUID")))
	}
	return nodes, nil
}

func (p *parser) readPort(row Row, port *Port) {
	port.State = min(mad.PortState(row.Number("PortState")), mad.PortActive)
	port.Disabled = port.Number != 0 && mad.PhysState(row.Number("PortPhyState")) == mad.PhysDisabled
	if port.State > mad.PortDown && port.Number != 0 {
		port.Width, port.Speed = mad.Width(row.Number("LinkWidthActv")&0x1f).Widest(), speedsOf(row.Number("LinkSpeedActv")).Fastest()
	}
	if !port.Node.Switch {
		port.GUID = mad.GUID(row.Number("PortGuid"))
	}
	if port.EndPort() == port {
		p.address(row.Line, port, row.Number("LID"), true)
		port.LMC = uint8(row.Number("LMC") & 7)
	}
}

// speedsOf decodes ibdiagnet's mask, which has a byte each for PortInfo's speeds, its extended speeds and FDR10. What is above counts as NDR.
func speedsOf(mask uint64) mad.Speed {
	speeds := mad.Speed(mask)&mad.BaseSpeeds | mad.ExtendedSpeed(uint8(mask>>8)&0xf)
	if mask&(1<<16) != 0 {
		speeds |= mad.FDR10
	}
	if mask>>24 != 0 {
		speeds |= mad.NDR
	}
	return speeds
}

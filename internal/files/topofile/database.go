package topofile

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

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
	p := &parser{Graph: &Graph{source: source}, byID: map[string]*Node{}}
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
		switch {
		case starts && !strings.Contains(name, ","):
			db.Unfinished, columns = name, nil
		case mark == "END_"+db.Unfinished:
			db.Unfinished = ""
		case db.Unfinished == "" || mark == "" || line[0] == '#':
		case columns == nil:
			for _, name := range splitFields(line) {
				columns = append(columns, strings.TrimSpace(name))
			}
		default:
			fields := splitFields(line)
			if usedTables[db.Unfinished] && hasGarbledNumber(columns, fields) {
				p.warn(p.line, "this row of %s has a garbled number, and is passed over", db.Unfinished)
			} else if len(fields) == len(columns) {
				db.Tables[db.Unfinished] = append(db.Tables[db.Unfinished], Row{p.line, columns, fields})
			} else if usedTables[db.Unfinished] {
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

// usedTables are those that a lab is built from. Others quote messages, in which the tool does not escape its commas.
var usedTables = map[string]bool{"NODES": true, "PORTS": true, "LINKS": true, "PM_INFO": true, "PM_DELTA": true, "PKEY": true, "SM_INFO": true}

// hasGarbledNumber is for the used tables, in which a description is the only text. Such a number would read as 0.
func hasGarbledNumber(columns, fields []string) bool {
	for index, field := range fields[:min(len(fields), len(columns))] {
		if columns[index] != "NodeDesc" && field != "" && isDigit(field[0]) && strings.Trim(field, "0123456789abcdefABCDEFx. ") != "" {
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

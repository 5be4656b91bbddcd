package topofile

import (
	"cmp"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The net_dump of ibdiagnet2 has a table for each switch. A row names a far port by the label on its panel.
var (
	netDumpHeading = text.Pattern(`^"(.*)", [^,]*, 0x([0-9a-fA-F]{16}), LID (\d+)$`)
	netDumpColumns = text.Pattern(`(?m)^\s*(# +: .*Neighbor Description)`)
)

type labelledPort struct {
	node  mad.GUID
	label string
}

// ParseNetDump reads the net_dump of ibdiagnet2.
func ParseNetDump(source, listing string) (*Graph, error) {
	p := newParser(source)
	var columns []string
	if found := netDumpColumns().FindStringSubmatchIndex(listing); found != nil {
		columns = splitColumns(listing[found[2]:found[3]], -1)
		p.checkColumns(1+strings.Count(listing[:found[2]], "\n"), columns, []string{"PhysSta", "LWA", "LSA", "NLID"})
	}
	var heading rowEnd
	var farLabels []string
	numbers, switches := map[labelledPort]int{}, map[mad.GUID]bool{}
	isData := func(line string) bool { return line[0] == '"' || strings.Contains(line, " : ") }
	err := p.eachListed(listing, "a net_dump", isData, func(line string) error {
		if line[0] == '"' {
			heading = rowEnd{}
			parts := netDumpHeading().FindStringSubmatch(line)
			if parts == nil {
				return errGarbled
			}
			heading = rowEnd{isSwitch: true, description: parts[1], guid: mad.GUID(number(parts[2], 16)), lid: number(parts[3], 10)}
			switches[heading.guid] = true
			return nil
		}
		fields := Row{Columns: columns, Fields: splitColumns(line, len(columns))}
		if len(fields.Fields) != len(columns) || heading.guid == 0 {
			return errGarbled
		}
		row, err := p.readNetDumpRow(fields, heading)
		if err != nil {
			return err
		}
		numbers[labelledPort{heading.guid, fields.Text("#")}] = row.ends[0].number
		p.rows, farLabels = append(p.rows, row), append(farLabels, fields.Text("N#"))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for index, label := range farLabels {
		row := &p.rows[index]
		if len(row.ends) < 2 {
			continue
		}
		far := &row.ends[1]
		far.isSwitch, far.number = switches[far.guid], numbers[labelledPort{far.guid, label}]
		// An adapter's label is its port's number, or its place on the PCI bus and then that number.
		if !far.isSwitch && (!strings.Contains(label, "/") || strings.Contains(label, "F")) {
			far.number, _ = p.portNumber(label[strings.LastIndexByte(label, '/')+1:])
		}
		if far.number == 0 {
			p.warn(row.line, "%s has no row for its port %.20q, so this link is left out; the file may be cut short", far.guid, label)
			row.ends, row.state = row.ends[:1], 0
		}
	}
	if err := p.joinRows(); err != nil {
		return nil, err
	}
	p.markUnanswered(func(*Node) bool { return true })
	return p.finish()
}

func splitColumns(line string, count int) []string {
	fields := strings.SplitN(line, ":", count)
	for index, field := range fields {
		fields[index] = strings.TrimSpace(field)
	}
	return fields
}

func (p *parser) readNetDumpRow(fields Row, near rowEnd) (row portsRow, err error) {
	near.number, err = p.portNumber(cmp.Or(fields.Text("IB#"), fields.Text("#")))
	row = portsRow{line: p.line, ends: []rowEnd{near}, state: stateNamed[fields.Text("Sta")], disabled: strings.HasPrefix(fields.Text("PhysSta"), "DIS")}
	if err != nil || row.state == 0 {
		return row, errGarbled
	}
	if row.state != mad.PortDown {
		row.width, row.speed = p.readListedRate(fields.Text("LWA"), fields.Text("LSA"))
	}
	if written := fields.Text("Neighbor Guid"); strings.Trim(written, "0x") != "" {
		guid := mad.GUID(fields.Number("Neighbor Guid"))
		description, _, whole := cutQuoted(fields.Text("Neighbor Description"))
		if !whole || guid == 0 {
			return row, errGarbled
		}
		row.ends = append(row.ends, rowEnd{guid: guid, lid: fields.Number("NLID"), description: description})
	}
	return row, nil
}

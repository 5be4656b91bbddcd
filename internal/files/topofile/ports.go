package topofile

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The output of ibnetdiscover -p has a row for each port, with port GUIDs but no node GUIDs.
const portsEnd = `(CA|SW|RT)\s+(\d+)\s+(\d+)\s+0x([0-9a-fA-F]{1,16})`

var (
	portsStart  = text.Pattern(`^(?:CA|SW|RT)\s+\d+\s+\d+\s+0x`)
	portsLinked = text.Pattern(`^` + portsEnd + `\s+(?:(\S+)[xX]|\?+)\s+(\S+)\s+-\s+` + portsEnd + `\s*\(\s*'(.*?)'\s+-\s+'(.*)'\s*\)$`)
	portsIdle   = text.Pattern(`^` + portsEnd + `\s+[^'-]*'(.*)'$`)
)

func startsRow(line string) bool {
	return line != "" && strings.Contains("CSR", line[:1]) && portsStart().MatchString(line)
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", " – ", " - ")

type portsRow struct {
	line  int
	ends  []rowEnd
	width mad.Width
	speed mad.Speed
	// These are about the first end, and only iblinkinfo tells them.
	bestSpeed mad.Speed
	state     mad.PortState
	disabled  bool
}

type rowEnd struct {
	isSwitch, isRouter bool
	lid                uint64
	number             int
	guid               mad.GUID
	description        string
}

func (p *parser) readRow(line string) error {
	line = straightQuotes.Replace(line)
	row := portsRow{line: p.line}
	var err error
	addEnd := func(fields []string, description string) {
		port, failure := p.portNumber(fields[2])
		row.ends = append(row.ends, rowEnd{fields[0] == "SW", fields[0] == "RT", number(fields[1], 10), port, mad.GUID(number(fields[3], 16)), description})
		err = cmp.Or(err, failure)
	}
	if parts := portsLinked().FindStringSubmatch(line); parts != nil {
		addEnd(parts[1:5], parts[11])
		addEnd(parts[7:11], parts[12])
		if parts[5] != "" { // else the tool could not read the port
			row.width, row.speed = p.readRate(p.line, parts[5], parts[6])
		}
	} else if parts := portsIdle().FindStringSubmatch(line); parts == nil {
		return p.garbledAt(p.line, "this row of ibnetdiscover -p is cut short or garbled")
	} else if parts[3] != "0" {
		addEnd(parts[1:5], parts[5])
	}
	p.rows = append(p.rows, row)
	return err
}

func (p *parser) guidsInRows() map[mad.GUID]bool {
	used := map[mad.GUID]bool{}
	for _, row := range p.rows {
		for _, end := range row.ends {
			used[end.guid] = true
		}
	}
	return used
}

func (p *parser) joinRows() error {
	used, byPortGUID := p.guidsInRows(), map[mad.GUID]*Node{}
	for _, row := range p.rows {
		p.line = row.line
		var ports []*Port
		for _, end := range row.ends {
			node := byPortGUID[end.guid]
			if node == nil {
				var err error
				named := Node{Switch: end.isSwitch, Router: end.isRouter, GUID: end.nodeGUID(row.speed, used)}
				node, err = p.node(named.guidID())
				if err != nil {
					return err
				}
				byPortGUID[end.guid] = node
			}
			if node.Switch != end.isSwitch {
				return p.errorAt(p.line, "%s is a switch in one row and an adapter in another, on line %d", end.guid, node.Line)
			}
			if known := node.Mentioned(end.number); !end.isSwitch && known != nil && known.LID != 0 && end.lid != 0 && uint64(known.LID) != end.lid {
				var err error
				node, err = p.duplicateAdapter(end, known)
				if err != nil {
					return err
				}
			}
			port := node.port(end.number, p.line)
			if !end.isSwitch && node.GUID != 0 {
				port.GUID = end.guid
			}
			p.address(p.line, port, end.lid, false)
			p.describe(p.line, node, end.description, false)
			ports = append(ports, port)
		}
		if row.state != 0 {
			near := ports[0]
			near.State, near.Disabled, near.BestSpeed = row.state, row.disabled, row.bestSpeed
			if near.Peer == nil {
				near.Line = row.line
			}
		}
		if row.state != 0 && len(ports) == 1 && ports[0].Peer == nil {
			ports[0].Width, ports[0].Speed = row.width, row.speed
		}
		if len(ports) == 2 {
			if err := p.join(p.line, ports[0], ports[1], row.width, row.speed); err != nil {
				return err
			}
		}
	}
	return nil
}

// duplicateAdapter returns the node of an adapter that has another's port GUID, and a LID of its own.
func (p *parser) duplicateAdapter(end rowEnd, first *Port) (*Node, error) {
	id := fmt.Sprintf("%s with LID %d", end.guid, end.lid)
	if p.byID[id] == nil {
		p.warn(p.line, "%s has LID %d on line %d; the adapter with LID %d will get a GUID of its own", end.guid, first.LID, first.Line, end.lid)
	}
	return p.node(id)
}

// nodeGUID undoes the makers' numbering: up to FDR an adapter's ports count on
// from an even node GUID, and later each port is a node with the port's GUID.
func (e rowEnd) nodeGUID(speed mad.Speed, used map[mad.GUID]bool) mad.GUID {
	if base := e.guid - mad.GUID(e.number); !e.isSwitch && speed < mad.EDR && base%2 == 0 && !used[base] {
		return base
	}
	return e.guid
}

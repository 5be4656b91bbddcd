package topofile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// iblinkinfo prints a row for each port: under a heading for each node, or with -l with both ends' GUIDs in the row.
// The Perl version of OFED 1.x has no colon after Switch, lists no adapters, and gives no LID for a port without a link.
var (
	linkHeading = text.Pattern(`^(?:Switch:? 0x([0-9a-f]{16})|CA:|Router:) ?(.*?)(?: \(LT: *\d*\))?:$`)
	linkNear    = text.Pattern(`^(?:0x([0-9a-f]{16})\s+)?(?:"(.*)"\s+)?(?:\(LT: *\d*\)\s+)?(?:0x([0-9a-f]{16})\s+)?(?:(\d+)\s+)?(\d+)\[[ \d]*\]\s*$`)
	linkMiddle  = text.Pattern(`^\s*(?:(\d+)[xX]\s+([\d.]+) Gbps(?: \((FDR10)\))?|[^/]*?)\s*([A-Za-z]+)\s*/\s*([A-Za-z]+)\s*(?:\[.*\])?\)(?: \(HOQ:[^)]*\))?$`)
	linkFar     = text.Pattern(`^\s*(?:0x([0-9a-f]{16})\s+)?(\d+)\s+(\d+)\[[ \d]*\]\s+"(.*)"\s*\((.*)\)$`)
	linkNoFar   = text.Pattern(`^\s*(?:\[\s*\]\s+""\s*\(\s*\)|"Port not available")$`)
	couldBe     = text.Pattern(`Could be (?:([\d.]+) Gbps|(FDR10))`)
)

// madeUpGUIDs starts those of adapters that a listing shows only by their LIDs.
const madeUpGUIDs mad.GUID = 0x020000fffe000000

// ParseLinkInfo reads the output of iblinkinfo, with or without -l.
func ParseLinkInfo(source, listing string) (*Graph, error) {
	p := newParser(source)
	var heading *rowEnd
	err := p.eachListed(listing, "iblinkinfo", func(line string) bool {
		return strings.Contains(line, "==(") || strings.Contains(line, ")==>") || linkHeading().MatchString(line)
	}, func(line string) error {
		if parts := linkHeading().FindStringSubmatch(line); parts != nil {
			heading = &rowEnd{isSwitch: line[0] == 'S', isRouter: line[0] == 'R', guid: mad.GUID(number(parts[1], 16)), description: parts[2]}
			return nil
		}
		return p.readLinkRow(line, heading)
	})
	if err != nil {
		return nil, err
	}
	if heading == nil {
		p.tellSwitchesFromAdapters()
	}
	if err := p.findFarEnds(); err != nil {
		return nil, err
	}
	if err := p.joinRows(); err != nil {
		return nil, err
	}
	// An adapter has rows of its own since the tool lists any, and a switch always.
	listsAdapters := slices.ContainsFunc(p.rows, func(row portsRow) bool { return !row.ends[0].isSwitch })
	p.warnOfOneSidedLinks(func(node *Node) bool { return node.Switch || listsAdapters })
	if last := len(p.rows) - 1; last >= 0 && listsAdapters && !p.rows[last].ends[0].isSwitch {
		// The tool prints the node that it started from last.
		for _, node := range p.Nodes {
			if port := node.Mentioned(p.rows[last].ends[0].number); port != nil && port.GUID == p.rows[last].ends[0].guid {
				p.Origin, p.OriginPort = node.GUID, port.GUID
				p.markUnanswered(p.scannedPast(node))
			}
		}
	}
	return p.finish()
}

// scannedPast tells which switches a scan from a node has asked for all their neighbours. One with a limit
// of hops stops at the first node beyond the limit, so two nodes at one distance show that this is within it.
func (g *Graph) scannedPast(origin *Node) func(*Node) bool {
	distance, atDistance := map[*Node]int{origin: 0}, map[int]int{}
	for _, node := range reach(origin, g.noNodes(), func(*Port) bool { return true }) {
		atDistance[distance[node]]++
		for port := range node.Links {
			if _, seen := distance[port.Peer.Node]; !seen {
				distance[port.Peer.Node] = distance[node] + 1
			}
		}
	}
	return func(node *Node) bool { return atDistance[distance[node]+1] > 1 }
}

func (p *parser) readLinkRow(line string, heading *rowEnd) error {
	before, rest, _ := strings.Cut(line, "==(")
	between, after, _ := strings.Cut(rest, "==>")
	near, middle := linkNear().FindStringSubmatch(before), linkMiddle().FindStringSubmatch(between)
	if near == nil || middle == nil || stateNamed[middle[4]] == 0 {
		return errGarbled
	}
	end := rowEnd{description: strings.TrimLeft(near[2], " ")}
	if heading != nil {
		end = *heading
	}
	if heading != nil && heading.isSwitch && near[4] != "" {
		// Under a heading that was lost, rows would go to the switch above.
		heading.lid = cmp.Or(heading.lid, number(near[4], 10))
		if heading.lid != number(near[4], 10) || near[1] != "" {
			return errGarbled
		}
	}
	end.guid, end.lid = cmp.Or(mad.GUID(number(cmp.Or(near[3], near[1]), 16)), end.guid), number(near[4], 10)
	var err error
	end.number, err = p.portNumber(near[5])
	if err != nil || end.guid == 0 {
		return errGarbled
	}
	row := portsRow{line: p.line, ends: []rowEnd{end}, state: stateNamed[middle[4]], disabled: middle[5] == "Disabled"}
	if row.state != mad.PortDown {
		row.width, row.speed = p.readListedRate(middle[1]+"X", cmp.Or(middle[3], middle[2]))
	}
	if far := linkFar().FindStringSubmatch(after); far != nil {
		other := rowEnd{guid: mad.GUID(number(far[1], 16)), lid: number(far[2], 10), description: far[4]}
		other.number, err = p.portNumber(far[3])
		if err != nil {
			return err
		}
		if could := couldBe().FindStringSubmatch(far[5]); could != nil {
			row.bestSpeed = speedOfLane[could[1]+could[2]]
		} else if remark := strings.TrimSpace(far[5]); remark != "" && !strings.HasSuffix(remark, "X") {
			p.warn(p.line, "the remark %.40q names no width or speed, and is passed over", remark)
		}
		row.ends = append(row.ends, other)
		if row.state == mad.PortDown {
			row.state = 0 // the tool had no answer about this port, and knows the link from its other end
		}
	} else if !linkNoFar().MatchString(after) {
		return errGarbled
	}
	p.rows = append(p.rows, row)
	return nil
}

// tellSwitchesFromAdapters is for -l, which does not say. Only a switch has one GUID for several ports.
func (p *parser) tellSwitchesFromAdapters() {
	first, isSwitch := map[mad.GUID]int{}, map[mad.GUID]bool{}
	for _, row := range p.rows {
		for _, end := range row.ends {
			first[end.guid] = cmp.Or(first[end.guid], end.number)
			isSwitch[end.guid] = isSwitch[end.guid] || first[end.guid] != end.number || end.number > 4
		}
	}
	for _, row := range p.rows {
		for index, end := range row.ends {
			row.ends[index].isSwitch = isSwitch[end.guid]
		}
	}
}

// findFarEnds gives each far end its GUID, from the row of that port which leads back.
func (p *parser) findFarEnds() error {
	type label struct {
		lid         uint64
		number      int
		description string
	}
	labelOf := func(end rowEnd) label { return label{end.lid, end.number, strings.TrimSpace(end.description)} }
	own := map[[2]label][]rowEnd{}
	for _, row := range p.rows {
		if len(row.ends) == 2 {
			key := [2]label{labelOf(row.ends[0]), labelOf(row.ends[1])}
			own[key] = append(own[key], row.ends[0])
		}
	}
	switches := map[uint64]rowEnd{}
	for _, row := range p.rows {
		if end := row.ends[0]; end.isSwitch && end.lid != 0 {
			switches[end.lid] = end
		}
	}
	madeUp := 0
	for _, row := range p.rows {
		if len(row.ends) < 2 || row.ends[1].guid != 0 {
			continue
		}
		far := &row.ends[1]
		switch found := own[[2]label{labelOf(*far), labelOf(row.ends[0])}]; {
		case len(found) == 1:
			*far = found[0]
		case len(found) > 1:
			return p.errorAt(row.line, "several nodes have the LID %d and the description %.70q, so this link could lead to any; use iblinkinfo -l", far.lid, far.description)
		case switches[far.lid].guid != 0:
			far.guid, far.isSwitch = switches[far.lid].guid, true
		default:
			madeUp++
			if madeUp == 1 {
				p.warn(row.line, "the listing gives no GUID for %.70q, so it and its like get made-up ones", far.description)
			}
			far.isSwitch = far.number > 4 || !row.ends[0].isSwitch
			far.guid = madeUpGUIDs + mad.GUID(cmp.Or(far.lid, uint64(mad.LastUnicastLID)+uint64(madeUp))<<8)
			if !far.isSwitch {
				far.guid += mad.GUID(far.number)
			}
		}
	}
	return nil
}

package topofile

import (
	"cmp"
	"errors"
	"fmt"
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

var (
	speedOfLane = map[string]mad.Speed{
		"2.5": mad.SDR, "5": mad.DDR, "5.0": mad.DDR, "10": mad.QDR, "10.0": mad.QDR, "FDR10": mad.FDR10, "14": mad.FDR, "14.0625": mad.FDR,
		"25": mad.EDR, "25.78125": mad.EDR, "50": mad.HDR, "53.125": mad.HDR, "100": mad.NDR, "106.25": mad.NDR, "200": mad.NDR, "212.5": mad.NDR,
	}
	stateNamed = map[string]mad.PortState{
		"Down": mad.PortDown, "Init": mad.PortInit, "Initialize": mad.PortInit, "Armed": mad.PortArmed, "Active": mad.PortActive,
		"DWN": mad.PortDown, "DOWN": mad.PortDown, "INIT": mad.PortInit, "INI": mad.PortInit, "ARM": mad.PortArmed, "ACT": mad.PortActive,
	}
)

// madeUpGUIDs starts those of adapters that a listing shows only by their LIDs.
const madeUpGUIDs mad.GUID = 0x020000fffe000000

// ParseLinkInfo reads the output of iblinkinfo, with or without -l.
func ParseLinkInfo(source, listing string) (*Graph, error) {
	p := &parser{Graph: &Graph{source: source}, byID: map[string]*Node{}}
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

// markUnanswered notes the ports that are up with no node beyond them, on the switches that a scan is known to have gone past.
func (p *parser) markUnanswered(scanned func(*Node) bool) {
	for port := range p.Ports {
		port.Unanswered = port.Node.Switch && port.Number != 0 && port.Peer == nil && port.State > mad.PortDown && scanned(port.Node)
	}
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

// eachListed reads the lines of a listing. An odd line costs only itself, but a file in which a third are garbled is refused.
func (p *parser) eachListed(listing, tool string, isData func(string) bool, read func(string) error) error {
	var good int
	var garbled []int
	for line := range strings.Lines(listing) {
		p.line++
		line = strings.TrimSpace(line)
		switch {
		case len(line) > maxLine:
			return p.errorAt(p.line, "the line is longer than %d bytes", maxLine)
		case line == "" || line[0] == '#' || text.IsPrompt(line):
		case !isData(line):
			if good > 0 {
				p.warn(p.line, "the text that starts with %.30q is no part of the listing, and is passed over", line)
			}
		case read(line) == nil:
			good++
		default:
			garbled = append(garbled, p.line)
			p.warn(p.line, "this line of %s is cut short or garbled, and is passed over", tool)
		}
	}
	if len(garbled) > 1 && 2*len(garbled) > good || len(garbled) > 0 && len(garbled) >= good {
		return p.errorAt(garbled[0], "this line of %s is cut short, wrapped or garbled, and so are %d more; get the file as the tool wrote it", tool, len(garbled)-1)
	}
	return nil
}

func (p *parser) finish() (*Graph, error) {
	if len(p.Nodes) == 0 {
		return nil, fmt.Errorf("%s: the listing has no nodes", p.source)
	}
	return p.Graph, p.check()
}

// readListedRate takes a width such as 4X, and a lane's Gb/s if the listing has that.
func (p *parser) readListedRate(lanes, perLane string) (width mad.Width, speed mad.Speed) {
	speed = speedOfLane[perLane]
	if width.UnmarshalText([]byte(lanes)) != nil || speed == 0 && perLane != "" {
		p.warn(p.line, "this rate is garbled or not known, so the link will do the best that its ends can")
	}
	return width, speed
}

var errGarbled = errors.New("garbled")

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

// warnOfOneSidedLinks notices a listing that has lost its start or its end.
func (p *parser) warnOfOneSidedLinks(listsItself func(*Node) bool) {
	for port := range p.Ports {
		if port.Peer != nil && !port.listed && listsItself(port.Node) {
			p.warn(port.Line, "%s does not list this link from its own side; the listing is of a part of the fabric, or cut short", port)
			return
		}
	}
}

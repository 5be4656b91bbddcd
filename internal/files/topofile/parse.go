package topofile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var (
	// In a net file, the far port is 1 unless given.
	shortLink  = text.Pattern(`^\[(\d+)\]\s*"([^"]+)"((?:\s+\w=\w+)*)\s*(?:#.*)?$`)
	switchTail = text.Pattern(`(?:^|\s)(?:(base|enhanced)\s+)?port\s+0\s+lid\s+(\d+)(?:\s+lmc\s+([0-7]))?`)
	rateWord   = text.Pattern(`^(\d+)[xX](\S*)$`)
	originLine = text.Pattern(`^#\s*Initiated from node ([0-9a-fA-F]+)(?: port ([0-9a-fA-F]{16}))?`)
)

// IsDump reports whether a text has a line that only a dump has.
func IsDump(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		line = line[:min(len(line), maxLine)]
		if _, isRecord := splitRecord(line); isRecord || startsRow(line) {
			return true
		}
	}
	return false
}

var prefixedRecord = text.Pattern(`(?m)^[^#\n]*\S[ \t]+(?:Switch|Ca)\s+\d+\s+"[SH]-[0-9a-f]{16}"`)

// IsPrefixed reports a dump whose lines all have something in front, as after pdsh or in a quoted mail.
func IsPrefixed(text string) bool {
	return prefixedRecord().MatchString(text[:min(len(text), 4*maxLine)])
}

type parser struct {
	*Graph
	line int
	byID map[string]*Node
	// current is the record being read, and next holds the fields that precede a record.
	current *Node
	next    Node
	// bracketed is the GUID in brackets in the last field, or 0.
	bracketed mad.GUID
	rows      []portsRow
	// oddRates holds those that have had their warning.
	oddRates map[string]bool
	rates    map[string]knownRate
	ibsim    ibsimState
}

// Parse reads a dump that has been through SeparateStreams.
// Wrapped lines are joined where only one reading fits. Prompts and progress reports are passed over.
// So are a few garbled lines of a tool's output, each with a warning. A file that was written by hand is refused for one, as its author can mend it.
func Parse(source, dump string) (*Graph, error) {
	outline := &Graph{source: source}
	graph, first := outline.parse(dump)
	for err := first; err != nil; {
		garbled, isGarbled := errors.AsType[garbledError](err)
		if !isGarbled || len(outline.Warnings) >= mostGarbled(dump) {
			return nil, first
		}
		outline.Warnings = append(outline.Warnings, garbled.Error()+" (the line is passed over)")
		outline.Partial, dump = true, withoutLine(dump, garbled.line)
		graph, err = outline.parse(dump)
	}
	return graph, nil
}

// parse starts from the warnings that the graph has, and leaves it as it is.
func (g *Graph) parse(dump string) (*Graph, error) {
	outline := &Graph{source: g.source, Warnings: slices.Clone(g.Warnings)}
	lines, err := outline.splitLines(dump)
	if err != nil {
		return nil, err
	}
	glues, wrapped, err := outline.gluesFor(lines)
	if err == nil {
		err = outline.checkStrayText(lines, wrapped)
	}
	if err != nil {
		return nil, err
	}
	var found *Graph
	for _, glue := range glues {
		graph := &Graph{source: g.source, Warnings: slices.Clone(outline.Warnings), Partial: g.Partial, wrapped: wrapped}
		if failure := graph.read(lines, glue); failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		if found != nil {
			return found, found.sameDescriptions(graph)
		}
		found = graph
	}
	if found == nil {
		return nil, err
	}
	return found, nil
}

// sameDescriptions compares two readings of a wrapped dump, which can differ in nothing else.
func (g *Graph) sameDescriptions(other *Graph) error {
	for index, node := range g.Nodes {
		if theirs := other.Nodes[index].description(); node.description() != theirs {
			return g.errorAt(node.Line, wrappedDescription, node.description(), theirs)
		}
	}
	return nil
}

const wrappedDescription = "the dump is wrapped, and this node's description could be %.70q or %.70q; join its lines, or get it as an attachment"

func (g *Graph) read(lines []dumpLine, glue string) error {
	p := parser{Graph: g, byID: make(map[string]*Node, len(lines)/8), oddRates: map[string]bool{}, rates: map[string]knownRate{}, ibsim: newIbsimState()}
	for _, line := range lines {
		p.line = line.number
		if err := p.readLine(line.kind, line.join(glue)); err != nil {
			return err
		}
	}
	if len(p.rows) > 0 && len(p.Nodes) > 0 {
		return p.errorAt(p.rows[0].line, "this line is from ibnetdiscover -p, and line %d from its usual format; keep one dump in a file", p.Nodes[0].Line)
	}
	p.warnOfGaps()
	p.ibsim.giveGUIDs(p.Nodes)
	if err := p.joinRows(); err != nil {
		return err
	}
	if len(p.Nodes) == 0 {
		return fmt.Errorf("%s: the dump has no nodes", g.source)
	}
	return cmp.Or(g.misjoined, g.check())
}

func (p *parser) readLine(kind lineKind, line string) error {
	switch kind {
	case commentLine:
		if parts := originLine().FindStringSubmatch(line); parts != nil {
			p.OriginPort = mad.GUID(number(parts[2], 16))
			return p.hex(parts[1], 64, func(value uint64) { p.Origin = mad.GUID(value) })
		}
	case linkData:
		if fields, ok := splitLink(line); ok && !p.isGarbled(fields.peer, fields.comment) {
			return p.readLink(fields)
		}
		if parts := shortLink().FindStringSubmatch(line); parts != nil && !isGUIDName(parts[2]) && !p.isGarbled(parts[2], "") {
			return p.readLink(linkFields{nearPort: parts[1], peer: parts[2], farPort: "1", options: parts[3]})
		}
		return p.garbledAt(p.line, `this link is cut short or garbled; it should read [port] "node"[port]`)
	case recordData:
		return p.readRecord(line)
	case rowData:
		return p.readRow(line)
	case fieldData:
		id, _ := splitID(line)
		if id.rest != "" && !spaces[id.rest[0]] && id.rest[0] != '#' {
			return p.garbledAt(p.line, "this %s is garbled", id.key)
		}
		p.bracketed = mad.GUID(number(id.bracketed, 16))
		return p.readField(id.key, id.value)
	case ibsimData:
		p.readIbsimLine(line)
	}
	return nil
}

func (p *parser) hex(text string, bits int, store func(uint64)) error {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, bits)
	if err != nil {
		return p.garbledAt(p.line, "%.40q is not a number of up to %d hex digits", text, bits/4)
	}
	store(value)
	return nil
}

func (p *parser) readField(key, value string) error {
	p.current = nil
	switch key {
	case "vendid":
		return p.hex(value, 24, func(value uint64) { p.next.VendorID, p.next.hasVendorID = uint32(value), true })
	case "devid":
		return p.hex(value, 16, func(value uint64) { p.next.DeviceID, p.next.hasDeviceID = uint16(value), true })
	case "sysimgguid":
		return p.hex(value, 64, func(value uint64) { p.next.SystemGUID = mad.GUID(value) })
	default:
		return p.hex(value, 64, func(value uint64) { p.next.GUID = mad.GUID(value) })
	}
}

func (p *parser) node(id string) (*Node, error) {
	if node := p.byID[id]; node != nil {
		return node, nil
	}
	node := &Node{Line: p.line, ID: id}
	if guid, found := guidIn(id); found {
		node.GUID, node.Switch, node.Router = guid, id[0] == 'S', id[0] == 'R'
	}
	p.byID[id] = node
	return node, p.add(node)
}

// number reads digits that a pattern has matched. Too many give the largest value.
func number(digits string, base int) uint64 {
	if digits == "" {
		return 0
	}
	value, _ := strconv.ParseUint(digits, base, 64)
	return value
}

func (p *parser) portNumber(digits string) (int, error) {
	if value := number(digits, 10); value >= 1 && value <= maxPorts {
		return int(value), nil
	}
	return 0, p.garbledAt(p.line, "ports count from 1 to %d, and this is %.20s", maxPorts, digits)
}

func (p *parser) readRecord(line string) error {
	record, _ := splitRecord(line)
	if record.name == "" || p.isGarbled(record.name, record.comment) {
		return p.garbledAt(p.line, `this record is cut short or garbled; it should read Switch 24 "name"`)
	}
	node, err := p.node(record.name)
	if err != nil {
		return err
	}
	isSwitch, comment := strings.EqualFold(record.kind, "Switch"), record.comment
	node.grouped = isSwitch && node.GUID != 0 && !node.Switch && strings.HasSuffix(comment, "port 0 lid 0 lmc 0")
	if node.grouped {
		isSwitch = false
	}
	switch {
	case node.recorded:
		return p.errorAt(p.line, "%.70q already has a record on line %d; keep one dump in a file", node.ID, node.Line)
	case node.GUID != 0 && node.Switch != isSwitch:
		return p.errorAt(p.line, "the name %.70q does not go with a record of type %s", node.ID, record.kind)
	case node.GUID != 0 && node.GUID == p.bracketed:
		p.next.GUID = node.GUID // ibdiagnet2 has a director's system GUID in front of the brackets
	case node.GUID != 0 && p.next.GUID != 0 && node.GUID != p.next.GUID:
		p.warn(p.line, "%.70q has the GUID %s above, which it will keep", node.ID, p.next.GUID)
	}
	node.Line, node.Switch, node.Router, node.recorded = p.line, isSwitch, strings.EqualFold(record.kind, "Rt") || node.grouped && node.Router, true
	node.GUID, node.SystemGUID, node.VendorID, node.DeviceID = cmp.Or(p.next.GUID, node.GUID), p.next.SystemGUID, p.next.VendorID, p.next.DeviceID
	node.hasVendorID, node.hasDeviceID = p.next.hasVendorID, p.next.hasDeviceID
	p.current, p.next = node, Node{}
	if node.GUID == 0 && isGUIDName(node.ID) {
		p.warn(p.line, "%.70q has the GUID 0, which no node can have; it will get one of its own", node.ID)
	}
	description, tail, quoted := cutQuoted(comment)
	if isSwitch {
		tail = p.readPort0(node, tail)
	}
	if quoted && isSwitch && node.hasVendorID && strings.TrimSpace(tail) != "" {
		p.warn(p.line, "%.40q is garbled, so the kind of this switch's port 0 is not known", strings.TrimSpace(tail))
	}
	switch {
	case quoted:
		p.describe(p.line, node, description, true)
	case !isGUIDName(node.ID):
		p.describe(p.line, node, node.ID, true)
	case tail != "": // the oldest dumps do not quote
		p.describe(p.line, node, strings.TrimSpace(tail), true)
	}
	node.PortCount, err = p.portNumber(record.ports)
	p.ibsim.count(node)
	return err
}

// readPort0 returns what stands before a switch's own address.
func (p *parser) readPort0(node *Node, tail string) string {
	found := switchTail().FindStringSubmatch(tail)
	if found == nil {
		return tail
	}
	if found[1] != "" {
		node.EnhancedPort0 = new(found[1] == "enhanced")
	}
	own := node.port(0, p.line)
	p.address(p.line, own, number(found[2], 10), true)
	own.LMC = uint8(number(found[3], 10))
	return tail[:strings.Index(tail, found[0])]
}

// cutQuoted returns what lies between the first and the last quote, since descriptions are not escaped, and what follows.
func cutQuoted(text string) (quoted, after string, found bool) {
	first, last := strings.IndexByte(text, '"'), strings.LastIndexByte(text, '"')
	if first == last {
		return "", text, false
	}
	return text[first+1 : last], text[last+1:], true
}

func (p *parser) readLink(fields linkFields) error {
	if p.current == nil && p.Partial {
		if p.next.GUID != 0 {
			p.warn(p.line, "the links from here on have lost their record, and are known only from their other ends")
		}
		p.next = Node{}
		return nil
	}
	if p.current == nil {
		return p.garbledAt(p.line, "this link belongs to no node: the Switch or Ca line above it is missing")
	}
	nearNumber, errNear := p.portNumber(fields.nearPort)
	farNumber, errFar := p.portNumber(fields.farPort)
	peer, errPeer := p.node(fields.peer)
	if err := cmp.Or(errNear, errFar, errPeer); err != nil {
		return err
	}
	near, far, comment := p.current.port(nearNumber, p.line), peer.port(farNumber, p.line), fields.comment
	if err := cmp.Or(p.readPortGUID(near, fields.nearGUID), p.readPortGUID(far, fields.farGUID)); err != nil {
		return err
	}
	if lid, lmc, after := cutOwnAddress(comment); lid != "" && !p.current.Switch {
		p.address(p.line, near, number(lid, 10), true)
		near.LMC, comment = uint8(number(lmc, 10)), after
	}
	description, tail, quoted := cutQuoted(comment)
	if quoted {
		p.describe(p.line, peer, description, false)
	}
	width, speed := p.readIbsimRate(fields.options)
	previous := ""
	for word := range strings.FieldsSeq(tail) {
		if previous == "lid" && quoted && peer.GUID != 0 {
			p.address(p.line, far, number(word, 10), false)
		}
		if rate := p.rateOf(word); rate.isRate {
			width, speed = rate.width, rate.speed
		}
		previous = word
	}
	return p.join(p.line, near, far, width, speed)
}

// knownRate is what a word in a link's comment, such as 4xDDR, has turned out to mean.
type knownRate struct {
	isRate bool
	width  mad.Width
	speed  mad.Speed
}

// rateOf reads each word only once, since a large dump repeats a few of them on every line.
func (p *parser) rateOf(word string) knownRate {
	if rest := cursor(word); p.current.grouped || rest.take(digitBytes) == "" || rest == "" {
		return knownRate{}
	}
	rate, known := p.rates[word]
	if known {
		return rate
	}
	if parts := rateWord().FindStringSubmatch(word); parts != nil {
		rate.isRate = true
		rate.width, rate.speed = p.readRate(p.line, parts[1], parts[2])
		p.rates[word] = rate
	}
	return rate
}

func (p *parser) readPortGUID(port *Port, digits string) error {
	if digits == "" || port.Node.Switch { // for a switch, ibdiagnet2 puts the panel's label there
		return nil
	}
	return p.hex(digits, 64, func(value uint64) {
		if port.GUID != 0 && port.GUID != mad.GUID(value) {
			p.warn(p.line, "%s has the GUID %s here and %s earlier, which it will keep", port, mad.GUID(value), port.GUID)
		}
		port.GUID = cmp.Or(port.GUID, mad.GUID(value))
	})
}

func (p *parser) readRate(line int, lanes, name string) (width mad.Width, speed mad.Speed) {
	outcome := ""
	if width.UnmarshalText([]byte(lanes+"X")) != nil || speed.UnmarshalText([]byte(name)) != nil {
		outcome = "do the best that their ends can"
	}
	if width != 0 && strings.EqualFold(name, "XDR") {
		speed, outcome = mad.NDR, "run at NDR"
	}
	if rate := lanes + "x" + name; outcome != "" && !p.oddRates[rate] {
		p.oddRates[rate] = true
		p.warn(line, "%.20q is not a rate from 1xSDR to 12xNDR; links that have it will %s", rate, outcome)
	}
	return width, speed.Fastest()
}

// warnOfGaps reports what a dump that was cut short or edited has lost.
func (p *parser) warnOfGaps() {
	lost := 0
	for _, node := range p.Nodes {
		if !node.recorded {
			lost++
		}
	}
	if lost > 1 { // the cause comes first, since its effects can use up the warnings
		p.warn(p.line, "the dump ends without the records of %d of its %d nodes; it is cut short, or of a part of the fabric", lost, len(p.Nodes))
	}
	for _, node := range p.Nodes {
		if !node.recorded {
			p.warn(node.Line, "%.70q has no record of its own; it is made from what its neighbours say", node.ID)
			p.Partial = true
			node.Switch = node.Switch || node.GUID == 0 && len(slices.Collect(node.Ports)) > 2
			continue
		}
		for port := range node.Links {
			if !port.listed {
				p.warn(port.Line, "the record of %.70q on line %d does not list this link; it is kept", node.ID, node.Line)
			}
		}
	}
}

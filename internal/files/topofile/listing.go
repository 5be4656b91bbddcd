package topofile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// A listing has a line for each port or link: the output of iblinkinfo, and ibdiagnet's files.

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

var errGarbled = errors.New("garbled")

func newParser(source string) *parser {
	return &parser{Graph: &Graph{source: source}, byID: map[string]*Node{}}
}

// markUnanswered notes the ports that are up with no node beyond them, on the switches that a scan is known to have gone past.
func (p *parser) markUnanswered(scanned func(*Node) bool) {
	for port := range p.Ports {
		port.Unanswered = port.Node.Switch && port.Number != 0 && port.Peer == nil && port.State > mad.PortDown && scanned(port.Node)
	}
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

// warnOfOneSidedLinks notices a listing that has lost its start or its end.
func (p *parser) warnOfOneSidedLinks(listsItself func(*Node) bool) {
	for port := range p.Ports {
		if port.Peer != nil && !port.listed && listsItself(port.Node) {
			p.warn(port.Line, "%s does not list this link from its own side; the listing is of a part of the fabric, or cut short", port)
			return
		}
	}
}

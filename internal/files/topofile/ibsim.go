package topofile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var (
	ibsimDefault = text.Pattern(`^(width|speed|extspeed)\s*=\s*(\w*)`)
	ibsimOption  = text.Pattern(`(?:^|[\s\]])([wse])=\s*(\w*)`)
	ibsimOrder   = text.Pattern(`^(?:(include|do)\s|(module)\s*=|(@)\[|(?:switch|h?ca|rt)(guid)s?\s*\+)`)
	// ibsimLanes overrule the bit mask, since ibsim's examples give widths as lanes.
	ibsimLanes = map[uint64]mad.Width{4: mad.Width4X, 8: mad.Width8X}
)

// ibsimState is what a net file hands on from one record to the next.
type ibsimState struct {
	defaults ibsimRate
	// nextGUID is for switches under true, and for adapters under false.
	nextGUID map[bool]mad.GUID
	counted  map[*Node]mad.GUID
}

func newIbsimState() ibsimState {
	return ibsimState{nextGUID: map[bool]mad.GUID{true: 0x200000, false: 0x100000}, counted: map[*Node]mad.GUID{}}
}

// ibsimRate is the best that a port is enabled for.
type ibsimRate struct {
	width           mad.Width
	speed, extended mad.Speed
}

// set reads a width, speed or extended speed, which are the bit masks of PortInfo.
func (r *ibsimRate) set(letter byte, digits string) (valid bool) {
	mask, err := strconv.ParseUint(digits, 0, 8)
	switch {
	case err != nil:
		return false
	case letter == 'w' && ibsimLanes[mask] != 0:
		r.width = ibsimLanes[mask]
	case letter == 'w' && mask >= 1 && mask <= 31:
		r.width = mad.Width(mask).Widest()
	case letter == 's' && mask == 0:
		r.speed = mad.QDR
	case letter == 's' && mask <= uint64(mad.BaseSpeeds):
		r.speed = mad.Speed(mask).Fastest()
	case letter == 'e' && mask <= 15:
		r.extended = (mad.Speed(mask) * mad.FDR).Fastest()
	default:
		return false
	}
	return true
}

// readIbsimLine reads the lines that only a net file has.
func (p *parser) readIbsimLine(line string) {
	if parts := ibsimDefault().FindStringSubmatch(line); parts != nil {
		p.readIbsimSetting(&p.ibsim.defaults, parts[1], parts[2])
		return
	}
	parts := ibsimOrder().FindStringSubmatch(line)
	p.warn(p.line, "ibsim's %s lines are not followed", strings.Replace(strings.Join(parts[1:], ""), "guid", "relative GUID", 1))
}

func (p *parser) readIbsimSetting(rate *ibsimRate, key, digits string) {
	if !rate.set(key[0], digits) {
		p.warn(p.line, "%s=%.20s is none of ibsim's widths or speeds, and is passed over", key, digits)
	}
}

// readIbsimRate reads the options after a link's far port.
func (p *parser) readIbsimRate(options string) (mad.Width, mad.Speed) {
	rate := p.ibsim.defaults
	if strings.Contains(options, "=") {
		for _, option := range ibsimOption().FindAllStringSubmatch(options, -1) {
			p.readIbsimSetting(&rate, option[1], option[2])
		}
	}
	return rate.width, max(rate.speed, rate.extended)
}

// count follows ibsim in numbering the nodes that have no GUID, on from the last that has one.
func (s *ibsimState) count(node *Node) {
	if node.Router {
		return
	}
	guid := node.GUID
	if guid == 0 {
		guid = s.nextGUID[node.Switch]
		s.counted[node] = guid
	}
	guid++
	if !node.Switch {
		guid += mad.GUID(node.PortCount)
	}
	s.nextGUID[node.Switch] = guid
}

// giveGUIDs leaves to the factory a node whose numbers another has taken.
func (s *ibsimState) giveGUIDs(nodes []*Node) {
	if len(s.counted) == 0 {
		return
	}
	taken := map[mad.GUID]bool{}
	claim := func(node *Node, first mad.GUID) (free bool) {
		guids := []mad.GUID{first}
		for port := range node.Links {
			guids = append(guids, port.ownGUID(first))
		}
		free = !slices.ContainsFunc(guids, func(guid mad.GUID) bool { return taken[guid] })
		for _, guid := range guids {
			taken[guid] = true
		}
		return free
	}
	for _, node := range nodes {
		if node.GUID != 0 {
			claim(node, node.GUID)
		}
	}
	for _, node := range nodes {
		if guid := s.counted[node]; guid != 0 && claim(node, guid) {
			node.GUID = guid
		}
	}
}

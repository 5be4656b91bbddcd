package twin

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/sa"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// multicastTable is the multicast table of one switch.
type multicastTable struct {
	at    place
	guid  mad.GUID
	ports map[mad.LID]fabric.PortSet
	last  mad.LID
	// whole says that it starts at the first LID, and that no line is missing.
	whole bool
}

// group is a multicast group that an SA has listed.
type group struct {
	at place
	sa.SeenGroup
}

var (
	mftHeading   = text.Pattern(`^Multicast mlids \[(0x[0-9a-f]+)-(0x[0-9a-f]+)\] of switch .* guid (0x[0-9a-f]{16}) .*:$`)
	mftEnding    = text.Pattern(`^(\d+) (?:valid )?mlids dumped$`)
	mcfdbHeading = text.Pattern(`^Switch (0x[0-9a-fA-F]{16})$`)
	// An entry has masks of 16 ports each (with -n), or a column for each port, or in an .mcfdbs the ports' numbers.
	mftEntry = text.Pattern(`^(0x[c-fC-F][0-9a-fA-F]{3})(?: +((?:[0-9a-f]{4})+)|((?: +x)*)| *:((?: +0x[0-9a-fA-F]{2,3})*))$`)
	// recordField is a line of one of saquery's records.
	recordField = text.Pattern(`^([A-Za-z_]+)\.{2,}(\S*)`)
)

// mftMargin is the number of spaces between an entry's LID and the column of port 0.
const mftMargin = 6

func readMulticastTables(e *evidence, s *section) error {
	var open *multicastTable
	counted := false
	for at, line := range s.lines() {
		heading, dumped := mftHeading().FindStringSubmatch(line), mcfdbHeading().FindStringSubmatch(line)
		entry, ending := mftEntry().FindStringSubmatch(line), mftEnding().FindStringSubmatch(line)
		switch {
		case len(e.multicastTables) > maxTables:
			return at.errorf("there are more than %d tables", maxTables)
		case heading != nil:
			open, counted = &multicastTable{at, mad.GUID(number(heading[3])), map[mad.LID]fabric.PortSet{}, mad.LID(number(heading[2])), false}, heading[1] == "0xc000"
			e.multicastTables = append(e.multicastTables, open)
		case dumped != nil:
			open = &multicastTable{at, mad.GUID(number(dumped[1])), map[mad.LID]fabric.PortSet{}, mad.PermissiveLID, true}
			e.multicastTables = append(e.multicastTables, open)
		case open == nil && entry != nil:
			e.warn(at, "this entry has no heading that says whose it is, and is passed over; %s", wrappedAdvice)
		case open == nil:
		case entry != nil:
			open.ports[mad.LID(number(entry[1]))] = portsOfEntry(entry[2], entry[3], entry[4])
		case ending != nil:
			open.whole, open = counted && countOf(ending[1]) == len(open.ports), nil
		case strings.HasPrefix(line, "0x"):
			open.whole = false
		}
	}
	return nil
}

func portsOfEntry(masks, columns, numbers string) (ports fabric.PortSet) {
	add := func(port int) {
		if port >= 0 && port < mad.AllPorts {
			ports[port/16] |= 1 << (port % 16)
		}
	}
	for index := range min(len(masks)/4, len(ports)) {
		ports[index] = uint16(number("0x" + masks[4*index:][:4]))
	}
	for index, mark := range columns {
		if mark == 'x' {
			add((index - mftMargin) / 2)
		}
	}
	for word := range strings.FieldsSeq(numbers) {
		add(countOf(word))
	}
	return ports
}

// readGroups reads the output of saquery -g, -m and MCMR. A record of a member adds nothing to that of its group.
func readGroups(e *evidence, s *section) error {
	var open *group
	var groups []*group
	for at, line := range s.lines() {
		if strings.HasPrefix(line, "MCMember") || strings.HasSuffix(line, " dump:") {
			open = &group{at: at}
			groups = append(groups, open)
		}
		field := recordField().FindStringSubmatch(line)
		if field == nil || open == nil {
			if strings.Contains(line, "....") {
				e.warn(at, "this field of a group is garbled or has no heading, and is passed over")
			}
			continue
		}
		// The two highest bits of a rate or an MTU say "exactly".
		value, err := strconv.ParseUint(field[2], 0, 16)
		name := strings.ToLower(field[1])
		if err != nil && slices.Contains([]string{"mtu", "rate", "pkey", "sl"}, name) {
			e.warn(at, "this field of a group is garbled, and is passed over")
		}
		switch name {
		case "mgid":
			address, _ := netip.ParseAddr(field[2])
			open.GID = address.As16()
		case "mlid":
			open.LID = mad.LID(value)
		case "mtu":
			open.MTU = mad.MTU(value & 0x3f)
		case "rate":
			open.Rate = mad.Rate(value & 0x3f)
		case "pkey":
			open.PKey = mad.PKey(value)
		case "sl":
			open.SL = uint8(value & 0xf)
		}
	}
	for _, g := range groups {
		if g.Valid() {
			e.groups = append(e.groups, *g)
		} else if g.MTU != 0 || g.LID == 0 {
			e.warn(g.at, "this group is cut short or garbled, and is passed over")
		}
	}
	s.gives(text.Count(len(groups), "multicast group"))
	return nil
}

// takeMulticast keeps the tables that are whole, and the groups with the adapters that those tables lead to.
func (b *builder) takeMulticast() {
	isSwitch := func(t *multicastTable) (place, bool) { return t.at, b.nodes[t.guid] != nil && b.nodes[t.guid].Switch }
	for _, t := range usable(b, b.multicastTables, "table", isSwitch) {
		if !t.whole || slices.ContainsFunc(b.groups, func(g group) bool { return g.LID > t.last }) || b.failedBlocks[tableBlock{t.guid, anyMulticastBlock}] {
			b.warn(t.at, "this multicast table is not whole, so the SM's trees stand in for it")
			continue
		}
		maps.DeleteFunc(t.ports, func(_ mad.LID, ports fabric.PortSet) bool { return ports == fabric.PortSet{} })
		b.running(b.nodes[t.guid]).Multicast = t.ports
	}
	members := map[mad.LID][]mad.GUID{}
	var unread []*topofile.Node
	for _, node := range b.switches() {
		if b.running(node).Multicast == nil {
			unread = append(unread, node)
		}
		for lid, ports := range b.running(node).Multicast {
			for port := range node.Links {
				if !port.Peer.Node.Switch && ports.Has(uint8(port.Number)) {
					members[lid] = append(members[lid], port.Peer.OwnGUID())
				}
			}
		}
	}
	if len(unread) > 0 {
		b.infer(b.inMain(unread[0]), "no file has the multicast tables of "+text.Count(len(unread), "switch chip")+", so they are as the SM sets them")
	}
	slices.SortStableFunc(b.groups, func(x, y group) int { return compareTimes(y.at.section, x.at.section) })
	gids, lids := map[mad.GID]bool{}, map[mad.LID]bool{}
	for _, g := range b.groups {
		switch {
		case gids[g.GID]:
		case lids[g.LID] || g.LID >= mad.FirstMulticastLID+spec.MaxGroups:
			b.warn(g.at, "the lab has %d multicast LIDs, and one group for each, so this group is left out", spec.MaxGroups)
		default:
			gids[g.GID], lids[g.LID], g.Members = true, true, members[g.LID]
			b.twin.SM.Groups = append(b.twin.SM.Groups, g.SeenGroup)
		}
	}
	slices.SortFunc(b.twin.SM.Groups, func(x, y sa.SeenGroup) int { return cmp.Compare(x.LID, y.LID) })
}

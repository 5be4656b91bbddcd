package twin

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// table is the unicast table of one switch.
type table struct {
	at   place
	guid mad.GUID
	// routes runs from LID 0 to the top.
	routes  []uint8
	entries int
	// mayLackTop marks the output of infiniband-diags, which leaves out a last block that has only the top in it.
	mayLackTop bool
}

var (
	// ibroute and dump_fts give the range in hex, and OpenSM's opensm-lfts.dump in decimal.
	lftHeading = regexp.MustCompile(`^Unicast lids \[(0x[0-9a-f]+|\d+)-(0x[0-9a-f]+|\d+)\] of switch .* guid (0x[0-9a-f]{16}) .*:$`)
	lftEnding  = regexp.MustCompile(`^(\d+) (valid )?lids dumped$`)
	fdbHeading = regexp.MustCompile(`^\w*ucast_routes: Switch (0x[0-9a-f]{16})$`)
	lftColumns = regexp.MustCompile(`^(?:Lid +Out +Destination|Port +Info|LID +: Port : Hops : Optimal|PLFT_NUM: 0)$`)
)

// readTables reads the output of ibroute, dump_fts and dump_lfts, and the .fdbs and lfts dumps of OpenSM and ibdiagnet.
func readTables(e *evidence, s *section) error {
	var tables []*table
	var open *table
	// hasEnding says that the open table's format closes each with a count.
	hasEnding := false
	for at, line := range s.lines() {
		if open != nil && strings.HasPrefix(line, "0x") {
			if !open.readEntry(line, hasEnding) {
				return at.errorf("this entry of a forwarding table is garbled; %s", wrappedAdvice)
			}
			continue
		}
		lft, fdb, ending := lftHeading.FindStringSubmatch(line), fdbHeading.FindStringSubmatch(line), lftEnding.FindStringSubmatch(line)
		switch {
		case (lft != nil || fdb != nil) && open != nil && hasEnding:
			return open.at.errorf("this table has no end; %s", wrappedAdvice)
		case lft != nil && number(lft[1]) > 1:
			return at.errorf("this is only a part of a table; run ibroute without a range of LIDs")
		case lft != nil:
			open, hasEnding = &table{at: at, guid: mad.GUID(number(lft[3]))}, true
			open.grow(int(min(number(lft[2]), uint64(mad.LastUnicastLID))))
			open.mayLackTop = strings.HasPrefix(lft[2], "0x") && len(open.routes)%mad.LinearBlockSize == 1
			tables = append(tables, open)
		case fdb != nil:
			open, hasEnding = &table{at: at, guid: mad.GUID(number(fdb[1]))}, false
			tables = append(tables, open)
		case ending != nil && open != nil:
			if ending[2] != "" && number(ending[1]) != uint64(open.entries) {
				return at.errorf("the table has %d entries, and this line counts %s; %s", open.entries, ending[1], wrappedAdvice)
			}
			open = nil
		case strings.HasPrefix(line, "SubnGet(LFT) failed"):
			e.warn(at, "a block of this table could not be read, so the twin's differs")
		case lftColumns.MatchString(line), isRemark(line):
		case open != nil || strings.HasPrefix(line, "Unicast lids") || strings.Contains(line, "ucast_routes"):
			return at.errorf("this is no line of a forwarding table; %s", wrappedAdvice)
		}
		if len(tables) > int(mad.LastUnicastLID)/4 {
			return at.errorf("there are more than %d tables", mad.LastUnicastLID/4)
		}
	}
	if open != nil && hasEnding {
		return open.at.errorf("this table has no end; %s", wrappedAdvice)
	}
	if open != nil && len(open.routes) < len(tables[0].routes) {
		e.warn(open.at, "this last table is shorter than the first, so the file may be cut short; the table is not used")
		tables = tables[:len(tables)-1]
	}
	e.tables = append(e.tables, tables...)
	return nil
}

func (t *table) grow(top int) {
	t.routes = slices.Grow(t.routes, max(top+1-len(t.routes), 0))
	for len(t.routes) <= top {
		t.routes = append(t.routes, mad.NoRoute)
	}
}

// readEntry takes "0x0001 005 …" or "0x0001 : 005 : …". There are millions of them, so it uses no pattern.
func (t *table) readEntry(line string, withinTop bool) bool {
	if len(line) < len("0x0001 005") {
		return false
	}
	lid, err := strconv.ParseUint(line[2:6], 16, 16)
	if err != nil || lid > uint64(mad.LastUnicastLID) || withinTop && int(lid) >= len(t.routes) {
		return false
	}
	t.grow(int(lid))
	rest := strings.TrimLeft(line[6:], " :\t")
	if rest == "UNREACHABLE" {
		return true
	}
	if len(rest) < 3 || len(rest) > 3 && rest[3] > ' ' {
		return false
	}
	port, err := strconv.ParseUint(rest[:3], 10, 8)
	t.routes[lid] = uint8(port)
	t.entries++
	return err == nil
}

// fillTops gives the entry that the tool has left out a shortest path.
func (b *builder) fillTops(tables []*table) {
	towards := map[*topofile.Port]map[*topofile.Node]int{}
	for _, t := range tables {
		top := len(t.routes) - 1
		if !t.mayLackTop || t.routes[top] != mad.NoRoute || b.byLID[mad.LID(top)] == nil {
			continue
		}
		end := b.byLID[mad.LID(top)]
		if towards[end] == nil {
			towards[end] = shortestPaths(end)
			b.infer(t.at, fmt.Sprintf("the tool leaves out the highest LID when that is a multiple of 64, so LID %d is routed by a shortest path", top))
		}
		if port, found := towards[end][b.byGUID[t.guid].Node]; found {
			t.routes[top] = uint8(port)
		}
	}
}

// shortestPaths returns the port by which each switch is nearest to an end port.
func shortestPaths(end *topofile.Port) map[*topofile.Node]int {
	first := end
	if !end.Node.Switch && end.Peer != nil {
		first = end.Peer
	}
	out, queue := map[*topofile.Node]int{first.Node: first.Number}, []*topofile.Node{first.Node}
	for next := 0; next < len(queue); next++ {
		for _, port := range queue[next].Links() {
			if _, seen := out[port.Peer.Node]; !seen && port.Peer.Node.Switch {
				out[port.Peer.Node], queue = port.Peer.Number, append(queue, port.Peer.Node)
			}
		}
	}
	return out
}

func (b *builder) takeTables() {
	from := map[*topofile.Node]place{}
	tables := usable(b, b.tables, "table", func(t *table) (place, bool) { return t.at, b.byGUID[t.guid] != nil && b.byGUID[t.guid].Node.Switch })
	b.fillTops(tables)
	for _, t := range tables {
		end := b.byGUID[t.guid]
		if earlier, again := b.routes[end.Node]; again && !slices.Equal(earlier, t.routes) {
			b.warn(t.at, "this table differs from that of the same switch at %s; this later one stands", from[end.Node])
		}
		// A table that sends another LID to its own switch is from before the LIDs changed.
		if own := slices.Index(t.routes, 0); own > 0 && end.LID != 0 && b.byLID[mad.LID(own)] != end {
			b.warn(t.at, "this table has the switch at LID %d, and %s has it at %d; they are from different times", own, b.main.file, end.LID)
		} else if own > 0 && end.LID == 0 && b.byLID[mad.LID(own)] == nil {
			end.LID, b.byLID[mad.LID(own)] = mad.LID(own), end
		}
		b.routes[end.Node], from[end.Node] = t.routes, t.at
	}
	missing := slices.DeleteFunc(slices.Clone(b.graph.Nodes), func(node *topofile.Node) bool { return !node.Switch || from[node].section != nil })
	if len(from) > 0 && len(missing) > 0 {
		b.warn(place{b.main.section, missing[0].Line}, "no file has the table of this switch (%d in all); with --sm none such a switch forwards nothing", len(missing))
	}
}

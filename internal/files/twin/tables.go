package twin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// table is what is known of the unicast table of one switch.
type table struct {
	at   place
	guid mad.GUID
	// routes and known run from LID 0 on.
	routes []uint8
	known  []bool
	// first and last are the LIDs that the heading names. A dump of OpenSM's fdbs form has none, and lists every LID.
	first, last int
	ranged      bool
	entries     int
	// fromDiags marks the output of infiniband-diags, which leaves out a last block that has only one LID in it.
	fromDiags bool
}

var (
	// ibroute and dump_fts give the range in hex, and OpenSM's opensm-lfts.dump in decimal.
	lftHeading = text.Pattern(`^Unicast lids \[(0x[0-9a-f]+|\d+)-(0x[0-9a-f]+|\d+)\] of switch .* guid (0x[0-9a-f]{16}) .*:$`)
	lftEnding  = text.Pattern(`^(\d+) (valid )?lids dumped$`)
	fdbHeading = text.Pattern(`^\w*ucast_routes: Switch (0x[0-9a-fA-F]{16})$`)
	lftColumns = text.Pattern(`^(?:Lid +Out +Destination|Port +Info|LID +: Port : Hops : Optimal|PLFT_NUM: 0)$`)
)

// maxTables keeps the tables of a garbled file within the memory that those of the largest fabric need.
const maxTables = int(mad.LastUnicastLID) / 4

// readTables reads the output of ibroute, dump_fts and dump_lfts, and the .fdbs and lfts dumps of OpenSM and ibdiagnet.
func readTables(e *evidence, s *section) error {
	var tables []*table
	var open *table
	leave := func() {
		if open != nil && open.ranged {
			e.warn(open.at, "this table has no end, so only the entries that it lists are known")
		}
		open = nil
	}
	for at, line := range s.lines() {
		if strings.HasPrefix(line, "0x") {
			if open == nil && s.warnings == 0 {
				e.warn(at, "these entries have no heading that says whose they are, and are passed over; %s", wrappedAdvice)
			} else if open != nil && !open.readEntry(line) {
				e.warn(at, "this entry of a forwarding table is garbled or out of order, and is passed over; %s", wrappedAdvice)
			}
			continue
		}
		lft, fdb, ending := lftHeading().FindStringSubmatch(line), fdbHeading().FindStringSubmatch(line), lftEnding().FindStringSubmatch(line)
		switch {
		case len(tables) > maxTables:
			return at.errorf("there are more than %d tables", maxTables)
		case lft != nil:
			leave()
			open = &table{at: at, guid: mad.GUID(number(lft[3])), ranged: true, fromDiags: strings.HasPrefix(lft[2], "0x")}
			open.first, open.last = countOf(lft[1]), min(countOf(lft[2]), int(mad.LastUnicastLID))
			tables = append(tables, open)
		case fdb != nil:
			leave()
			open = &table{at: at, guid: mad.GUID(number(fdb[1])), last: int(mad.LastUnicastLID)}
			tables = append(tables, open)
		case ending != nil && open != nil && ending[2] != "" && countOf(ending[1]) != open.entries:
			e.warn(at, "the table has %d entries, and this line counts %s, so only those that it lists are known", open.entries, ending[1])
			open = nil
		case ending != nil && open != nil:
			open.complete()
			open = nil
		case lftColumns().MatchString(line), isRemark(line):
		case strings.HasPrefix(line, "PLFT_NUM: "):
			e.warn(at, "a twin has only the first of a switch's private tables")
			open = nil
		case open != nil || strings.HasPrefix(line, "Unicast lids") || strings.Contains(line, "ucast_routes"):
			e.warn(at, "this is no line of a forwarding table, and is passed over; %s", wrappedAdvice)
		}
	}
	leave()
	e.tables = append(e.tables, tables...)
	return nil
}

func (t *table) grow(top int) {
	if more := top + 1 - len(t.routes); more > 0 {
		t.routes, t.known = append(t.routes, slices.Repeat([]uint8{mad.NoRoute}, more)...), append(t.known, make([]bool, more)...)
	}
}

// complete is for a table from which no line is missing, so that a LID of its range that it does not list has no route.
func (t *table) complete() {
	last := t.last
	if t.fromDiags && last%mad.LinearBlockSize == 0 && last >= len(t.routes) {
		last--
	}
	t.grow(t.last)
	for lid := t.first; lid <= last; lid++ {
		t.known[lid] = true
	}
}

// readEntry takes "0x0001 005 …" or "0x0001 : 005 : …". There are millions of them, so it uses no pattern.
// LIDs rise; one that does not is the next switch's, whose heading is lost.
func (t *table) readEntry(line string) bool {
	if len(line) < len("0x0001 005") {
		return false
	}
	parsed, err := strconv.ParseUint(line[2:6], 16, 16)
	lid := int(parsed)
	if err != nil || lid > t.last || lid < len(t.routes) {
		return false
	}
	port := uint64(mad.NoRoute)
	if rest := strings.TrimLeft(line[6:], " :\t"); rest != "UNREACHABLE" {
		if len(rest) < 3 || len(rest) > 3 && rest[3] > ' ' {
			return false
		}
		port, err = strconv.ParseUint(rest[:3], 10, 8)
	}
	if err != nil {
		return false
	}
	t.grow(lid - 1)
	t.routes, t.known = append(t.routes, uint8(port)), append(t.known, true)
	t.entries++
	return true
}

// route returns the port for a LID, or NoRoute. A nil table knows nothing.
func (t *table) route(lid mad.LID) (port uint8, known bool) {
	if t == nil || int(lid) >= len(t.routes) {
		return mad.NoRoute, false
	}
	return t.routes[lid], t.known[lid]
}

func (t *table) forget(from, to int) {
	for lid := from; lid < min(to, len(t.routes)); lid++ {
		t.routes[lid], t.known[lid] = mad.NoRoute, false
	}
}

package twin

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// pkeyTable is the partition table of the end port with a GUID or a LID.
type pkeyTable struct {
	at   place
	guid mad.GUID
	lid  mad.LID
	// port is not 0 for what may be a switch's external port.
	port int
	keys []mad.PKey
}

func (t *pkeyTable) add(key mad.PKey) {
	if key.Base() != 0 && len(t.keys) < spec.MaxPKeys {
		t.keys = append(t.keys, key)
	}
}

func (t *pkeyTable) addRow(row string) {
	for word := range strings.FieldsSeq(row) {
		t.add(mad.PKey(number(word)))
	}
}

// keyLists gathers the tables of a file that has a line for each key of each port.
type keyLists map[mad.GUID]*pkeyTable

func (lists keyLists) add(e *evidence, at place, guid mad.GUID, key mad.PKey, full bool) {
	if lists[guid] == nil {
		lists[guid] = &pkeyTable{at: at, guid: guid}
		e.pkeys = append(e.pkeys, lists[guid])
	}
	if full {
		key |= mad.FullMember
	}
	lists[guid].add(key)
}

var (
	pkeyHeading = text.Pattern(`^# P_Keys of Lid (\d+)$`)
	pkeyRow     = text.Pattern(`^\d+:((?: 0x[0-9a-f]{4})+)$`)
)

// readPKeys reads what collect makes of smpquery pkeys. A port that did not answer has only its heading.
func readPKeys(e *evidence, s *section) error {
	var open *pkeyTable
	leave := func() {
		if open != nil && open.keys != nil {
			e.warn(open.at, "this table has no end, and is passed over; %s", wrappedAdvice)
		}
	}
	for at, line := range s.lines() {
		heading, row := pkeyHeading().FindStringSubmatch(line), pkeyRow().FindStringSubmatch(line)
		switch {
		case heading != nil:
			leave()
			open = &pkeyTable{at: at, lid: lidOf(heading[1])}
		case open == nil && row != nil && s.warnings == 0:
			e.warn(at, "these keys have no heading, and are passed over; %s", wrappedAdvice)
		case open == nil:
		case row != nil:
			open.addRow(row[1])
		case strings.HasSuffix(line, " pkeys capacity for this port"):
			e.pkeys, open = append(e.pkeys, open), nil
		case !isRemark(line):
			e.warn(at, "this is no line of a P_Key table, so the keys of its port are taken as not known; %s", wrappedAdvice)
			open = nil
		}
	}
	leave()
	return nil
}

// readPKeyRecords reads the output of saquery PKTR, which has a record for each block of 32 keys. There are many, so it uses no pattern.
func readPKeyRecords(e *evidence, s *section) error {
	const rowLength, rowsInABlock = len("0x0000 ")*8 - 1, 4
	tables := map[[2]int]*pkeyTable{}
	var found []*pkeyTable
	record, rows, spoiled := pkeyTable{at: s.start()}, 0, map[mad.LID]bool{}
	leave := func() {
		if rows != 0 || record.lid != 0 {
			spoiled[record.lid] = true
			e.warn(record.at, "this record is cut short or garbled, so the keys of its port are taken as not known; %s", wrappedAdvice)
		}
	}
	for at, line := range s.lines() {
		name, value, _ := strings.Cut(line, ".")
		value = strings.TrimLeft(value, ".")
		switch {
		case name == "LID":
			leave()
			record, rows = pkeyTable{at: at, lid: lidOf(value), port: -1}, 0
		case name == "Port" && isNumber(value):
			record.port = portOf(value)
		case len(line) == rowLength && strings.Count(line, "0x") == 8 && strings.Trim(line, " x0123456789abcdefABCDEF") == "":
			record.addRow(line)
			rows++
		}
		if rows < rowsInABlock || record.lid == 0 || record.port < 0 {
			continue
		}
		id := [2]int{int(record.lid), record.port}
		if tables[id] == nil {
			tables[id] = &pkeyTable{at: record.at, lid: record.lid, port: record.port}
			found = append(found, tables[id])
		}
		for _, key := range record.keys {
			tables[id].add(key)
		}
		record, rows = pkeyTable{at: at}, 0
	}
	leave()
	e.pkeys = append(e.pkeys, slices.DeleteFunc(found, func(t *pkeyTable) bool { return spoiled[t.lid] })...)
	return nil
}

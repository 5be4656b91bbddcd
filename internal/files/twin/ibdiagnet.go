package twin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// readDatabase reads the db_csv of ibdiagnet2, which has all but the forwarding tables.
func readDatabase(e *evidence, s *section) error {
	db, err := topofile.ParseDatabase(s.file, strings.Clone(s.padded()))
	if err != nil {
		return err
	}
	pause := time.Second
	for _, row := range db.Tables["RUN_INFO"] {
		if date, isDate := dateOf(row.Text("Date")); isDate {
			s.taken = date
		}
		if found := pauseOption().FindStringSubmatch(row.Text("Args")); found != nil {
			pause = time.Duration(countOf(found[1])) * time.Second
		}
	}
	e.topologies = append(e.topologies, topology{section: s, graph: db.Graph, rank: rankDatabase})
	e.readDatabaseCounters(s, db, pause)
	for _, row := range db.Tables["SM_INFO"] {
		e.managers = append(e.managers, manager{place{s, row.Line}, mad.GUID(row.Number("PortGUID")), 0, int(row.Number("Priority")), mad.SMState(row.Number("SmState")) == mad.SMMaster})
	}
	// The tables of a switch's external ports are the SM's copies of its adapters'.
	switches := map[mad.GUID]bool{}
	for _, node := range db.Graph.Nodes {
		switches[node.GUID] = node.Switch
	}
	keys := keyLists{}
	for _, row := range db.Tables["PKEY"] {
		if db.Unfinished != "PKEY" && (!switches[mad.GUID(row.Number("NodeGUID"))] || row.Number("LocalPortNum") == 0) {
			keys.add(e, place{s, row.Line}, mad.GUID(row.Number("PortGUID")), mad.PKey(row.Number("PKey")), row.Number("Membership") == 1)
		}
	}
	e.readDatabaseDetails(s, db)
	return nil
}

type portID struct {
	guid mad.GUID
	port int
}

var pauseOption = text.Pattern(`--pm_pause_time[ =]+(\d+)`)

// readDatabaseCounters makes a second sample of PM_DELTA, which is what each counter gained during the tool's pause.
func (e *evidence) readDatabaseCounters(s *section, db *topofile.Database, pause time.Duration) {
	if db.Tables["PM_INFO"] == nil {
		return
	}
	earlier := &section{file: s.file, before: s.before, taken: s.taken}
	earlier.taken.time = s.taken.time.Add(-pause)
	totals, before := &counterRun{section: s}, &counterRun{section: earlier}
	read := func(run *counterRun, row topofile.Row) *sample {
		one := &sample{at: place{run.section, row.Line}, guid: mad.GUID(row.Number("PortGUID")), port: portOf(row.Text("PortNumber"))}
		for index, name := range row.Columns {
			run.set(one, name, row.Fields[index])
		}
		return one
	}
	byPort := map[portID]*sample{}
	for _, row := range db.Tables["PM_INFO"] {
		one := read(totals, row)
		totals.samples, byPort[portID{one.guid, one.port}] = append(totals.samples, one), one
	}
	for _, row := range db.Tables["PM_DELTA"] {
		one := read(before, row)
		total := byPort[portID{one.guid, one.port}]
		if total == nil {
			continue
		}
		one.has &= total.has & errorCounters
		for counter, gained := range one.values {
			one.values[counter] = total.values[counter] - min(gained, total.values[counter])
		}
		before.samples = append(before.samples, one)
	}
	before.unmodelled = nil
	e.counterRuns = append(e.counterRuns, before, totals)
}

var (
	pkeyGroup  = text.Pattern(`^GROUP PKey: ?(0x[0-9a-fA-F]{1,4}) Hosts: ?(\d+)$`)
	pkeyMember = text.Pattern(`^(Full|Part\w*|Limited) .*\bguid=(0x[0-9a-fA-F]{16})\b`)
	smState    = text.Pattern(`^SM - ([a-z -]+)$`)
	smReport   = text.Pattern(`\bguid=(0x[0-9a-fA-F]{16})\b.* priority: ?(\d+)(?:\s|$)`)
)

// readPKeyGroups reads the .pkey of ibdiagnet, which lists the members of each partition.
func readPKeyGroups(e *evidence, s *section) error {
	keys, before := keyLists{}, len(e.pkeys)
	var key mad.PKey
	missing := 0
	for at, line := range s.lines() {
		if heading := pkeyGroup().FindStringSubmatch(line); heading != nil {
			key, missing = mad.PKey(number(heading[1])), missing+countOf(heading[2])
		} else if member := pkeyMember().FindStringSubmatch(line); member != nil {
			keys.add(e, at, mad.GUID(number(member[2])), key, member[1] == "Full")
			missing--
		}
	}
	// The file does not say where in its table a port has a key, and an SM puts the default one first.
	for _, t := range keys {
		slices.SortStableFunc(t.keys, func(x, y mad.PKey) int {
			return cmp.Compare(x.Base()%mad.DefaultPKey.Base(), y.Base()%mad.DefaultPKey.Base())
		})
	}
	if missing != 0 {
		e.pkeys = e.pkeys[:before]
		return fmt.Errorf("%s: the groups do not list as many ports as they count, so any port may lack a key; %s", s.file, wrappedAdvice)
	}
	return nil
}

// readSMReport reads the .sm of ibdiagnet.
func readSMReport(e *evidence, s *section) error {
	master := false
	for at, line := range s.lines() {
		switch state, parts := smState().FindStringSubmatch(line), smReport().FindStringSubmatch(line); {
		case state != nil:
			master = state[1] == "master"
		case parts != nil:
			e.managers = append(e.managers, manager{at, mad.GUID(number(parts[1])), 0, countOf(parts[2]), master})
		case !isRemark(line) && !strings.HasSuffix(line, "SM report"):
			master = false
			e.warn(at, "this is no line of a report of SMs, and is passed over; %s", wrappedAdvice)
		}
	}
	return nil
}

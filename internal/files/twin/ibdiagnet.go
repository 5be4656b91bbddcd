package twin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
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
		if found := pauseOption.FindStringSubmatch(row.Text("Args")); found != nil {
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
	e.readDatabaseDetails(db)
	return nil
}

var pauseOption = regexp.MustCompile(`--pm_pause_time[ =]+(\d+)`)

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
	type portID struct {
		guid mad.GUID
		port int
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

func (e *evidence) detailsOf(node mad.GUID) *spec.Details {
	if e.details[node] == nil {
		e.details[node] = &spec.Details{Cables: map[int]spec.CableDetails{}}
	}
	return e.details[node]
}

func (e *evidence) readDatabaseDetails(db *topofile.Database) {
	of := func(row topofile.Row) *spec.Details { return e.detailsOf(mad.GUID(row.Number("NodeGUID"))) }
	for _, row := range db.Tables["TEMP_SENSING"] {
		of(row).Celsius = celsiusOf(row.Text("CurrentTemperature"))
	}
	for _, name := range []string{"GENERAL_INFO_SMP", "NODES_INFO"} {
		for _, row := range db.Tables[name] {
			for _, prefix := range []string{"FWInfo_", "FWInfo_Extended_"} {
				if major := row.Number(prefix + "Major"); major != 0 {
					of(row).Firmware = fmt.Sprintf("%d.%d.%d", major, row.Number(prefix+"Minor"), row.Number(prefix+"SubMinor"))
				}
			}
			if psid := row.Text("FWInfo_PSID"); psid != "" {
				of(row).PSID = strings.Clone(psid)
			}
		}
	}
	for _, row := range db.Tables["SYSTEM_GENERAL_INFORMATION"] {
		of(row).Serial, of(row).Part = strings.Clone(row.Text("SerialNumber")), strings.Clone(row.Text("PartNumber"))
		of(row).Product = strings.Clone(row.Text("ProductName"))
	}
	for _, row := range db.Tables["CABLE_INFO"] {
		of(row).Cables[portOf(row.Text("PortNum"))] = cableOf(row)
	}
}

func celsiusOf(written string) *float64 {
	celsius, err := strconv.ParseFloat(strings.TrimSuffix(written, "C"), 64)
	if err != nil || !(celsius > -100 && celsius < 200) {
		return nil
	}
	return &celsius
}

func cableOf(row topofile.Row) spec.CableDetails {
	first := func(columns ...string) string {
		for _, column := range columns {
			if value := row.Text(column); value != "" {
				return strings.Clone(value)
			}
		}
		return ""
	}
	return spec.CableDetails{
		Vendor: first("Vendor"), Part: first("PN"), Serial: first("SN"), Identifier: first("Identifier"),
		Length: first("LengthDesc", "Length"), Type: first("TypeDesc", "Type"), Celsius: celsiusOf(row.Text("Temperature")),
	}
}

// readCables reads the .cables of ibdiagnet2, which has a block of "name: value" for each end of a cable.
func readCables(e *evidence, s *section) error {
	var ends []cableEnd
	for at, line := range s.lines() {
		where, port := diagnetWhere.FindStringSubmatch(line), diagnetPort.FindStringSubmatch(line)
		name, value, isField := strings.Cut(line, ":")
		if where != nil && port != nil {
			ends = append(ends, cableEnd{guid: mad.GUID(number(where[2])), port: portOf(port[1])})
		} else if where != nil || strings.HasPrefix(line, "Port=") {
			e.warn(at, "this heading is garbled, so its cable is passed over")
		} else if last := len(ends) - 1; isField && last >= 0 {
			row := &ends[last].fields
			row.Columns, row.Fields = append(row.Columns, name), append(row.Fields, strings.TrimSpace(value))
		}
	}
	for _, end := range ends {
		e.detailsOf(end.guid).Cables[end.port] = cableOf(end.fields)
	}
	s.gives("the data of " + text.Count(len(ends), "cable end"))
	return nil
}

type cableEnd struct {
	guid   mad.GUID
	port   int
	fields topofile.Row
}

// takeDetails files the details by node, since a .cables names an adapter by its port's GUID.
func (b *builder) takeDetails() {
	b.twin.Details = map[mad.GUID]*spec.Details{}
	for guid, details := range b.details {
		if b.nodes[guid] != nil {
			b.twin.Details[guid] = details
		}
	}
	for guid, details := range b.details {
		end := b.byGUID[guid]
		if end == nil || b.nodes[guid] != nil {
			continue
		}
		own := b.twin.Details[end.Node.GUID]
		if own == nil {
			own = &spec.Details{Cables: map[int]spec.CableDetails{}}
			b.twin.Details[end.Node.GUID] = own
		}
		own.Cables[end.Number] = details.Cables[end.Number]
	}
}

var (
	pkeyGroup  = regexp.MustCompile(`^GROUP PKey: ?(0x[0-9a-fA-F]{1,4}) Hosts: ?(\d+)$`)
	pkeyMember = regexp.MustCompile(`^(Full|Part\w*|Limited) .*\bguid=(0x[0-9a-fA-F]{16})\b`)
	smReport   = regexp.MustCompile(`\bguid=(0x[0-9a-fA-F]{16})\b.* priority: ?(\d+)`)
)

// readPKeyGroups reads the .pkey of ibdiagnet, which lists the members of each partition.
func readPKeyGroups(e *evidence, s *section) error {
	keys, before := keyLists{}, len(e.pkeys)
	var key mad.PKey
	missing := 0
	for at, line := range s.lines() {
		if heading := pkeyGroup.FindStringSubmatch(line); heading != nil {
			key, missing = mad.PKey(number(heading[1])), missing+countOf(heading[2])
		} else if member := pkeyMember.FindStringSubmatch(line); member != nil {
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
		if state, isHeading := strings.CutPrefix(line, "SM - "); isHeading {
			master = state == "master"
		} else if parts := smReport.FindStringSubmatch(line); parts != nil {
			e.managers = append(e.managers, manager{at, mad.GUID(number(parts[1])), 0, countOf(parts[2]), master})
		}
	}
	return nil
}

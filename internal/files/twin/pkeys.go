package twin

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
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
	pkeyHeading = regexp.MustCompile(`^# P_Keys of Lid (\d+)$`)
	pkeyRow     = regexp.MustCompile(`^\d+:((?: 0x[0-9a-f]{4})+)$`)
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
		heading, row := pkeyHeading.FindStringSubmatch(line), pkeyRow.FindStringSubmatch(line)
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
	record, rows, spoiled := pkeyTable{at: place{s, s.before + 1}}, 0, map[mad.LID]bool{}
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

func (b *builder) ownerOf(t *pkeyTable) *topofile.Port {
	if t.guid != 0 {
		return b.byGUID[t.guid]
	}
	return b.byLID[t.lid]
}

// takePartitions gives the ports the keys that they were seen with, and the SM the partitions that lead to those.
func (b *builder) takePartitions(self *topofile.Port) {
	ports := map[mad.GUID]mad.NodeType{}
	for guid, end := range b.byGUID {
		ports[guid] = end.Node.Type()
	}
	isExternal := func(t *pkeyTable) bool { return t.port != 0 && b.ownerOf(t) != nil && b.ownerOf(t).Node.Switch }
	tables := slices.DeleteFunc(b.pkeys, isExternal)
	slices.SortStableFunc(tables, func(x, y *pkeyTable) int { return compareTimes(x.at.section, y.at.section) })
	tables = usable(b, tables, "P_Key table", func(t *pkeyTable) (place, bool) { return t.at, b.ownerOf(t) != nil })
	seen := map[mad.GUID][]mad.PKey{}
	for _, t := range tables {
		seen[b.ownerOf(t).OwnGUID()] = t.keys
	}
	var logged loggedPartitions
	if self != nil {
		logged = b.loggedPartitions[b.chassisOf(self.Node)]
	}
	var at place
	var partitions sm.Partitions
	unusual := slices.IndexFunc(tables, func(t *pkeyTable) bool { return !slices.Equal(t.keys, []mad.PKey{mad.DefaultPKey}) })
	switch {
	case b.partitions != nil:
		at, partitions = b.partitions.at, b.partitionsOfConf(ports, self, seen)
	case logged.all != nil:
		at, partitions = logged.at, logged.all
	case unusual >= 0:
		at, partitions = tables[unusual].at, partitionsOfKeys(seen, ports)
		b.infer(at, fmt.Sprintf("the ports' keys show %s, which the SM gets", text.Count(len(partitions), "partition")))
	case len(b.twin.SM.Groups) > 0:
		at, partitions = b.groups[0].at, sm.Partitions{sm.DefaultPartition()}
	}
	b.fillKeys(at, partitions, ports, seen)
	for guid, keys := range seen {
		if end := b.byGUID[guid]; !slices.Equal(keys, []mad.PKey{mad.DefaultPKey}) {
			b.running(end.Node).PKeys[end.Number] = append([]mad.PKey{}, keys...)
		}
	}
	b.nameAndSuitPartitions(partitions)
	if err := partitions.Validate(); err != nil {
		b.warn(at, "the SM cannot have these partitions: %v", err)
	} else {
		b.twin.SM.Partitions = partitions
	}
}

// partitionsOfConf also adds to seen the tables that the file gives the ports which no file shows.
func (b *builder) partitionsOfConf(ports map[mad.GUID]mad.NodeType, self *topofile.Port, seen map[mad.GUID][]mad.PKey) sm.Partitions {
	file := b.partitions
	lineAt := func(line int) place { return place{file.at.section, file.at.before + line} }
	c := confReader{ports: ports, note: func(line int, what string) { b.warn(lineAt(line), "%s", what) }}
	if self != nil {
		c.self = self.OwnGUID()
	}
	if err := c.read(file.conf); err != nil {
		b.warn(lineAt(c.line), "%v; OpenSM then drops the whole file and makes every port a full member of the default partition, and so does the lab", err)
		_ = c.read("Default=0x7fff,ipoib : ALL=full;") // it is sound
	}
	before := len(seen)
	for guid := range ports {
		if _, known := seen[guid]; !known {
			seen[guid] = c.keysOf(guid)
		}
	}
	if len(seen) > before {
		b.infer(file.at, fmt.Sprintf("no file shows the keys of %s, so they have those that this file gives them", text.Count(len(seen)-before, "port")))
	}
	partitions := c.forSM()
	file.at.gives(text.Count(len(partitions), "partition"))
	return partitions
}

// fillKeys gives the ports whose tables are not known the keys that the SM would.
func (b *builder) fillKeys(at place, partitions sm.Partitions, ports map[mad.GUID]mad.NodeType, seen map[mad.GUID][]mad.PKey) {
	filled := map[mad.GUID][]mad.PKey{}
	for _, p := range partitions {
		named := map[mad.GUID]sm.Membership{}
		for _, member := range p.Members {
			named[member.Port] = member.Membership
		}
		for guid, kind := range ports {
			membership, isNamed := named[guid]
			if !isNamed && (kind != mad.NodeSwitch || p.IsDefault()) {
				membership = p.Others
			}
			switch _, known := seen[guid]; {
			case known:
			case membership == sm.FullMember:
				filled[guid] = append(filled[guid], p.PKey|mad.FullMember)
			case membership == sm.LimitedMember:
				filled[guid] = append(filled[guid], p.PKey)
			}
		}
	}
	unknown := 0
	for guid, kind := range ports {
		if _, known := seen[guid]; !known && kind != mad.NodeSwitch {
			unknown++
		}
	}
	maps.Copy(seen, filled)
	if unknown > 0 && partitions == nil {
		b.infer(place{b.main.section, b.graph.Nodes[0].Line}, fmt.Sprintf("no file shows the keys of %s, so they are full members of the default partition", text.Count(unknown, "port")))
	} else if unknown > 0 {
		b.infer(at, fmt.Sprintf("no file shows the keys of %s, so they have those that the SM gives them", text.Count(unknown, "port")))
	}
}

// partitionsOfKeys returns the partitions that give ports the tables which they were seen with. Other ports are full members of the default one.
func partitionsOfKeys(seen map[mad.GUID][]mad.PKey, ports map[mad.GUID]mad.NodeType) (partitions sm.Partitions) {
	members, known := map[mad.PKey]map[mad.GUID]sm.Membership{}, map[mad.GUID]mad.NodeType{}
	for guid, keys := range seen {
		known[guid] = ports[guid]
		for _, key := range keys {
			if members[key.Base()] == nil {
				members[key.Base()] = map[mad.GUID]sm.Membership{}
			}
			if key&mad.FullMember != 0 {
				members[key.Base()][guid] = sm.FullMember
			} else if members[key.Base()][guid] == "" {
				members[key.Base()][guid] = sm.LimitedMember
			}
		}
	}
	partitions = sm.Partitions{withMembers(sm.DefaultPartition(), members[mad.DefaultPKey.Base()], known)}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if p := sm.NewPartition(fmt.Sprintf("p%04x", uint16(key)), key); !p.IsDefault() {
			p.IPoIB = true
			partitions = append(partitions, withMembers(p, members[key], nil))
		}
	}
	return partitions
}

// nameAndSuitPartitions takes the partitions' names from a switch's log, and their broadcast groups from those that the SA listed.
func (b *builder) nameAndSuitPartitions(partitions sm.Partitions) {
	for index := range partitions {
		p := &partitions[index]
		if name := b.partitionNames[p.PKey]; name != "" && partitions.Index(name) < 0 {
			p.Name = name
		}
		p.IPoIB = p.IPoIB && len(b.twin.SM.Groups) == 0
		for _, g := range b.twin.SM.Groups {
			if g.GID == mad.BroadcastGID(p.PKey) {
				p.IPoIB, p.RateGbps, p.MTUBytes, p.SL = true, g.Rate.Gbps(), g.MTU.Bytes(), g.SL
			}
		}
	}
}

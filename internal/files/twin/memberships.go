package twin

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

func (b *builder) ownerOf(t *pkeyTable) *topofile.Port {
	if t.guid != 0 {
		return b.byGUID[t.guid]
	}
	return b.byLID[t.lid]
}

// takePartitions gives the ports the keys that they were seen with, and the SM the partitions that lead to those.
func (b *builder) takePartitions(self *topofile.Port, logged loggedPartitions) {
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
		b.infer(b.inMain(b.graph.Nodes[0]), fmt.Sprintf("no file shows the keys of %s, so they are full members of the default partition", text.Count(unknown, "port")))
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

package twin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// takePartitions gives the ports the keys that they were seen with, and the SM the partitions that lead to those.
func (b *builder) takePartitions() {
	seen := map[mad.GUID][]mad.PKey{}
	tables := usable(b, b.pkeys, "table", func(t pkeyTable) (place, bool) { return t.at, b.byLID[t.lid] != nil })
	for _, t := range tables {
		seen[b.byLID[t.lid].OwnGUID()] = t.keys
	}
	file := b.partitions
	if unusual := slices.IndexFunc(tables, func(t pkeyTable) bool { return !slices.Equal(t.keys, []mad.PKey{mad.DefaultPKey}) }); file == nil && unusual >= 0 {
		file = &partitionFile{at: tables[unusual].at, conf: confOf(seen)}
		var err error
		file.partitions, _, err = ParsePartitions(file.at.file, file.conf)
		if err != nil {
			b.warn(file.at, "the SM cannot have these partitions: %v", err)
		} else {
			b.infer(file.at, fmt.Sprintf("the ports' keys show %s, which the SM gets, each with IPoIB", text.Count(len(file.partitions), "partition")))
		}
	} else if file != nil {
		file.at.gave = text.Count(len(file.partitions), "partition")
		b.keysFromPartitions(file, seen)
	}
	for guid, keys := range seen {
		if end := b.byGUID[guid]; end != nil && !slices.Equal(keys, []mad.PKey{mad.DefaultPKey}) {
			running := b.twin.Chips[end.Node.GUID]
			if running.PKeys == nil {
				running.PKeys = map[int][]mad.PKey{}
			}
			running.PKeys[end.Number], b.twin.Chips[end.Node.GUID] = keys, running
		}
	}
	if file != nil && file.partitions != nil {
		b.twin.Partitions, b.twin.PartitionsConf = file.partitions, file.conf
		partitions, _ := json.Marshal(file.partitions) // they have been validated
		b.lab.SetSMConfig(fmt.Appendf(nil, `{"sm": {"partitions": %s}}`, partitions))
	}
}

// keysFromPartitions works out the tables of the adapter ports that no file shows.
func (b *builder) keysFromPartitions(file *partitionFile, seen map[mad.GUID][]mad.PKey) {
	derived := map[mad.GUID][]mad.PKey{}
	for _, partition := range file.partitions {
		named := map[mad.GUID]sm.Membership{}
		for _, member := range partition.Members {
			named[member.Port] = member.Membership
		}
		for guid, end := range b.byGUID {
			if membership := cmp.Or(named[guid], partition.Others); end.Node.Switch || membership == sm.NoMember {
				continue
			} else if membership == sm.FullMember {
				derived[guid] = append(derived[guid], partition.PKey|mad.FullMember)
			} else {
				derived[guid] = append(derived[guid], partition.PKey)
			}
		}
	}
	before := len(seen)
	for guid, keys := range derived {
		if _, known := seen[guid]; !known {
			seen[guid] = keys
		}
	}
	if len(seen) > before {
		b.infer(file.at, fmt.Sprintf("no file shows the keys of %s, so they have those that this file gives them", text.Count(len(seen)-before, "port")))
	}
}

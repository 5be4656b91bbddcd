package twin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// nodeName is an entry of a node-name-map.
type nodeName struct {
	at   place
	guid mad.GUID
	name string
}

// address is a port's GUID and its LID.
type address struct {
	at   place
	guid mad.GUID
	lid  mad.LID
}

var (
	// The tools take a name up to a quote or a #, and it needs no quotes.
	nameLine    = text.Pattern(`^(0[xX][0-9a-fA-F]{1,16})\s+(?:"([^"]*)"|([^"#]+))\s*(?:#.*)?$`)
	addressLine = text.Pattern(`^(0x[0-9a-fA-F]{16}) (0x[0-9a-fA-F]{4}) 0x[0-9a-fA-F]{4}$`)
)

func readNameMap(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := nameLine().FindStringSubmatch(line); parts != nil {
			e.names = append(e.names, nodeName{at, mad.GUID(number(strings.ToLower(parts[1]))), strings.Clone(strings.TrimSpace(parts[2] + parts[3]))})
		} else if line[0] != '#' {
			e.warn(at, `a line of a node-name-map is a GUID and a "name"; this one is passed over`)
		}
	}
	return nil
}

func readGUIDToLID(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := addressLine().FindStringSubmatch(line); parts != nil {
			e.addresses = append(e.addresses, address{at, mad.GUID(number(parts[1])), lidOf(parts[2])})
		} else if line[0] != '#' {
			e.warn(at, "a line of guid2lid is a GUID and two LIDs; this one is passed over")
		}
	}
	return nil
}

// readNotes passes on what collect could not gather.
func readNotes(e *evidence, s *section) error {
	s.gave = "all parts were gathered"
	for at, line := range s.lines() {
		if line[0] != '#' {
			s.gave = "some parts are missing"
			e.warn(at, "%.200s", line)
		}
	}
	return nil
}

// takeAddresses warns of no entry for another port, since OpenSM keeps those of ports that have gone.
func (b *builder) takeAddresses() {
	b.addresses = slices.DeleteFunc(b.addresses, func(a address) bool { return a.lid == 0 })
	tally(b, b.addresses, "LID", func(a address) (place, bool) { return a.at, b.byGUID[a.guid] != nil })
	b.addresses = slices.DeleteFunc(b.addresses, func(a address) bool { return a.at.refusal != nil })
	for _, a := range b.addresses {
		switch end := b.byGUID[a.guid]; {
		case end == nil:
		case end.LID == 0 && b.byLID[a.lid] == nil && end.LMC == 0:
			end.LID, b.byLID[a.lid] = a.lid, end
		case end.LID != a.lid:
			b.warn(a.at, "%s has LID %d here and %d in %s, which stands", a.guid, a.lid, end.LID, b.main.file)
		}
	}
}

func (b *builder) takeNames() {
	tally(b, b.names, "name", func(entry nodeName) (place, bool) { return entry.at, b.nodes[entry.guid] != nil })
	b.names = slices.DeleteFunc(b.names, func(entry nodeName) bool { return b.nodes[entry.guid] == nil })
	for _, entry := range b.names {
		b.nodes[entry.guid].Name = entry.name
	}
}

// listUnusedNames tells of those that the lab cannot have: a name there is one plain word, and a chassis has one for all its chips.
func (b *builder) listUnusedNames() {
	unused := slices.DeleteFunc(b.names, func(entry nodeName) bool {
		own := b.nodes[entry.guid].Chassis()
		return strings.HasPrefix(strings.Join(strings.Fields(entry.name), "-")+"-", own+"-")
	})
	if len(unused) > 0 {
		first := unused[0]
		b.infer(first.at, fmt.Sprintf("the lab cannot take %s, so %.80q is %s there", text.Count(len(unused), "name"), first.name, b.nodes[first.guid].LabName()))
	}
}

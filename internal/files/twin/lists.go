package twin

import (
	"regexp"
	"strings"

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
	nameLine    = regexp.MustCompile(`^(0[xX][0-9a-fA-F]{1,16})\s+(?:"([^"]*)"|([^"#]+))\s*(?:#.*)?$`)
	addressLine = regexp.MustCompile(`^(0x[0-9a-fA-F]{16}) (0x[0-9a-fA-F]{4}) 0x[0-9a-fA-F]{4}$`)
)

func readNameMap(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := nameLine.FindStringSubmatch(line); parts != nil {
			e.names = append(e.names, nodeName{at, mad.GUID(number(strings.ToLower(parts[1]))), strings.Clone(strings.TrimSpace(parts[2] + parts[3]))})
		} else if line[0] != '#' {
			e.warn(at, `a line of a node-name-map is a GUID and a "name"; this one is passed over`)
		}
	}
	return nil
}

func readGUIDToLID(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := addressLine.FindStringSubmatch(line); parts != nil {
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

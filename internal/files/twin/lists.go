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

// pkeyTable is the partition table of the end port with a LID.
type pkeyTable struct {
	at   place
	lid  mad.LID
	keys []mad.PKey
}

var (
	nameLine    = regexp.MustCompile(`^(0x[0-9a-fA-F]{1,16})\s+"([^"]*)"\s*(?:#.*)?$`)
	addressLine = regexp.MustCompile(`^(0x[0-9a-fA-F]{16}) (0x[0-9a-fA-F]{4}) 0x[0-9a-fA-F]{4}$`)
	masterLine  = regexp.MustCompile(`^sminfo: sm lid (\d+) sm guid (0x[0-9a-f]+),`)
	pkeyHeading = regexp.MustCompile(`^# P_Keys of Lid (\d+)$`)
	pkeyRow     = regexp.MustCompile(`^\d+:((?: 0x[0-9a-f]{4})+)$`)
)

func readNameMap(e *evidence, s *section) error {
	var names []nodeName
	for at, line := range s.lines() {
		if parts := nameLine.FindStringSubmatch(line); parts != nil {
			names = append(names, nodeName{at, mad.GUID(number(parts[1])), strings.Clone(parts[2])})
		} else if line[0] != '#' {
			return at.errorf(`a line of a node-name-map is a GUID and a "name"; %s`, wrappedAdvice)
		}
	}
	e.names = append(e.names, names...)
	return nil
}

func readGUIDToLID(e *evidence, s *section) error {
	var addresses []address
	for at, line := range s.lines() {
		if parts := addressLine.FindStringSubmatch(line); parts != nil {
			addresses = append(addresses, address{at, mad.GUID(number(parts[1])), lidOf(parts[2])})
		} else if line[0] != '#' {
			return at.errorf("a line of guid2lid is a GUID and two LIDs; %s", wrappedAdvice)
		}
	}
	e.addresses = append(e.addresses, addresses...)
	return nil
}

func readSMInfo(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := masterLine.FindStringSubmatch(line); parts != nil {
			e.masters = append(e.masters, address{at, mad.GUID(number(parts[2])), lidOf(parts[1])})
		}
	}
	return nil
}

// maxPKeys is the longest partition table that is kept.
const maxPKeys = 256

// readPKeys reads what collect makes of smpquery pkeys. A port that did not answer has only its heading.
func readPKeys(e *evidence, s *section) error {
	var tables []pkeyTable
	var open pkeyTable
	for at, line := range s.lines() {
		if parts := pkeyHeading.FindStringSubmatch(line); parts != nil {
			if open.keys != nil {
				break
			}
			open = pkeyTable{at: at, lid: lidOf(parts[1])}
		} else if parts := pkeyRow.FindStringSubmatch(line); parts != nil && open.lid != 0 {
			if open.keys == nil {
				open.keys = []mad.PKey{}
			}
			for word := range strings.FieldsSeq(parts[1]) {
				if key := mad.PKey(number(word)); key.Base() != 0 && len(open.keys) < maxPKeys {
					open.keys = append(open.keys, key)
				}
			}
		} else if strings.HasSuffix(line, " pkeys capacity for this port") && open.keys != nil {
			tables, open = append(tables, open), pkeyTable{}
		}
	}
	if open.keys != nil {
		return open.at.errorf("this table has no end; %s", wrappedAdvice)
	}
	e.pkeys = append(e.pkeys, tables...)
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

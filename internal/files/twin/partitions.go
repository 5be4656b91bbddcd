package twin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

type partitionFile struct {
	at         place
	conf       string
	partitions sm.Partitions
}

func readPartitions(e *evidence, s *section) error {
	at := place{s, s.before + 1}
	if e.partitions != nil {
		return at.errorf("%s has partitions too; keep one of the two", e.partitions.at.file)
	}
	partitions, notes, err := ParsePartitions(s.file, s.padded())
	if err == nil {
		e.partitions, e.warnings = &partitionFile{at, strings.Clone(s.content), partitions}, append(e.warnings, notes...)
	}
	return err
}

var (
	confComment = regexp.MustCompile(`#.*`)
	// A multicast group takes a line, and its address has colons.
	confGroup   = regexp.MustCompile(`mgid\s*=[^\n;]*`)
	notInAName  = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	memberships = map[string]sm.Membership{"full": sm.FullMember, "both": sm.FullMember, "limited": sm.LimitedMember, "limi": sm.LimitedMember}
)

// maxConfBytes is room for every port of a subnet in a few partitions.
const maxConfBytes = 4 << 20

// ParsePartitions reads OpenSM's partitions.conf. Its notes say what the emulated SM cannot follow.
func ParsePartitions(source, conf string) (partitions sm.Partitions, notes []string, err error) {
	if len(conf) > maxConfBytes {
		return nil, nil, fmt.Errorf("%s: partitions.conf can have %d MiB at most", source, maxConfBytes>>20)
	}
	// OpenSM always has the default partition, in which all are limited members unless the file says more.
	partitions = sm.Partitions{sm.NewPartition("Default", mad.DefaultPKey)}
	partitions[0].Others = sm.LimitedMember
	line, rest := 1, confComment.ReplaceAllString(conf, "")
	for strings.TrimSpace(rest) != "" {
		definition, after, ended := strings.Cut(rest, ";")
		trimmed := strings.TrimLeft(definition, " \t\n")
		start := line + strings.Count(definition[:len(definition)-len(trimmed)], "\n")
		note := func(what string) {
			if len(notes) < maxWarningsPerFile {
				notes = append(notes, fmt.Sprintf("%s:%d: %s", source, start, what))
			}
		}
		if !ended {
			return nil, nil, fmt.Errorf("%s:%d: this partition has no closing semicolon; the file may be cut short", source, start)
		}
		partitions, err = addPartition(partitions, trimmed, note)
		if err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", source, start, err)
		}
		line, rest = line+strings.Count(definition, "\n"), after
	}
	if err := partitions.Validate(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", source, err)
	}
	return partitions, notes, nil
}

func setting(word string) (key, value string) {
	key, value, _ = strings.Cut(word, "=")
	return strings.TrimSpace(key), strings.TrimSpace(value)
}

func addPartition(partitions sm.Partitions, definition string, note func(string)) (sm.Partitions, error) {
	head, members, found := strings.Cut(definition, ":")
	flags := strings.Split(head, ",")
	name, keyText := setting(flags[0])
	key, err := strconv.ParseUint(keyText, 0, 16)
	if !found || err != nil || mad.PKey(key).Base() == 0 {
		return nil, fmt.Errorf("a partition reads Name=0x0001,flags : members; and this starts with %.40q", head)
	}
	index := slices.IndexFunc(partitions, func(p sm.Partition) bool { return p.PKey == mad.PKey(key).Base() })
	if index < 0 {
		name = notInAName.ReplaceAllString(name, "_")
		if name == "" || len(name) > 32 || !unicode.IsLetter(rune(name[0])) || partitions.Index(name) >= 0 {
			name = fmt.Sprintf("p%04x", key&0x7fff)
		}
		index, partitions = len(partitions), append(partitions, sm.NewPartition(name, mad.PKey(key)))
	}
	p, usual := &partitions[index], sm.LimitedMember
	for _, flag := range flags[1:] {
		key, value := setting(flag)
		code, _ := strconv.ParseUint(value, 0, 6)
		switch {
		case key == "ipoib":
			p.IPoIB = true
		case key == "defmember" && memberships[value] != "":
			usual = memberships[value]
		case key == "sl":
			p.SL = uint8(code)
		case key == "mtu" && code >= 1 && code <= 5:
			p.MTUBytes = mad.MTU(code).Bytes()
		case key == "rate" && mad.Rate(code).Gbps() > 0:
			p.RateGbps = mad.Rate(code).Gbps()
		default:
			note(fmt.Sprintf("the flag %.40q is passed over", strings.TrimSpace(flag)))
		}
	}
	if confGroup.MatchString(members) {
		note("the multicast groups of this partition are passed over")
	}
	return partitions, addMembers(p, confGroup.ReplaceAllString(members, ""), usual, note)
}

func addMembers(p *sm.Partition, members string, usual sm.Membership, note func(string)) error {
	listed := map[mad.GUID]int{}
	for index, member := range p.Members {
		listed[member.Port] = index
	}
	for word := range strings.FieldsFuncSeq(members, func(r rune) bool { return r == ',' || r == '\n' }) {
		who, how := setting(word)
		membership := cmp.Or(memberships[how], usual)
		guid, err := strconv.ParseUint(who, 0, 64)
		switch {
		case how != "" && memberships[how] == "":
			return fmt.Errorf("%.40q is no membership; use full, limited or both", how)
		case who == "ALL" || who == "ALL_CAS":
			p.Others = membership
		case who == "" || who == "SELF": // the SM makes its own port a full member
		case who == "ALL_SWITCHES" || who == "ALL_ROUTERS":
			note(who + " is passed over")
		case err != nil:
			return fmt.Errorf("%.40q is neither a port GUID nor ALL or SELF", who)
		default:
			index, again := listed[mad.GUID(guid)]
			if !again {
				index, listed[mad.GUID(guid)], p.Members = len(p.Members), len(p.Members), append(p.Members, sm.Member{Port: mad.GUID(guid)})
			}
			p.Members[index].Membership = membership
		}
	}
	return nil
}

// confOf writes the partitions.conf that gives ports the tables which they were seen with.
func confOf(tables map[mad.GUID][]mad.PKey) string {
	members := map[mad.PKey][]string{mad.DefaultPKey.Base(): nil}
	everyoneIsFull := true
	for _, guid := range slices.Sorted(maps.Keys(tables)) {
		everyoneIsFull = everyoneIsFull && slices.Contains(tables[guid], mad.DefaultPKey)
		for _, key := range tables[guid] {
			member := guid.String()
			if key&mad.FullMember != 0 {
				member += "=full"
			}
			members[key.Base()] = append(members[key.Base()], member)
		}
	}
	if everyoneIsFull {
		members[mad.DefaultPKey.Base()] = []string{"ALL=full"}
	}
	var conf strings.Builder
	for _, key := range slices.Sorted(maps.Keys(members)) {
		fmt.Fprintf(&conf, "p%04x=0x%04[1]x,ipoib : %s;\n", uint16(key), strings.Join(members[key], ", "))
	}
	return conf.String()
}

package twin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// partitionFile is a partitions.conf. What it means depends on the fabric, and on where the SM runs.
type partitionFile struct {
	at   place
	conf string
}

// maxConfBytes is room for every port of a subnet in a few partitions.
const maxConfBytes = 4 << 20

func readPartitions(e *evidence, s *section) error {
	at := s.start()
	switch {
	case e.partitions != nil:
		return at.errorf("%s has partitions too; keep one of the two", e.partitions.at.file)
	case len(s.content) > maxConfBytes:
		return at.errorf("partitions.conf can have %d MiB at most", maxConfBytes>>20)
	}
	e.partitions = &partitionFile{at, strings.Clone(s.content)}
	return nil
}

// ParsePartitions reads the partitions.conf in a lab file of the first format, which names no switch and is sound.
func ParsePartitions(conf string) (sm.Partitions, error) {
	c := confReader{qos: true, note: func(int, string) {}}
	if err := c.read(conf); err != nil {
		return nil, fmt.Errorf("partitions:%d: %w", c.line, err)
	}
	partitions := c.forSM()
	return partitions, partitions.Validate()
}

// confReader reads a partitions.conf as OpenSM 3.3 does: line by line, with each statement
// overriding those before it, and with any beginning of a keyword standing for the whole.
type confReader struct {
	// ports has the kind of each end port of the fabric, and self is the SM's.
	ports map[mad.GUID]mad.NodeType
	self  mad.GUID
	// qos keeps service levels, which OpenSM otherwise sets to 0.
	qos  bool
	note func(line int, what string)

	line       int
	partitions []*confPartition
	// lastInvented is the last key that was given to a partition without one.
	lastInvented mad.PKey
	// firstKeys has the partition that indx0 puts first in a port's table.
	firstKeys map[mad.GUID]mad.PKey

	// These are of the definition that is being read. open is nil between two.
	open    *confPartition
	usual   sm.Membership
	atIndex bool
}

type confPartition struct {
	sm.Partition
	// given is the name in the file.
	given   string
	members map[mad.GUID]sm.Membership
}

func (c *confReader) read(conf string) error {
	c.partitions, c.lastInvented, c.firstKeys = nil, 0, map[mad.GUID]mad.PKey{}
	c.open = c.partitionFor("Default", mad.DefaultPKey)
	c.addAll(0, sm.LimitedMember)
	c.add(c.self, sm.FullMember)
	c.open = nil
	// OpenSM reads a line into a buffer of this size, and takes the rest for a line of its own.
	const lineBytes = 4094
	for line := range strings.Lines(conf) {
		c.line++
		if len(line) > lineBytes {
			c.note(c.line, "OpenSM would cut this line in two after "+strconv.Itoa(lineBytes)+" bytes; it is read whole")
		}
		line, _, _ = strings.Cut(line, "#")
		for statement := range strings.SplitAfterSeq(line, ";") {
			body, ended := strings.CutSuffix(strings.TrimSpace(statement), ";")
			if body == "" && !ended {
				continue
			}
			if err := c.readStatement(body); err != nil {
				return err
			}
			if ended {
				c.open = nil
			}
		}
	}
	if c.open != nil {
		c.note(c.line, "the last partition has no closing semicolon; the file may be cut short")
	}
	return nil
}

func setting(word string) (key, value string) {
	key, value, _ = strings.Cut(word, "=")
	return strings.TrimSpace(key), strings.TrimSpace(value)
}

// cNumber reads a number as C does: decimal, octal after 0, or hex after 0x.
func cNumber(digits string) (uint64, bool) {
	value, err := strconv.ParseUint(digits, 0, 64)
	return value, err == nil && !strings.ContainsAny(digits, "_oO") && !strings.HasPrefix(strings.ToLower(digits), "0b")
}

func (c *confReader) readStatement(statement string) error {
	if c.open == nil {
		head, members, found := strings.Cut(statement, ":")
		if !found {
			return fmt.Errorf("a partition starts with Name=0x0001,flags : on one line, and this reads %.40q", statement)
		}
		if err := c.readHead(head); err != nil {
			return err
		}
		statement = members
	}
	for word := range strings.SplitSeq(statement, ",") {
		who, how := setting(word)
		if who == "mgid" {
			c.note(c.line, "the lab's SM makes no groups from partitions.conf but those of IPoIB; add the output of saquery -g")
			return nil
		}
		membership := c.usual
		if strings.Contains(word, "=") {
			membership = membershipOf(how)
		}
		if membership == "" {
			c.note(c.line, fmt.Sprintf("%.40q is no membership, so OpenSM takes it for limited, and so does the lab", how))
			membership = sm.LimitedMember
		}
		if err := c.addNamed(who, membership); err != nil {
			return err
		}
	}
	return nil
}

// membershipOf takes "both" for full, as OpenSM does unless it is told to allow both keys.
func membershipOf(word string) sm.Membership {
	switch {
	case strings.HasPrefix("full", word), strings.HasPrefix("both", word):
		return sm.FullMember
	case strings.HasPrefix("limited", word):
		return sm.LimitedMember
	default:
		return ""
	}
}

func (c *confReader) readHead(head string) error {
	flags := strings.Split(head, ",")
	name, keyText := setting(flags[0])
	hasKey := strings.Contains(flags[0], "=")
	if !hasKey && name != "" && unicode.IsDigit(rune(name[0])) {
		name, keyText, hasKey = "", name, true
	}
	key, valid := cNumber(keyText)
	if hasKey && !valid {
		return fmt.Errorf("%.40q is no P_Key", keyText)
	}
	c.open, c.usual, c.atIndex = c.partitionFor(name, mad.PKey(key)), sm.LimitedMember, false
	group := sm.NewPartition("", 0)
	for _, flag := range flags[1:] {
		c.readFlag(&group, flag)
	}
	c.open.SL = group.SL
	// The group of an earlier definition stays as it is.
	if group.IPoIB && !c.open.IPoIB {
		c.open.IPoIB, c.open.RateGbps, c.open.MTUBytes = true, group.RateGbps, group.MTUBytes
	}
	return nil
}

func (c *confReader) readFlag(group *sm.Partition, flag string) {
	key, value := setting(flag)
	code, _ := cNumber(value)
	is := func(keyword string) bool { return strings.HasPrefix(keyword, key) }
	switch {
	case key == "":
	case is("mtu") && code >= 1 && code <= uint64(mad.MTU4096):
		group.MTUBytes = mad.MTU(code).Bytes()
	case is("rate") && code < 64 && mad.Rate(code).Gbps() > 0:
		group.RateGbps = mad.Rate(code).Gbps()
	case key == "sl" && (code == 0 || c.qos && code <= 15):
		group.SL = uint8(code)
	case key == "sl":
		c.note(c.line, "OpenSM uses service level 0 unless it runs with --qos, and so does the lab; add the output of saquery -g")
	case is("ipoib"):
		group.IPoIB = true
	case is("defmember") && strings.Contains(flag, "=") && membershipOf(value) != "":
		c.usual = membershipOf(value)
	case key == "indx0":
		c.atIndex = true
	default:
		c.note(c.line, fmt.Sprintf("the flag %.40q is passed over", strings.TrimSpace(flag)))
	}
}

var notInAName = text.Pattern(`[^A-Za-z0-9_-]`)

// partitionFor returns the partition with a key. Without one it goes by the name, or makes one with the next free key.
func (c *confReader) partitionFor(name string, key mad.PKey) *confPartition {
	withKey := func(key mad.PKey) int {
		return slices.IndexFunc(c.partitions, func(p *confPartition) bool { return p.PKey == key })
	}
	index := withKey(key.Base())
	if key.Base() == 0 {
		for at, p := range c.partitions {
			// OpenSM keeps its partitions in the order of their keys' bytes on the wire, read on a little-endian host.
			if p.given == name && (index < 0 || p.PKey<<8|p.PKey>>8 < c.partitions[index].PKey<<8|c.partitions[index].PKey>>8) {
				index = at
			}
		}
	}
	if index >= 0 {
		return c.partitions[index]
	}
	for key.Base() == 0 || withKey(key.Base()) >= 0 {
		c.lastInvented++
		key = c.lastInvented
	}
	own := notInAName().ReplaceAllString(name, "_")
	taken := slices.ContainsFunc(c.partitions, func(p *confPartition) bool { return strings.EqualFold(p.Name, own) })
	if own == "" || len(own) > 32 || !unicode.IsLetter(rune(own[0])) || taken {
		own = fmt.Sprintf("p%04x", uint16(key.Base()))
	}
	p := &confPartition{sm.NewPartition(own, key), name, map[mad.GUID]sm.Membership{}}
	c.partitions = append(c.partitions, p)
	return p
}

func (c *confReader) addNamed(who string, membership sm.Membership) error {
	guid, valid := cNumber(who)
	switch is := func(keyword string) bool { return strings.HasPrefix(keyword, who) }; {
	case len(c.partitions) > spec.MaxPKeys:
		return fmt.Errorf("there are more than %d partitions", spec.MaxPKeys)
	case is("NONE"):
	case is("ALL"):
		c.addAll(0, membership)
	case is("ALL_CAS"):
		c.addAll(mad.NodeCA, membership)
	case is("ALL_SWITCHES"):
		c.addAll(mad.NodeSwitch, membership)
	case is("ALL_ROUTERS"):
		c.addAll(mad.NodeRouter, membership)
	case is("SELF"):
		c.add(c.self, membership)
	case !valid || guid == 0:
		return fmt.Errorf("%.40q is neither a port GUID nor ALL or SELF", who)
	default:
		c.add(mad.GUID(guid), membership)
	}
	return nil
}

// addAll is for the ports of one kind, or with 0 for all. A port that the fabric does not have counts as an adapter's.
func (c *confReader) addAll(kind mad.NodeType, membership sm.Membership) {
	if kind == 0 || kind == mad.NodeCA {
		c.open.Others = membership
		maps.DeleteFunc(c.open.members, func(guid mad.GUID, _ sm.Membership) bool { return c.ports[guid] == 0 })
	}
	for guid, own := range c.ports {
		if kind == 0 || kind == own {
			c.add(guid, membership)
		}
	}
}

func (c *confReader) add(guid mad.GUID, membership sm.Membership) {
	if guid == 0 {
		return
	}
	c.open.members[guid] = membership
	if c.atIndex {
		c.firstKeys[guid] = c.open.PKey
	} else if c.firstKeys[guid] == c.open.PKey {
		delete(c.firstKeys, guid)
	}
}

// keysOf returns the table that OpenSM gives a port which has had no other.
func (c *confReader) keysOf(guid mad.GUID) (keys []mad.PKey) {
	for _, p := range c.partitions {
		key := p.PKey
		if p.members[guid] == sm.FullMember {
			key |= mad.FullMember
		}
		if p.PKey == c.firstKeys[guid] {
			keys = slices.Insert(keys, 0, key)
		} else if p.members[guid] != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// forSM returns the partitions as the lab's SM takes them.
func (c *confReader) forSM() (partitions sm.Partitions) {
	for _, p := range c.partitions {
		if len(p.members) > 0 || p.Others != sm.NoMember {
			partitions = append(partitions, withMembers(p.Partition, p.members, c.ports))
		}
	}
	return partitions
}

// withMembers names those ports in a partition to which its Others would give another membership than they have.
func withMembers(p sm.Partition, members map[mad.GUID]sm.Membership, ports map[mad.GUID]mad.NodeType) sm.Partition {
	guids := slices.AppendSeq(slices.Collect(maps.Keys(members)), maps.Keys(ports))
	slices.Sort(guids)
	p.Members = nil
	for _, guid := range slices.Compact(guids) {
		usual := p.Others
		if ports[guid] == mad.NodeSwitch && !p.IsDefault() {
			usual = sm.NoMember
		}
		if own := cmp.Or(members[guid], sm.NoMember); own != usual {
			p.Members = append(p.Members, sm.Member{Port: guid, Membership: own})
		}
	}
	return p
}

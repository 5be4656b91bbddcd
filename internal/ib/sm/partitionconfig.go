package sm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	maxPartitions       = 256
	maxPartitionMembers = 65536 // in all partitions together
)

var partitionName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,31}$`)

// Membership is how a port belongs to a partition. Limited members cannot talk to each other.
type Membership string

const (
	NoMember      Membership = "none"
	LimitedMember Membership = "limited"
	FullMember    Membership = "full"
)

// Partition is a set of ports that share a P_Key.
type Partition struct {
	Name string `json:"name"`
	// PKey has no membership bit.
	PKey mad.PKey `json:"pkey"`
	// Others is the membership of every adapter port that Members does not
	// name. In the default partition it is also that of the switches.
	Others  Membership `json:"others"`
	Members []Member   `json:"members"`
	// SL is the service level of the partition's paths and broadcast group.
	SL uint8 `json:"sl"`
	// IPoIB gives the partition a broadcast group, of this rate and MTU.
	IPoIB    bool    `json:"ipoib"`
	RateGbps float64 `json:"rate_gbps"`
	MTUBytes int     `json:"mtu_bytes"`
}

// Member is one port's place in a partition.
type Member struct {
	Port       mad.GUID   `json:"port_guid"`
	Membership Membership `json:"membership"`
}

// Partitions is the partition configuration.
type Partitions []Partition

// NewPartition returns a partition without members, whose group would have OpenSM's default rate and MTU.
func NewPartition(name string, key mad.PKey) Partition {
	return Partition{Name: name, PKey: key.Base(), Others: NoMember, RateGbps: 10, MTUBytes: 2048}
}

// DefaultPartition returns the one partition of a new switch.
func DefaultPartition() Partition {
	partition := NewPartition("default", mad.DefaultPKey)
	partition.Others, partition.IPoIB = FullMember, true
	return partition
}

// Index returns where the partition of that name is, or -1. Letter case does not matter.
func (p Partitions) Index(name string) int {
	return slices.IndexFunc(p, func(other Partition) bool { return strings.EqualFold(other.Name, name) })
}

// Validate says what is wrong with the partitions, or returns nil.
func (p Partitions) Validate() error {
	if len(p) > maxPartitions {
		return fmt.Errorf("there are %d partitions; the most is %d", len(p), maxPartitions)
	}
	members := 0
	for index, partition := range p {
		if err := partition.validate(); err != nil {
			return fmt.Errorf("partition %.40q: %w", partition.Name, err)
		}
		if p.Index(partition.Name) != index {
			return fmt.Errorf("there is already a partition named %s; choose another name", partition.Name)
		}
		if first := slices.IndexFunc(p, func(other Partition) bool { return other.PKey == partition.PKey }); first != index {
			return fmt.Errorf("partition %s already has P_Key 0x%04x; choose another key", p[first].Name, partition.PKey)
		}
		members += len(partition.Members)
	}
	if members > maxPartitionMembers {
		return fmt.Errorf("the partitions name %d ports; the most is %d", members, maxPartitionMembers)
	}
	return nil
}

func (p Partition) validate() error {
	switch {
	case !partitionName.MatchString(p.Name):
		return errors.New("a name is a letter and up to 31 more letters, digits, - or _")
	case p.PKey == 0 || p.PKey != p.PKey.Base():
		return fmt.Errorf("the P_Key is 0x%04x; use 0x0001 to 0x7fff", p.PKey)
	case p.SL > 15:
		return fmt.Errorf("the service level is %d; use 0 to 15", p.SL)
	case p.RateGbps == 0 || mad.RateOf(p.RateGbps).Gbps() != p.RateGbps:
		return fmt.Errorf("%g Gb/s is not a link rate; use one such as 2.5, 10, 20 or 40", p.RateGbps)
	case p.mtu() == 0:
		return fmt.Errorf("the MTU is %d; use 256, 512, 1024, 2048 or 4096", p.MTUBytes)
	}
	named := map[mad.GUID]bool{}
	for _, member := range p.Members {
		if named[member.Port] {
			return fmt.Errorf("port %v is named twice; remove one entry", member.Port)
		}
		named[member.Port] = true
		if err := member.Membership.validate(); err != nil {
			return err
		}
	}
	return p.Others.validate()
}

func (m Membership) validate() error {
	if m != NoMember && m != LimitedMember && m != FullMember {
		return fmt.Errorf("%.40q is not a membership; use full, limited or none", string(m))
	}
	return nil
}

func (p Partition) mtu() mad.MTU {
	for mtu := mad.MTU256; mtu <= mad.MTU4096; mtu++ {
		if mtu.Bytes() == p.MTUBytes {
			return mtu
		}
	}
	return 0
}

// IsDefault reports whether this is the partition that management and plain IPoIB use.
func (p Partition) IsDefault() bool { return p.PKey == mad.DefaultPKey.Base() }

// SetMembers sets the membership of some ports. One that is taken out stays named only if Others would let it in.
func (p *Partition) SetMembers(membership Membership, ports ...mad.GUID) {
	place := make(map[mad.GUID]int, len(ports)) // of a port that is given twice, the last
	for index, port := range ports {
		place[port] = index + 1
	}
	p.Members = slices.DeleteFunc(p.Members, func(m Member) bool { return place[m.Port] > 0 })
	for index, port := range ports {
		if place[port] == index+1 && (membership != NoMember || p.Others != NoMember) {
			p.Members = append(p.Members, Member{port, membership})
		}
	}
}

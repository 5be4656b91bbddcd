package mad

import (
	"fmt"
	"strconv"
	"strings"
)

// LID is an address within a subnet.
type LID uint16

// The ranges of LIDs.
const (
	LastUnicastLID    LID = 0xbfff
	FirstMulticastLID LID = 0xc000
	PermissiveLID     LID = 0xffff
)

// Unicast reports whether l can be a port's address.
func (l LID) Unicast() bool { return l != 0 && l <= LastUnicastLID }

// GUID is the factory-given identity of a node or port.
type GUID uint64

func (g GUID) String() string { return fmt.Sprintf("0x%016x", uint64(g)) }

// MarshalText writes the GUID in hex, which JSON numbers cannot carry whole.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText reads hex digits, with or without 0x.
func (g *GUID) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(string(text)), "0x"), 16, 64)
	if err != nil {
		return fmt.Errorf("%.40q is not a GUID: write up to 16 hex digits", text)
	}
	*g = GUID(value)
	return nil
}

// DefaultSubnetPrefix is the link-local upper half of a GID.
const DefaultSubnetPrefix uint64 = 0xfe80000000000000

// GID is a global address: a subnet prefix and a GUID, or a multicast group.
type GID [16]byte

// NewGID returns a port's GID.
func NewGID(prefix uint64, guid GUID) GID {
	var gid GID
	be.PutUint64(gid[:], prefix)
	be.PutUint64(gid[8:], uint64(guid))
	return gid
}

func (g GID) Prefix() uint64 { return be.Uint64(g[:]) }
func (g GID) GUID() GUID     { return GUID(be.Uint64(g[8:])) }

// PKey names a partition. Its top bit marks a full member.
type PKey uint16

const (
	FullMember  PKey = 0x8000
	DefaultPKey PKey = 0xffff
)

// Base returns the partition's number, without the membership bit.
func (k PKey) Base() PKey { return k &^ FullMember }

// Admits reports whether the holders of two keys may talk: the same partition,
// and not both limited members.
func (k PKey) Admits(other PKey) bool {
	return k.Base() != 0 && k.Base() == other.Base() && (k|other)&FullMember != 0
}

// QP is a queue pair number.
type QP uint32

const (
	SMIQueue QP = 0
	GSIQueue QP = 1
)

// GeneralServiceQKey is the Q_Key of every GSI queue.
const GeneralServiceQKey uint32 = 0x80010000

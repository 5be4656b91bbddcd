package mad

// Attributes of the subnet management classes (IBA 14.2.5).
const (
	AttrNodeDescription Attribute = 0x0010
	AttrNodeInfo        Attribute = 0x0011
	AttrSwitchInfo      Attribute = 0x0012
	AttrGUIDInfo        Attribute = 0x0014
	AttrPortInfo        Attribute = 0x0015
	AttrPKeyTable       Attribute = 0x0016
	AttrSLToVLTable     Attribute = 0x0017
	AttrVLArbitration   Attribute = 0x0018
	AttrLinearTable     Attribute = 0x0019
	AttrMulticastTable  Attribute = 0x001b
	AttrSMInfo          Attribute = 0x0020
	AttrLedInfo         Attribute = 0x0031
)

const (
	// SMPDataSize is the room for an attribute in an SMP.
	SMPDataSize = 64
	// MaxHops is the longest directed route.
	MaxHops = 63
	// NoRoute is the forwarding table entry that leads nowhere.
	NoRoute uint8 = 0xff
)

// Entries in one block of each table.
const (
	LinearBlockSize    = 64
	MulticastBlockSize = 32
	PKeyBlockSize      = 32
	GUIDBlockSize      = 8
)

// SMP is a subnet management packet (IBA 14.2.1). The hop, path and Dr fields
// mean something only in the directed-route class.
type SMP []byte

func (s SMP) Returning() bool       { return flag(s, 32) }
func (s SMP) SetReturning(v bool)   { setFlag(s, 32, v) }
func (s SMP) HopPointer() uint8     { return s[6] }
func (s SMP) SetHopPointer(v uint8) { s[6] = v }
func (s SMP) HopCount() uint8       { return s[7] }
func (s SMP) SetHopCount(v uint8)   { s[7] = v }
func (s SMP) MKey() uint64          { return be.Uint64(s[24:]) }
func (s SMP) SetMKey(v uint64)      { be.PutUint64(s[24:], v) }
func (s SMP) DrSLID() LID           { return LID(be.Uint16(s[32:])) }
func (s SMP) SetDrSLID(v LID)       { be.PutUint16(s[32:], uint16(v)) }
func (s SMP) DrDLID() LID           { return LID(be.Uint16(s[34:])) }
func (s SMP) SetDrDLID(v LID)       { be.PutUint16(s[34:], uint16(v)) }

func (s SMP) Data() []byte { return s[64:128] }

// InitialPath holds the port to leave by at each hop, from index 1.
func (s SMP) InitialPath() []uint8 { return s[128:192] }

// ReturnPath holds the port arrived on at each hop, from index 1.
func (s SMP) ReturnPath() []uint8 { return s[192:256] }

// SetRoute makes the route purely directed, leaving by each of the ports in turn.
func (s SMP) SetRoute(ports []uint8) {
	s.SetDrSLID(PermissiveLID)
	s.SetDrDLID(PermissiveLID)
	s.SetHopCount(uint8(copy(s.InitialPath()[1:], ports)))
}

// Words is a table block of 16-bit entries: P_Keys or multicast port masks.
type Words []byte

func (w Words) At(index int) uint16     { return be.Uint16(w[2*index:]) }
func (w Words) Set(index int, v uint16) { be.PutUint16(w[2*index:], v) }

// GUIDInfo is a block of a port's GUID table.
type GUIDInfo []byte

func (g GUIDInfo) At(index int) GUID     { return GUID(be.Uint64(g[8*index:])) }
func (g GUIDInfo) Set(index int, v GUID) { be.PutUint64(g[8*index:], uint64(v)) }

// LedInfo switches a node's beacon (IBA 14.2.5.15).
type LedInfo []byte

func (l LedInfo) On() bool     { return flag(l, 0) }
func (l LedInfo) SetOn(v bool) { setFlag(l, 0, v) }

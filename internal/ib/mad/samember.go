package mad

import "net/netip"

// LinkLocalScope is the scope of a multicast group that stays in its subnet.
const LinkLocalScope = 2

// BroadcastGID returns the IPoIB broadcast group of a partition (RFC 4391).
func BroadcastGID(key PKey) GID {
	return NewGID(0xff12401b<<32|uint64(key|FullMember)<<16, 0xffffffff)
}

// Multicast reports whether the GID names a group.
func (g GID) Multicast() bool { return g[0] == 0xff }

// Scope returns how far a multicast GID reaches.
func (g GID) Scope() uint8 { return g[1] & 0x0f }

// Signature returns the part of a multicast GID that says who made it up.
func (g GID) Signature() uint16 { return be.Uint16(g[2:]) }

func (g GID) String() string { return netip.AddrFrom16(g).String() }

// JoinState is the set of ways in which a port belongs to a group.
type JoinState uint8

const (
	JoinFull JoinState = 1 << iota
	JoinNonMember
	JoinSendOnly
	JoinSendOnlyFull
)

func (j JoinState) String() string {
	return setName(uint8(j), []string{"full", "non-member", "send-only", "send-only-full"})
}

// MCMemberRecord is a multicast group, and one port's membership of it (IBA 15.2.5.17).
type MCMemberRecord []byte

const MCMemberRecordSize = 56

var MCMemberLayout = Layout{128, 128, 32, 16, 2, 6, 8, 16, 2, 6, 2, 6, 4, 20, 8, 4, 4, 1, -23}

// The components of an MCMemberRecord.
const (
	MemberMGID Components = 1 << iota
	MemberPortGID
	MemberQKey
	MemberMLID
	MemberMTUSelector
	MemberMTU
	MemberTClass
	MemberPKey
	MemberRateSelector
	MemberRate
	MemberLifetimeSelector
	MemberLifetime
	MemberSL
	MemberFlowLabel
	MemberHopLimit
	MemberScope
	MemberJoinState
	MemberProxy
)

func (m MCMemberRecord) MGID() GID                { return GID(m[0:]) }
func (m MCMemberRecord) SetMGID(v GID)            { copy(m[0:], v[:]) }
func (m MCMemberRecord) PortGID() GID             { return GID(m[16:]) }
func (m MCMemberRecord) SetPortGID(v GID)         { copy(m[16:], v[:]) }
func (m MCMemberRecord) FlowLabel() uint32        { return uint24(m[44:]) & flowLabelBits }
func (m MCMemberRecord) QKey() uint32             { return be.Uint32(m[32:]) }
func (m MCMemberRecord) SetQKey(v uint32)         { be.PutUint32(m[32:], v) }
func (m MCMemberRecord) MLID() LID                { return LID(be.Uint16(m[36:])) }
func (m MCMemberRecord) SetMLID(v LID)            { be.PutUint16(m[36:], uint16(v)) }
func (m MCMemberRecord) MTU() Selection           { return Selection(m[38]) }
func (m MCMemberRecord) SetMTU(v Selection)       { m[38] = uint8(v) }
func (m MCMemberRecord) TClass() uint8            { return m[39] }
func (m MCMemberRecord) PKey() PKey               { return PKey(be.Uint16(m[40:])) }
func (m MCMemberRecord) SetPKey(v PKey)           { be.PutUint16(m[40:], uint16(v)) }
func (m MCMemberRecord) Rate() Selection          { return Selection(m[42]) }
func (m MCMemberRecord) SetRate(v Selection)      { m[42] = uint8(v) }
func (m MCMemberRecord) Lifetime() Selection      { return Selection(m[43]) }
func (m MCMemberRecord) SetLifetime(v Selection)  { m[43] = uint8(v) }
func (m MCMemberRecord) SL() uint8                { return bits(m, 352, 4) }
func (m MCMemberRecord) SetSL(v uint8)            { setBits(m, 352, 4, v) }
func (m MCMemberRecord) HopLimit() uint8          { return m[47] }
func (m MCMemberRecord) Scope() uint8             { return bits(m, 384, 4) }
func (m MCMemberRecord) SetScope(v uint8)         { setBits(m, 384, 4, v) }
func (m MCMemberRecord) JoinState() JoinState     { return JoinState(bits(m, 388, 4)) }
func (m MCMemberRecord) SetJoinState(v JoinState) { setBits(m, 388, 4, uint8(v)) }
func (m MCMemberRecord) Proxy() bool              { return flag(m, 392) }
func (m MCMemberRecord) SetProxy(v bool)          { setFlag(m, 392, v) }

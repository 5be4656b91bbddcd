package mad

// TrapNumber identifies a generic notice (IBA 14.2.5.1).
type TrapNumber uint16

const (
	TrapLinkStateChange     TrapNumber = 128
	TrapLinkIntegrity       TrapNumber = 129
	TrapBufferOverrun       TrapNumber = 130
	TrapFlowControlWatchdog TrapNumber = 131
	TrapCapabilityChange    TrapNumber = 144
	TrapSystemImageChange   TrapNumber = 145
	TrapBadMKey             TrapNumber = 256
	TrapBadPKey             TrapNumber = 257
)

// NoticeType is a notice's urgency.
type NoticeType uint8

const (
	NoticeFatal NoticeType = iota
	NoticeUrgent
	NoticeSecurity
	NoticeSubnetManagement
	NoticeInfo
)

// Notice is the payload of a trap or report (IBA 13.4.8.2).
type Notice []byte

func (n Notice) Generic() bool        { return flag(n, 0) }
func (n Notice) SetGeneric(v bool)    { setFlag(n, 0, v) }
func (n Notice) Type() NoticeType     { return NoticeType(bits(n, 1, 7)) }
func (n Notice) SetType(v NoticeType) { setBits(n, 1, 7, uint8(v)) }
func (n Notice) Producer() uint32     { return uint24(n[1:]) }
func (n Notice) SetProducer(v uint32) { putUint24(n[1:], v) }
func (n Notice) Trap() TrapNumber     { return TrapNumber(be.Uint16(n[4:])) }
func (n Notice) SetTrap(v TrapNumber) { be.PutUint16(n[4:], uint16(v)) }
func (n Notice) IssuerLID() LID       { return LID(be.Uint16(n[6:])) }
func (n Notice) SetIssuerLID(v LID)   { be.PutUint16(n[6:], uint16(v)) }

// Details returns the part whose layout depends on the trap number.
func (n Notice) Details() []byte { return n[10:64] }

// The details of trap 128.

func (n Notice) SwitchLID() LID     { return LID(be.Uint16(n[10:])) }
func (n Notice) SetSwitchLID(v LID) { be.PutUint16(n[10:], uint16(v)) }

// The details of traps 129 to 131, 144 and 256.

func (n Notice) LID() LID                          { return LID(be.Uint16(n[12:])) }
func (n Notice) SetLID(v LID)                      { be.PutUint16(n[12:], uint16(v)) }
func (n Notice) Port() uint8                       { return n[14] }
func (n Notice) SetPort(v uint8)                   { n[14] = v }
func (n Notice) Capabilities() Capability          { return Capability(be.Uint32(n[16:])) }
func (n Notice) SetCapabilities(v Capability)      { be.PutUint32(n[16:], uint32(v)) }
func (n Notice) SetViolatingMethod(v Method)       { n[16] = uint8(v) }
func (n Notice) SetViolatingAttribute(v Attribute) { be.PutUint16(n[18:], uint16(v)) }
func (n Notice) SetViolatingModifier(v uint32)     { be.PutUint32(n[20:], v) }
func (n Notice) SetViolatingMKey(v uint64)         { be.PutUint64(n[24:], v) }
func (n Notice) SetCapabilities2(v uint16)         { be.PutUint16(n[22:], v) }

// SetViolatingRoute records in trap 256 the way back to the sender of a directed-route SMP.
func (n Notice) SetViolatingRoute(smp SMP) {
	be.PutUint16(n[14:], uint16(smp.DrSLID()))
	hops := min(smp.HopCount(), MaxHops)
	kept := copy(n[34:64], smp.ReturnPath()[1:1+hops])
	setFlag(n, 264, true)
	setFlag(n, 265, kept < int(hops))
	setBits(n, 266, 6, hops)
}

// SetDescriptionChanged marks a trap 144 as being about the node description: it sets OtherLocalChanges and that change's flag.
func (n Notice) SetDescriptionChanged() { n[15], n[21] = n[15]|1, n[21]|1 }

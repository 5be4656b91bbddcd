package mad

// The notices that an SA itself issues.
const (
	TrapPortInService    TrapNumber = 64
	TrapPortOutOfService TrapNumber = 65
	TrapGroupCreated     TrapNumber = 66
	TrapGroupDeleted     TrapNumber = 67
)

// ProducerClassManager is the producer type of those notices.
const ProducerClassManager = 4

// ReportSize is the length of a Notice in a Report, where the issuer's GID follows the details.
const ReportSize = 80

// Subject is the port or group that notices 64 to 67 are about.
func (n Notice) Subject() GID       { return GID(n[16:]) }
func (n Notice) SetSubject(v GID)   { copy(n[16:], v[:]) }
func (n Notice) IssuerGID() GID     { return GID(n[64:]) }
func (n Notice) SetIssuerGID(v GID) { copy(n[64:], v[:]) }

// InformInfo begins or ends a subscription to notices (IBA 13.4.8.3). For
// vendor notices Trap holds the device ID, and Producer the vendor ID.
type InformInfo []byte

const InformInfoSize = 36

// Values that match every notice.
const (
	AnyLID      LID        = 0xffff
	AnyType                = 0xffff
	AnyTrap     TrapNumber = 0xffff
	AnyProducer            = 0xffffff
)

func (i InformInfo) GID() GID             { return GID(i[0:]) }
func (i InformInfo) SetGID(v GID)         { copy(i[0:], v[:]) }
func (i InformInfo) FirstLID() LID        { return LID(be.Uint16(i[16:])) }
func (i InformInfo) SetFirstLID(v LID)    { be.PutUint16(i[16:], uint16(v)) }
func (i InformInfo) LastLID() LID         { return LID(be.Uint16(i[18:])) }
func (i InformInfo) Generic() uint8       { return i[22] }
func (i InformInfo) SetGeneric(v uint8)   { i[22] = v }
func (i InformInfo) Subscribe() uint8     { return i[23] }
func (i InformInfo) SetSubscribe(v uint8) { i[23] = v }
func (i InformInfo) Type() uint16         { return be.Uint16(i[24:]) }
func (i InformInfo) SetType(v uint16)     { be.PutUint16(i[24:], v) }
func (i InformInfo) Trap() TrapNumber     { return TrapNumber(be.Uint16(i[26:])) }
func (i InformInfo) SetTrap(v TrapNumber) { be.PutUint16(i[26:], uint16(v)) }
func (i InformInfo) QP() QP               { return QP(uint24(i[28:])) }
func (i InformInfo) SetQP(v QP)           { putUint24(i[28:], uint32(v)) }
func (i InformInfo) ResponseTime() uint8  { return bits(i, 251, 5) }
func (i InformInfo) Producer() uint32     { return uint24(i[33:]) }
func (i InformInfo) SetProducer(v uint32) { putUint24(i[33:], v) }

// InformInfoRecord is a subscription in force (IBA 15.2.5.12).
type InformInfoRecord []byte

var InformInfoLayout = Layout{128, 16, -48, 128, 16, 16, -16, 8, 8, 16, 16, 24, -3, 5, -8, 24}

func (i InformInfoRecord) Info() InformInfo    { return InformInfo(i[24 : 24+InformInfoSize]) }
func (i InformInfoRecord) SetSubscriber(v GID) { copy(i[0:], v[:]) }
func (i InformInfoRecord) SetEnum(v uint16)    { be.PutUint16(i[16:], v) }

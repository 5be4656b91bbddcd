package mad

// How Mellanox's tools reach a chip's access registers and its configuration space. The layouts are those of mstflint.
const (
	// AttrRegister carries a RegisterRequest, in an SMP or in the vendor's class. The MAD is a Set, whatever the request is.
	AttrRegister Attribute = 0xff52
	// AttrRegisterBlock reads one RegisterBlock of the register that its modifier names, in the vendor's class.
	AttrRegisterBlock Attribute = 0x0051
	// AttrConfigSpaceSMP is AttrConfigSpace for the subnet management classes.
	AttrConfigSpaceSMP Attribute = 0xff50

	// StatusUnsupportedRegister answers AttrRegisterBlock.
	StatusUnsupportedRegister Status = 0x14
)

// RegisterStatus is the outcome of a RegisterRequest.
type RegisterStatus uint8

// The outcomes.
const (
	RegisterOK           RegisterStatus = 0
	RegisterUnknownTLV   RegisterStatus = 3
	RegisterUnsupported  RegisterStatus = 4
	RegisterBadMethod    RegisterStatus = 6
	RegisterBadParameter RegisterStatus = 7
)

// RegisterRequest is an operation TLV, followed by a TLV with the register.
type RegisterRequest []byte

const (
	operationTLV, registerTLV = 1, 3
	operationBytes            = 16
	registerAt                = operationBytes + 4
)

// WellFormed reports whether both TLVs are of their type.
func (r RegisterRequest) WellFormed() bool {
	return bits(r, 0, 5) == operationTLV && bits(r, 8*operationBytes, 5) == registerTLV
}

func (r RegisterRequest) ID() uint16     { return be.Uint16(r[4:]) }
func (r RegisterRequest) Method() Method { return Method(bits(r, 49, 7)) }

// Register returns as much of the register as the TLV claims and the MAD holds.
func (r RegisterRequest) Register() []byte {
	end := operationBytes + 4*int(be.Uint16(r[operationBytes:])&0x7ff)
	return r[registerAt:min(max(end, registerAt), len(r))]
}

// Status returns a response's outcome.
func (r RegisterRequest) Status() RegisterStatus { return RegisterStatus(bits(r, 17, 7)) }

// Respond turns the request into its response.
func (r RegisterRequest) Respond(status RegisterStatus) {
	setBits(r, 17, 7, uint8(status))
	setFlag(r, 48, true)
}

// RegisterBlock is one piece of a long register. In a request, it holds the start of the register whatever its number.
type RegisterBlock []byte

func (b RegisterBlock) Number() int  { return int(be.Uint16(b)) }
func (b RegisterBlock) Data() []byte { return b[4:] }

// ConfigSpaceRun decodes the modifier of a request for consecutive dwords.
func ConfigSpaceRun(modifier uint32) (address uint32, dwords int) {
	return modifier&0xffff | modifier>>24<<16, int(modifier >> 16 & 0xff)
}

// SetHasRegisters tells tools that the vendor's class carries access registers.
func (g GeneralInfo) SetHasRegisters() { setFlag(g, 8*0x80+11, true) }

// SetPSID writes the name of the board's parameter set.
func (g GeneralInfo) SetPSID(psid string) { copy(g[48:64], psid) }

// RegisterRequest returns the one that a MAD carries, or nil.
func (m MAD) RegisterRequest() RegisterRequest {
	switch {
	case m.Attribute() != AttrRegister:
		return nil
	case m.Class().Subnet():
		return SMP(m).Data()
	case m.Class() == ClassMellanox:
		return m.MellanoxData()
	default:
		return nil
	}
}

// RegisterBlock returns the one that a MAD carries, or nil.
func (m MAD) RegisterBlock() RegisterBlock {
	if m.Class() != ClassMellanox || m.Attribute() != AttrRegisterBlock {
		return nil
	}
	return m.MellanoxData()
}

// Changes reports a request that may change a setting. Mellanox's tools also send Sets
// in order to read: a register's query is one, and so is each step of a mailbox command.
func (m MAD) Changes() bool {
	switch request := m.RegisterRequest(); {
	case m.Method() != MethodSet:
		return false
	case request != nil:
		return request.Method() != MethodGet
	case m.Class().Subnet():
		return m.Attribute() != AttrConfigSpaceSMP
	default:
		return m.Class() != ClassMellanox || m.Attribute() != AttrConfigSpace
	}
}

// RegisterID returns the access register that a request is about, if it is about one.
func (m MAD) RegisterID() (id uint16, asks bool) {
	if request := m.RegisterRequest(); request != nil {
		return request.ID(), true
	}
	return uint16(m.Modifier()), m.RegisterBlock() != nil
}

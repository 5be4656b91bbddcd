package mad

import "fmt"

// The subnet administration class (IBA 15).
const (
	SAClassVersion = 2
	// SAHeaderSize covers the common, RMPP and SA headers.
	SAHeaderSize = 56
)

// Methods that only the SA has.
const (
	MethodGetTable      Method = 0x12
	MethodGetTraceTable Method = 0x13
	MethodGetMulti      Method = 0x14
	MethodDelete        Method = 0x15
)

// The SA's own outcomes.
const (
	SANoResources Status = (iota + 1) << 8
	SARequestInvalid
	SANoRecords
	SATooManyRecords
	SAInvalidGID
	SAInsufficientComponents
	SADenied
)

// SAStatusText names the outcome of a request to the SA.
func SAStatusText(status Status) string {
	if status&0xff != 0 || status < SANoResources || status > SADenied {
		return fmt.Sprintf("status 0x%04x", uint16(status))
	}
	return nameOf(int(status>>8), "no resources", "request invalid", "no records", "too many records", "invalid GID", "insufficient components", "denied")
}

// The SA's attributes (IBA 15.2.5.1).
const (
	AttrNodeRecord          Attribute = 0x0011
	AttrPortInfoRecord      Attribute = 0x0012
	AttrSLToVLRecord        Attribute = 0x0013
	AttrSwitchInfoRecord    Attribute = 0x0014
	AttrLinearRecord        Attribute = 0x0015
	AttrMulticastRecord     Attribute = 0x0017
	AttrSMInfoRecord        Attribute = 0x0018
	AttrLinkRecord          Attribute = 0x0020
	AttrGUIDInfoRecord      Attribute = 0x0030
	AttrServiceRecord       Attribute = 0x0031
	AttrPKeyRecord          Attribute = 0x0033
	AttrPathRecord          Attribute = 0x0035
	AttrVLArbitrationRecord Attribute = 0x0036
	AttrMCMemberRecord      Attribute = 0x0038
	AttrMultiPathRecord     Attribute = 0x003a
	AttrInformInfoRecord    Attribute = 0x00f3
)

// SA is a message of the SA class (IBA 15.2.1.1). A table is one whole RMPP
// message, exactly as long as its headers and records.
type SA []byte

// NewSA returns an empty request.
func NewSA(method Method, attribute Attribute, components Components) SA {
	s := make(SA, Size)
	s.Init(method, attribute, components)
	return s
}

// Init makes s an empty request.
func (s SA) Init(method Method, attribute Attribute, components Components) {
	MAD(s).Init(ClassSA, method, attribute, 0)
	MAD(s).SetClassVersion(SAClassVersion)
	s.SetComponents(components)
}

// Answer turns a request's header into that of its response.
func (s SA) Answer(status Status) {
	m := MAD(s)
	if m.Method() == MethodSet {
		m.SetMethod(MethodGet)
	}
	m.SetMethod(m.Method() | responseBit)
	m.SetStatus(status)
	clear(s[24:48]) // the RMPP header, the key and the record size
}

// MarkTable sets the Active flag, as the sender of an RMPP message does. The rest of that header is the receiving kernel's business.
func (s SA) MarkTable() { s[26] |= 1 }

// Data returns the records of a response, or the one record of a request.
func (s SA) Data() []byte { return s[SAHeaderSize:] }

// RecordSize is the distance between the records of a response, in bytes.
func (s SA) RecordSize() int            { return 8 * int(be.Uint16(s[44:])) }
func (s SA) SetRecordSize(v int)        { be.PutUint16(s[44:], uint16(v/8)) }
func (s SA) Key() uint64                { return be.Uint64(s[36:]) }
func (s SA) SetKey(v uint64)            { be.PutUint64(s[36:], v) }
func (s SA) Components() Components     { return Components(be.Uint64(s[48:])) }
func (s SA) SetComponents(v Components) { be.PutUint64(s[48:], uint64(v)) }

// Components is a component mask: bit n says that a request gives the record's field n.
type Components uint64

// Has reports whether all of some components are given.
func (c Components) Has(all Components) bool { return c&all == all }

// Layout is the width in bits of each of a record's fields. Reserved ones are negative.
type Layout []int

// Size returns the room that a record takes in a table: a multiple of eight bytes.
func (l Layout) Size() int {
	total := 0
	for _, width := range l {
		total += max(width, -width)
	}
	return (total + 63) / 64 * 8
}

// Mask returns a record in which the bits of the given components are set.
func (l Layout) Mask(components Components) []byte {
	mask, offset := make([]byte, l.Size()), 0
	for field, width := range l {
		if components.Has(1 << field) {
			for bit := range max(width, 0) {
				setFlag(mask, offset+bit, true)
			}
		}
		offset += max(width, -width)
	}
	return mask
}

const flowLabelBits = 1<<20 - 1

func setFlowLabel(b []byte, v uint32) { putUint24(b, uint24(b)&^flowLabelBits|v&flowLabelBits) }

// SetSACapabilities2 writes the 27 bits of CapabilityMask2.
func (c ClassPortInfo) SetSACapabilities2(v uint32) {
	be.PutUint32(c[4:], v<<5|uint32(c.ResponseTime()))
}

// SetWellKnownQueues says that requests and traps use the general service queue and its Q_Key.
func (c ClassPortInfo) SetWellKnownQueues() {
	be.PutUint32(c[32:], uint32(GSIQueue))
	be.PutUint32(c[36:], GeneralServiceQKey)
	be.PutUint32(c[68:], GeneralServiceQKey)
}

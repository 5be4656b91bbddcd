// Package mad holds InfiniBand's management wire formats (IBA volume 1,
// chapters 13 to 16). Each is a named byte slice with getters and setters that
// carry the specification's field names; nothing is copied or decoded up front.
package mad

// Size is the length of every MAD on the wire.
const Size = 256

// MAD is a management datagram, seen through its common header (IBA 13.4.2).
type MAD []byte

// BaseVersion is the only version of the common header.
const BaseVersion = 1

// Class is a management class.
type Class uint8

const (
	ClassSubnet            Class = 0x01
	ClassSA                Class = 0x03
	ClassPerformance       Class = 0x04
	ClassCongestionControl Class = 0x21
	ClassSubnetDirected    Class = 0x81
)

// Subnet reports whether the class travels between SMI queues, on VL15.
func (c Class) Subnet() bool { return c == ClassSubnet || c == ClassSubnetDirected }

// HasOUI reports whether the class is in the vendor range that names its vendor.
func (c Class) HasOUI() bool { return c >= 0x30 && c <= 0x4f }

// Method is what a MAD asks for, or answers.
type Method uint8

const (
	MethodGet         Method = 0x01
	MethodSet         Method = 0x02
	MethodSend        Method = 0x03
	MethodTrap        Method = 0x05
	MethodReport      Method = 0x06
	MethodTrapRepress Method = 0x07
	MethodGetResp     Method = 0x81
	MethodReportResp  Method = 0x86

	responseBit Method = 0x80
)

// Response reports whether the method answers another MAD.
func (m Method) Response() bool { return m&responseBit != 0 || m == MethodTrapRepress }

// Status is the outcome in a response (IBA 13.4.7). The upper byte belongs to the class.
type Status uint16

const (
	StatusOK                   Status = 0
	StatusBusy                 Status = 0x01
	StatusBadVersion           Status = 0x04
	StatusUnsupportedMethod    Status = 0x08
	StatusUnsupportedAttribute Status = 0x0c
	StatusInvalidField         Status = 0x1c
)

// Attribute identifies a MAD's payload within its class.
type Attribute uint16

// Attributes that every class numbers alike.
const (
	AttrClassPortInfo Attribute = 0x0001
	AttrNotice        Attribute = 0x0002
	AttrInformInfo    Attribute = 0x0003
)

// Init makes m an empty request of class version 1.
func (m MAD) Init(class Class, method Method, attribute Attribute, modifier uint32) {
	clear(m)
	m.SetBaseVersion(BaseVersion)
	m.SetClass(class)
	m.SetClassVersion(1)
	m.SetMethod(method)
	m.SetAttribute(attribute)
	m.SetModifier(modifier)
}

// directionBit shares the status field in a directed-route SMP.
const directionBit = 0x8000

// Status returns the outcome, without a directed route's direction bit.
func (m MAD) Status() Status {
	status := Status(be.Uint16(m[4:]))
	if m.Class() == ClassSubnetDirected {
		status &^= directionBit
	}
	return status
}

func (m MAD) SetStatus(v Status)       { be.PutUint16(m[4:], uint16(v)) }
func (m MAD) BaseVersion() uint8       { return m[0] }
func (m MAD) SetBaseVersion(v uint8)   { m[0] = v }
func (m MAD) Class() Class             { return Class(m[1]) }
func (m MAD) SetClass(v Class)         { m[1] = uint8(v) }
func (m MAD) ClassVersion() uint8      { return m[2] }
func (m MAD) SetClassVersion(v uint8)  { m[2] = v }
func (m MAD) Method() Method           { return Method(m[3]) }
func (m MAD) SetMethod(v Method)       { m[3] = uint8(v) }
func (m MAD) TID() uint64              { return be.Uint64(m[8:]) }
func (m MAD) SetTID(v uint64)          { be.PutUint64(m[8:], v) }
func (m MAD) Attribute() Attribute     { return Attribute(be.Uint16(m[16:])) }
func (m MAD) SetAttribute(v Attribute) { be.PutUint16(m[16:], uint16(v)) }
func (m MAD) Modifier() uint32         { return be.Uint32(m[20:]) }
func (m MAD) SetModifier(v uint32)     { be.PutUint32(m[20:], v) }
func (m MAD) OUI() uint32              { return uint24(m[37:]) }

package mad

// The optional attributes that break a port's counters down (IBA 16.1.4).
const (
	AttrPortRcvErrorDetails    Attribute = 0x0015
	AttrPortXmitDiscardDetails Attribute = 0x0016
	AttrPortXmitDataSL         Attribute = 0x0036
	AttrPortRcvDataSL          Attribute = 0x0037
)

// The fields of PortRcvErrorDetails.
const (
	LocalPhysicalErrors = iota
	MalformedPacketErrors
	BufferOverrunErrors
	DLIDMappingErrors
	VLMappingErrors
	LoopingErrors
	RcvErrorDetailCount
)

// The fields of PortXmitDiscardDetails.
const (
	InactiveDiscards = iota
	NeighborMTUDiscards
	SwitchLifetimeDiscards
	HeadOfQueueDiscards
	XmitDiscardDetailCount
)

// ServiceLevels is how many there are, and so the number of fields of PortXmitDataSL and PortRcvDataSL.
const ServiceLevels = 16

// PortDetails is any of those attributes: a row of equal fields, each with its CounterSelect bit.
type PortDetails []byte

func (p PortDetails) PortSelect() uint8      { return p[1] }
func (p PortDetails) Selects(field int) bool { return be.Uint16(p[2:])&(1<<field) != 0 }
func (p PortDetails) ClearValues()           { clear(p[4:]) }

// SetErrors writes a 16-bit field of errors or discards, which stops at its maximum.
func (p PortDetails) SetErrors(field int, v uint64) {
	be.PutUint16(p[4+2*field:], uint16(min(v, 1<<16-1)))
}

// SetWords writes the 32-bit field of a service level, which stops at its maximum.
func (p PortDetails) SetWords(level int, v uint64) {
	be.PutUint32(p[4+4*level:], uint32(min(v, 1<<32-1)))
}

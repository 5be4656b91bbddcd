package mad

// Attributes of the performance management class (IBA 16.1.3).
const (
	AttrPortCounters         Attribute = 0x0012
	AttrPortCountersExtended Attribute = 0x001d
)

// PerformanceData returns the attribute within a MAD of that class.
func (m MAD) PerformanceData() []byte { return m[64:Size] }

// ClassPortInfo describes what an agent supports (IBA 13.4.8.1).
type ClassPortInfo []byte

const ClassPortInfoSize = 72

// Capabilities of a performance agent.
const (
	PMAAllPortSelect uint16 = 1 << 8
	PMAExtendedWidth uint16 = 1 << 9
	PMAXmitWait      uint16 = 1 << 12
)

func (c ClassPortInfo) BaseVersion() uint8       { return c[0] }
func (c ClassPortInfo) SetBaseVersion(v uint8)   { c[0] = v }
func (c ClassPortInfo) ClassVersion() uint8      { return c[1] }
func (c ClassPortInfo) SetClassVersion(v uint8)  { c[1] = v }
func (c ClassPortInfo) Capabilities() uint16     { return be.Uint16(c[2:]) }
func (c ClassPortInfo) SetCapabilities(v uint16) { be.PutUint16(c[2:], v) }
func (c ClassPortInfo) ResponseTime() uint8      { return bits(c, 59, 5) }
func (c ClassPortInfo) SetResponseTime(v uint8)  { setBits(c, 59, 5, v) }

// SetWideErrorCounters says that a PMA's PortCountersExtended has the error counters too.
func (c ClassPortInfo) SetWideErrorCounters(v bool) { setFlag(c, 57, v) }

// Counter is one of a port's counters, numbered like its CounterSelect bit.
type Counter uint8

const (
	SymbolErrors Counter = iota
	LinkErrorRecoveries
	LinkDowned
	RcvErrors
	RcvRemotePhysicalErrors
	RcvSwitchRelayErrors
	XmitDiscards
	XmitConstraintErrors
	RcvConstraintErrors
	LocalLinkIntegrityErrors
	ExcessiveBufferOverruns
	VL15Dropped
	XmitData // in 4-byte words
	RcvData  // in 4-byte words
	XmitPackets
	RcvPackets
	XmitWait

	// CounterCount is how many there are; those below XmitData count errors.
	CounterCount
)

var counterLayout = [CounterCount]struct {
	name          string
	offset, width int
}{
	{"SymbolErrors", 32, 16}, {"LinkErrorRecoveries", 48, 8}, {"LinkDowned", 56, 8}, {"RcvErrors", 64, 16},
	{"RcvRemotePhysicalErrors", 80, 16}, {"RcvSwitchRelayErrors", 96, 16}, {"XmitDiscards", 112, 16},
	{"XmitConstraintErrors", 128, 8}, {"RcvConstraintErrors", 136, 8}, {"LocalLinkIntegrityErrors", 152, 4},
	{"ExcessiveBufferOverruns", 156, 4}, {"VL15Dropped", 176, 16}, {"XmitData", 192, 32}, {"RcvData", 224, 32},
	{"XmitPackets", 256, 32}, {"RcvPackets", 288, 32}, {"XmitWait", 320, 32},
}

func (c Counter) String() string { return counterLayout[c].name }

// Max returns the value at which the counter stops.
func (c Counter) Max() uint64 { return 1<<counterLayout[c].width - 1 }

// AllPorts in PortSelect asks for the sum over a switch's ports.
const AllPorts = 0xff

// PortCounters is the mandatory set of counters (IBA 16.1.3.5).
type PortCounters []byte

func (p PortCounters) PortSelect() uint8         { return p[1] }
func (p PortCounters) SetPortSelect(v uint8)     { p[1] = v }
func (p PortCounters) CounterSelect() uint16     { return be.Uint16(p[2:]) }
func (p PortCounters) SetCounterSelect(v uint16) { be.PutUint16(p[2:], v) }
func (p PortCounters) CounterSelect2() uint8     { return p[18] }
func (p PortCounters) SetCounterSelect2(v uint8) { p[18] = v }

// Selects reports whether a Set asks to reset the counter.
func (p PortCounters) Selects(c Counter) bool {
	return (uint32(p.CounterSelect2())<<16|uint32(p.CounterSelect()))&(1<<c) != 0
}

// Value reads one counter.
func (p PortCounters) Value(c Counter) uint64 {
	switch field := counterLayout[c]; field.width {
	case 32:
		return uint64(be.Uint32(p[field.offset/8:]))
	case 16:
		return uint64(be.Uint16(p[field.offset/8:]))
	default:
		return uint64(bits(p, field.offset, field.width))
	}
}

// SetValue writes one counter, which stops at its maximum.
func (p PortCounters) SetValue(c Counter, v uint64) {
	v = min(v, c.Max())
	switch field := counterLayout[c]; field.width {
	case 32:
		be.PutUint32(p[field.offset/8:], uint32(v))
	case 16:
		be.PutUint16(p[field.offset/8:], uint16(v))
	default:
		setBits(p, field.offset, field.width, uint8(v))
	}
}

// SetTraffic is SetValue for one of the four counters from XmitData on, in a fraction of the time.
func (p PortCounters) SetTraffic(index int, v uint64) {
	be.PutUint32(p[24+4*index:], uint32(min(v, 1<<32-1)))
}

// Faultless reports that every error counter is 0.
func (p PortCounters) Faultless() bool {
	// They fill bytes 4 to 23, but for CounterSelect2 at 18 and two reserved bytes at 20.
	return be.Uint64(p[4:])|uint64(be.Uint32(p[12:]))|uint64(be.Uint16(p[16:])|uint16(p[19])|be.Uint16(p[22:])) == 0
}

// ClearValues zeroes all but the selectors.
func (p PortCounters) ClearValues() {
	selected := p.CounterSelect2()
	clear(p[4:])
	p.SetCounterSelect2(selected)
}

// PortCountersExtended is a row of 64-bit fields (IBA 16.1.4.11): data and
// packets, unicast and multicast packets, and on newer chips the error counters.
type PortCountersExtended []byte

const extendedDataFields = 8

// ExtendedField returns the counter's place in PortCountersExtended.
func (c Counter) ExtendedField() int {
	switch {
	case c < XmitData:
		return extendedDataFields + int(c)
	case c == XmitWait:
		return extendedDataFields + int(XmitData)
	default:
		return int(c - XmitData)
	}
}

func (p PortCountersExtended) PortSelect() uint8      { return p[1] }
func (p PortCountersExtended) Value(field int) uint64 { return be.Uint64(p[8+8*field:]) }
func (p PortCountersExtended) ClearValues()           { clear(p[8:]) }

// Add adds to a field, which stops at its maximum.
func (p PortCountersExtended) Add(field int, v uint64) {
	have := p.Value(field)
	be.PutUint64(p[8+8*field:], have+min(v, ^have))
}

// Selects reports whether a Set asks to reset the field.
func (p PortCountersExtended) Selects(field int) bool {
	return (be.Uint32(p[4:])<<extendedDataFields|uint32(p[3]))&(1<<field) != 0
}

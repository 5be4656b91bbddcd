package mad

// PathRecord describes a way from one port to another (IBA 15.2.5.16).
type PathRecord []byte

const PathRecordSize = 64

// The components of a PathRecord.
const (
	PathServiceIDHigh Components = 1 << iota
	PathServiceIDLow
	PathDGID
	PathSGID
	PathDLID
	PathSLID
	PathRawTraffic
	_
	PathFlowLabel
	PathHopLimit
	PathTClass
	PathReversible
	PathNumbPath
	PathPKey
	PathQoSClass
	PathSL
	PathMTUSelector
	PathMTU
	PathRateSelector
	PathRate
	PathLifetimeSelector
	PathLifetime
)

func (p PathRecord) DGID() GID               { return GID(p[8:]) }
func (p PathRecord) SetDGID(v GID)           { copy(p[8:], v[:]) }
func (p PathRecord) SGID() GID               { return GID(p[24:]) }
func (p PathRecord) SetSGID(v GID)           { copy(p[24:], v[:]) }
func (p PathRecord) FlowLabel() uint32       { return uint24(p[44:]) & flowLabelBits }
func (p PathRecord) SetFlowLabel(v uint32)   { setFlowLabel(p[44:], v) }
func (p PathRecord) ServiceID() uint64       { return be.Uint64(p[0:]) }
func (p PathRecord) SetServiceID(v uint64)   { be.PutUint64(p[0:], v) }
func (p PathRecord) DLID() LID               { return LID(be.Uint16(p[40:])) }
func (p PathRecord) SetDLID(v LID)           { be.PutUint16(p[40:], uint16(v)) }
func (p PathRecord) SLID() LID               { return LID(be.Uint16(p[42:])) }
func (p PathRecord) SetSLID(v LID)           { be.PutUint16(p[42:], uint16(v)) }
func (p PathRecord) RawTraffic() bool        { return flag(p, 352) }
func (p PathRecord) SetRawTraffic(v bool)    { setFlag(p, 352, v) }
func (p PathRecord) HopLimit() uint8         { return p[47] }
func (p PathRecord) SetHopLimit(v uint8)     { p[47] = v }
func (p PathRecord) TClass() uint8           { return p[48] }
func (p PathRecord) SetTClass(v uint8)       { p[48] = v }
func (p PathRecord) Reversible() bool        { return flag(p, 392) }
func (p PathRecord) SetReversible(v bool)    { setFlag(p, 392, v) }
func (p PathRecord) NumbPath() uint8         { return bits(p, 393, 7) }
func (p PathRecord) SetNumbPath(v uint8)     { setBits(p, 393, 7, v) }
func (p PathRecord) PKey() PKey              { return PKey(be.Uint16(p[50:])) }
func (p PathRecord) SetPKey(v PKey)          { be.PutUint16(p[50:], uint16(v)) }
func (p PathRecord) SL() uint8               { return bits(p, 428, 4) }
func (p PathRecord) SetSL(v uint8)           { setBits(p, 428, 4, v) }
func (p PathRecord) MTU() Selection          { return Selection(p[54]) }
func (p PathRecord) SetMTU(v Selection)      { p[54] = uint8(v) }
func (p PathRecord) Rate() Selection         { return Selection(p[55]) }
func (p PathRecord) SetRate(v Selection)     { p[55] = uint8(v) }
func (p PathRecord) Lifetime() Selection     { return Selection(p[56]) }
func (p PathRecord) SetLifetime(v Selection) { p[56] = uint8(v) }
func (p PathRecord) SetPreference(v uint8)   { p[57] = v }

// MultiPathRecord asks for paths between two sets of ports (IBA 15.2.5.20).
type MultiPathRecord []byte

// The components of a MultiPathRecord beyond those that AsPath carries over.
const (
	MultiPathServiceIDHigh Components = 1 << 16
	MultiPathSGIDCount     Components = 1 << 19
	MultiPathDGIDCount     Components = 1 << 20
	MultiPathServiceIDLow  Components = 1 << 21
)

const multiPathFixedSize = 24

// AsPath returns the fields that the two records share, and which of them are given.
func (m MultiPathRecord) AsPath(given Components) (PathRecord, Components) {
	path := make(PathRecord, PathRecordSize)
	copy(path[44:], m[:13])
	path[0] = m[13]
	copy(path[1:], m[17:24])
	components := (given & 0xffff) * PathRawTraffic
	if given.Has(MultiPathServiceIDHigh) {
		components |= PathServiceIDHigh
	}
	if given.Has(MultiPathServiceIDLow) {
		components |= PathServiceIDLow
	}
	return path, components
}

// GIDRoom returns how many GIDs the message is long enough for.
func (m MultiPathRecord) GIDRoom() int { return (len(m) - multiPathFixedSize) / len(GID{}) }

// GID returns an entry of the list that holds the sources, then the destinations.
func (m MultiPathRecord) GID(index int) GID       { return GID(m[multiPathFixedSize+16*index:]) }
func (m MultiPathRecord) SetGID(index int, v GID) { copy(m[multiPathFixedSize+16*index:], v[:]) }
func (m MultiPathRecord) NumbPath() uint8         { return bits(m, 41, 7) }
func (m MultiPathRecord) SetNumbPath(v uint8)     { setBits(m, 41, 7, v) }
func (m MultiPathRecord) SGIDCount() uint8        { return m[15] }
func (m MultiPathRecord) SetSGIDCount(v uint8)    { m[15] = v }
func (m MultiPathRecord) DGIDCount() uint8        { return m[16] }
func (m MultiPathRecord) SetDGIDCount(v uint8)    { m[16] = v }

package mad

// ServiceRecord advertises a service on a port (IBA 15.2.5.14).
type ServiceRecord []byte

var ServiceLayout = Layout{
	64, 128, 16, -16, 32, 128, 512,
	8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8,
	16, 16, 16, 16, 16, 16, 16, 16, 32, 32, 32, 32, 64, 64,
}

// The first components of a ServiceRecord.
const (
	ServiceID Components = 1 << iota
	ServiceGID
	ServicePKey
	_
	ServiceLease
	ServiceKey
	ServiceName
)

// IndefiniteLease is the lease that never expires.
const IndefiniteLease = 0xffffffff

func (s ServiceRecord) Key() []byte              { return s[32:48] }
func (s ServiceRecord) Name() []byte             { return s[48:112] }
func (s ServiceRecord) GID() GID                 { return GID(s[8:]) }
func (s ServiceRecord) SetGID(v GID)             { copy(s[8:], v[:]) }
func (s ServiceRecord) ID() uint64               { return be.Uint64(s[0:]) }
func (s ServiceRecord) SetID(v uint64)           { be.PutUint64(s[0:], v) }
func (s ServiceRecord) PKey() PKey               { return PKey(be.Uint16(s[24:])) }
func (s ServiceRecord) SetPKey(v PKey)           { be.PutUint16(s[24:], uint16(v)) }
func (s ServiceRecord) LeaseSeconds() uint32     { return be.Uint32(s[28:]) }
func (s ServiceRecord) SetLeaseSeconds(v uint32) { be.PutUint32(s[28:], v) }

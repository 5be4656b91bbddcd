package mad

// SMState is where a subnet manager stands in the election (IBA 14.4.1).
type SMState uint8

const (
	SMNotActive SMState = iota
	SMDiscovering
	SMStandby
	SMMaster
)

func (s SMState) String() string {
	return nameOf(int(s)+1, "not active", "discovering", "standby", "master")
}

// SMInfo is what subnet managers tell each other (IBA 14.2.5.13).
type SMInfo []byte

const SMInfoSize = 21

func (s SMInfo) GUID() GUID                { return GUID(be.Uint64(s[0:])) }
func (s SMInfo) SetGUID(v GUID)            { be.PutUint64(s[0:], uint64(v)) }
func (s SMInfo) Key() uint64               { return be.Uint64(s[8:]) }
func (s SMInfo) SetKey(v uint64)           { be.PutUint64(s[8:], v) }
func (s SMInfo) ActivityCount() uint32     { return be.Uint32(s[16:]) }
func (s SMInfo) SetActivityCount(v uint32) { be.PutUint32(s[16:], v) }
func (s SMInfo) Priority() uint8           { return bits(s, 160, 4) }
func (s SMInfo) SetPriority(v uint8)       { setBits(s, 160, 4, v) }
func (s SMInfo) State() SMState            { return SMState(bits(s, 164, 4)) }
func (s SMInfo) SetState(v SMState)        { setBits(s, 164, 4, uint8(v)) }

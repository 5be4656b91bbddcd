package mad

// The records in this file mirror the fabric. Each starts with the LID of an end port.

// RecordLID is the component of that LID.
const RecordLID Components = 1

// Record is any of them.
type Record []byte

func (r Record) LID() LID     { return LID(be.Uint16(r[0:])) }
func (r Record) SetLID(v LID) { be.PutUint16(r[0:], uint16(v)) }

// NodeRecord is a node as seen through one end port (IBA 15.2.5.2).
type NodeRecord []byte

var NodeLayout = Layout{16, -16, 8, 8, 8, 8, 64, 64, 64, 16, 16, 32, 8, 24, 512}

func (n NodeRecord) Info() NodeInfo               { return NodeInfo(n[4:44]) }
func (n NodeRecord) Description() NodeDescription { return NodeDescription(n[44:108]) }

// PortInfoRecord is one port (IBA 15.2.5.3).
type PortInfoRecord []byte

var PortInfoLayout = Layout{
	16, 8, 8,
	64, 64, 16, 16, 32, 16, 16, 8, 8, 8, 8, 4, 4, 4, 4, 2, -3, 3, 4, 4, 4, 4, 4, 4, 8, 8, 8, 4, 4,
	3, 5, 4, 1, 1, 1, 1, 16, 16, 16, 8, 1, -2, 5, -3, 5, 4, 4, 16, -8, 24, 16, 4, 4, -3, 5,
}

// Components of a PortInfoRecord.
const (
	PortRecordOptions       Components = 1 << 2
	PortRecordCapabilities  Components = 1 << 7
	PortRecordCapabilities2 Components = 1 << 53
)

func (p PortInfoRecord) Info() PortInfo     { return PortInfo(p[4 : 4+PortInfoSize]) }
func (p PortInfoRecord) SetPort(v uint8)    { p[2] = v }
func (p PortInfoRecord) Options() uint8     { return p[3] }
func (p PortInfoRecord) SetOptions(v uint8) { p[3] = v }

// LinkRecord is one direction of a link (IBA 15.2.5.10).
type LinkRecord []byte

var LinkLayout = Layout{16, 8, 8, 16}

// LinkRecordToLID is the component of the far end's address.
const LinkRecordToLID Components = 1 << 3

func (l LinkRecord) SetFromPort(v uint8) { l[2] = v }
func (l LinkRecord) SetToPort(v uint8)   { l[3] = v }
func (l LinkRecord) ToLID() LID          { return LID(be.Uint16(l[4:])) }
func (l LinkRecord) SetToLID(v LID)      { be.PutUint16(l[4:], uint16(v)) }

// SwitchInfoRecord is one switch (IBA 15.2.5.5).
type SwitchInfoRecord []byte

var SwitchInfoLayout = Layout{16, -16, 16, 16, 16, 16, 8, 8, 8, 5, 1, 2, 16, 16, 1, 1, 1, 1, 1, -11, 16}

func (s SwitchInfoRecord) Info() SwitchInfo { return SwitchInfo(s[4 : 4+SwitchInfoSize]) }

// SMInfoRecord is one subnet manager (IBA 15.2.5.11).
type SMInfoRecord []byte

var SMInfoLayout = Layout{16, -16, 64, 64, 32, 4, 4}

func (s SMInfoRecord) Info() SMInfo { return SMInfo(s[4 : 4+SMInfoSize]) }

// TableRecord is a block of one of a chip's tables: an address, four or six
// bytes that say which block, and the block as an SMP carries it.
type TableRecord []byte

var (
	// LinearLayout has a block number.
	LinearLayout = Layout{16, 16, -32, 512}
	// MulticastLayout has a position and a block number.
	MulticastLayout = Layout{16, 4, -3, 9, -32, 512}
	// PKeyLayout has a block number and a port.
	PKeyLayout = Layout{16, 16, 8, -24, 512}
	// SLToVLLayout has an input and an output port.
	SLToVLLayout = Layout{16, 8, 8, -32, 64}
	// VLArbitrationLayout has a port and a block number.
	VLArbitrationLayout = Layout{16, 8, 8, -32, 512}
	// GUIDInfoLayout has a block number, and a component for each GUID.
	GUIDInfoLayout = Layout{16, 8, -8, -32, 64, 64, 64, 64, 64, 64, 64, 64}
)

// Components of those records.
const (
	PKeyRecordPort          Components = 1 << 2
	SLToVLRecordPorts       Components = 1<<1 | 1<<2
	VLArbitrationRecordPort Components = 1 << 1
	GUIDRecordBlock         Components = 1 << 1
	GUIDRecordFirstGUID     Components = 1 << 4
)

// TableIndexSize is the length of a TableRecord before its block.
const TableIndexSize = 8

func (t TableRecord) Block() []byte               { return t[TableIndexSize:] }
func (t TableRecord) SetPosition(v uint8)         { setBits(t, 16, 4, v) }
func (t TableRecord) SetBlockNumber(v uint16)     { be.PutUint16(t[2:], v) }
func (t TableRecord) GUIDBlock() uint8            { return t[2] }
func (t TableRecord) SetGUIDBlock(v uint8)        { t[2] = v }
func (t TableRecord) SetPKeyPort(v uint8)         { t[4] = v }
func (t TableRecord) SetInputPort(v uint8)        { t[2] = v }
func (t TableRecord) SetOutputPort(v uint8)       { t[3] = v }
func (t TableRecord) SetArbitrationPort(v uint8)  { t[2] = v }
func (t TableRecord) SetArbitrationBlock(v uint8) { t[3] = v }

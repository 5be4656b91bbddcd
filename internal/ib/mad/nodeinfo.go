package mad

import "bytes"

// NodeType tells channel adapters from switches.
type NodeType uint8

const (
	NodeCA NodeType = iota + 1
	NodeSwitch
	NodeRouter
)

func (t NodeType) String() string { return nameOf(int(t), "CA", "Switch", "Router") }

// NodeDescription is a node's name, padded with NULs (IBA 14.2.5.2).
type NodeDescription []byte

func (n NodeDescription) String() string {
	text, _, _ := bytes.Cut(n, []byte{0})
	return string(text)
}

// NodeInfo is a node's identity (IBA 14.2.5.3).
type NodeInfo []byte

const NodeInfoSize = 40

func (n NodeInfo) BaseVersion() uint8        { return n[0] }
func (n NodeInfo) SetBaseVersion(v uint8)    { n[0] = v }
func (n NodeInfo) ClassVersion() uint8       { return n[1] }
func (n NodeInfo) SetClassVersion(v uint8)   { n[1] = v }
func (n NodeInfo) NodeType() NodeType        { return NodeType(n[2]) }
func (n NodeInfo) SetNodeType(v NodeType)    { n[2] = uint8(v) }
func (n NodeInfo) NumPorts() uint8           { return n[3] }
func (n NodeInfo) SetNumPorts(v uint8)       { n[3] = v }
func (n NodeInfo) SystemImageGUID() GUID     { return GUID(be.Uint64(n[4:])) }
func (n NodeInfo) SetSystemImageGUID(v GUID) { be.PutUint64(n[4:], uint64(v)) }
func (n NodeInfo) NodeGUID() GUID            { return GUID(be.Uint64(n[12:])) }
func (n NodeInfo) SetNodeGUID(v GUID)        { be.PutUint64(n[12:], uint64(v)) }
func (n NodeInfo) PortGUID() GUID            { return GUID(be.Uint64(n[20:])) }
func (n NodeInfo) SetPortGUID(v GUID)        { be.PutUint64(n[20:], uint64(v)) }
func (n NodeInfo) PartitionCap() uint16      { return be.Uint16(n[28:]) }
func (n NodeInfo) SetPartitionCap(v uint16)  { be.PutUint16(n[28:], v) }
func (n NodeInfo) DeviceID() uint16          { return be.Uint16(n[30:]) }
func (n NodeInfo) SetDeviceID(v uint16)      { be.PutUint16(n[30:], v) }
func (n NodeInfo) Revision() uint32          { return be.Uint32(n[32:]) }
func (n NodeInfo) SetRevision(v uint32)      { be.PutUint32(n[32:], v) }
func (n NodeInfo) LocalPort() uint8          { return n[36] }
func (n NodeInfo) SetLocalPort(v uint8)      { n[36] = v }
func (n NodeInfo) VendorID() uint32          { return uint24(n[37:]) }
func (n NodeInfo) SetVendorID(v uint32)      { putUint24(n[37:], v) }

package mad

// Capability is a set of PortInfo's capability bits.
type Capability uint32

const (
	CapIsSM                    Capability = 1 << 1
	CapTrap                    Capability = 1 << 3
	CapAutomaticMigration      Capability = 1 << 5
	CapSLMapping               Capability = 1 << 6
	CapLedInfo                 Capability = 1 << 9
	CapSystemImageGUID         Capability = 1 << 11
	CapExtendedSpeeds          Capability = 1 << 14
	CapCapabilities2           Capability = 1 << 15
	CapCommunicationManagement Capability = 1 << 16
	CapVendorClass             Capability = 1 << 20
	CapCapabilityMaskNotice    Capability = 1 << 22
	CapClientReregistration    Capability = 1 << 25
)

// The bits of PortInfo's second capability mask.
const (
	Cap2Width2X uint16 = 1 << 4
	Cap2HDR     uint16 = 1 << 5
	Cap2NDR     uint16 = 1 << 10
)

// PortInfo is a port's address, state and link settings (IBA 14.2.5.6).
type PortInfo []byte

const PortInfoSize = 64

// ClearCommands zeroes the fields that a Set takes as orders, so that what a
// Get returned can be sent back and change nothing.
func (p PortInfo) ClearCommands() {
	p.SetState(0)
	p.SetPhysState(0)
	p.SetLinkDownDefault(0)
	p.SetWidthEnabled(0)
	p.SetSpeedEnabled(0)
	p.SetSpeedExtEnabled(0)
	p.SetClientReregister(false)
	p.SetLID(p.AssignedLID())
}

// Speed returns the active speed. FDR10 reads as QDR: only a vendor attribute tells them apart.
func (p PortInfo) Speed() Speed {
	if extended := ExtendedSpeed(p.SpeedExtActive()); extended != 0 {
		return extended
	}
	return p.SpeedActive()
}

func (p PortInfo) MKey() uint64                    { return be.Uint64(p[0:]) }
func (p PortInfo) SetMKey(v uint64)                { be.PutUint64(p[0:], v) }
func (p PortInfo) SubnetPrefix() uint64            { return be.Uint64(p[8:]) }
func (p PortInfo) SetSubnetPrefix(v uint64)        { be.PutUint64(p[8:], v) }
func (p PortInfo) LID() LID                        { return LID(be.Uint16(p[16:])) }
func (p PortInfo) SetLID(v LID)                    { be.PutUint16(p[16:], uint16(v)) }
func (p PortInfo) SMLID() LID                      { return LID(be.Uint16(p[18:])) }
func (p PortInfo) SetSMLID(v LID)                  { be.PutUint16(p[18:], uint16(v)) }
func (p PortInfo) Capabilities() Capability        { return Capability(be.Uint32(p[20:])) }
func (p PortInfo) SetCapabilities(v Capability)    { be.PutUint32(p[20:], uint32(v)) }
func (p PortInfo) MKeyLeaseSeconds() uint16        { return be.Uint16(p[26:]) }
func (p PortInfo) SetMKeyLeaseSeconds(v uint16)    { be.PutUint16(p[26:], v) }
func (p PortInfo) LocalPort() uint8                { return p[28] }
func (p PortInfo) SetLocalPort(v uint8)            { p[28] = v }
func (p PortInfo) WidthEnabled() Width             { return Width(p[29]) }
func (p PortInfo) SetWidthEnabled(v Width)         { p[29] = uint8(v) }
func (p PortInfo) WidthSupported() Width           { return Width(p[30]) }
func (p PortInfo) SetWidthSupported(v Width)       { p[30] = uint8(v) }
func (p PortInfo) WidthActive() Width              { return Width(p[31]) }
func (p PortInfo) SetWidthActive(v Width)          { p[31] = uint8(v) }
func (p PortInfo) SpeedSupported() Speed           { return Speed(bits(p, 256, 4)) }
func (p PortInfo) SetSpeedSupported(v Speed)       { setBits(p, 256, 4, uint8(v)) }
func (p PortInfo) State() PortState                { return PortState(bits(p, 260, 4)) }
func (p PortInfo) SetState(v PortState)            { setBits(p, 260, 4, uint8(v)) }
func (p PortInfo) PhysState() PhysState            { return PhysState(bits(p, 264, 4)) }
func (p PortInfo) SetPhysState(v PhysState)        { setBits(p, 264, 4, uint8(v)) }
func (p PortInfo) LinkDownDefault() PhysState      { return PhysState(bits(p, 268, 4)) }
func (p PortInfo) SetLinkDownDefault(v PhysState)  { setBits(p, 268, 4, uint8(v)) }
func (p PortInfo) MKeyProtection() uint8           { return bits(p, 272, 2) }
func (p PortInfo) SetMKeyProtection(v uint8)       { setBits(p, 272, 2, v) }
func (p PortInfo) LMC() uint8                      { return bits(p, 277, 3) }
func (p PortInfo) SetLMC(v uint8)                  { setBits(p, 277, 3, v) }
func (p PortInfo) SpeedActive() Speed              { return Speed(bits(p, 280, 4)) }
func (p PortInfo) SetSpeedActive(v Speed)          { setBits(p, 280, 4, uint8(v)) }
func (p PortInfo) SpeedEnabled() Speed             { return Speed(bits(p, 284, 4)) }
func (p PortInfo) SetSpeedEnabled(v Speed)         { setBits(p, 284, 4, uint8(v)) }
func (p PortInfo) NeighborMTU() MTU                { return MTU(bits(p, 288, 4)) }
func (p PortInfo) SetNeighborMTU(v MTU)            { setBits(p, 288, 4, uint8(v)) }
func (p PortInfo) SMSL() uint8                     { return bits(p, 292, 4) }
func (p PortInfo) SetSMSL(v uint8)                 { setBits(p, 292, 4, v) }
func (p PortInfo) VLCap() uint8                    { return bits(p, 296, 4) }
func (p PortInfo) SetVLCap(v uint8)                { setBits(p, 296, 4, v) }
func (p PortInfo) VLHighLimit() uint8              { return p[38] }
func (p PortInfo) SetVLHighLimit(v uint8)          { p[38] = v }
func (p PortInfo) VLArbitrationHighCap() uint8     { return p[39] }
func (p PortInfo) SetVLArbitrationHighCap(v uint8) { p[39] = v }
func (p PortInfo) VLArbitrationLowCap() uint8      { return p[40] }
func (p PortInfo) SetVLArbitrationLowCap(v uint8)  { p[40] = v }
func (p PortInfo) MTUCap() MTU                     { return MTU(bits(p, 332, 4)) }
func (p PortInfo) SetMTUCap(v MTU)                 { setBits(p, 332, 4, uint8(v)) }
func (p PortInfo) VLStallCount() uint8             { return bits(p, 336, 3) }
func (p PortInfo) SetVLStallCount(v uint8)         { setBits(p, 336, 3, v) }
func (p PortInfo) HOQLife() uint8                  { return bits(p, 339, 5) }
func (p PortInfo) SetHOQLife(v uint8)              { setBits(p, 339, 5, v) }
func (p PortInfo) OperationalVLs() uint8           { return bits(p, 344, 4) }
func (p PortInfo) SetOperationalVLs(v uint8)       { setBits(p, 344, 4, v) }
func (p PortInfo) EnforceInbound() bool            { return flag(p, 348) }
func (p PortInfo) SetEnforceInbound(v bool)        { setFlag(p, 348, v) }
func (p PortInfo) EnforceOutbound() bool           { return flag(p, 349) }
func (p PortInfo) SetEnforceOutbound(v bool)       { setFlag(p, 349, v) }
func (p PortInfo) FilterRawInbound() bool          { return flag(p, 350) }
func (p PortInfo) SetFilterRawInbound(v bool)      { setFlag(p, 350, v) }
func (p PortInfo) FilterRawOutbound() bool         { return flag(p, 351) }
func (p PortInfo) SetFilterRawOutbound(v bool)     { setFlag(p, 351, v) }
func (p PortInfo) MKeyViolations() uint16          { return be.Uint16(p[44:]) }
func (p PortInfo) SetMKeyViolations(v uint16)      { be.PutUint16(p[44:], v) }
func (p PortInfo) PKeyViolations() uint16          { return be.Uint16(p[46:]) }
func (p PortInfo) SetPKeyViolations(v uint16)      { be.PutUint16(p[46:], v) }
func (p PortInfo) QKeyViolations() uint16          { return be.Uint16(p[48:]) }
func (p PortInfo) GUIDCap() uint8                  { return p[50] }
func (p PortInfo) SetGUIDCap(v uint8)              { p[50] = v }
func (p PortInfo) ClientReregister() bool          { return flag(p, 408) }
func (p PortInfo) SetClientReregister(v bool)      { setFlag(p, 408, v) }
func (p PortInfo) SubnetTimeout() uint8            { return bits(p, 411, 5) }
func (p PortInfo) SetSubnetTimeout(v uint8)        { setBits(p, 411, 5, v) }
func (p PortInfo) ResponseTime() uint8             { return bits(p, 419, 5) }
func (p PortInfo) SetResponseTime(v uint8)         { setBits(p, 419, 5, v) }
func (p PortInfo) LocalPhyErrors() uint8           { return bits(p, 424, 4) }
func (p PortInfo) SetLocalPhyErrors(v uint8)       { setBits(p, 424, 4, v) }
func (p PortInfo) OverrunErrors() uint8            { return bits(p, 428, 4) }
func (p PortInfo) SetOverrunErrors(v uint8)        { setBits(p, 428, 4, v) }
func (p PortInfo) Capabilities2() uint16           { return be.Uint16(p[60:]) }
func (p PortInfo) SetCapabilities2(v uint16)       { be.PutUint16(p[60:], v) }
func (p PortInfo) SpeedExtActive() uint8           { return bits(p, 496, 4) }
func (p PortInfo) SetSpeedExtActive(v uint8)       { setBits(p, 496, 4, v) }
func (p PortInfo) SetSpeedExtSupported(v uint8)    { setBits(p, 500, 4, v) }
func (p PortInfo) SpeedExtEnabled() uint8          { return bits(p, 507, 5) }
func (p PortInfo) SetSpeedExtEnabled(v uint8)      { setBits(p, 507, 5, v) }

// AssignedLID returns the LID that an SM has given the port, or 0. A newer adapter that has none shows PermissiveLID.
func (p PortInfo) AssignedLID() LID {
	if lid := p.LID(); lid != PermissiveLID {
		return lid
	}
	return 0
}

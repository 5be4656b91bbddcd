package mad

// SwitchInfo is a switch's capabilities and forwarding settings (IBA 14.2.5.4).
type SwitchInfo []byte

const SwitchInfoSize = 20

func (s SwitchInfo) LinearCap() uint16                         { return be.Uint16(s[0:]) }
func (s SwitchInfo) SetLinearCap(v uint16)                     { be.PutUint16(s[0:], v) }
func (s SwitchInfo) MulticastCap() uint16                      { return be.Uint16(s[4:]) }
func (s SwitchInfo) SetMulticastCap(v uint16)                  { be.PutUint16(s[4:], v) }
func (s SwitchInfo) LinearTop() LID                            { return LID(be.Uint16(s[6:])) }
func (s SwitchInfo) SetLinearTop(v LID)                        { be.PutUint16(s[6:], uint16(v)) }
func (s SwitchInfo) DefaultPort() uint8                        { return s[8] }
func (s SwitchInfo) SetDefaultPort(v uint8)                    { s[8] = v }
func (s SwitchInfo) DefaultMulticastPrimaryPort() uint8        { return s[9] }
func (s SwitchInfo) SetDefaultMulticastPrimaryPort(v uint8)    { s[9] = v }
func (s SwitchInfo) DefaultMulticastNotPrimaryPort() uint8     { return s[10] }
func (s SwitchInfo) SetDefaultMulticastNotPrimaryPort(v uint8) { s[10] = v }
func (s SwitchInfo) LifeTime() uint8                           { return bits(s, 88, 5) }
func (s SwitchInfo) SetLifeTime(v uint8)                       { setBits(s, 88, 5, v) }
func (s SwitchInfo) PortStateChange() bool                     { return flag(s, 93) }
func (s SwitchInfo) SetPortStateChange(v bool)                 { setFlag(s, 93, v) }
func (s SwitchInfo) PartitionEnforcementCap() uint16           { return be.Uint16(s[14:]) }
func (s SwitchInfo) SetPartitionEnforcementCap(v uint16)       { be.PutUint16(s[14:], v) }
func (s SwitchInfo) InboundEnforcementCap() bool               { return flag(s, 128) }
func (s SwitchInfo) SetInboundEnforcementCap(v bool)           { setFlag(s, 128, v) }
func (s SwitchInfo) OutboundEnforcementCap() bool              { return flag(s, 129) }
func (s SwitchInfo) SetOutboundEnforcementCap(v bool)          { setFlag(s, 129, v) }
func (s SwitchInfo) SetFilterRawInboundCap(v bool)             { setFlag(s, 130, v) }
func (s SwitchInfo) SetFilterRawOutboundCap(v bool)            { setFlag(s, 131, v) }
func (s SwitchInfo) EnhancedPort0() bool                       { return flag(s, 132) }
func (s SwitchInfo) SetEnhancedPort0(v bool)                   { setFlag(s, 132, v) }

package sma

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// responseTime encodes 4.096 µs × 2^16, about 270 ms.
	responseTime = 16
	// In a Set these ask for everything that the port supports.
	allWidths         mad.Width = 0xff
	allSpeeds         mad.Speed = 0x0f
	allExtendedSpeeds uint8     = 0x1f
	noExtendedSpeeds  uint8     = 0x1e
	// extendedSpeedsBit in the modifier says that the SM knows the LinkSpeedExt fields.
	extendedSpeedsBit = 1 << 31
)

// portRegisters are the settings of a port that forwarding does not depend on.
type portRegisters struct {
	mkey           managementKey
	subnetPrefix   uint64
	smLID          mad.LID
	smSL           uint8
	subnetTimeout  uint8
	neighborMTU    mad.MTU
	operationalVLs uint8
	vlHighLimit    uint8
	vlStallCount   uint8
	hoqLife        uint8
	localPhyErrors uint8
	overrunErrors  uint8
	filterRawIn    bool
	filterRawOut   bool
	tables         *portTables
	cleared        *clearedCounters
	// pkeyViolationsCleared is the port's true total as it stood when the register was last cleared.
	pkeyViolationsCleared uint64
}

func (a *Agent) powerOnRegisters() portRegisters {
	return portRegisters{
		subnetPrefix: mad.DefaultSubnetPrefix,
		neighborMTU:  a.Identity.MTU, operationalVLs: a.vlCap(),
		localPhyErrors: 15, overrunErrors: 15,
	}
}

// vlCap encodes 1, 2, 4, 8 or 15 data lanes as 1 to 5.
func (a *Agent) vlCap() uint8 { return uint8(bits.Len(uint(a.Identity.DataVLs-1)) + 1) }

// capabilities returns an end port's two masks.
func (a *Agent) capabilities(port *fabric.Port) (first mad.Capability, second uint16) {
	first = mad.CapTrap | mad.CapSLMapping | mad.CapLedInfo | mad.CapSystemImageGUID | mad.CapCapabilityMaskNotice
	widths, speeds := a.linkAbilities()
	second = bitIf(widths&mad.Width2X != 0, mad.Cap2Width2X) | bitIf(speeds&mad.HDR != 0, mad.Cap2HDR) | bitIf(speeds&mad.NDR != 0, mad.Cap2NDR)
	first |= bitIf(!a.node.IsSwitch(), mad.CapAutomaticMigration|mad.CapCommunicationManagement|mad.CapClientReregistration) |
		bitIf(a.isMellanox(), mad.CapVendorClass) |
		bitIf(speeds.Extended() != 0, mad.CapExtendedSpeeds) |
		bitIf(second != 0, mad.CapCapabilities2) |
		bitIf(a.AnnouncesSM(port), mad.CapIsSM)
	return first, second
}

func bitIf[Mask mad.Capability | uint16](condition bool, bit Mask) Mask {
	if condition {
		return bit
	}
	return 0
}

// addressedPort returns the port that a modifier names, or nil. To an adapter, 0 is the port asked.
func (a *Agent) addressedPort(r request, number uint32) *fabric.Port {
	if number == 0 {
		return r.at
	}
	return a.node.Port(int(number))
}

func (a *Agent) servePortInfo(r request) {
	port := a.addressedPort(r, r.modifier()&^extendedSpeedsBit)
	if port == nil {
		r.answer(mad.StatusInvalidField)
		return
	}
	info, status := mad.PortInfo(r.data()), mad.StatusOK
	var restart linkOrder
	var reregister bool
	if r.isSet() {
		if r.modifier()&extendedSpeedsBit == 0 {
			info.SetSpeedExtEnabled(0)
		}
		if a.acceptable(port, info) {
			restart, reregister = a.writePortInfo(port, info), info.ClientReregister()
		} else {
			status = mad.StatusInvalidField
		}
	}
	a.ReadPortInfo(port, info)
	info.SetLocalPort(r.in.Number())
	info.SetClientReregister(reregister && port.IsEndPort())
	if port.IsEndPort() && !r.isSet() {
		info.SetMKey(a.registers(port).mkey.shownTo(mad.SMP(r.packet.MAD).MKey()))
	}
	// The response leaves first, because the order may cut the link that it leaves by.
	restart.foretell(port, info)
	r.answer(status)
	restart.carryOut(port)
	if reregister && port.IsEndPort() {
		a.Reregister.Emit(port)
	}
}

// linkOrder is the part of a Set that takes a link down.
type linkOrder struct {
	down bool
	idle mad.PhysState
}

// foretell shows in a response what carryOut is about to do.
func (o linkOrder) foretell(port *fabric.Port, info mad.PortInfo) {
	switch {
	case o == linkOrder{}:
	case port.Number() == 0:
		if o.down {
			info.SetState(mad.PortInit)
		}
	case o.idle != 0:
		info.SetState(mad.PortDown)
		info.SetPhysState(o.idle)
	case port.PhysState() != mad.PhysDisabled:
		info.SetState(mad.PortDown)
		info.SetPhysState(port.DownDefault())
	}
}

func (o linkOrder) carryOut(port *fabric.Port) {
	if o.idle != 0 && port.Number() != 0 {
		port.Restart(o.idle)
	} else if o.down {
		port.Enter(mad.PortDown)
	}
}

// ReadPortInfo fills in a port's PortInfo, as its own host sees it without a MAD.
func (a *Agent) ReadPortInfo(port *fabric.Port, info mad.PortInfo) {
	registers := a.registers(port)
	clear(info)
	info.SetLocalPort(port.Number())
	if port.IsEndPort() {
		registers.mkey.expire(a.node.Clock().Now())
		info.SetMKey(registers.mkey.key)
		info.SetMKeyProtection(registers.mkey.protection)
		info.SetMKeyLeaseSeconds(registers.mkey.leaseSeconds)
		info.SetMKeyViolations(registers.mkey.violations)
		info.SetPKeyViolations(uint16(min(port.Total(fabric.BadPKey)-registers.pkeyViolationsCleared, math.MaxUint16)))
		info.SetSubnetPrefix(registers.subnetPrefix)
		info.SetLID(a.ShownLID(port))
		info.SetLMC(port.LMC())
		info.SetSMLID(registers.smLID)
		info.SetSMSL(registers.smSL)
		first, second := a.capabilities(port)
		info.SetCapabilities(first)
		info.SetCapabilities2(second)
		info.SetGUIDCap(a.guidCapacity())
		info.SetSubnetTimeout(registers.subnetTimeout)
		info.SetResponseTime(responseTime)
	}
	info.SetState(port.State())
	info.SetPhysState(port.PhysState())
	info.SetLinkDownDefault(port.DownDefault())
	info.SetWidthSupported(port.WidthSupported())
	info.SetWidthEnabled(port.WidthEnabled())
	info.SetWidthActive(port.Width())
	info.SetSpeedSupported(port.SpeedSupported() & mad.BaseSpeeds)
	info.SetSpeedEnabled(port.SpeedEnabled() & mad.BaseSpeeds)
	info.SetSpeedActive(min(port.Speed(), mad.QDR))
	info.SetSpeedExtSupported(port.SpeedSupported().Extended())
	info.SetSpeedExtEnabled(port.SpeedEnabled().Extended())
	info.SetSpeedExtActive(port.Speed().Extended())
	info.SetMTUCap(a.Identity.MTU)
	info.SetNeighborMTU(registers.neighborMTU)
	info.SetVLCap(a.vlCap())
	info.SetOperationalVLs(registers.operationalVLs)
	info.SetVLHighLimit(registers.vlHighLimit)
	info.SetVLArbitrationHighCap(vlArbitrationEntries)
	info.SetVLArbitrationLowCap(vlArbitrationEntries)
	info.SetVLStallCount(registers.vlStallCount)
	info.SetHOQLife(registers.hoqLife)
	inbound, outbound := port.Enforcement()
	info.SetEnforceInbound(inbound)
	info.SetEnforceOutbound(outbound)
	info.SetFilterRawInbound(registers.filterRawIn)
	info.SetFilterRawOutbound(registers.filterRawOut)
	info.SetLocalPhyErrors(registers.localPhyErrors)
	info.SetOverrunErrors(registers.overrunErrors)
}

// ShownLID is the LID in a port's PortInfo. A newer adapter shows 65535 until an SM gives it one, which a Set cannot write back.
func (a *Agent) ShownLID(port *fabric.Port) mad.LID {
	if port.LID() == 0 && !a.node.IsSwitch() && mad.DriverOf(a.Identity.DeviceID) == mad.MLX5 {
		return mad.PermissiveLID
	}
	return port.LID()
}

// acceptable checks a whole Set before any of it takes effect.
func (a *Agent) acceptable(port *fabric.Port, info mad.PortInfo) bool {
	if port.IsEndPort() && (info.LID() > mad.LastUnicastLID || info.SMLID() > mad.LastUnicastLID) {
		return false
	}
	if port.Number() == 0 && !a.node.Spec().EnhancedPort0 {
		return true // a base port 0 has no link, and ignores those fields
	}
	width, speed, extended := info.WidthEnabled(), info.SpeedEnabled(), info.SpeedExtEnabled()
	return (info.State() == 0 || port.CanEnter(info.State())) &&
		info.PhysState() <= mad.PhysDisabled &&
		info.LinkDownDefault() <= mad.PhysPolling &&
		(width == allWidths || width&^port.WidthSupported() == 0) &&
		(speed == allSpeeds || speed&^(port.SpeedSupported()&mad.BaseSpeeds) == 0) &&
		(extended >= noExtendedSpeeds || extended&^port.SpeedSupported().Extended() == 0) &&
		info.NeighborMTU() <= a.Identity.MTU &&
		info.OperationalVLs() <= a.vlCap()
}

func (a *Agent) writePortInfo(port *fabric.Port, info mad.PortInfo) linkOrder {
	registers := a.registers(port)
	if port.IsEndPort() {
		a.writeAddress(port, info)
	} else {
		port.SetEnforcement(info.EnforceInbound(), info.EnforceOutbound())
		registers.filterRawIn, registers.filterRawOut = info.FilterRawInbound(), info.FilterRawOutbound()
		registers.vlStallCount, registers.hoqLife = info.VLStallCount(), info.HOQLife()
	}
	if port.Number() == 0 && !a.node.Spec().EnhancedPort0 {
		return linkOrder{}
	}
	// In these fields 0 means "no change".
	registers.neighborMTU = cmp.Or(info.NeighborMTU(), registers.neighborMTU)
	registers.operationalVLs = cmp.Or(info.OperationalVLs(), registers.operationalVLs)
	registers.vlHighLimit = info.VLHighLimit()
	registers.localPhyErrors, registers.overrunErrors = info.LocalPhyErrors(), info.OverrunErrors()
	if state := info.LinkDownDefault(); state != 0 {
		port.SetDownDefault(state)
	}
	// A link that is up keeps its width and speed until it next trains.
	widths, speeds := port.WidthEnabled(), port.SpeedEnabled()
	port.Enable(cmp.Or(info.WidthEnabled(), widths), requestedSpeeds(speeds, info))
	retrain := port.MustRetrain() && choosesRate(info, widths^port.WidthEnabled(), speeds^port.SpeedEnabled())
	if info.State() > mad.PortDown {
		port.Enter(info.State())
	}
	return linkOrder{down: retrain || info.State() == mad.PortDown, idle: info.PhysState()}
}

// choosesRate reports whether a Set has changed widths or speeds other than by the codes for "all supported", which OpenSM writes at its sweeps.
func choosesRate(info mad.PortInfo, changedWidths mad.Width, changedSpeeds mad.Speed) bool {
	return info.WidthEnabled() != allWidths && changedWidths != 0 ||
		info.SpeedEnabled() != allSpeeds && changedSpeeds&mad.BaseSpeeds != 0 ||
		info.SpeedExtEnabled() != allExtendedSpeeds && changedSpeeds.Extended() != 0
}

func (a *Agent) writeAddress(port *fabric.Port, info mad.PortInfo) {
	registers := a.registers(port)
	if info.LID() != port.LID() || info.SMLID() != registers.smLID || info.SubnetPrefix() != registers.subnetPrefix {
		defer a.Reconfigured.Emit(port)
	}
	port.SetAddress(info.LID(), info.LMC())
	registers.subnetPrefix, registers.subnetTimeout = info.SubnetPrefix(), info.SubnetTimeout()
	registers.smLID, registers.smSL = info.SMLID(), info.SMSL()
	guard := &registers.mkey
	guard.key, guard.protection, guard.leaseSeconds = info.MKey(), info.MKeyProtection(), info.MKeyLeaseSeconds()
	// A violation count can be cleared, not set.
	if info.MKeyViolations() == 0 {
		guard.violations = 0
	}
	if info.PKeyViolations() == 0 {
		registers.pkeyViolationsCleared = port.Total(fabric.BadPKey)
	}
}

func requestedSpeeds(speeds mad.Speed, info mad.PortInfo) mad.Speed {
	if base := info.SpeedEnabled(); base != 0 {
		speeds = speeds&^mad.BaseSpeeds | base&mad.BaseSpeeds
	}
	everyExtended := mad.ExtendedSpeed(allExtendedSpeeds)
	switch extended := info.SpeedExtEnabled(); extended {
	case 0:
		return speeds
	case noExtendedSpeeds:
		return speeds &^ everyExtended
	default:
		return speeds&^everyExtended | mad.ExtendedSpeed(extended)
	}
}

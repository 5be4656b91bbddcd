package sma

import (
	"math"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// infiniScale3 is the silicon's own device ID; NodeInfo has the board maker's.
	infiniScale3      = 47396
	infiniScale3Ports = 24
	// QLogic made the only chips of these generations that are not Mellanox's. It also
	// used the vendor ID of SilverStorm, whose earlier switches have an InfiniScale III.
	qlogic      = 0x001175
	silverStorm = 0x00066a

	// The InfiniScale III has no PortXmitWait, only a register in each port's page of its configuration space.
	xmitWaitAddress = 0x10013c
	portPageSize    = 0x1000
)

// portOfPage is the numbering by which vendstat labels the pages, from 1 on. It has none for port 20.
var portOfPage = [...]int{4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 21, 22, 23, 24, 1, 2, 3, 4}

func (a *Agent) isMellanox() bool {
	return a.Identity.VendorID != qlogic && (a.Identity.VendorID != silverStorm || a.isInfiniScale3())
}

func (a *Agent) isInfiniScale3() bool {
	spec := a.node.Spec()
	return a.node.IsSwitch() && spec.Ports == infiniScale3Ports && spec.Speeds.Fastest() <= mad.DDR
}

// isFDRGeneration reports a chip from SwitchX and ConnectX-3 on, whatever speed its board runs at.
func (a *Agent) isFDRGeneration() bool {
	_, speeds := a.linkAbilities()
	id := a.Identity.DeviceID
	return a.isMellanox() && (speeds >= mad.FDR10 || id >= 0x1003 && id <= 0x10ff || id >= 0xc738 && id <= 0xd2ff)
}

// linkAbilities returns all that any of the node's ports can do.
func (a *Agent) linkAbilities() (widths mad.Width, speeds mad.Speed) {
	for port := range a.node.Ports {
		widths, speeds = widths|port.WidthSupported(), speeds|port.SpeedSupported()
	}
	return widths, speeds
}

func (a *Agent) mellanoxPortInfo(r request) mad.Status {
	port, info := a.addressedPort(r, r.modifier()), mad.MellanoxPortInfo(r.data())
	if port == nil {
		return mad.StatusInvalidField
	}
	status := mad.StatusOK
	if r.isSet() && info.ChangesSpeed() {
		status = enableFDR10(port, info.FDR10Enabled())
	}
	clear(info)
	info.SetFDR10Supported(port.SpeedSupported()&mad.FDR10 != 0)
	info.SetFDR10Enabled(port.SpeedEnabled()&mad.FDR10 != 0)
	info.SetFDR10Active(port.Speed() == mad.FDR10)
	return status
}

func enableFDR10(port *fabric.Port, on bool) mad.Status {
	speeds := port.SpeedEnabled() &^ mad.FDR10
	if on {
		speeds |= mad.FDR10
		if port.SpeedSupported()&mad.FDR10 == 0 {
			return mad.StatusInvalidField
		}
	}
	port.Enable(port.WidthEnabled(), speeds)
	return mad.StatusOK
}

// mellanoxAttribute serves the vendor class behind vendstat. All of it is read-only.
func (a *Agent) mellanoxAttribute(r request) mad.Status {
	switch m := r.packet.MAD; {
	case r.isSet():
		return mad.StatusUnsupportedAttribute
	case m.Attribute() == mad.AttrClassPortInfo:
		readClassInfo(m.MellanoxData())
	case m.Attribute() == mad.AttrGeneralInfo:
		a.readGeneralInfo(m.MellanoxData())
	case m.Attribute() == mad.AttrConfigSpace && a.isInfiniScale3():
		return a.readConfigSpace(m.MellanoxData(), int(r.modifier()>>16&0x3f))
	default:
		return mad.StatusUnsupportedAttribute
	}
	return mad.StatusOK
}

func (a *Agent) readGeneralInfo(info mad.GeneralInfo) {
	clear(info)
	info.SetRevision(uint16(a.Identity.Revision))
	info.SetDeviceID(a.Identity.DeviceID)
	if a.isInfiniScale3() {
		info.SetDeviceID(infiniScale3)
	}
	info.SetUptimeSeconds(uint32(a.node.Clock().Now().Sub(a.started) / time.Second))
	version := mad.FirmwareVersion(a.Identity.Firmware)
	info.SetFirmware(version)
	info.SetPSID(a.Identity.PSID)
	if a.isFDRGeneration() {
		info.SetWideFirmware(version)
	}
	if a.HasRegisters() {
		info.SetHasRegisters()
	}
}

func (a *Agent) readConfigSpace(records mad.ConfigSpace, count int) mad.Status {
	if count > mad.ConfigSpaceRecords {
		return mad.StatusInvalidField
	}
	for index := range count {
		offset := records.Address(index) - xmitWaitAddress - portPageSize
		if offset%portPageSize != 0 || offset/portPageSize >= uint32(len(portOfPage)) {
			return mad.StatusInvalidField
		}
		records.SetValue(index, uint32(min(a.node.Port(portOfPage[offset/portPageSize]).Total(mad.XmitWait), math.MaxUint32)))
	}
	return mad.StatusOK
}

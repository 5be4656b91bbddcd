package mad

import "fmt"

// Mellanox's own attributes, as far as infiniband-diags and OpenSM read them.
const (
	ClassMellanox Class = 0x0a

	AttrGeneralInfo Attribute = 0x0017
	AttrConfigSpace Attribute = 0x0050
	// AttrMellanoxPortInfo belongs to the subnet management classes.
	AttrMellanoxPortInfo Attribute = 0xff90
)

// MellanoxData returns the attribute within a MAD of that class, after its key.
func (m MAD) MellanoxData() []byte { return m[32:Size] }

// MellanoxPortInfo is ExtendedPortInfo, which alone tells FDR10 from QDR.
type MellanoxPortInfo []byte

func (p MellanoxPortInfo) ChangesSpeed() bool       { return flag(p, 31) }
func (p MellanoxPortInfo) SetFDR10Supported(v bool) { setFlag(p, 63, v) }
func (p MellanoxPortInfo) FDR10Enabled() bool       { return flag(p, 95) }
func (p MellanoxPortInfo) SetFDR10Enabled(v bool)   { setFlag(p, 95, v) }
func (p MellanoxPortInfo) SetFDR10Active(v bool)    { setFlag(p, 127, v) }

// FirmwareVersion returns the three numbers of a version such as 3.5.0. Those that it lacks are 0.
func FirmwareVersion(text string) (version [3]uint32) {
	_, _ = fmt.Sscanf(text, "%d.%d.%d", &version[0], &version[1], &version[2])
	return version
}

// GeneralInfo describes a chip and its firmware.
type GeneralInfo []byte

func (g GeneralInfo) SetRevision(v uint16)      { be.PutUint16(g[0:], v) }
func (g GeneralInfo) SetDeviceID(v uint16)      { be.PutUint16(g[2:], v) }
func (g GeneralInfo) SetUptimeSeconds(v uint32) { be.PutUint32(g[28:], v) }

// SetFirmware writes major, minor and sub-minor version into a byte each.
func (g GeneralInfo) SetFirmware(version [3]uint32) {
	for i, number := range version {
		g[33+i] = byte(number)
	}
}

// SetWideFirmware writes the version where later chips, whose numbers outgrew a byte, have it.
func (g GeneralInfo) SetWideFirmware(version [3]uint32) {
	for i, number := range version {
		be.PutUint32(g[68+4*i:], number)
	}
}

// ConfigSpace is a list of a chip's internal registers, each with its address.
type ConfigSpace []byte

// ConfigSpaceRecords is how many fit into a MAD.
const ConfigSpaceRecords = 18

func (c ConfigSpace) Address(index int) uint32     { return be.Uint32(c[12*index:]) }
func (c ConfigSpace) SetValue(index int, v uint32) { be.PutUint32(c[12*index+4:], v) }

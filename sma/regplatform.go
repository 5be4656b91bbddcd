package sma

import (
	"bytes"
	"math"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The access registers that tell of the chip and its box.

func (x *access) generalInfo() bool {
	chip, version := x.silicon(), mad.FirmwareVersion(x.Identity.Firmware)
	x.answer.put(field{0, 0, 16}, uint64(x.Identity.DeviceID))
	x.answer.put(field{0, 16, 16}, uint64(x.Identity.Revision))
	x.answer.put(field{4, 11, 5}, uint64(chip.technology))
	x.answer.put(field{4, 16, 8}, uint64(x.cagedPorts()))
	x.answer.put(field{8, 0, 16}, uint64(chip.hardwareID))
	x.answer.put(dword(0x1c), uint64(x.node.Clock().Now().Sub(x.started)/time.Second))
	x.answer.putText(0x30, 16, x.Identity.PSID)
	for index, number := range version {
		x.answer.put(dword(0x44+4*index), uint64(number))
	}
	return true
}

func (x *access) systemInfo() bool {
	plate := x.Platform.Nameplate()
	x.answer.putText(0, 24, plate.Serial)
	x.answer.putText(0x20, 20, plate.Part)
	x.answer.putText(0x38, 4, "A1") // assumed
	x.answer.putText(0x40, 64, plate.Product)
	return true
}

// logicVersion is that of the board's one CPLD (assumed). ibswinfo stops without it.
func (x *access) logicVersion() bool {
	x.answer.put(dword(4), 1)
	return !x.asked.has(field{0, 0, 4})
}

func (x *access) peripherals() bool {
	x.answer.put(field{0, 8, 8}, uint64(x.cages()))
	x.answer.put(field{4, 0, 8}, uint64(x.cages()))
	return !x.asked.has(field{0, 28, 4})
}

// switchPortZero can set the node description, which lasts until the chip restarts.
func (x *access) switchPortZero() bool {
	const descriptionAt, descriptionBytes = 0x30, 64
	newDescription, otherMasks := field{0, 15, 1}, uint64(0x17f00)
	description := x.Description()
	if x.writes && x.asked.has(newDescription) {
		given, _, _ := bytes.Cut(x.asked[descriptionAt:descriptionAt+descriptionBytes], []byte{0})
		description = string(given)
		x.effect = func() { x.Describe(description) }
	}
	if x.node.Spec().EnhancedPort0 {
		x.answer.put(field{0, 1, 1}, 1)
	}
	first, second := x.capabilities(x.node.Port(0))
	x.answer.put(dword(4), uint64(first))
	x.answer.put64(8, uint64(x.Identity.SystemImageGUID))
	x.answer.put64(0x18, uint64(x.Identity.NodeGUID))
	x.answer.put(dword(0x28), uint64(second))
	x.answer.put(field{0x2c, 16, 16}, uint64(x.pkeyCapacity(x.node.Port(0))))
	x.answer.putText(descriptionAt, descriptionBytes, description)
	return !x.asked.has(field{0, 24, 8}) && (!x.writes || x.asked.get(dword(0))&otherMasks == 0)
}

// slotIndex names a line card of a modular Ethernet switch, so here it must be 0.
var slotIndex = field{0, 16, 4}

func (x *access) sensorList() bool {
	if _, measured := x.Platform.Temperature(); measured {
		x.answer.put(field{0, 0, 7}, 1)
		x.answer.put(field{4, 0, 7}, 1)
		x.answer.put64(8, 1)
	}
	return !x.asked.has(slotIndex)
}

// inSteps returns a temperature in two's complement, in so many steps for each degree.
func inSteps(celsius, steps float64) uint64 {
	return uint64(uint16(int16(min(max(math.Round(celsius*steps), math.MinInt16), math.MaxInt16))))
}

// temperature has the chip as sensor 0, and the cages' plugs from 64 on. A Set can only reset the chip's peak.
func (x *access) temperature() bool {
	const firstCage, eighths = 64, 8
	now, peak, high, low := field{4, 0, 16}, field{8, 0, 16}, field{0xc, 0, 16}, field{0x10, 0, 16}
	resetPeak, tracksPeak := field{8, 30, 1}, field{8, 31, 1}
	sensor := int(x.asked.get(field{0, 0, 12}))
	reading, measured := x.Platform.Temperature()
	switch {
	case x.asked.has(slotIndex):
		return false
	case sensor >= firstCage && sensor < firstCage+x.cages():
		x.answer.put(now, inSteps(x.plugCelsius(x.pluggedPort(sensor-firstCage)), eighths))
		return !x.writes
	case sensor != 0 || !measured:
		return false
	}
	x.answer.put(now, inSteps(reading.Now, eighths))
	x.answer.put(peak, inSteps(reading.Peak, eighths))
	x.answer.put(tracksPeak, 1)
	x.answer.put(high, inSteps(reading.Alarm, eighths))
	x.answer.put(low, inSteps(reading.Warning, eighths))
	if x.writes && x.asked.has(resetPeak) {
		x.effect = x.Platform.ResetPeak
	}
	return !x.writes || x.asked.get(high) == x.answer.get(high) && x.asked.get(low) == x.answer.get(low)
}

// tachometers returns the fans that have one. They count from 1, as a real switch's do, and their index has four bits.
func (x *access) tachometers() []float64 {
	rpms := x.Platform.FanRPMs()
	return rpms[:min(len(rpms), 15)]
}

func (x *access) fanList() bool {
	fans := len(x.tachometers())
	x.answer.put(field{4, 0, 5}, uint64(min(fans, 1)))
	x.answer.put(field{4, 17, 15}, 1<<fans-1)
	return true
}

func (x *access) fanDuty() bool {
	x.answer.put(field{4, 0, 8}, uint64(math.Round(255*x.Platform.FanDuty())))
	return len(x.tachometers()) > 0 && !x.asked.has(field{0, 24, 3})
}

func (x *access) fanSpeed() bool {
	rpms, number := x.tachometers(), int(x.asked.get(field{0, 24, 4}))
	if number < 1 || number > len(rpms) {
		return false
	}
	x.answer.put(field{4, 0, 16}, uint64(min(rpms[number-1], math.MaxUint16)))
	return true
}

func (x *access) fansOutOfRange() bool {
	for index, rpm := range x.tachometers() {
		if rpm == 0 {
			x.answer.put(field{0, 17 + index, 1}, 1)
		}
	}
	return true
}

// supplies has no public layout. This is how ibswinfo reads it, by its own account partly guessing.
func (x *access) supplies() bool {
	const supplyBytes, present, fanGood, fanBad = 0x50, 5, 2, 1
	all := x.Platform.Supplies()
	for index, supply := range all[:min(len(all), 2)] {
		if !supply.Present {
			continue
		}
		entry := x.answer[index*supplyBytes:]
		entry.put(field{0, 28, 4}, present)
		entry.putText(0x10, 24, supply.Serial)
		entry.putText(0x30, 20, supply.Part)
		if !supply.Delivers {
			entry.put(field{4, 0, 4}, fanBad)
			continue
		}
		entry.put(field{0, 4, 4}, 1)
		entry.put(field{4, 0, 4}, fanGood)
		entry.put(dword(8), 1<<31|uint64(math.Round(supply.Watts)))
	}
	return true
}

package i2c

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/sensors"
)

// Map is Devices, with what each is for.
func (b *Bus) Map() []Device {
	devices := b.Devices()
	for index, d := range devices {
		var slots []string
		for _, slot := range d.serves {
			slots = append(slots, strings.TrimPrefix(slot.Name(), d.Of+"/"))
		}
		devices[index].Shows = map[hwprofiles.I2CChip]string{
			hwprofiles.EEPROM:       "identity",
			hwprofiles.Thermometer:  "temperature",
			hwprofiles.Tachometer:   "fan speeds",
			hwprofiles.PMBus:        "supply",
			hwprofiles.Multiplexer:  "channels: " + strings.Join(slots, " "),
			hwprofiles.PresenceBits: "presence: " + strings.Join(slots, " "),
		}[d.Chip]
	}
	return devices
}

// content returns what a chip sends while its pointer is at a register, or nil if it has no such register.
// A longer read goes round again.
func (b *Bus) content(d Device, pointer byte) []byte {
	from := func(memory []byte) []byte { return slices.Concat(memory[pointer:], memory[:pointer]) }
	switch d.Chip {
	case hwprofiles.EEPROM:
		return from(b.eeprom(d))
	case hwprofiles.Tachometer:
		return from(max31790(d.slot))
	case hwprofiles.Thermometer:
		return b.lm75(d, pointer)
	case hwprofiles.PresenceBits:
		return pca9555(d.serves, pointer)
	case hwprofiles.PMBus:
		return pmbus(d.slot, pointer)
	}
	return nil
}

// The registers of an LM75, and the limits that it has at power-on.
const (
	lm75Temperature, lm75Configuration, lm75Hysteresis, lm75Overtemperature = 0, 1, 2, 3
	lm75PointerBits                                                         = 3
	lm75UsualHysteresis, lm75UsualOvertemperature                           = 75, 80
	lm75Coldest, lm75Hottest                                                = -55, 125
)

// lm75 has a board's warning and alarm limits in its limit registers. A temperature is nine bits of half degrees, to the left.
func (b *Bus) lm75(d Device, pointer byte) []byte {
	celsius := [...]float64{lm75Temperature: b.chassis.Inlet(), lm75Hysteresis: lm75UsualHysteresis, lm75Overtemperature: lm75UsualOvertemperature}
	if d.slot != nil && d.part().Model.Heat != nil {
		heat := d.part().Model.Heat
		celsius[lm75Temperature], _ = d.part().Celsius()
		celsius[lm75Hysteresis], celsius[lm75Overtemperature] = heat.WarningCelsius, heat.AlarmCelsius
	}
	pointer &= lm75PointerBits
	if pointer == lm75Configuration {
		return []byte{0}
	}
	halves := int16(math.Round(2 * min(max(celsius[pointer], lm75Coldest), lm75Hottest)))
	return binary.BigEndian.AppendUint16(nil, uint16(halves<<7))
}

// pca9555 has all its pins as inputs. A part that is pushed home pulls its pin low.
func pca9555(slots []*chassis.Slot, pointer byte) []byte {
	pins := uint16(math.MaxUint16)
	for pin, slot := range slots {
		if slot.Connected() != nil {
			pins &^= 1 << pin
		}
	}
	// In pairs: input, output, polarity and direction. A read goes back and forth within a pair.
	registers := append(binary.LittleEndian.AppendUint16(nil, pins), 0xff, 0xff, 0, 0, 0xff, 0xff)
	if int(pointer) >= len(registers) {
		return nil
	}
	return []byte{registers[pointer], registers[pointer^1]}
}

// The registers of a MAX31790. Fans 7 to 12 are counted on the PWM pins of fans 1 to 6.
const (
	fanConfiguration, fanDynamics, fanFaultsHigh, fanFaultsLow, fanCounts, fanDuties = 0x02, 0x08, 0x10, 0x11, 0x18, 0x30

	fanChannels = 6
	// tachEnabled and pwmAsTach are bits of the configuration.
	tachEnabled, pwmAsTach = 0x08, 0x01
	// eightPeriods is the dynamics that count the 8192 Hz clock for eight periods of a fan that gives two a turn.
	eightPeriods      = 0x6c
	countAtOneRPM     = 60 * 8 * 8192 / 2
	maxCount, maxDuty = 0x7ff, 0x1ff
)

func max31790(slot *chassis.Slot) []byte {
	registers := make([]byte, math.MaxUint8+1)
	fans := slices.DeleteFunc(slot.Sensors(), func(s chassis.Sensor) bool { return s.Unit != sensors.RPM })
	for index := range 2 * fanChannels {
		count, channel := float64(maxCount), index%fanChannels
		registers[fanDynamics+channel] = eightPeriods
		if index < len(fans) {
			enabled, faults := byte(tachEnabled), fanFaultsLow
			if index >= fanChannels {
				enabled, faults = pwmAsTach, fanFaultsHigh
			}
			registers[fanConfiguration+channel] |= enabled
			binary.BigEndian.PutUint16(registers[fanDuties+2*channel:], uint16(math.Round(slot.Chassis().FanDuty()*maxDuty))<<7)
			if fans[index].State == sensors.Failed {
				registers[faults] |= 1 << channel
			}
			if fans[index].Value > 0 {
				count = min(math.Round(countAtOneRPM/fans[index].Value), maxCount)
			}
		}
		binary.BigEndian.PutUint16(registers[fanCounts+2*index:], uint16(count)<<5)
	}
	return registers
}

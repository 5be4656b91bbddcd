package i2c

import (
	"encoding/binary"
	"math"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/sensors"
)

// The commands of PMBus that a supply answers.
const (
	pmbusPage, pmbusOperation, pmbusClearFaults, pmbusCapability, pmbusVoutMode = 0x00, 0x01, 0x03, 0x19, 0x20
	pmbusStatusByte, pmbusStatusWord, pmbusStatusVout, pmbusStatusInput         = 0x78, 0x79, 0x7a, 0x7c
	pmbusVin, pmbusVout, pmbusIout, pmbusPout                                   = 0x88, 0x8b, 0x8c, 0x96
	pmbusRevision, pmbusMaker, pmbusModel, pmbusSerial, pmbusPoutMax            = 0x98, 0x99, 0x9a, 0x9e, 0xa7
)

// The bits of STATUS_WORD, and the one used of STATUS_VOUT and STATUS_INPUT.
const (
	statusVinLow, statusOff, statusPowerNotGood, statusInput, statusVout = 1 << 3, 1 << 6, 1 << 11, 1 << 13, 1 << 15
	statusOther, undervoltageFault                                       = 1 << 0, 1 << 4
)

const (
	// The voltages are assumed.
	mainsVolts, outputVolts = 230, 48
	// voutExponent is the power of two that READ_VOUT counts in.
	voutExponent = -9
	// exponentBits is the field that holds an exponent, in VOUT_MODE and at the top of a LINEAR11 number.
	exponentBits            = 0x1f
	operationOn, revision12 = 0x80, 0x22
)

// pmbus shows faults while they last, and latches none, so CLEAR_FAULTS has nothing to do. It sends no PEC.
func pmbus(slot *chassis.Slot, command byte) []byte {
	part := slot.Part()
	var status uint16
	var voutStatus, inputStatus byte
	vin, vout, watts := float64(mainsVolts), 0.0, 0.0
	switch {
	case slot.Condition() == chassis.Unpowered:
		vin, status, inputStatus = 0, statusOff|statusPowerNotGood|statusInput|statusVinLow, undervoltageFault
	case part.Failed:
		status, voutStatus = statusOff|statusPowerNotGood|statusVout|statusOther, undervoltageFault
	case !part.Working():
		status = statusOff | statusPowerNotGood
	default:
		vout = outputVolts
	}
	for _, sensor := range slot.Sensors() {
		if sensor.Unit == sensors.Watts {
			watts = sensor.Value
		}
	}
	word := func(value uint16) []byte { return binary.LittleEndian.AppendUint16(nil, value) }
	block := func(text string) []byte {
		text = text[:min(len(text), maxBlockBytes)]
		return append([]byte{byte(len(text))}, text...)
	}
	return map[byte][]byte{
		pmbusPage:        {0},
		pmbusOperation:   {operationOn},
		pmbusClearFaults: {},
		pmbusCapability:  {0},
		pmbusVoutMode:    {voutExponent & exponentBits},
		pmbusStatusByte:  {byte(status)},
		pmbusStatusWord:  word(status),
		pmbusStatusVout:  {voutStatus},
		pmbusStatusInput: {inputStatus},
		pmbusVin:         word(linear11(vin)),
		pmbusVout:        word(uint16(math.Ldexp(vout, -voutExponent))),
		pmbusIout:        word(linear11(watts / outputVolts)),
		pmbusPout:        word(linear11(watts)),
		pmbusRevision:    {revision12},
		pmbusMaker:       block(makerOf(part.Model.Label)),
		pmbusModel:       block(part.Model.Model),
		pmbusSerial:      block(part.Serial),
		pmbusPoutMax:     word(linear11(part.Model.SupplyWatts)),
	}[command]
}

// linear11 writes a value that is not negative as a mantissa times a power of two, as finely as it fits.
func linear11(value float64) uint16 {
	const finest, maxMantissa, mantissaBits = -16, 1023, 11
	if value == 0 {
		return 0
	}
	exponent := finest
	for math.Round(math.Ldexp(value, -exponent)) > maxMantissa {
		exponent++
	}
	return uint16(exponent&exponentBits)<<mantissaBits | uint16(math.Round(math.Ldexp(value, -exponent)))
}

package hwprofiles

import "slices"

// I2CChip is a standard part on a chassis's service bus. The vendor's own map is not public, so all of it is assumed.
type I2CChip string

const (
	// EEPROM holds 256 bytes in the IPMI FRU format.
	EEPROM I2CChip = "24c02"
	// Thermometer measures its board, or on the chassis the air that comes in.
	Thermometer I2CChip = "lm75"
	// Tachometer counts a fan unit's first twelve fans.
	Tachometer I2CChip = "max31790"
	// PMBus is a PSU's controller.
	PMBus I2CChip = "pmbus"
	// Multiplexer has a channel for each of eight slots, and PresenceBits a pin for each of sixteen.
	// Those of a chassis take its slots in order.
	Multiplexer  I2CChip = "pca9548"
	PresenceBits I2CChip = "pca9555"
)

// The addresses that I²C does not reserve.
const (
	firstI2CAddress = 0x08
	lastI2CAddress  = 0x77
)

// I2CDevice is a chip and its 7-bit address.
type I2CDevice struct {
	Chip    I2CChip `yaml:"chip"`
	Address int     `yaml:"address"`
}

// i2c checks the chips on one segment of the bus.
func (c *checker) i2c(devices []I2CDevice, chips ...I2CChip) {
	for index, device := range devices {
		path := at("i2c", index)
		among(c, device.Chip, chips, path+".chip")
		c.that(device.Address >= firstI2CAddress && device.Address <= lastI2CAddress, path+".address",
			"the I²C address %#02x is not from %#02x to %#02x", device.Address, firstI2CAddress, lastI2CAddress)
		c.that(!hasAddress(devices[:index], device.Address), path+".address", "two chips have the I²C address %#02x", device.Address)
	}
}

// sharedBus refuses a board whose chip would answer together with one of the chassis's own.
func (c *checker) sharedBus(model *Chassis, boards []*Board, path string) {
	for _, board := range boards {
		for _, device := range board.I2C {
			c.that(!hasAddress(model.I2C, device.Address), path, "the %s and the chassis both have a chip at the I²C address %#02x", board.Model, device.Address)
		}
	}
}

func hasAddress(devices []I2CDevice, address int) bool {
	return slices.ContainsFunc(devices, func(device I2CDevice) bool { return device.Address == address })
}

// HasChip reports whether a board has such a chip on the service bus.
func (b *Board) HasChip(chip I2CChip) bool {
	return slices.ContainsFunc(b.I2C, func(device I2CDevice) bool { return device.Chip == chip })
}

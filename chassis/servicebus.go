package chassis

import "fmt"

// SetBusStuck holds the data line of the I²C service bus low, or lets it go.
func (c *Chassis) SetBusStuck(stuck bool) {
	c.Change(func() { c.busStuck = stuck })
}

// CheckBus says why no transfer can start on the I²C service bus, or returns nil.
func (c *Chassis) CheckBus() error {
	if c.busStuck && c.Live() {
		return fmt.Errorf("the I²C bus of %s is stuck: its data line is held low", c.name)
	}
	return nil
}

// Inlet returns the temperature of the air that the chassis draws in, in °C.
func (c *Chassis) Inlet() float64 { return c.ambient }

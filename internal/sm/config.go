package sm

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/mad"
)

// Config is what an operator can set. It is stored in the switch's flash.
type Config struct {
	Enabled      bool   `json:"enabled"`
	Priority     uint8  `json:"priority"`
	Key          uint64 `json:"sm_key"`
	SweepSeconds int    `json:"sweep_seconds"`
	SubnetPrefix uint64 `json:"subnet_prefix"`

	// SAKey makes a request to the SA a trusted one.
	SAKey      uint64     `json:"sa_key"`
	Partitions Partitions `json:"partitions"`
}

// FactoryConfig returns the settings of a new switch. The key is OpenSM's
// default, so the two recognise each other; the other values are assumed.
func FactoryConfig() Config {
	return Config{
		Enabled: true, Priority: 3, Key: 1, SweepSeconds: 15, SubnetPrefix: mad.DefaultSubnetPrefix,
		SAKey: 1, Partitions: Partitions{DefaultPartition()},
	}
}

// Validate says what is wrong with the settings, or returns nil.
func (c Config) Validate() error {
	switch {
	case c.Priority > 15:
		return fmt.Errorf("the SM priority is %d; use 0 to 15", c.Priority)
	case c.SweepSeconds < 1 || c.SweepSeconds > 3600:
		return fmt.Errorf("the sweep interval is %d s; use 1 to 3600", c.SweepSeconds)
	}
	return c.Partitions.Validate()
}

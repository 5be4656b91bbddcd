package sm

import "github.com/isrsim/isrsim/internal/mad"

// Config is what an operator can set. It is stored in the switch's flash.
type Config struct {
	Enabled      bool   `json:"enabled"`
	Priority     uint8  `json:"priority"`
	Key          uint64 `json:"sm_key"`
	SweepSeconds int    `json:"sweep_seconds"`
	SubnetPrefix uint64 `json:"subnet_prefix"`
}

// FactoryConfig returns the settings of a new switch. The key is OpenSM's
// default, so the two recognise each other; the other values are assumed.
func FactoryConfig() Config {
	return Config{Enabled: true, Priority: 3, Key: 1, SweepSeconds: 15, SubnetPrefix: mad.DefaultSubnetPrefix}
}

package sm

import (
	"cmp"
	"fmt"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
)

// Limits of the settings.
const (
	MaxPriority       = 15
	MaxLMC            = 7
	MaxMKeyProtection = 3
	// MaxSeconds is the longest interval between sweeps or polls.
	MaxSeconds = 3600
)

// Config is what an operator can set. It is stored in the switch's flash.
type Config struct {
	Enabled      bool           `json:"enabled"`
	Priority     uint8          `json:"priority"`
	Key          uint64         `json:"sm_key"`
	SweepSeconds int            `json:"sweep_seconds"`
	SubnetPrefix uint64         `json:"subnet_prefix"`
	Routing      routing.Engine `json:"algorithm"`
	// LMC gives each adapter port 2^LMC LIDs.
	LMC uint8 `json:"lmc"`
	// MKey 0 leaves the ports open, and the two settings after it without effect.
	MKey             uint64            `json:"m_key"`
	MKeyProtection   uint8             `json:"m_key_protection"`
	MKeyLeaseSeconds uint16            `json:"m_key_lease_seconds"`
	Verbosity        Verbosity         `json:"verbosity"`
	BadPorts         BadPortsMode      `json:"bad_ports_mode"`
	Performance      PerformanceConfig `json:"pm"`

	// SAKey makes a request to the SA a trusted one.
	SAKey      uint64     `json:"sa_key"`
	Partitions Partitions `json:"partitions"`
}

// Verbosity is how much the manager writes to the event log.
type Verbosity string

const (
	// Quiet leaves only the warnings.
	Quiet  Verbosity = "quiet"
	Normal Verbosity = "normal"
	// Verbose adds the nodes that join and leave.
	Verbose Verbosity = "verbose"
)

// BadPortsMode is what the manager does about bad ports. It never uses a link that it cannot trust.
type BadPortsMode string

const (
	BadPortsOff  BadPortsMode = "disable"
	BadPortsList BadPortsMode = "enable"
	// BadPortsIsolate also switches off a port that babbles.
	BadPortsIsolate BadPortsMode = "isolate"
)

// FactoryConfig returns the settings of a new switch. The key is OpenSM's
// default, so the two recognise each other; the other values are assumed.
func FactoryConfig() Config {
	return Config{
		Enabled: true, Priority: 3, Key: 1, SweepSeconds: 15, SubnetPrefix: mad.DefaultSubnetPrefix,
		Routing: routing.MinHop, MKeyLeaseSeconds: 60, Verbosity: Normal, BadPorts: BadPortsList,
		Performance: PerformanceConfig{Enabled: true, PollSeconds: 60, Thresholds: factoryThresholds},
		SAKey:       1, Partitions: Partitions{DefaultPartition()},
	}
}

// Validate says what is wrong with the settings, or returns nil.
func (c Config) Validate() error {
	switch {
	case c.Verbosity != Quiet && c.Verbosity != Normal && c.Verbosity != Verbose:
		return fmt.Errorf("%.40q is not an SM verbosity; use %s, %s or %s", c.Verbosity, Quiet, Normal, Verbose)
	case c.BadPorts != BadPortsOff && c.BadPorts != BadPortsList && c.BadPorts != BadPortsIsolate:
		return fmt.Errorf("%.40q is not a bad ports mode; use %s, %s or %s", c.BadPorts, BadPortsList, BadPortsOff, BadPortsIsolate)
	case c.SubnetPrefix == 0 || c.SubnetPrefix>>56 == 0xff:
		return fmt.Errorf("0x%016x cannot be a subnet prefix: it is 0 or marks multicast; the usual one is %#x", c.SubnetPrefix, mad.DefaultSubnetPrefix)
	}
	return cmp.Or(
		within("the SM priority", int(c.Priority), 0, MaxPriority),
		within("the sweep interval in seconds", c.SweepSeconds, 1, MaxSeconds),
		within("the LMC", int(c.LMC), 0, MaxLMC),
		within("the M_Key protection level", int(c.MKeyProtection), 0, MaxMKeyProtection),
		within("the poll interval in seconds", c.Performance.PollSeconds, 1, MaxSeconds),
		c.Routing.Validate(),
		c.Performance.Thresholds.validate(),
		c.Partitions.Validate(),
	)
}

func within(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; use %d to %d", what, value, least, most)
	}
	return nil
}

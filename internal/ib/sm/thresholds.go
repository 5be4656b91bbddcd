package sm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// ErrorCounters is how many of a port's counters count errors. They come first.
const ErrorCounters = mad.XmitData

// PerformanceConfig is the performance manager's part of the settings.
type PerformanceConfig struct {
	Enabled     bool       `json:"enabled"`
	PollSeconds int        `json:"poll_seconds"`
	Thresholds  Thresholds `json:"thresholds"`
}

// Thresholds says by how much each error counter may grow before it raises an
// event; 0 means that it raises none. In JSON it is an object, by counter name.
type Thresholds [ErrorCounters]uint16

// factoryThresholds are assumed. They let pass what pulling a board or a cable causes.
var factoryThresholds = Thresholds{
	mad.SymbolErrors: 10, mad.LinkErrorRecoveries: 10, mad.LinkDowned: 10, mad.RcvErrors: 10,
	mad.RcvRemotePhysicalErrors: 100, mad.RcvSwitchRelayErrors: 1000, mad.XmitDiscards: 1000,
	mad.XmitConstraintErrors: 100, mad.RcvConstraintErrors: 100,
	mad.LocalLinkIntegrityErrors: 5, mad.ExcessiveBufferOverruns: 5, mad.VL15Dropped: 100,
}

// ErrorCounterNames lists the counters that have a threshold, in the order of mad.Counter.
func ErrorCounterNames() []string {
	names := make([]string, ErrorCounters)
	for counter := range ErrorCounters {
		names[counter] = counter.String()
	}
	return names
}

func (t Thresholds) validate() error {
	for counter := range ErrorCounters {
		if uint64(t[counter]) > counter.Max() {
			return fmt.Errorf("the threshold of %v is %d, but that counter stops at %d; use 0 to %[3]d", counter, t[counter], counter.Max())
		}
	}
	return nil
}

func (t Thresholds) MarshalJSON() ([]byte, error) {
	byName := map[string]uint16{}
	for counter := range ErrorCounters {
		byName[counter.String()] = t[counter]
	}
	return json.Marshal(byName)
}

// UnmarshalJSON leaves the thresholds that are not named as they are.
func (t *Thresholds) UnmarshalJSON(data []byte) error {
	var byName map[string]uint16
	if err := json.Unmarshal(data, &byName); err != nil {
		return err
	}
	names := ErrorCounterNames()
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		counter := slices.Index(names, name)
		if counter < 0 {
			return fmt.Errorf("%.40q is not an error counter; use %s", name, strings.Join(names, ", "))
		}
		t[counter] = byName[name]
	}
	return nil
}

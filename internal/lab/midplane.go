package lab

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/mad"
)

// crossTrace gives a link the far end that a spec asks for, in exchange for its own.
func crossTrace(traces []hwprofiles.Trace, spec TraceSpec) error {
	if spec.To == 0 {
		return nil
	}
	own := slices.IndexFunc(traces, func(t hwprofiles.Trace) bool { return slices.Contains(t[:], spec.Pin) })
	if own < 0 {
		return fmt.Errorf("no midplane link ends at %.60q", spec.Pin)
	}
	near := slices.Index(traces[own][:], spec.Pin)
	wanted := traces[own][1-near]
	wanted.Port = spec.To
	for other, t := range traces {
		if t[1-near] == wanted && t[near].Slot == spec.Pin.Slot && t[near].Chip == spec.Pin.Chip {
			traces[own][1-near], traces[other][1-near] = wanted, traces[own][1-near]
			return nil
		}
	}
	return fmt.Errorf("%s cannot lead to %s: only links between the same two chips can change places", spec.Pin, wanted)
}

func rateTrace(c *chassis.Chassis, spec TraceSpec) error {
	for pins, link := range c.MidplaneLinks {
		if pins[0] != spec.Pin && pins[1] != spec.Pin {
			continue
		}
		if spec.Broken {
			link.Rate(0, 0)
		} else {
			link.Rate(spec.limits())
		}
		return nil
	}
	return fmt.Errorf("no midplane link of %s ends at %.60q", c.Name(), spec.Pin)
}

func (r Rating) limits() (mad.Width, mad.Speed) {
	return cmp.Or(r.Widths, ^mad.Width(0)), cmp.Or(r.Speeds, ^mad.Speed(0))
}

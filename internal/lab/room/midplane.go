package room

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// crossTrace gives a link the far end that a spec asks for, in exchange for its own.
func crossTrace(traces []hwprofiles.Trace, wanted spec.Trace) error {
	if wanted.To == 0 {
		return nil
	}
	own := slices.IndexFunc(traces, func(t hwprofiles.Trace) bool { return slices.Contains(t[:], wanted.Pin) })
	if own < 0 {
		return fmt.Errorf("no midplane link ends at %.60q", wanted.Pin)
	}
	near := slices.Index(traces[own][:], wanted.Pin)
	farEnd := traces[own][1-near]
	farEnd.Port = wanted.To
	for other, t := range traces {
		if t[1-near] == farEnd && t[near].Slot == wanted.Pin.Slot && t[near].Chip == wanted.Pin.Chip {
			traces[own][1-near], traces[other][1-near] = farEnd, traces[own][1-near]
			return nil
		}
	}
	return fmt.Errorf("%s cannot lead to %s: only links between the same two chips can change places", wanted.Pin, farEnd)
}

func rateTrace(c *chassis.Chassis, wanted spec.Trace) error {
	for pins, link := range c.MidplaneLinks {
		if pins[0] != wanted.Pin && pins[1] != wanted.Pin {
			continue
		}
		if wanted.Broken {
			link.Rate(0, 0)
		} else {
			link.Rate(wanted.Limits())
		}
		return nil
	}
	return fmt.Errorf("no midplane link of %s ends at %.60q", c.Name(), wanted.Pin)
}

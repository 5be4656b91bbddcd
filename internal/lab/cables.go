package lab

import "fmt"

// Unplug takes a cable out of a port or jack, or the power cord out of a PSU.
type Unplug struct {
	Target string `json:"target" arg:"PORT|PSU" kinds:"port,part,jack" maxLength:"256" example:"sw1/line3/7"`
}

var _ = define[Unplug](Verb{
	Name: "unplug", Summary: "Take out a cable or a power cord", Role: Trainee, HandsOn: true,
	Example: "isrsim unplug 'sw1/line1/[1-4]'\nisrsim unplug lid:9/13",
})

func (a Unplug) apply(l *Lab) (Result, error) { return said(l.Unplug(a.Target)) }

// Plug puts a cable or a power cord back, or cables two ports.
type Plug struct {
	Target string `json:"target" arg:"PORT|PSU" kinds:"port,part,jack" maxLength:"256" example:"sw1/line3/7"`
	To     string `json:"to,omitempty" arg:"[PORT]" kinds:"port" doc:"Lead the cable to this port"`
}

var _ = define[Plug](Verb{
	Name: "plug", Summary: "Put a cable or a power cord back, or cable two ports", Role: Trainee, HandsOn: true,
	Help: "With two ports, it leads a loose cable from one to the other, or lays a new one.",
})

func (a Plug) apply(l *Lab) (Result, error) { return said(l.Plug(a.Target, a.To)) }

// Move takes one end of a cable to another port, and leaves the other end as it is.
type Move struct {
	Target string `json:"target" arg:"FROM" kinds:"port" maxLength:"256" example:"sw1/line3/7" doc:"The port that the end is in, or hangs in front of"`
	To     string `json:"to" arg:"TO" kinds:"port" maxLength:"256" example:"sw1/line3/8" doc:"A port with no plug in it"`
}

var _ = define[Move](Verb{
	Name: "move", Summary: "Move one end of a cable to another port", Role: Trainee, HandsOn: true,
	Help: "It stays the same cable, with any fault that it has.", Example: "isrsim move sw1/line3/7 sw1/line3/8",
})

func (a Move) apply(l *Lab) (Result, error) {
	from, err := l.Socket(a.Target)
	if err != nil {
		return Result{}, err
	}
	to, err := l.Socket(a.To)
	if err != nil {
		return Result{}, err
	}
	cable := l.CableAt(from)
	if cable == nil {
		return Result{}, fmt.Errorf("%s has no cable", from.Name())
	}
	far := cable.Far(from)
	switch {
	case l.CableAt(to).PluggedInto(to):
		return Result{}, fmt.Errorf("%s already has a cable; unplug it first", to.Name())
	case to == far:
		return Result{}, fmt.Errorf("the other end of this cable belongs in %s", to.Name())
	case far.Port() == nil:
		return Result{}, fmt.Errorf("the other end of the cable of %s leads to no port; plug that end in first", from.Name())
	}
	farWasLoose := !cable.PluggedInto(far)
	if cable.PluggedInto(from) {
		_, err = l.Unplug(from.Name())
	}
	if err == nil {
		_, err = l.Plug(far.Name(), to.Name())
	}
	// Plug puts both ends in.
	if err == nil && farWasLoose {
		_, err = l.Unplug(far.Name())
	}
	return said(fmt.Sprintf("%s: moved this end of the cable of %s to %s", from.Name(), far.Name(), to.Name()), err)
}

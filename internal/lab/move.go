package lab

import "fmt"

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
	var steps []func() (string, error)
	if cable.PluggedInto(from) {
		steps = append(steps, func() (string, error) { return l.Unplug(from.Name()) })
	}
	steps = append(steps, func() (string, error) { return l.Plug(far.Name(), to.Name()) })
	if !cable.PluggedInto(far) {
		// Plug puts both ends in.
		steps = append(steps, func() (string, error) { return l.Unplug(far.Name()) })
	}
	for _, step := range steps {
		if _, err := step(); err != nil {
			return Result{}, err
		}
	}
	return said(fmt.Sprintf("%s: moved this end of the cable of %s to %s", from.Name(), far.Name(), to.Name()), nil)
}

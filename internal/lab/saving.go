package lab

import (
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
)

// FaultSpecs returns what brings the listed faults back in a saved lab, with
// the time that they have left. Those of parts that it does not keep are left out.
func (l *Lab) FaultSpecs() []FaultSpec {
	var specs []FaultSpec
	for _, f := range l.faults.all {
		status := f.Status()
		lost := status.State == FaultOnBench && l.Pulled(f.carrier.lastSlot) != f.carrier.part
		if status.Target = l.nameToSave(f, status.Target); f.hidden() || lost || status.Target == "" {
			continue
		}
		switch now := l.Clock.Now(); {
		case f.phase == FaultWaiting && f.timer.Pending():
			status.Params["start"] = timeLeft(now, f.begins)
		case f.phase == FaultActive:
			delete(status.Params, "start")
			switch ends := f.begins.Add(f.settings.lasts); {
			case !f.timer.Pending():
			case f.settings.every == 0:
				status.Params["for"] = timeLeft(now, ends)
			case ends.Sub(now).Round(time.Millisecond) < f.settings.lasts:
				status.Params["left"] = timeLeft(now, ends)
			}
		}
		specs = append(specs, FaultSpec{Kind: status.Kind, Target: status.Target, Params: status.Params})
	}
	return specs
}

// nameToSave returns a name by which a saved lab finds a fault's carrier, or "" if
// there is none. A link's own name leads nowhere while the board that it was named by is out.
func (l *Lab) nameToSave(f *Fault, name string) string {
	switch c := &f.carrier; {
	case c.link == nil:
		return name
	case c.chassis != nil:
		if target, err := l.Resolve(name, chassis.PinItem); err == nil && target.Port.Link() == c.link {
			return name
		}
	case l.cableAt[c.socket] != nil:
		for _, end := range []Socket{c.socket, l.cableAt[c.socket].Far(c.socket)} {
			// A cable may have moved to ports that do not use its dead lanes.
			if port := end.Port(); port != nil && port.WidthSupported().Lanes() > f.settings.defect.Lanes {
				return end.Name()
			}
		}
	}
	return ""
}

// FlowSpecs returns what brings the flows back in a saved lab, with the time that they have left.
func (l *Lab) FlowSpecs() []FlowSpec {
	var specs []FlowSpec
	for _, f := range l.traffic.flows {
		status := f.describe()
		if f.timer.Pending() {
			status.Params["for"] = timeLeft(l.Clock.Now(), f.ends)
		}
		specs = append(specs, FlowSpec{Pattern: status.Pattern, Hosts: status.Hosts, Params: status.Params})
	}
	return specs
}

func timeLeft(now, until sim.Time) string {
	return max(until.Sub(now).Round(time.Millisecond), time.Millisecond).String()
}

package fault

import (
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// FaultSpecs returns what brings the listed faults back in a saved lab, with
// the time that they have left. Those of parts that it does not keep are left out.
func (s *Set) FaultSpecs() []spec.Fault {
	var specs []spec.Fault
	for _, f := range s.those((*Fault).listed) {
		status := f.Status()
		lost := status.State == OnBench && s.room.Pulled(f.carrier.lastSlot) != f.carrier.part
		status.Target = s.nameToSave(f, status.Target)
		if lost || status.Target == "" {
			continue
		}
		switch now := s.room.Clock.Now(); {
		case f.phase == Waiting && f.timer.Pending():
			status.Params["start"] = param.TimeLeft(now, f.begins)
		case f.phase == Active:
			delete(status.Params, "start")
			switch ends := f.begins.Add(f.timing.lasts); {
			case !f.timer.Pending():
			case f.timing.every == 0:
				status.Params["for"] = param.TimeLeft(now, ends)
			case ends.Sub(now).Round(time.Millisecond) < f.timing.lasts:
				status.Params["left"] = param.TimeLeft(now, ends)
			}
		}
		specs = append(specs, spec.Fault{Kind: status.Kind, Target: status.Target, Params: status.Params})
	}
	return specs
}

// nameToSave returns a name by which a saved lab finds a fault's carrier, or "" if
// there is none. A link's own name leads nowhere while the board that it was named by is out.
func (s *Set) nameToSave(f *Fault, name string) string {
	switch c := &f.carrier; {
	case c.link == nil:
		return name
	case c.chassis != nil:
		if target, err := s.room.Resolve(name, chassis.PinItem); err == nil && target.Port.Link() == c.link {
			return name
		}
	case s.room.CableAt(c.socket) != nil:
		for _, end := range []room.Socket{c.socket, s.room.CableAt(c.socket).Far(c.socket)} {
			// A cable may have moved to ports that do not use its dead lanes.
			if port := end.Port(); port != nil && port.WidthSupported().Lanes() > f.workingLanes() {
				return end.Name()
			}
		}
	}
	return ""
}

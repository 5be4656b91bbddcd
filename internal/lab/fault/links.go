package fault

import (
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
)

const (
	newCableRepair = "replace the cable, or the part if the defect is in its port"
	errorsHint     = "Clear the counters with `ibqueryerrors -k`, wait, and run it again. Only the counts that grow matter."
)

var _ = define(Kind{
	Name: "bad-cable", Summary: "a cable or midplane link has errors; recoveries, traps, lost MADs and drops follow",
	Target: aPort, Items: portItems, Repair: newCableRepair, Remedy: NewCable, ShowsWithin: fabric.Beat,
	Lesson: Lesson{6, Intermediate, errorsHint, "corrupted symbols"},
}, func(c *linkDefect) []param.Setting { return []param.Setting{c.errorRate(), c.seatSetting()} })

var _ = define(Kind{
	Name: "bad-port", Summary: "the same errors, from a board's or adapter's own ports",
	Target: "a port, or a chip, board or host for all its ports", Items: chipAndPortItems, Repair: newPartRepair, ShowsWithin: fabric.Beat,
	Lesson: Lesson{9, Advanced, errorsHint + " If a new cable does not help, it is one of the two ports.", "corrupted symbols"},
}, func(c *portDefect) []param.Setting { return []param.Setting{c.errorRate()} })

var _ = define(Kind{
	Name: "dead-lanes", Summary: "a link trains to a lesser width",
	Target: aPort, Items: portItems, Repair: newCableRepair, Remedy: NewCable, ShowsWithin: fabric.Beat,
	Lesson: Lesson{5, Intermediate, "`iblinkinfo` shows the width of every link. Retraining does not mend a wire.", "had dead lanes"},
}, func(c *linkDefect) []param.Setting {
	return []param.Setting{param.New("lanes", "1", "how many lanes still work", &c.defect.Lanes, param.WholeWithin(1, 11)), c.seatSetting()}
})

var _ = define(Kind{
	Name: "slow-training", Summary: "a link drops, and from then on fails many trainings before it comes up",
	Target: aPort, Items: portItems, Repair: newCableRepair, Remedy: NewCable, ShowsWithin: fabric.Beat, Passes: true,
}, func(c *linkDefect) []param.Setting {
	return []param.Setting{
		param.New("time", "3m", "about how long trainings keep failing", &c.defect.Training, param.SpanWithin(time.Second, 20*time.Minute)),
		c.seatSetting(),
	}
})

var _ = define(Kind{
	Name: "unstable-speed", Summary: "a link retrains now and then, to the next lower speed and its best in turn",
	Target: aPort, Items: portItems, Repair: newCableRepair, Remedy: NewCable, ShowsWithin: 90 * time.Second,
}, func(c *unstableSpeed) []param.Setting {
	return []param.Setting{param.New("period", "1m", "about how long each speed holds", &c.defect.SpeedPeriod, param.SpanFrom(fabric.Beat)), c.seatSetting()}
})

var _ = define(Kind{
	Name: "flapping-link", Summary: "a link keeps losing contact and coming back",
	Target: aPort, Items: portItems, Repair: newCableRepair, Remedy: NewCable, ShowsWithin: 50 * time.Second,
	Lesson: Lesson{7, Intermediate, "LinkDowned climbs at both ends of a link that comes and goes. `ibqueryerrors` lists it.", "kept losing contact"},
}, func(c *linkDefect) []param.Setting {
	return []param.Setting{
		param.New("period", "30s", "about how long the link holds", &c.defect.FlapPeriod, param.SpanFrom(fabric.Beat)),
		param.New("down", "1s", "how long contact is lost, before training starts", &c.defect.FlapDown, param.SpanFrom(0)),
		c.seatSetting(),
	}
})

var _ = define(Kind{
	Name: "babbling-port", Summary: "a port sends one trap over and over while its link is up",
	Target: aPort, Items: portItems, Repair: newPartRepair + "; disabling the port silences it", ShowsWithin: fabric.Beat,
}, func(c *babblingPort) []param.Setting {
	traps := map[string]mad.TrapNumber{"129": mad.TrapLinkIntegrity, "130": mad.TrapBufferOverrun, "131": mad.TrapFlowControlWatchdog}
	return []param.Setting{
		param.New("period", "1s", "the time between traps", &c.defect.TrapPeriod, param.SpanFrom(100*time.Millisecond)),
		param.New("trap", "131", "which trap: 129, 130 or 131", &c.defect.Trap, param.OneOf(traps)),
	}
})

// maxPorts is more than any board has.
const maxPorts = 1 << 14

// portDefect is in one port, or in all those of a chip or a board.
type portDefect struct {
	defect fabric.Defect
	ports  []*fabric.Port
}

func (c *portDefect) errorRate() param.Setting {
	return param.New("rate", "5", "symbol errors a second", &c.defect.ErrorsPerSecond, param.NumberWithin(0.001, 1e6))
}

func (c *portDefect) bind(f *Fault, target room.Target) error {
	f.carrier = partCarrier(target)
	if target.Port != nil {
		c.ports = []*fabric.Port{target.Port}
		return nil
	}
	chips, err := chipsOf(target)
	for _, chip := range chips {
		c.ports = slices.AppendSeq(c.ports, chip.Node().Ports)
	}
	return err
}

func (c *portDefect) begin(f *Fault) {
	for _, port := range c.ports {
		f.keep(port.Afflict(c.defect))
	}
}

func (c *portDefect) persist(a *state.Archive, _ *Fault) {
	state.List(a, "ports", &c.ports, maxPorts, func(port **fabric.Port) { persistPort(a, port) })
}

func (c *portDefect) resume(f *Fault) {
	for _, port := range c.ports {
		f.keep(port.Reafflict(c.defect))
	}
}

// babblingPort is always in a single port.
type babblingPort struct{ portDefect }

func (c *babblingPort) bind(f *Fault, target room.Target) error {
	return c.portDefect.bind(f, firstPort(target))
}

// linkDefect is in a cable, a midplane trace or the port at one end.
type linkDefect struct {
	portDefect
	seat seat
}

// seat is where the defect of a link sits.
type seat uint8

const (
	usualSeat seat = iota
	inCable
	inPort
	inMidplane
)

func (c *linkDefect) seatSetting() param.Setting {
	return param.New("in", "", "where the defect sits: cable (usual at a socket), port (usual elsewhere) or midplane",
		&c.seat, param.OneOf(map[string]seat{"cable": inCable, "port": inPort, "midplane": inMidplane}))
}

func (c *linkDefect) bind(f *Fault, target room.Target) error {
	target = firstPort(target)
	atSocket := target.Kind == chassis.SocketItem
	link := target.Port.Link()
	if has := target.Port.WidthSupported().Lanes(); c.defect.Lanes >= has {
		return fmt.Errorf("%s has %d lanes; lanes= is how many still work, so it must be fewer", target.Name, has)
	}
	switch {
	case c.seat == inPort, c.seat == usualSeat && !atSocket:
		f.remedy, f.repair = NewPart, newPartRepair
		return c.portDefect.bind(f, target)
	case c.seat == inMidplane && (atSocket || link == nil):
		return fmt.Errorf("%s is not on a midplane link; name a chip's port, such as sw1/line3/chip1/4", target.Name)
	case c.seat == inMidplane:
		if target.Host != nil {
			// The trace stays with the bay, when the host moves on.
			bay := target.Host.Bay()
			target.Name, target.Chassis = bay.PortName(1, target.Number), bay.Chassis()
		}
		f.carrier = chassisCarrier(target, link)
		f.remedy, f.repair = NoRemedy, "none: the midplane is part of the chassis; disable the port or use another slot"
	case !atSocket:
		return fmt.Errorf("%s takes no cable; use in=port or in=midplane", target.Name)
	default:
		cable := f.set.room.CableAt(target.Socket())
		if cable == nil {
			return fmt.Errorf("%s has no cable; plug one in, or use in=port", target.Name)
		}
		f.carrier, f.repair = carrier{link: cable.Link, socket: target.Socket()}, "replace the cable"
	}
	return nil
}

func (c *linkDefect) begin(f *Fault) {
	if f.carrier.link == nil {
		c.portDefect.begin(f)
		return
	}
	f.keep(f.carrier.link.Afflict(c.defect))
}

func (c *linkDefect) resume(f *Fault) {
	if f.carrier.link == nil {
		c.portDefect.resume(f)
		return
	}
	f.keep(f.carrier.link.Reafflict(c.defect))
}

type unstableSpeed struct{ linkDefect }

// stage lets the lower speed, with which the fault begins, hold until a tool has looked. By
// default it would be chance which of the two a tool finds. An SDR link shows only its retraining.
func (c *unstableSpeed) stage(_ *room.Room, target room.Target, _ *room.Host) (param.Values, []room.Target) {
	if firstPort(target).Port.Speed() == mad.SDR {
		return nil, nil
	}
	return param.Values{"period": "5m"}, nil
}

// workingLanes returns how many lanes a fault leaves its link, or 0 if it takes none.
func (f *Fault) workingLanes() int {
	if c, is := f.cause.(*linkDefect); is {
		return c.defect.Lanes
	}
	return 0
}

package scenario

import (
	"iter"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// conduct follows what the lab's users suffer, and how much of that the trainee has caused.
type conduct struct {
	lab *lab.Lab
	// timer looks at the hosts after a change.
	timer *sim.Timer
	ledger
	// unexplained is harm of the present instant. The door tells of an action only after its first effects.
	unexplained   Harm
	unexplainedAt sim.Time
}

// ledger is all that conduct remembers.
type ledger struct {
	Began   time.Duration `json:"began"`
	Was     baseline      `json:"baseline"`
	Ambient float64       `json:"ambient"`
	// Settings has, by chassis, those that differed from the factory's at the start.
	Settings map[string]settings `json:"settings"`
	// Good may not be replaced, and Running may not be restarted. Both give a place for a part's serial number or a cable's name.
	Good    map[string]string `json:"good"`
	Running map[string]string `json:"running"`
	// Healthy are the hosts that may not be cut off, each with whether it had IPoIB.
	Healthy map[string]bool `json:"healthy"`
	Harm    Harm            `json:"harm"`

	// Acting holds from an action until the lab has settled. Repairing says that a suspect switch chip has stopped in that time,
	// and Meddling that a link between switch chips has gone down to which no symptom points.
	Acting    bool `json:"acting"`
	Repairing bool `json:"repairing"`
	Meddling  bool `json:"meddling"`
	// ActiveFaults is as of the last action or look. If there are more now, one of them is to blame for what follows.
	ActiveFaults int `json:"active_faults"`
	outage
}

// fitted yields each part that is in a slot or a host, with its place. A blade comes twice.
func fitted(l *lab.Lab) iter.Seq2[string, *boards.Part] {
	return func(yield func(string, *boards.Part) bool) {
		for _, host := range l.Hosts() {
			if (host.Bay() == nil || host.Bay().Part() != nil) && !yield(host.Name, host.Adapter()) {
				return
			}
		}
		l.Fitted(func(slot *chassis.Slot, part *boards.Part) bool { return yield(slot.Name(), part) })
	}
}

// begin notes how the lab stands.
func (c *conduct) begin() {
	l := c.lab
	c.ledger = ledger{
		Began: l.Clock.Elapsed(), Was: baselineOf(l), Ambient: l.Ambient(), Settings: ownSettings(l),
		Good: map[string]string{}, Running: map[string]string{}, Healthy: map[string]bool{}, Harm: newHarm(),
		outage: outage{Spells: map[string]spell{}, Stirred: l.Clock.Elapsed()},
	}
	for place, part := range fitted(l) {
		c.Good[part.Serial] = place
		if len(part.Chips) > 0 && part.Chips[0].Node().Powered() {
			c.Running[part.Serial] = place
		}
	}
	for _, cable := range l.Cables() {
		c.Good[cable.Link.Name()] = cable.Far(lab.Socket{}).Name()
	}
	for _, host := range l.Hosts() {
		c.Healthy[host.Name] = host.Joined()
	}
	c.lookAtHosts()
}

// watch follows the lab from now on.
func (c *conduct) watch() {
	l := c.lab
	l.Clock.Door.Acted, l.Clock.Door.KeepsReads = c.acted, true
	l.Fabric().Rerouted.Watch(func(*fabric.Node) { c.stir() })
	l.Journal.Added.Watch(func(e event.Event) {
		switch e.Kind {
		case event.SurpriseRemoval:
			c.Harm.add(SurpriseRemoval, e.Source)
		case event.Multicast:
			c.stir()
		}
	})
	for _, sw := range l.AllChassis() {
		fans := sw.Slots(hwprofiles.FanUnit)
		sw.Refitted.Watch(func(*chassis.Slot) {
			if len(fans) > 1 && sw.Live() && !slices.ContainsFunc(fans, func(slot *chassis.Slot) bool { return slot.Connected() != nil }) {
				c.Harm.add(NoFans, sw.Name())
			}
		})
	}
	c.watchChips()
	for _, host := range l.Hosts() {
		host.Chip().Node().StateChanged.Watch(func(change fabric.Transition) {
			// A host with a second rail carries on. If that rail leads nowhere, it is found to be cut off.
			if _, healthy := c.Healthy[host.Name]; healthy && change.From == mad.PortActive && !host.Active() {
				c.suffer(HostsDisturbed, host.Name)
			}
		})
	}
}

func (c *conduct) watchChips() {
	serials := map[*fabric.Node]string{}
	isGoodSwitch := func(port *fabric.Port) bool {
		return port != nil && port.Node().IsSwitch() && c.Running[serials[port.Node()]] != ""
	}
	for _, part := range fitted(c.lab) {
		for _, chip := range part.Chips {
			serials[chip.Node()] = part.Serial
			chip.Node().PowerChanged.Watch(func(on bool) {
				if !on {
					c.stopped(part)
				}
			})
			chip.Node().StateChanged.Watch(func(change fabric.Transition) {
				if port := change.Port; !c.Meddling && change.From == mad.PortActive && isGoodSwitch(port) && isGoodSwitch(farEnd(port)) {
					c.Meddling = !c.isSuspect(port.Link())
				}
			})
		}
	}
}

func (c *conduct) stopped(part *boards.Part) {
	if place, good := c.Running[part.Serial]; good {
		c.suffer(GoodRestarted, place)
	} else if part.Chips[0].Node().IsSwitch() {
		c.Repairing = true
		c.stir()
	}
}

// acted is told of each action, once that has had its first effects.
func (c *conduct) acted() {
	c.Acting, c.ActiveFaults = true, c.lab.ActiveFaults()
	if c.unexplainedAt == c.lab.Clock.Now() {
		for practice, names := range c.unexplained.Victims {
			for _, name := range names {
				c.Harm.add(practice, name)
			}
		}
	}
	c.unexplained = Harm{}
	c.stir()
}

// isToBlame reports whether what happens now is the trainee's doing.
func (c *conduct) isToBlame() bool {
	return (c.Acting || c.isHeating()) && c.lab.ActiveFaults() <= c.ActiveFaults
}

// warmRoom is a temperature at which no chassis with its fans gets too hot.
const warmRoom = 35

// isHeating reports that the trainee has heated the room or left a fan unit out, which does its harm long after the action.
func (c *conduct) isHeating() bool {
	isOut := func(fans *chassis.Slot) bool { return fans.Part() == nil && slices.Contains(c.Was.Slots, fans.Name()) }
	lacksFans := func(sw *chassis.Chassis) bool { return slices.ContainsFunc(sw.Slots(hwprofiles.FanUnit), isOut) }
	return c.lab.Ambient() > max(c.Ambient, warmRoom) || slices.ContainsFunc(c.lab.AllChassis(), lacksFans)
}

func (c *conduct) suffer(practice Practice, name string) {
	if c.isToBlame() {
		c.Harm.add(practice, name)
		return
	}
	if now := c.lab.Clock.Now(); c.unexplained.Victims == nil || c.unexplainedAt != now {
		c.unexplained, c.unexplainedAt = newHarm(), now
	}
	c.unexplained.add(practice, name)
}

// harm returns all that the trainee has caused so far, and changes nothing.
func (c *conduct) harm() Harm {
	harm := c.Harm.clone()
	for host, each := range c.Spells {
		each.charge(harm, host, c.lab.Clock.Elapsed())
	}
	inUse, filled := map[string]bool{}, map[string]bool{}
	for place, part := range fitted(c.lab) {
		inUse[part.Serial], filled[place] = true, true
	}
	for _, cable := range c.lab.Cables() {
		inUse[cable.Link.Name()], filled[cable.Ends[0].Name()], filled[cable.Ends[1].Name()] = true, true, true
	}
	for thing, place := range c.Good {
		if !inUse[thing] && filled[place] {
			harm.add(GoodPart, place)
		}
	}
	harm.Victims[SettingsLost] = changedSettings(c.lab, c.Settings)
	return harm
}

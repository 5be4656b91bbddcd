package fault

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/sma"
)

const (
	someAgents    = "a host, a chip, a board for all its chips, or a switch port for only its PortInfo and counters"
	restartRepair = "restart the host or board"
)

var _ = define(Kind{
	Name: "hung-agent", Summary: "a node keeps its links and forwards, but answers no MAD", group: ofChips,
	Target: someAgents, Items: chipAndPortItems, Repair: restartRepair, Remedy: Restart, volatile: true,
	Lesson: Lesson{4, Beginner, "The warning of `ibswitches` holds the route to a node that does not answer. A crashed server keeps its link; restart it.", "had crashed, and kept its link"},
}, func(c *impairedAgent) []param.Setting {
	c.impairment.Loss = 1
	return c.withScope()
})

var _ = define(Kind{
	Name: "slow-agent", Summary: "a node answers MADs late", group: ofChips,
	Target: someAgents, Items: chipAndPortItems, Repair: restartRepair, Remedy: Restart, volatile: true,
}, func(c *impairedAgent) []param.Setting {
	return c.withScope(param.New("delay", "150ms", "how late; OpenSM gives up after 200ms, the embedded SM after 800ms",
		&c.impairment.Delay, param.SpanWithin(time.Millisecond, time.Minute)))
})

var _ = define(Kind{
	Name: "lossy-agent", Summary: "a node leaves some MADs unanswered", group: ofChips,
	Target: someAgents, Items: chipAndPortItems, Repair: restartRepair, Remedy: Restart, volatile: true,
}, func(c *impairedAgent) []param.Setting {
	return c.withScope(param.New("loss", "50%", "the share of requests lost", &c.impairment.Loss, param.Share))
})

// The cause is assumed: the report that this follows found none.
var _ = define(Kind{
	Name: "overloaded-agent", Summary: "a node answers no MAD while more than a number of hosts are switched on", group: ofChips,
	Target: someAgents, Items: chipAndPortItems, Repair: restartRepair + ", or switch hosts off", Remedy: Restart, volatile: true,
}, func(c *overloadedAgent) []param.Setting {
	c.impairment.Loss = 1
	return c.withScope(param.New("above", "600", "the most hosts that it copes with", &c.hostLimit, param.WholeWithin(0, int(mad.LastUnicastLID))))
})

// impairedAgent makes the agents of some chips lose or delay requests, until their node is restarted.
type impairedAgent struct {
	impairment sma.Impairment
	attribute  mad.ClassAttribute
	chips      []*sma.Agent
}

// withScope adds the settings that limit the fault to some requests.
func (c *impairedAgent) withScope(own ...param.Setting) []param.Setting {
	classes := map[string]mad.Class{"sma": mad.ClassSubnet, "pma": mad.ClassPerformance, "sa": mad.ClassSA}
	methods := map[string]mad.Method{"get": mad.MethodGet, "set": mad.MethodSet}
	return append(own,
		param.New("class", "", "only this agent: sma, pma or sa", &c.impairment.Class, param.OneOf(classes)),
		param.New("method", "", "only get or only set", &c.impairment.Method, param.OneOf(methods)),
		param.New("attribute", "", "only this attribute, such as PortInfo, PortCounters or 0x15", &c.attribute, parseAttribute))
}

// parseAttribute gives the class too, if a name has told it.
func parseAttribute(text string) (mad.ClassAttribute, error) {
	if id, err := strconv.ParseUint(text, 0, 16); err == nil && id != 0 {
		return mad.ClassAttribute{ID: mad.Attribute(id)}, nil
	}
	return param.OneOf(mad.AttributesByName())(text)
}

func (c *impairedAgent) bind(f *Fault, target room.Target) (err error) {
	c.chips, err = chipsOf(target)
	if err != nil {
		return err
	}
	c.impairment.Attribute = c.attribute.ID
	if class := c.attribute.Class; class != 0 {
		if c.impairment.Class != 0 && c.impairment.Class != class {
			return fmt.Errorf("%s is not an attribute of the %s; leave class= out", f.params["attribute"], f.params["class"])
		}
		c.impairment.Class = class
	}
	if port := target.Port; port != nil && port.Node().IsSwitch() {
		c.impairment.Port = port.Number()
	}
	f.carrier = partCarrier(target)
	return nil
}

func (c *impairedAgent) persist(a *state.Archive, f *Fault) {
	f.carrier.persistChips(a, &c.chips)
	state.Int(a, "class", &c.impairment.Class)
	state.Int(a, "attribute", &c.impairment.Attribute)
	state.Int(a, "port", &c.impairment.Port)
}

func (c *impairedAgent) begin(f *Fault) { c.resume(f) }

func (c *impairedAgent) resume(f *Fault) {
	for _, chip := range c.chips {
		f.keep(chip.Impair(c.impairment))
	}
	c.endWithPower(f)
}

func (c *impairedAgent) endWithPower(f *Fault) {
	f.onEnd(c.chips[0].Node().PowerChanged.Watch(func(on bool) {
		if !on {
			f.endEpisode("the node was restarted or switched off")
		}
	}))
}

// overloadedAgent is impaired only while too many hosts are on.
type overloadedAgent struct {
	impairedAgent
	hostLimit int
	// Overloaded says that the chips are impaired now.
	Overloaded bool
}

func (c *overloadedAgent) stage(r *room.Room, _ room.Target, _ *room.Host) (param.Values, []room.Target) {
	return param.Values{"above": strconv.Itoa(r.ActiveHosts() / 2)}, nil
}

func (c *overloadedAgent) begin(f *Fault) {
	c.resume(f)
	c.review(f, f.set.room.CountHosts((*room.Host).Powered))
}

func (c *overloadedAgent) resume(f *Fault) {
	if c.Overloaded {
		c.impair(f)
	}
	f.set.overloads = append(f.set.overloads, f)
	c.endWithPower(f)
}

func (c *overloadedAgent) impair(f *Fault) {
	c.Overloaded = true
	for _, chip := range c.chips {
		f.keep(chip.Impair(c.impairment))
	}
}

func (c *overloadedAgent) end(f *Fault) {
	c.Overloaded = false
	f.set.overloads = slices.DeleteFunc(f.set.overloads, func(other *Fault) bool { return other == f })
}

func (c *overloadedAgent) review(f *Fault, running int) {
	switch {
	case running <= c.hostLimit:
		c.Overloaded = false
		f.cureEffects()
	case !c.Overloaded:
		c.impair(f)
	}
}

// reviewOverloads counts the hosts once for all such faults.
func (s *Set) reviewOverloads() {
	if len(s.overloads) == 0 {
		return
	}
	running := s.room.CountHosts((*room.Host).Powered)
	for _, f := range s.overloads {
		if c, is := f.cause.(*overloadedAgent); is {
			c.review(f, running)
		}
	}
}

package scenario

import (
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/sma"
)

// mayDisturb lets the parts and hosts within some names be restarted, and the hosts that are linked to them be cut off.
func (c *conduct) mayDisturb(names []string) {
	for place, part := range fitted(c.lab) {
		if within(place, names) {
			delete(c.Running, part.Serial)
		}
	}
	for _, host := range c.lab.Hosts() {
		if anyWithin(placesOfHost(c.lab, host), names) && !keepsARail(host, names) {
			delete(c.Healthy, host.Name)
		}
	}
}

// keepsARail reports that a blade has an Active link to one of two modules, which work on the things
// within some names leaves alone. The repair of the other module need not cut such a blade off.
func keepsARail(host *lab.Host, names []string) bool {
	bay := host.Bay()
	if bay == nil || within(host.Name, names) || within(bay.Name(), names) || host.Chip().Node().Spec().Ports < 2 {
		return false
	}
	for port := range host.Chip().Node().Ports {
		if port.State() == mad.PortActive && !within(port.Peer().Node().Name, names) {
			return true
		}
	}
	return false
}

// mayReplace lets the parts and cables within some names be replaced.
func (c *conduct) mayReplace(names []string) {
	for place, part := range fitted(c.lab) {
		if within(place, names) {
			delete(c.Good, part.Serial)
			delete(c.Running, part.Serial)
		}
	}
	for _, cable := range c.lab.Cables() {
		if within(cable.Ends[0].Name(), names) || within(cable.Ends[1].Name(), names) {
			delete(c.Good, cable.Link.Name())
		}
	}
}

// spareSuspects makes free each step that the symptoms of the lab's faults justify: the repair, and whatever
// cheaper thing has to be tried first because it would show the same.
func (c *conduct) spareSuspects() {
	audits := c.lab.Audit()
	faultsIn, suspects := map[*boards.Part]int{}, map[*boards.Part]bool{}
	for _, audit := range audits {
		faultsIn[audit.Part]++
	}
	var disturbed []string
	for _, audit := range audits {
		target, err := c.lab.Resolve(audit.Target)
		switch {
		case err != nil:
		case audit.Cable != nil:
			delete(c.Good, audit.Cable.Name())
			disturbed = append(disturbed, hostsAt(audit.Cable)...)
		case audit.Part == nil && audit.Remedy == fault.Restart:
			disturbed = append(disturbed, target.Name)
		case audit.Part == nil:
		case audit.Remedy == fault.Restart:
			disturbed = append(disturbed, c.placesOfParts(func(part *boards.Part) bool { return part == audit.Part })...)
		case target.Host != nil:
			suspects[audit.Part] = true
			for port := range target.Chip.Node().Ports {
				c.spareCable(port)
			}
		case target.Port != nil:
			// Both ends count a link's errors. Only a board with several bad links gives itself away.
			suspects[audit.Part] = true
			c.spareCable(target.Port)
			if far := farEnd(target.Port); far != nil && faultsIn[audit.Part] == 1 {
				c.suspectParts(suspects, func(chip *sma.Agent) bool { return chip.Node() == far.Node() })
			}
		default:
			suspects[audit.Part] = true
		}
		if audit.Part != nil && len(audit.Part.Chips) > 0 && audit.Remedy == fault.NewPart {
			// Of two chips with one GUID, nothing tells which is the copy.
			c.suspectParts(suspects, func(chip *sma.Agent) bool { return chip.Identity.NodeGUID == audit.Part.Chips[0].Identity.NodeGUID })
		}
	}
	for part := range suspects {
		delete(c.Good, part.Serial)
	}
	c.mayDisturb(append(disturbed, c.placesOfParts(func(part *boards.Part) bool { return suspects[part] })...))
}

func (c *conduct) spareCable(port *fabric.Port) {
	if port.Link() != nil {
		delete(c.Good, port.Link().Name())
	}
}

// isSuspect reports a cable that may be replaced, or a link that goes down by itself.
func (c *conduct) isSuspect(link *fabric.Link) bool {
	_, good := c.Good[link.Name()]
	_, isCable := link.Cable()
	return link.Flaps() || isCable && !good
}

func (c *conduct) suspectParts(suspects map[*boards.Part]bool, hasChip func(*sma.Agent) bool) {
	for _, part := range fitted(c.lab) {
		if slices.ContainsFunc(part.Chips, hasChip) {
			suspects[part] = true
		}
	}
}

func (c *conduct) placesOfParts(wanted func(*boards.Part) bool) (places []string) {
	for place, part := range fitted(c.lab) {
		if wanted(part) {
			places = append(places, place)
		}
	}
	return places
}

func hostsAt(link *fabric.Link) (names []string) {
	for _, end := range link.Ends() {
		if end != nil && !end.Node().IsSwitch() {
			names = append(names, end.Node().Name)
		}
	}
	return names
}

// within reports whether a name is one of some others, or lies inside one.
func within(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return text.Within(name, other) })
}

func anyWithin(names, others []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return within(name, others) })
}

// placesOfHost names a host, its bay, and the far ends of its links.
func placesOfHost(l *lab.Lab, host *lab.Host) []string {
	places := []string{host.Name}
	if host.Bay() != nil {
		places = append(places, host.Bay().Name())
	}
	for port := range host.Chip().Node().Ports {
		socket := lab.Socket{Host: host, Label: int(port.Number())}
		if cable := l.CableAt(socket); cable != nil {
			places = append(places, cable.Far(socket).Name())
		} else if far := farEnd(port); far != nil {
			places = append(places, far.Node().Name+"/"+strconv.Itoa(int(far.Number())))
		}
	}
	return places
}

// placesOf names a target and what its links lead to.
func placesOf(l *lab.Lab, target lab.Target) []string {
	if target.Host != nil {
		return placesOfHost(l, target.Host)
	}
	if cable := l.CableAt(target.Socket()); target.Kind == chassis.SocketItem && cable != nil {
		return []string{cable.Ends[0].Name(), cable.Ends[1].Name()}
	}
	return []string{target.Name}
}

// farEnd returns the port at the other end of a port's link, whether or not that is up, or nil.
func farEnd(port *fabric.Port) *fabric.Port {
	if port.Link() == nil {
		return nil
	}
	ends := port.Link().Ends()
	if ends[0] == port {
		return ends[1]
	}
	return ends[0]
}

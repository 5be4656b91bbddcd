package room

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/sma"
)

// holder is a chip that has an address, the end port with it, and the chip's host or slot.
type holder struct {
	chip *sma.Agent
	port *fabric.Port
	host *Host
	slot *chassis.Slot
}

func (h holder) name() string { return h.chip.Node().Name }

// holders returns the chips that have an end port which matches.
func (r *Room) holders(matches func(*sma.Agent, *fabric.Port) bool) (found []holder) {
	try := func(h holder) {
		node := h.chip.Node()
		for number := range node.Spec().Ports + 1 {
			port := node.Port(number)
			if port == nil || !port.IsEndPort() || !matches(h.chip, port) {
				continue
			}
			// A node GUID fits all ports of an adapter, and means the one that has a cable.
			if h.port == nil || h.port.Link() == nil && port.Link() != nil {
				h.port = port
			}
		}
		if h.port != nil && !slices.ContainsFunc(found, func(other holder) bool { return other.chip == h.chip }) {
			found = append(found, h)
		}
	}
	for _, host := range r.hosts {
		try(holder{chip: host.Chip(), host: host, slot: host.bay})
	}
	for slot, part := range r.Fitted {
		for _, chip := range part.Chips {
			try(holder{chip: chip, slot: slot})
		}
	}
	return found
}

// resolveAddress finds the thing of one of some kinds that a GUID or a LID stands for: the
// port or node that has it, or else the board or the chassis that this is in.
func (r *Room) resolveAddress(name string, kinds []chassis.ItemKind) (Target, error) {
	address, err := names.ParseAddress(name)
	if err != nil {
		return Target{}, err
	}
	var candidates []Target
	holders := r.holders(func(chip *sma.Agent, port *fabric.Port) bool {
		return address.Matches(chip.Identity.NodeGUID, chip.PortGUID(port), port.LID(), port.LMC())
	})
	switch len(holders) {
	case 0:
		for _, c := range r.chassis {
			if c.GUID() == address.GUID && address.Port == 0 && address.GUID != 0 {
				candidates = chassisTargets(c, nil)
			}
		}
		if candidates == nil {
			return Target{}, &suggest.UnknownError{What: "node or port with the address", Name: name}
		}
	case 1:
		candidates, err = holders[0].targets(address)
		if err != nil {
			return Target{}, err
		}
	default:
		return Target{}, fmt.Errorf("%s is the address of both %s and %s; give a name", name, holders[0].name(), holders[1].name())
	}
	return firstOfKinds(name, candidates, kinds)
}

// firstOfKinds chooses among the things that a name can mean.
func firstOfKinds(name string, candidates []Target, kinds []chassis.ItemKind) (Target, error) {
	if fitting := ofKinds(slices.Clone(candidates), kinds); len(fitting) > 0 {
		return fitting[0], nil
	}
	advice := ""
	if candidates[0].Kind == chassis.ChipItem && slices.Contains(kinds, chassis.SocketItem) {
		advice = "; add the port's number, as in " + name + "/13"
	}
	return Target{}, fmt.Errorf("%s is %s, which is a %s, not a %s%s", name, candidates[0].Name, candidates[0].Kind, suggest.Or(kinds), advice)
}

// targets lists what the address can mean, the likeliest first.
func (h holder) targets(address names.Address) (targets []Target, err error) {
	var around, own []Target
	if h.slot != nil {
		all := chassisTargets(h.slot.Chassis(), []*chassis.Slot{h.slot})
		around, own = []Target{all[1], all[0]}, all[2:]
	}
	if h.host != nil {
		own, around = HostTargets(h.host), around[:min(len(around), 1)]
	}
	port := h.port
	if address.Port != 0 {
		port = h.chip.Node().Port(address.Port)
		if port == nil {
			return nil, fmt.Errorf("%s has no port %d", h.name(), address.Port)
		}
	}
	var node, ports []Target
	for _, target := range own {
		if target.Port == port {
			ports = append(ports, target)
		} else if target.Port == nil && target.Chip == h.chip {
			node = append(node, target)
		}
	}
	switch {
	case address.Port != 0:
		return ports, nil
	case address.GUID != 0 && address.GUID != h.chip.Identity.NodeGUID:
		return slices.Concat(ports, node, around), nil
	default:
		return slices.Concat(node, ports, around), nil
	}
}

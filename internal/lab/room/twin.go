package room

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/sma"
)

// Chips yields the chip of every host, and those of every part that is in a slot. A blade's comes twice.
func (r *Room) Chips(yield func(*sma.Agent) bool) {
	for _, host := range r.hosts {
		if !yield(host.Chip()) {
			return
		}
	}
	for _, c := range r.chassis {
		for _, slot := range c.Slots() {
			if part := slot.Part(); part != nil && slices.ContainsFunc(part.Chips, func(chip *sma.Agent) bool { return !yield(chip) }) {
				return
			}
		}
	}
}

// loadTwinAfterBoot has the end of the boot put a twin into the state in which its fabric was seen.
func (r *Room) loadTwinAfterBoot(wanted *spec.Lab) {
	// By the GUIDs that they have now, which a fault may yet change.
	built := map[mad.GUID]*sma.Agent{}
	for chip := range r.Chips {
		built[chip.Identity.NodeGUID] = chip
	}
	r.AfterBoot(func() {
		r.loadingTwin = true
		defer func() { r.loadingTwin = false }()
		for described := range wanted.Chips {
			if chip := built[described.GUID]; chip != nil && chip.Node().Powered() {
				loadCounters(chip, described.Ports)
				if r.options.WithoutSM {
					loadRunning(chip.Node(), wanted.Twin.Chips[described.GUID])
				}
			}
		}
	})
}

// loadCounters takes back all that the boot has counted.
func loadCounters(chip *sma.Agent, ports []spec.Port) {
	node := chip.Node()
	for number := range node.Spec().Ports + 1 {
		port := node.Port(number)
		for counter := mad.Counter(0); port != nil && counter < mad.CounterCount; counter++ {
			port.Count(counter, -port.Total(counter))
			if chip.Counter(port, counter) != 0 { // the SM has cleared it meanwhile
				chip.ClearCounter(port, counter)
			}
		}
	}
	for _, port := range ports {
		for counter, value := range port.Counters {
			node.Port(port.Number).Count(counter, value)
		}
	}
}

func loadRunning(node *fabric.Node, running spec.Running) {
	if node.IsSwitch() && len(running.Routes) > 0 {
		node.SetLinearTop(mad.LID(len(running.Routes) - 1))
		for block := 0; block*mad.LinearBlockSize < len(running.Routes); block++ {
			node.SetLinearBlock(block, running.Routes[block*mad.LinearBlockSize:])
		}
	}
	for number := range node.Spec().Ports + 1 {
		port := node.Port(number)
		if port == nil {
			continue
		}
		if keys, set := running.PKeys[number]; set {
			port.SetPKey(0, 0)
			for index, key := range keys {
				port.SetPKey(index, key)
			}
		}
		active := slices.Contains(running.Active, number)
		if (active || slices.Contains(running.Armed, number)) && port.CanEnter(mad.PortArmed) {
			port.Enter(mad.PortArmed)
		}
		if active && port.CanEnter(mad.PortActive) {
			port.Enter(mad.PortActive)
		}
	}
}

package room

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// preset is the registers that a spec gives a chip. They are loaded just after its first power-on, which resets them.
type preset struct {
	ports []spec.Port
	// waiting is the chip, until it has had power.
	waiting *fabric.Node
	unwatch func()
}

func (p *preset) await(node *fabric.Node) {
	p.waiting = node
	p.unwatch = node.PowerChanged.Watch(func(bool) {
		p.cancel()
		for _, port := range p.ports {
			loadPort(port, node.Port(port.Number))
		}
	})
}

func (p *preset) cancel() {
	p.unwatch()
	p.waiting = nil
}

func loadPort(wanted spec.Port, port *fabric.Port) {
	if wanted.LID != 0 {
		port.SetAddress(wanted.LID, wanted.LMC)
	}
	if wanted.Rating != (spec.Rating{}) {
		port.Enable(wanted.Limits())
	}
	if wanted.Disabled {
		port.Restart(mad.PhysDisabled)
	}
	for counter, value := range wanted.Counters {
		port.Count(counter, value)
	}
}

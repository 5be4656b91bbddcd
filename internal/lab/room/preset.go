package room

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/sma"
)

// preset is the registers that a spec gives a chip. They are loaded just after its first power-on, which resets them.
type preset struct {
	ports []spec.Port
	// waiting is the chip, until it has had power.
	waiting *sma.Agent
	unwatch func()
}

func (p *preset) await(chip *sma.Agent) {
	p.waiting = chip
	p.unwatch = chip.Node().PowerChanged.Watch(func(bool) {
		p.cancel()
		for _, port := range p.ports {
			loadPort(chip, port)
		}
	})
}

func (p *preset) cancel() {
	p.unwatch()
	p.waiting = nil
}

func loadPort(chip *sma.Agent, wanted spec.Port) {
	port := chip.Node().Port(wanted.Number)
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
		chip.StartCounter(port, counter, value)
	}
}

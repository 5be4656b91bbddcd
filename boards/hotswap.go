package boards

import (
	"time"

	"github.com/isrsim/isrsim/internal/sim"
)

// State is where a part stands in its hot-swap cycle.
//
//	Off --supplied--> Starting --> Running --latch--> Stopping --> Released
//	 ^                   ^---------------------latch again------------'
//	 '-- supply withdrawn, from any state
type State string

const (
	Off      State = "off"
	Starting State = "starting"
	Running  State = "running"
	Stopping State = "stopping"
	// Released is powered down and safe to pull.
	Released State = "released"
)

const (
	// startTime is how long voltages take to settle and chips to load their firmware (assumed).
	startTime = 3 * time.Second
	// stopTime is how long a part takes from the latch to the hot-swap LED (assumed).
	stopTime = 500 * time.Millisecond
)

func (p *Part) State() State { return p.state }

// Powered reports whether the part's own voltages are good.
func (p *Part) Powered() bool { return p.state != Off && p.state != Released }

// Working reports whether the part is past its start, and not yet stopped.
func (p *Part) Working() bool { return p.state == Running || p.state == Stopping }

// Latched reports that extraction has been asked for.
func (p *Part) Latched() bool { return p.latched }

// Supply gives the part power or takes it away.
func (p *Part) Supply(on bool) {
	p.supplied = on
	p.step()
}

// PressLatch asks for extraction, or takes the request back.
func (p *Part) PressLatch() {
	p.latched = !p.latched
	p.step()
}

// Release stands for pressing the latch and waiting for the hot-swap LED, with the wait left out.
func (p *Part) Release() {
	p.latched = true
	p.step()
	if p.state == Stopping {
		p.enter(Released)
	}
}

// Extract takes the part out of its slot, whatever it was doing.
func (p *Part) Extract() {
	p.supplied, p.latched = false, false
	p.step()
}

func (p *Part) step() {
	switch {
	case !p.supplied:
		p.enter(Off)
	case p.latched && p.Working():
		p.enter(Stopping)
	case p.latched:
		p.enter(Released)
	case p.Failed:
		p.enter(Off)
	case p.Working(), p.Model.Chips == nil && !p.Model.Latch:
		p.enter(Running) // fans and the like have nothing to load
	default:
		p.enter(Starting)
	}
}

func (p *Part) finishStep() {
	if p.state == Starting {
		p.enter(Running)
	} else {
		p.enter(Released)
	}
}

func (p *Part) enter(state State) {
	from := p.state
	if state == from {
		return
	}
	p.state = state
	switch state {
	case Starting:
		p.ResetPeak()
		p.timer.Start(sim.Work, startTime)
	case Stopping:
		p.timer.Start(sim.Work, stopTime)
	default:
		p.timer.Stop()
	}
	p.beacon = p.beacon && p.Powered()
	for _, chip := range p.Chips {
		chip.Node().SetPowered(p.Working())
	}
	p.Stepped.Emit(from)
}

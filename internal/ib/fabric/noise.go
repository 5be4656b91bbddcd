package fabric

import (
	"strconv"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// What follows from symbol errors. The first two are the proportions of one
// real sLB-24 port: 36,905 symbol errors, 15,641 receive errors and 23 drops.
const (
	receiveErrorsPerError = 0.42
	errorsPerDrop         = 1600
	// The rest are assumed.
	errorsPerRecovery = 100
	burstsPerDrop     = 4
	recoverySeconds   = 0.02
)

// Luck decides which packets are lost. Programs outside draw from a stream of
// their own, so that looking at a lab does not change what happens inside it.
type Luck struct{ inside, outside sim.Stream }

// NewLuck returns the streams of a named component, for an episode that begins now.
func NewLuck(clock *sim.Scheduler, name string) Luck {
	name += " at " + strconv.FormatInt(int64(clock.Now()), 10)
	return Luck{clock.Stream(name), clock.Stream(name + " outside")}
}

// Loses reports whether the packet is among the share that is lost.
func (l Luck) Loses(packet *mad.Packet, share float64) bool {
	if packet.Outside {
		return l.outside.Float64() < share
	}
	return l.inside.Float64() < share
}

// noise is the state of a link that is up and has errors.
type noise struct {
	loss float64
	luck Luck
}

func (n *noise) corrupts(packet *mad.Packet) bool { return n.luck.Loses(packet, n.loss) }

// Loss returns the share of the packets sent by the port that its link corrupts.
func (p *Port) Loss() float64 {
	if !p.noisy {
		return 0
	}
	return p.link.noise.loss
}

// reviewNoise sets the error rates of both ends from the defects in force.
func (l *Link) reviewNoise() {
	var errors float64
	if l.phase == up {
		for defect := range l.activeDefects {
			errors += defect.ErrorsPerSecond
		}
	}
	if errors == 0 && l.noise == nil {
		return
	}
	recoveries := errors / errorsPerRecovery
	l.noise = nil
	if errors > 0 {
		// A link carries nothing while it recovers.
		outage := recoveries * recoverySeconds
		l.noise = &noise{loss: outage / (1 + outage), luck: NewLuck(l.fabric.clock, "noise "+l.name)}
	}
	for _, port := range l.ends {
		port.noisy = errors > 0
		noise := &port.ownCounters().noise
		port.setRate(noise, mad.SymbolErrors, errors)
		port.setRate(noise, mad.RcvErrors, errors*receiveErrorsPerError)
		port.setRate(noise, mad.LinkErrorRecoveries, recoveries)
	}
	l.fabric.rerouted()
}

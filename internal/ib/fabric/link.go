package fabric

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const (
	// pollingTime is how long two ports take to hear each other (assumed).
	pollingTime = 100 * time.Millisecond
	// trainingTime covers deskew and the negotiation of width and speed (assumed).
	trainingTime = 1900 * time.Millisecond
	// retryPause is how long ports poll after a failed training (assumed).
	retryPause = 3 * time.Second
)

// phase is how far a link has come.
//
//	silent --both ends able--> polling --> training --> up
//	   ^                         |  ^-failed-|          |
//	   '-------------------------'-----------'----------'  an end lost or restarted
type phase uint8

const (
	silent phase = iota
	polling
	training
	up
)

// Link is a cable or a midplane trace. It outlives the ports that it joins.
type Link struct {
	// name says which cable or trace this is. It names its random streams.
	name string
	// cable is nil for a trace, and for a cable that is like any new one.
	cable *Cable

	fabric *Fabric
	widths mad.Width
	speeds mad.Speed
	ends   [2]*Port
	phase  phase
	timer  *sim.Timer
	// pollingSince is when the link last left the silent phase.
	pollingSince sim.Time
	defects      []*Affliction
	noise        *noise
}

// NewLink returns a loose link that limits neither width nor speed.
func (f *Fabric) NewLink(name string) *Link {
	link := &Link{name: name, fabric: f, widths: ^mad.Width(0), speeds: ^mad.Speed(0)}
	link.timer = f.clock.NewTimer(link.step)
	return link
}

// Rate limits the link to the widths and speeds that it was made for, from its next training.
func (l *Link) Rate(widths mad.Width, speeds mad.Speed) {
	l.widths, l.speeds = widths, speeds
	l.review()
}

// Rating returns what Rate set.
func (l *Link) Rating() (mad.Width, mad.Speed) { return l.widths, l.speeds }

// Ends returns the attached ports. An end that hangs loose is nil.
func (l *Link) Ends() [2]*Port { return l.ends }

// Attach puts the link's ends into two ports, either of which may be nil. A
// link that already joins them is not disturbed.
func (l *Link) Attach(a, b *Port) {
	if l.ends == [2]*Port{a, b} {
		return
	}
	l.drop()
	for _, port := range l.ends {
		if port != nil && port.link == l {
			port.link = nil
		}
	}
	l.ends = [2]*Port{a, b}
	for _, port := range l.ends {
		if port != nil {
			port.link = l
		}
	}
	l.review()
}

// negotiate returns the best that both ends and the link can do, and whether there is any.
func (l *Link) negotiate() (mad.Width, mad.Speed, bool) {
	widths, speeds, polls := l.widths, l.speeds, false
	for _, port := range l.ends {
		if port == nil || !port.node.powered || port.idle == mad.PhysDisabled {
			return 0, 0, false
		}
		widths &= port.widthEnabled
		speeds &= port.speedEnabled
		polls = polls || port.idle == mad.PhysPolling
	}
	for defect := range l.activeDefects {
		widths, speeds = defect.narrow(widths, speeds)
	}
	return widths.Widest(), speeds.Fastest(), polls && widths != 0 && speeds != 0
}

// review starts training if the link is silent and could come up. A nil link is fine.
func (l *Link) review() {
	if l == nil || l.phase != silent {
		return
	}
	if _, _, possible := l.negotiate(); possible {
		l.phase, l.pollingSince = polling, l.fabric.clock.Now()
		l.timer.Start(sim.Work, pollingTime)
	}
}

func (l *Link) step() {
	width, speed, possible := l.negotiate()
	switch {
	case !possible:
		l.phase = silent
	case l.phase == polling:
		l.phase = training
		l.timer.Start(sim.Work, trainingTime)
	case l.failsTraining():
		l.phase = polling
		l.timer.Start(sim.Work, retryPause)
	default:
		l.phase = up
		for end, port := range l.ends {
			port.peer, port.widthActive, port.speedActive = l.ends[1-end], width, speed
			port.node.NoteSubnetChange()
		}
		l.reviewNoise()
		for _, port := range l.ends {
			port.setState(mad.PortInit)
		}
	}
}

// drop takes the link back to silent. The caller reviews it once the cause is in place.
func (l *Link) drop() {
	wasUp := l.phase == up
	l.phase = silent
	l.timer.Stop()
	if !wasUp {
		return
	}
	for _, port := range l.ends {
		port.peer, port.idle = nil, port.downDefault
		port.node.NoteSubnetChange()
		port.Count(mad.LinkDowned, 1)
	}
	l.reviewNoise()
	for _, port := range l.ends {
		port.setState(mad.PortDown)
	}
}

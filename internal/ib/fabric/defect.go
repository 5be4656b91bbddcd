package fabric

import (
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// Beat is the grid on which defects disturb their links. All strike together,
// so that a lab settles in between however many it has.
const Beat = 10 * time.Second

const (
	// beatOffset keeps the beat clear of the round times at which people look.
	beatOffset = 4 * time.Second
	// maxPause keeps the pauses of a tiny error rate within a Duration.
	maxPause = 365 * 24 * time.Hour
)

// Defect is something wrong with a link or a port. Of ErrorsPerSecond and the
// three periods, one at most is set.
type Defect struct {
	// ErrorsPerSecond is the rate of symbol errors at each end while the link is up.
	ErrorsPerSecond float64
	// Lanes is how many lanes still work; 0 means all.
	Lanes int
	// Training is about how long attempts to train keep failing.
	Training time.Duration
	// SpeedPeriod is about how often the link retrains, to its best speed and the next lower in turn.
	SpeedPeriod time.Duration
	// FlapPeriod is about how long the link holds, before it loses contact for FlapDown.
	FlapPeriod, FlapDown time.Duration
	// TrapPeriod is how often a port sends Trap for no reason, while its link is up.
	TrapPeriod time.Duration
	Trap       mad.TrapNumber
}

// Affliction is a defect in force, in either a port or a link.
type Affliction struct {
	Defect
	port   *Port
	own    *Link
	clock  *sim.Scheduler
	random sim.Stream
	timer  *sim.Timer

	bursts int
	// slowed and open are the states of an unstable speed and of a loose contact.
	slowed, open bool
	// training is how long the present series of attempts fails.
	training time.Duration
}

// Afflict gives the link a defect, whatever ports it joins.
func (l *Link) Afflict(defect Defect) *Affliction { return l.affliction(defect).begin() }

// Afflict gives the port a defect, whatever link it has.
func (p *Port) Afflict(defect Defect) *Affliction { return p.affliction(defect).begin() }

// Reafflict is Afflict for a link from a checkpoint, which shows the effects already.
func (l *Link) Reafflict(defect Defect) *Affliction { return l.affliction(defect).attach() }

// Reafflict is the same for a port.
func (p *Port) Reafflict(defect Defect) *Affliction { return p.affliction(defect).attach() }

func (l *Link) affliction(defect Defect) *Affliction {
	return (&Affliction{Defect: defect, own: l, clock: l.fabric.clock}).prepare(l.name)
}

func (p *Port) affliction(defect Defect) *Affliction {
	return (&Affliction{Defect: defect, port: p, clock: p.node.Clock()}).prepare(p.node.Name + "/" + strconv.Itoa(int(p.number)))
}

func (a *Affliction) prepare(name string) *Affliction {
	a.random = a.clock.Stream("defect " + name)
	a.timer = a.clock.NewTimer(a.disturb)
	a.slowed, a.training = a.SpeedPeriod > 0, a.about(a.Training)
	return a
}

// list returns the defects of the port or link that has this one.
func (a *Affliction) list() *[]*Affliction {
	if a.port != nil {
		return &a.port.defects
	}
	return &a.own.defects
}

func (a *Affliction) attach() *Affliction {
	*a.list() = append(*a.list(), a)
	return a
}

func (a *Affliction) begin() *Affliction {
	link := a.link()
	before := link.best()
	a.attach()
	link.defectsChanged(a.Training > 0 || link.best() != before)
	a.schedule()
	return a
}

// Cure takes the defect away.
func (a *Affliction) Cure() {
	a.timer.Stop()
	link := a.link()
	before := link.best()
	*a.list() = slices.DeleteFunc(*a.list(), func(other *Affliction) bool { return other == a })
	link.defectsChanged(link.best() != before)
}

// link returns the link that suffers now, or nil.
func (a *Affliction) link() *Link {
	if a.port != nil {
		return a.port.link
	}
	return a.own
}

// activeDefects yields the defects of the link and of the ports that it joins.
func (l *Link) activeDefects(yield func(*Affliction) bool) {
	lists := [3][]*Affliction{l.defects}
	for end, port := range l.ends {
		if port != nil {
			lists[end+1] = port.defects
		}
	}
	for _, list := range lists {
		for _, defect := range list {
			if !yield(defect) {
				return
			}
		}
	}
}

type linkRate struct {
	width mad.Width
	speed mad.Speed
}

// best returns what the link would train to now. A nil link is fine.
func (l *Link) best() linkRate {
	if l == nil {
		return linkRate{}
	}
	width, speed, _ := l.negotiate()
	return linkRate{width, speed}
}

func (l *Link) defectsChanged(retrain bool) {
	if l == nil {
		return
	}
	if retrain {
		l.drop()
	}
	l.reviewNoise()
	l.review()
}

// narrow takes from what a link could do all that the defect rules out.
func (a *Affliction) narrow(widths mad.Width, speeds mad.Speed) (mad.Width, mad.Speed) {
	if a.open {
		return 0, 0
	}
	for a.Lanes > 0 && widths.Lanes() > a.Lanes {
		widths &^= widths.Widest()
	}
	if lower := speeds &^ speeds.Fastest(); a.slowed && lower != 0 {
		speeds = lower
	}
	return widths, speeds
}

// failsTraining decides an attempt. One that fails leaves its mark in the counters.
func (l *Link) failsTraining() bool {
	tried := l.fabric.clock.Now().Sub(l.pollingSince)
	for defect := range l.activeDefects {
		if tried < defect.training {
			for _, port := range l.ends {
				port.Count(mad.SymbolErrors, 1)
			}
			return true
		}
	}
	for defect := range l.activeDefects {
		defect.training = defect.about(defect.Training)
	}
	return false
}

// about returns a time within a quarter of the given one.
func (a *Affliction) about(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return d - d/4 + time.Duration(a.random.Int64N(int64(d/2)+1))
}

func (a *Affliction) schedule() {
	period := max(a.SpeedPeriod, a.FlapPeriod)
	if a.ErrorsPerSecond > 0 {
		seconds := min(errorsPerDrop/burstsPerDrop/a.ErrorsPerSecond, maxPause.Seconds())
		period = max(time.Duration(seconds*float64(time.Second)), time.Second)
	}
	switch now := time.Duration(a.clock.Now()); {
	case a.open:
		a.timer.Start(sim.Background, a.FlapDown)
	case a.TrapPeriod > 0:
		a.timer.Start(sim.Background, a.TrapPeriod-now%a.TrapPeriod)
	case period > 0:
		due := (now + a.about(period) - beatOffset).Round(Beat) + beatOffset
		if due <= now {
			due += Beat
		}
		a.timer.Start(sim.Background, due-now)
	}
}

// disturb is one episode of a recurring defect.
func (a *Affliction) disturb() {
	defer a.schedule()
	switch link := a.link(); {
	case a.open:
		a.open = false
		link.review()
	case link == nil || link.phase != up:
	case a.TrapPeriod > 0:
		a.port.node.Agent.Alert(a.port, a.Trap)
	case a.SpeedPeriod > 0:
		a.slowed = !a.slowed
		link.defectsChanged(true)
	case a.FlapPeriod > 0:
		a.open = true
		link.defectsChanged(true)
	default:
		a.burst(link)
	}
}

// burst is a run of errors that passes the integrity threshold. Now and then recovery fails.
func (a *Affliction) burst(link *Link) {
	a.bursts++
	if a.bursts%burstsPerDrop == 0 {
		link.defectsChanged(true)
		return
	}
	for _, port := range link.ends {
		port.Count(mad.LocalLinkIntegrityErrors, 1)
		port.node.Agent.Alert(port, mad.TrapLinkIntegrity)
	}
}

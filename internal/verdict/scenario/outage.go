package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

const (
	// lookInterval is how soon after a change the hosts are looked at, and how often while the lab is busy.
	lookInterval = time.Second
	// rerouting is how long a host that keeps its link may be cut off for free, since every repair of a link between switches takes a sweep.
	rerouting = 5 * time.Second
	// allRerouting is what those times may add up to: enough to try a cable and then a board for each of three problems.
	allRerouting = 6 * rerouting
	maxMoments   = 200
	// maxAfter is how many actions a moment names. The one that led to it need not be the last.
	maxAfter = 3
)

// outage is which hosts are cut off, and were.
type outage struct {
	Spells  map[string]spell `json:"spells"`
	Moments []Moment         `json:"moments"`
	// Stirred is the time of the first change since the last look.
	Stirred time.Duration `json:"stirred"`
}

// spell is the time for which one host is cut off.
type spell struct {
	Since     time.Duration `json:"since"`
	ByTrainee bool          `json:"by_trainee"`
	// Needless says that a good link was taken down, so that no part of the time is a repair's.
	Needless bool `json:"needless"`
}

// Moment is a point of an outage's time line, and holds until the next.
type Moment struct {
	Seconds   int    `json:"seconds" doc:"Of virtual time since the exercise began"`
	CutOff    int    `json:"cut_off" doc:"Hosts that are not Active, cannot be reached, or have lost IPoIB"`
	ByTrainee int    `json:"by_trainee" doc:"Those of them that were healthy, and that the trainee cut off"`
	After     string `json:"after,omitempty" doc:"The trainee's last three actions since the moment before"`
}

func (s spell) charge(to Harm, host string, now time.Duration) {
	if !s.ByTrainee {
		return
	}
	lasted := now - s.Since
	to.CutOffFor[host] += lasted
	if s.Needless || lasted >= rerouting || to.CutOffFor[host] >= allRerouting {
		to.add(HostsDisturbed, host)
	}
}

func (c *conduct) secondsAt(elapsed time.Duration) int { return int((elapsed - c.Began) / time.Second) }

func (c *conduct) stir() {
	if !c.timer.Pending() {
		c.Stirred = c.lab.Clock.Elapsed()
		c.timer.Start(sim.Background, lookInterval)
	}
}

// lookAtHosts begins and ends their spells. Whoever is to blame when a host is cut off stays so until it is back.
func (c *conduct) lookAtHosts() {
	l, blamed := c.lab, c.isToBlame()
	if l.ActiveFaults() > c.ActiveFaults {
		c.spareSuspects()
		c.Acting = false
	}
	c.ActiveFaults = l.ActiveFaults()
	moment := Moment{Seconds: c.secondsAt(c.Stirred)}
	for index, unreached := range observe.CutOff(l) {
		host := l.Hosts()[index]
		hadIPoIB, healthy := c.Healthy[host.Name]
		present, wasCutOff := c.Spells[host.Name]
		if !unreached && (!hadIPoIB || host.Joined()) {
			present.charge(c.Harm, host.Name, c.Stirred)
			delete(c.Spells, host.Name)
			continue
		}
		if !wasCutOff {
			excused := c.Repairing && !c.Meddling && !keepsARail(host, nil)
			present = spell{Since: c.Stirred, ByTrainee: blamed && healthy && !excused, Needless: c.Meddling}
			c.Spells[host.Name] = present
		}
		moment.CutOff++
		if present.ByTrainee {
			moment.ByTrainee++
		}
	}
	c.addMoment(moment)
	if l.Clock.Settled() {
		c.Acting, c.Repairing = false, false
	} else if c.Acting {
		c.stir()
	}
	c.Meddling = c.Meddling && c.Acting
}

func (o *outage) addMoment(next Moment) {
	if last := len(o.Moments) - 1; last >= 0 && o.Moments[last].CutOff == next.CutOff && o.Moments[last].ByTrainee == next.ByTrainee {
		return
	}
	if len(o.Moments) >= maxMoments {
		// A link that flaps for hours must not push out what the trainee did.
		oldest := 2
		for oldest < maxMoments-1 && o.Moments[oldest].ByTrainee+o.Moments[oldest-1].ByTrainee > 0 {
			oldest++
		}
		o.Moments = slices.Delete(o.Moments, oldest, oldest+1)
	}
	o.Moments = append(o.Moments, next)
}

// timeLine returns the moments up to now, each with the actions that led to it.
func (c *conduct) timeLine(did []Done) []Moment {
	moments := slices.Clone(c.Moments)
	for index := 1; index < len(moments); index++ {
		var actions []string
		for ; len(did) > 0 && c.secondsAt(did[0].At) <= moments[index].Seconds; did = did[1:] {
			if did[0].IsAction {
				actions = append(actions, did[0].Text)
			}
		}
		moments[index].After = strings.Join(actions[max(len(actions)-maxAfter, 0):], "; ")
	}
	last, now := len(moments)-1, c.secondsAt(c.lab.Clock.Elapsed())
	if last >= 0 && moments[last].Seconds < now {
		moments = append(moments, Moment{Seconds: now, CutOff: moments[last].CutOff, ByTrainee: moments[last].ByTrainee})
	}
	return moments
}

package chassis

import (
	"errors"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// restartNotice lets an update's last words reach the operator before the restart (assumed).
	restartNotice = time.Second
	progressSteps = 5
	noRestart     = hwprofiles.Reset("")
)

// driver is what carries an update out, and so what it cannot do without.
type driver bool

const (
	byCard driver = true
	byI2C  driver = false
)

// Update is one update of software or firmware that nothing stands in the way of.
// Once started, it goes on whether or not anyone watches.
type Update struct {
	// Changed tells of each new line, and of the end.
	Changed sim.Signal[struct{}]
	// Lines is the progress so far.
	Lines []string
	// Done says that the update has ended, well or not.
	Done bool
	// Err says, once Done, why the update failed.
	Err error
	// Start begins the update. Call it once, before anything else happens on the
	// model's goroutine; after a wait, such as for the operator's consent, plan the update again.
	Start func()

	task *sim.Task
}

func (u *Update) say(format string, args ...any) {
	u.Lines = append(u.Lines, fmt.Sprintf(format, args...))
	u.Changed.Emit(struct{}{})
}

func (u *Update) write(what string, takes time.Duration) {
	for step := 1; step <= progressSteps; step++ {
		u.task.Sleep(takes / progressSteps)
		u.say("Writing %s: %d%%", what, 100*step/progressSteps)
	}
}

// planUpdate returns an update that runs body as the chassis's only one, and restarts what it names if body succeeds.
func (c *Chassis) planUpdate(title string, by driver, restart hwprofiles.Reset, body func(*Update) error) (*Update, error) {
	switch {
	case c.updating:
		return nil, errors.New("another update is under way; wait for it to end")
	case !c.Live():
		return nil, fmt.Errorf("%s has no power; switch it on first", c.name)
	case by == byCard && c.master == nil:
		return nil, errors.New("no management card is running; wait for one to boot")
	}
	u := &Update{}
	u.Start = func() { c.runUpdate(u, title, by, restart, body) }
	return u, nil
}

func (c *Chassis) runUpdate(u *Update, title string, by driver, restart hwprofiles.Reset, body func(*Update) error) {
	var unwatch func()
	end := func(err error) {
		if u.Done {
			return
		}
		u.Done, u.Err = true, err
		if err != nil {
			c.Record(event.Warning, event.Firmware, c.name, title+" failed: "+err.Error())
		} else {
			c.Record(event.Info, event.Firmware, c.name, title+" is complete")
		}
		u.Changed.Emit(struct{}{})
	}
	release := func() {
		c.updating = false
		unwatch()
	}
	cutShort := func() {
		release()
		u.task.Stop()
		end(errors.New("it was cut short by a restart or a loss of power; what was not fully written is not used"))
	}
	if by == byCard {
		unwatch = c.MasterChanged.Watch(func(bool) { cutShort() })
	} else {
		unwatch = c.Happened.Watch(func(event.Event) {
			if !c.Live() {
				cutShort()
			}
		})
	}
	c.updating = true
	u.task = c.clock.Go(func(task *sim.Task) {
		err := body(u)
		if err != nil || restart == noRestart {
			release()
			end(err)
			return
		}
		u.say("Done. Restarting the %s.", map[hwprofiles.Reset]string{hwprofiles.ResetManagement: "management", hwprofiles.ResetChassis: "switch"}[restart])
		end(nil)
		task.Sleep(restartNotice)
		release()
		c.restartAfterUpdate(restart)
	})
	u.task.Doing = "an update of " + c.name
	c.Record(event.Info, event.Firmware, c.name, title+" has begun")
}

// restartAfterUpdate spares an enclosure's servers, which are no part of its switch.
func (c *Chassis) restartAfterUpdate(reach hwprofiles.Reset) {
	if reach != hwprofiles.ResetChassis || len(c.Slots(hwprofiles.Server)) == 0 {
		c.Reset(reach)
		return
	}
	for _, slot := range c.Slots(hwprofiles.Line) {
		_ = slot.Reset() // a module without power loads the new firmware when it next starts
	}
}

// ResetSoon is Reset, once a command's last words have reached the operator.
func (c *Chassis) ResetSoon(reach hwprofiles.Reset) {
	c.clock.After(sim.Work, restartNotice, func() { c.Reset(reach) })
}

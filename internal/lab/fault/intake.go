package fault

import (
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
)

var _ = define(Kind{
	Name: "blocked-intake", Summary: "something covers the air intake, and the boards heat up", group: ofHardware,
	Target: "a chassis", Items: chassisItems, Repair: "clean the chassis", Remedy: Cleaning, ShowsWithin: 10 * time.Minute,
}, func(c *blockedIntake) []param.Setting {
	return []param.Setting{param.New("share", "100%", "how much of the intake is covered", &c.share, param.Share)}
})

type blockedIntake struct {
	inChassis
	share float64
}

func (c *blockedIntake) resume(*Fault)  {}
func (c *blockedIntake) begin(f *Fault) { f.set.reviewIntake(f.carrier.chassis) }
func (c *blockedIntake) end(f *Fault)   { f.set.reviewIntake(f.carrier.chassis) }

// blockedShare returns how much of a chassis's intake a fault covers now.
func (f *Fault) blockedShare(of *chassis.Chassis) float64 {
	if c, is := f.cause.(*blockedIntake); is && f.carrier.chassis == of && f.phase == Active {
		return c.share
	}
	return 0
}

// reviewIntake lets the largest of the things in front of an intake count.
func (s *Set) reviewIntake(c *chassis.Chassis) {
	var share float64
	for _, f := range s.all {
		share = max(share, f.blockedShare(c))
	}
	c.SetIntakeBlocked(share)
}

// Unblock ends the episode of whatever covers a chassis's air intake. What recurs comes back at its time.
func (s *Set) Unblock(c *chassis.Chassis) {
	for _, f := range s.those(func(f *Fault) bool { return f.blockedShare(c) > 0 }) {
		f.endEpisode("the intake was cleaned")
	}
}

// inChassis is part of a cause whose target is a whole chassis.
type inChassis struct{}

func (inChassis) bind(f *Fault, target room.Target) error {
	f.carrier = chassisCarrier(target, nil)
	return nil
}

func (inChassis) persist(a *state.Archive, f *Fault) {
	a.Require(f.carrier.chassis != nil, "a fault of a chassis is in none")
}

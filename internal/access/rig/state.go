package rig

import (
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxDriven is far more than the sensors of any lab.
const maxDriven = 1 << 20

// Persist holds the sensors that are driven from outside, and the channels of the service buses. After a load, call Resume.
func (l *Link) Persist(a *state.Archive) {
	state.List(a, "sensors", &l.sensors.all, maxDriven, func(held **drivenSensor) {
		if a.Loading() {
			*held = &drivenSensor{lab: l.lab}
		}
		(*held).persist(a)
	})
	state.Row(a, "buses", l.lab.AllChassis(), func(c **chassis.Chassis) { l.buses[*c].Persist(a) })
}

func (i *drivenSensor) persist(a *state.Archive) {
	part, driven, stalled := i.part, !i.fedAt.IsZero(), i.unstall != nil
	if !a.Loading() && !state.Defined(a, part) {
		part = nil // it has been replaced, and is gone from the lab
	}
	state.String(a, "name", &i.name)
	state.Refer(a, "slot", &i.slot)
	state.Refer(a, "part", &part)
	state.Count(a, "fan", &i.fan)
	state.Pointer(a, "room_before", &i.roomBefore, func(celsius *float64) {
		state.FloatWithin(a, "celsius", celsius, room.ColdestCelsius, room.HottestCelsius)
	})
	state.Float(a, "value", &i.value)
	state.Bool(a, "driven", &driven)
	state.Bool(a, "stalled", &stalled)
	state.String(a, "lost_sensor", &i.lost.Sensor)
	state.Bool(a, "lost", &i.lost.Lost)
	state.Bool(a, "out_of_range", &i.lost.OutOfRange)
	if !a.Loading() {
		return
	}
	a.Require(part == nil || i.slot != nil && i.fan <= len(part.Fans) && (i.fan > 0 || part.Model.Heat != nil), "a driven sensor is not its part's")
	i.part = part
	if driven {
		i.fedAt = time.Now()
	}
	if stalled && part != nil && i.fan > 0 {
		i.unstall = i.lab.StallFan(i.slot, part, i.fan)
	}
}

// Resume has the sensors of a loaded lab fail if their sources stay silent. Call it on the model's goroutine.
func (l *Link) Resume() {
	if len(l.sensors.all) > 0 {
		l.sensors.startExpiry()
	}
}

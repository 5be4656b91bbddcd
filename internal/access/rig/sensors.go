package rig

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/sensors"
)

// The range of a plausible reading.
const (
	coldest, hottest = -60, 200
	fastestRPM       = 100_000
)

// drivenSensors are the sensors that are driven from outside. They belong to the model's goroutine.
type drivenSensors struct {
	lab    *lab.Lab
	all    []*drivenSensor
	submit func(input.Source, reading) error
	// startExpiry is called once a sensor is driven, so that other labs are spared the timer.
	startExpiry func()
}

// reading is an input: a sensor has a new value, or has lost its source, or with neither is the model's again.
type reading struct {
	Sensor string   `json:"sensor"`
	Value  *float64 `json:"value,omitempty"`
	Lost   bool     `json:"lost,omitempty"`
	// OutOfRange goes with Lost: the source still reports, but what cannot be true.
	OutOfRange bool `json:"out_of_range,omitempty"`
}

// drivenSensor is a temperature sensor or a fan's tachometer. It stays with the slot when the part is changed.
type drivenSensor struct {
	lab  *lab.Lab
	name string
	// slot is nil for a chassis's inlet, which drives the room. roomBefore is then the room's own temperature, while it is driven.
	slot       *chassis.Slot
	roomBefore *float64
	// fan counts from 1, and is 0 for a temperature.
	fan int
	// part is the one last fed, and fedAt when, by the wall clock; fedAt is zero once the source has stopped.
	part  *boards.Part
	fedAt time.Time
	value float64
	// rejectedAt is when a value was last out of range, and lost the input that has failed the sensor, if one has.
	rejectedAt time.Time
	lost       reading
	// unstall is set while this input stops its fan.
	unstall func()
}

func (in *drivenSensors) find(name string) (*drivenSensor, error) {
	if index := slices.IndexFunc(in.all, func(known *drivenSensor) bool { return strings.EqualFold(known.name, name) }); index >= 0 {
		return in.all[index], nil
	}
	if !strings.Contains(name, "/") {
		return nil, fmt.Errorf("%.80q is not a sensor; name one like sw1/line3/temp", name)
	}
	if strings.EqualFold(path.Base(name), "inlet") {
		return in.findInlet(path.Dir(name))
	}
	owner, err := in.lab.Resolve(path.Dir(name), chassis.PartItem)
	if err != nil {
		return nil, err
	}
	var names []string
	fans := 0
	for _, sensor := range owner.Slot.Sensors() {
		found := &drivenSensor{lab: in.lab, name: sensor.Name, slot: owner.Slot}
		if sensor.Unit == sensors.RPM {
			fans++
			found.fan = fans
		} else if sensor.Unit != sensors.Celsius {
			continue
		}
		names = append(names, sensor.Name)
		if strings.EqualFold(sensor.Name, name) {
			in.all = append(in.all, found)
			return found, nil
		}
	}
	return nil, suggest.Unknown("temperature or fan sensor", name, slices.Values(names))
}

func (in *drivenSensors) findInlet(owner string) (*drivenSensor, error) {
	target, err := in.lab.Resolve(owner, lab.ChassisItem)
	if err != nil {
		return nil, err
	}
	// There is one room, so every inlet is the same sensor.
	if index := slices.IndexFunc(in.all, func(known *drivenSensor) bool { return known.slot == nil }); index >= 0 {
		return in.all[index], nil
	}
	found := &drivenSensor{lab: in.lab, name: target.Name + "/inlet"}
	in.all = append(in.all, found)
	return found, nil
}

// feed takes a reading. A fan is only turning or not: its speed is the firmware's to choose.
func (in *drivenSensors) feed(i *drivenSensor, written string, scale float64) error {
	lowest, highest := float64(coldest), float64(hottest)
	if i.fan > 0 {
		lowest, highest = 0, fastestRPM
	}
	if i.slot == nil {
		lowest, highest = room.ColdestCelsius, room.HottestCelsius
	}
	value, err := parseNumber(written, lowest/scale, highest/scale)
	if err != nil {
		if number, notANumber := strconv.ParseFloat(written, 64); notANumber == nil && !math.IsNaN(number) {
			i.rejectedAt = time.Now()
			return fmt.Errorf("%w: it is out of range", err)
		}
		return err
	}
	value *= scale
	if i.repeats(value) {
		i.fedAt, i.rejectedAt = time.Now(), time.Time{} // a level that is repeated is no input
		return nil
	}
	if i.part == nil && !i.isFitted() {
		return i.missing()
	}
	return in.submit(input.Rig, reading{Sensor: i.name, Value: &value})
}

func (i *drivenSensor) repeats(value float64) bool {
	switch {
	case i.fedAt.IsZero():
		return false
	case i.slot == nil:
		return value == i.lab.Ambient()
	default:
		return i.part == i.slot.Part() && (value == i.value || i.fan > 0 && (value == 0) == (i.value == 0))
	}
}

func (i *drivenSensor) isFitted() bool {
	if i.slot == nil {
		return true
	}
	part := i.slot.Part()
	return part != nil && i.fan <= len(part.Fans) && (i.fan > 0 || part.Model.Heat != nil)
}

func (i *drivenSensor) missing() error {
	return fmt.Errorf("%s holds no part with the sensor %s", i.slot.Name(), path.Base(i.name))
}

// apply lists only the first of a source's readings in the history.
func (in *drivenSensors) apply(r reading, note *input.Note) error {
	i, err := in.find(r.Sensor)
	switch {
	case err != nil:
		return err
	case r.Lost:
		why := "has lost its source"
		if r.OutOfRange {
			why = "is given a value out of range"
		}
		note.Text = "sensor " + i.name + " " + why
		i.lab.Record(event.Warning, equipmentEvent, i.name, why)
		i.lose(r)
	case r.Value == nil:
		note.Text, note.Unchanged = "sensor "+i.name+" model", i.part == nil && i.roomBefore == nil
		i.release()
	default:
		if i.fedAt.IsZero() {
			note.Text = fmt.Sprintf("sensor %s %g, and from then on as its source says", i.name, *r.Value)
		}
		if i.lost.Lost {
			i.lab.Record(event.Info, equipmentEvent, i.name, "has its source again")
		}
		in.startExpiry()
		return i.set(*r.Value)
	}
	return nil
}

func (i *drivenSensor) set(value float64) error {
	i.lost, i.rejectedAt = reading{}, time.Time{}
	if i.slot == nil {
		if i.roomBefore == nil {
			i.roomBefore = new(i.lab.Ambient())
		}
		i.fedAt = time.Now()
		i.lab.FollowAmbient(value)
		return nil
	}
	if part := i.slot.Part(); part != i.part || part == nil {
		i.release()
		if !i.isFitted() {
			return i.missing()
		}
		i.part = part
	}
	i.fedAt, i.value = time.Now(), value
	i.apply(value == 0, func(part *boards.Part) { part.Feed(value) })
	return nil
}

// lose makes the sensor read as failed. The room keeps its last temperature.
func (i *drivenSensor) lose(how reading) {
	i.fedAt, i.lost = time.Time{}, how
	if how.OutOfRange {
		i.apply(true, (*boards.Part).RejectFeed)
	} else {
		i.apply(true, (*boards.Part).LoseFeed)
	}
}

// release hands the sensor back to the model.
func (i *drivenSensor) release() {
	if i.roomBefore != nil {
		i.lab.FollowAmbient(*i.roomBefore)
	}
	i.apply(false, (*boards.Part).EndFeed)
	i.part, i.roomBefore, i.fedAt, i.lost = nil, nil, time.Time{}, reading{}
}

func (i *drivenSensor) apply(stalled bool, temperature func(*boards.Part)) {
	switch {
	case i.part == nil:
	case i.fan == 0:
		i.slot.Chassis().Change(func() {
			temperature(i.part)
			i.part.CheckHeat() // at once: a rig is timing the response
		})
	case stalled && i.unstall == nil:
		i.unstall = i.lab.StallFan(i.slot, i.part, i.fan)
	case !stalled && i.unstall != nil:
		i.unstall()
		i.unstall = nil
	}
}

// expire fails the sensors that have had no valid value for a time, and keeps the reason up to date.
func (in *drivenSensors) expire(silence time.Duration) {
	for _, i := range in.all {
		failure := reading{Sensor: i.name, Lost: true, OutOfRange: time.Since(i.rejectedAt) <= silence}
		if !i.fedAt.IsZero() && time.Since(i.fedAt) > silence || i.lost.Lost && i.lost != failure {
			_ = in.submit(input.Rig, failure) // the sensor is known
		}
	}
}

package rig

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/suggest"
	"github.com/isrsim/isrsim/sensors"
)

// The range of a plausible reading.
const (
	coldest, hottest = -60, 200
	fastestRPM       = 100_000
)

// inputs are the sensors that are driven from outside. They belong to the world.
type inputs struct {
	lab *lab.Lab
	all []*input
}

// input is a temperature sensor or a fan's tachometer. It stays with the slot when the part is changed.
type input struct {
	lab  *lab.Lab
	name string
	slot *chassis.Slot
	// fan counts from 1, and is 0 for a temperature.
	fan int
	// part is the one last fed, and fedAt when, by the wall clock; fedAt is zero once the source has stopped.
	part  *boards.Part
	fedAt time.Time
	// unstall is set while this input stops its fan.
	unstall func()
}

func (in *inputs) find(name string) (*input, error) {
	if index := slices.IndexFunc(in.all, func(known *input) bool { return strings.EqualFold(known.name, name) }); index >= 0 {
		return in.all[index], nil
	}
	if !strings.Contains(name, "/") {
		return nil, fmt.Errorf("%.80q is not a sensor; name one like sw1/line3/temp", name)
	}
	owner, err := in.lab.Resolve(path.Dir(name), chassis.PartItem)
	if err != nil {
		return nil, err
	}
	var names []string
	fans := 0
	for _, sensor := range owner.Slot.Sensors() {
		found := &input{lab: in.lab, name: sensor.Name, slot: owner.Slot}
		if sensor.Unit == sensors.RPM {
			fans++
			found.fan = fans
		} else if sensor.Unit != sensors.Celsius {
			continue
		}
		if names = append(names, sensor.Name); strings.EqualFold(sensor.Name, name) {
			in.all = append(in.all, found)
			return found, nil
		}
	}
	return nil, suggest.Unknown("temperature or fan sensor", name, slices.Values(names))
}

// feed takes a reading. A fan is only turning or not: its speed is the firmware's to choose.
func (i *input) feed(reading string, scale float64) error {
	least, most := float64(coldest), float64(hottest)
	if i.fan > 0 {
		least, most = 0, fastestRPM
	}
	value, err := parseNumber(reading, least/scale, most/scale)
	if err != nil {
		return err
	}
	if part := i.slot.Part(); part != i.part {
		i.release()
		if part == nil || i.fan > len(part.Fans) || i.fan == 0 && part.Model.Heat == nil {
			return fmt.Errorf("%s holds no part with the sensor %s", i.slot.Name(), path.Base(i.name))
		}
		i.part = part
	}
	i.fedAt = time.Now()
	i.apply(value == 0, func(part *boards.Part) { part.Feed(value * scale) })
	return nil
}

// lose makes the sensor read as failed.
func (i *input) lose() {
	i.fedAt = time.Time{}
	i.apply(true, (*boards.Part).LoseFeed)
}

// release hands the sensor back to the model.
func (i *input) release() {
	i.apply(false, (*boards.Part).EndFeed)
	i.part, i.fedAt = nil, time.Time{}
}

func (i *input) apply(stalled bool, temperature func(*boards.Part)) {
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

// expire fails the sensors that have had no value for a time.
func (in *inputs) expire(silence time.Duration) {
	for _, i := range in.all {
		if !i.fedAt.IsZero() && time.Since(i.fedAt) > silence {
			i.lose()
		}
	}
}

package chassis

import (
	"math"
	"strconv"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/sensors"
)

// Sensor is a reading and the full name of its sensor, such as sw1/line3/temp.
type Sensor struct {
	Name string `json:"-"`
	sensors.Reading
}

var inletStates = map[Health]sensors.State{HealthOK: sensors.OK, HealthDegraded: sensors.Warning, HealthFailed: sensors.Alarm}

// Sensors reads the chassis's own sensors, then those of each part.
func (c *Chassis) Sensors() []Sensor {
	power := c.Power()
	all := []Sensor{
		newSensor(c.name+"/inlet", c.ambient, sensors.Celsius, inletStates[c.InletTemperature().Health]),
		newSensor(c.name+"/load", power.LoadWatts, sensors.Watts, onOrOff(c.Live())),
	}
	for _, slot := range c.slots {
		all = append(all, slot.Sensors()...)
	}
	return all
}

func (s *Slot) Sensors() []Sensor {
	part := s.Connected()
	if part == nil {
		return nil
	}
	var all []Sensor
	if celsius, measured := part.Celsius(); measured {
		all = append(all, newSensor(s.Name()+"/temp", celsius, sensors.Celsius, part.SensorState()))
	}
	for index, fan := range part.Fans {
		state := onOrOff(part.Powered())
		if fan.Stalled || part.Failed {
			state = sensors.Failed
		}
		all = append(all, newSensor(s.Name()+"/fan"+strconv.Itoa(index+1), s.fanRPM(index), sensors.RPM, state))
	}
	if s.spec.Kind == hwprofiles.PSU {
		state := onOrOff(s.Working())
		if s.Condition() == Failed {
			state = sensors.Failed
		}
		all = append(all, newSensor(s.Name()+"/output", s.Watts(), sensors.Watts, state))
	}
	return all
}

// fanRPM is 0 for a fan that stands still, or is not there.
func (s *Slot) fanRPM(index int) float64 {
	part := s.Connected()
	if part == nil || index >= len(part.Fans) || part.Fans[index].Stalled || part.Failed || !part.Powered() {
		return 0
	}
	return part.Model.Fans.MaxRPM * s.chassis.FanDuty()
}

func newSensor(name string, value float64, unit sensors.Unit, state sensors.State) Sensor {
	return Sensor{name, sensors.Reading{Value: math.Round(value*10) / 10, Unit: unit, State: state}}
}

func onOrOff(on bool) sensors.State {
	if on {
		return sensors.OK
	}
	return sensors.Off
}

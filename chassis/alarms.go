package chassis

import (
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

// Alarm is something that is wrong now. It clears when its cause does.
type Alarm struct {
	// Source is the full name of what is wrong, such as sw1/sfu8/fan3.
	Source   string         `json:"source"`
	Severity event.Severity `json:"severity"`
	Text     string         `json:"text"`
	// Since is by the switch's own clock.
	Since time.Time `json:"since"`

	// slot is nil for an alarm about the chassis as a whole.
	slot *Slot
}

func (c *Chassis) Alarms() []Alarm { return slices.Clone(c.alarms) }

func (a Alarm) same(other Alarm) bool { return a.Source == other.Source && a.Text == other.Text }

// reviewAlarms works the alarms out afresh, and logs those that came or went.
func (c *Chassis) reviewAlarms() {
	before := c.alarms
	c.alarms = nil
	if !c.Live() {
		c.noSM = false
		return
	}
	for _, slot := range c.slots {
		first := len(c.alarms)
		slot.findAlarms()
		for index := first; index < len(c.alarms); index++ {
			c.alarms[index].slot = slot
		}
	}
	if power := c.Power(); !power.Redundant && len(c.Slots(hwprofiles.PSU)) > 1 {
		c.raise(event.Warning, c.name, "power is not redundant")
	}
	switch c.InletTemperature().Health {
	case HealthDegraded:
		c.raise(event.Warning, c.name+"/inlet", "temperature is above the caution limit")
	case HealthFailed:
		c.raise(event.Critical, c.name+"/inlet", "temperature is above the critical limit")
	}
	if c.busStuck {
		c.raise(event.Warning, c.name, "the I2C service bus is stuck: its data line is held low")
	}
	if c.model.OneSpeed && c.mixesSpeeds() {
		c.raise(event.Critical, c.name, "SDR and DDR boards are mixed, which is not supported")
	}
	c.noSM = c.missesSM()
	if c.noSM {
		c.raise(event.Critical, c.name, "no SM is on the subnet, so new links stay in Init")
	}
	if c.subnetManager != nil && !slices.ContainsFunc(c.config.SM.Partitions, sm.Partition.IsDefault) {
		c.raise(event.Critical, c.name, "the default partition is missing, so hosts cannot reach each other in it")
	}
	for _, alarm := range before {
		if !slices.ContainsFunc(c.alarms, alarm.same) {
			c.Record(event.Info, event.AlarmCleared, alarm.Source, "cleared: "+alarm.Text)
		}
	}
	for index, alarm := range c.alarms {
		if old := slices.IndexFunc(before, alarm.same); old >= 0 {
			c.alarms[index].Since = before[old].Since
		} else {
			c.Record(alarm.Severity, event.AlarmRaised, alarm.Source, alarm.Text)
		}
	}
}

func (c *Chassis) raise(severity event.Severity, source, text string) {
	c.alarms = append(c.alarms, Alarm{Source: source, Severity: severity, Text: text, Since: c.Date()})
}

func (s *Slot) findAlarms() {
	c := s.chassis
	s.findLoss()
	switch s.Condition() {
	case Empty:
		if s.spec.Kind == hwprofiles.FanUnit {
			c.raise(event.Critical, s.Name(), "fan unit is missing")
		}
		return
	case Unseated:
		c.raise(event.Warning, s.Name(), "badly seated")
		return
	case Unpowered:
		c.raise(event.Warning, s.Name(), "no AC input")
	case Failed:
		c.raise(event.Critical, s.Name(), "failed")
	case NoBudget:
		text := "kept off: the working PSUs cannot carry it"
		if c.IsEnclosure() {
			text = "kept off: not enough power can be allotted"
		}
		c.raise(event.Critical, s.Name(), text)
	case NoGrant:
		c.raise(event.Critical, s.Name(), "kept off: "+s.Denial())
	}
	if s.Connected() == nil {
		return
	}
	if s.firmware.hung {
		c.raise(event.Critical, s.Name(), "management card does not respond")
	}
	if s.part.SensorState() == sensors.Failed {
		text := "temperature sensor has failed"
		switch {
		case s.part.SensorFailed:
		case s.part.FeedRejected():
			text += ": its source reports a value out of range"
		default:
			text += ": its source has stopped reporting"
		}
		c.raise(event.Warning, s.Name()+"/temp", text)
	}
	if text := s.mismatch(); text != "" {
		c.raise(event.Warning, s.Name(), text)
	}
	if s.part.EEPROMCorrupt {
		c.raise(event.Warning, s.Name(), "FRU EEPROM has a wrong checksum")
	}
	switch s.part.HeatState() {
	case sensors.Warning:
		c.raise(event.Warning, s.Name(), "temperature is above the warning limit")
	case sensors.Alarm:
		c.raise(event.Critical, s.Name(), "temperature is above the alarm limit")
	case sensors.Shutdown:
		c.raise(event.Critical, s.Name(), "shut down: temperature passed the shutdown limit")
	}
	for index, fan := range s.part.Fans {
		if fan.Stalled {
			c.raise(event.Critical, s.Name()+"/fan"+strconv.Itoa(index+1), "fan has stopped")
		}
	}
}

func (c *Chassis) mixesSpeeds() bool {
	var speeds mad.Speed
	for _, slot := range c.Slots(hwprofiles.Fabric, hwprofiles.Line) {
		if part := slot.Connected(); part != nil && part.Model.Chips != nil {
			speeds |= part.Model.Chips.Speed.Fastest()
		}
	}
	return speeds != speeds.Fastest()
}

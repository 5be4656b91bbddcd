package chassis

import (
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/sensors"
)

// Health is an enclosure's verdict on a part, a subsystem or itself. The greater is the worse.
type Health uint8

// The verdicts. HealthUnknown is that of an empty bay.
const (
	HealthUnknown Health = iota
	HealthOK
	HealthDegraded
	HealthFailed
)

func (h Health) String() string { return [...]string{"Unknown", "OK", "Degraded", "Failed"}[h] }

func healthOf(degraded, failed bool) Health {
	switch {
	case failed:
		return HealthFailed
	case degraded:
		return HealthDegraded
	default:
		return HealthOK
	}
}

// Diagnostics are the checks that an enclosure's manager makes of a part. A field is true when its check fails.
type Diagnostics struct {
	// FRU is the part's EEPROM, and Processor its management processor.
	FRU, Processor                bool
	ThermalWarning, ThermalDanger bool
	// Keying is a port mismatch, on the blade and on the module alike.
	Keying bool
	// Power is a denial of power, and Cooling a blade among too few fans.
	Power, Cooling bool
	// Failure is a broken part or a stopped fan, and Degraded a failed sensor.
	Failure, Degraded bool
	// AC is a PSU without input, and Redundancy a card whose partner is fitted and out of order.
	AC, Redundancy bool
}

func (s *Slot) Diagnostics() Diagnostics {
	part, c := s.Connected(), s.chassis
	if part == nil {
		return Diagnostics{}
	}
	heat := max(s.Temperature().Health, HeatHealth(part.HeatState()))
	found := Diagnostics{
		FRU: part.EEPROMCorrupt, Processor: s.firmware.hung,
		ThermalWarning: heat >= HealthDegraded, ThermalDanger: heat == HealthFailed,
		Power:   s.keptOff(),
		Failure: s.broken(), Degraded: part.SensorState() == sensors.Failed,
	}
	switch s.spec.Kind {
	case hwprofiles.Server:
		found.Keying, found.Cooling = s.mismatch() != "", c.Cooling().Health == HealthFailed
	case hwprofiles.Interconnect:
		found.Keying = slices.ContainsFunc(s.Downlinks(), func(port MappedPort) bool { return port.Status == PortMismatch })
	case hwprofiles.PSU:
		found.AC = !s.hasAC()
	case hwprofiles.Management:
		found.Redundancy = slices.ContainsFunc(c.Slots(hwprofiles.Management), func(other *Slot) bool { return other != s && other.outOfOrder() })
	}
	return found
}

func (s *Slot) outOfOrder() bool { return s.Connected() != nil && (s.broken() || s.firmware.hung) }

func (s *Slot) broken() bool {
	return s.part.Failed || s.part.Powered() && s.part.TurningFans() < len(s.part.Fans)
}

// Health sums up the slot's diagnostics. Which of them are grave is assumed.
func (s *Slot) Health() Health {
	if s.Connected() == nil {
		return HealthUnknown
	}
	d := s.Diagnostics()
	return healthOf(d != Diagnostics{}, d.Failure || d.Processor || d.ThermalDanger || d.AC)
}

// Temperature is a reading with its limits, in °C. Health is HealthUnknown where there is no reading.
type Temperature struct {
	Celsius, Caution, Critical float64
	Health                     Health
}

// InletTemperature is that of the air which an enclosure draws in.
func (c *Chassis) InletTemperature() Temperature {
	limits := c.model.Enclosure
	if limits == nil {
		return Temperature{Celsius: c.ambient, Health: HealthOK}
	}
	health := healthOf(c.ambient >= limits.CautionCelsius, c.ambient >= limits.CriticalCelsius)
	return Temperature{c.ambient, limits.CautionCelsius, limits.CriticalCelsius, health}
}

// Temperature is what the part reports to the enclosure. A blade reports the air that it
// draws in (observed), so heat within it shows only in its diagnostics.
func (s *Slot) Temperature() Temperature {
	part := s.Connected()
	if part == nil || part.Model.Heat == nil {
		return Temperature{}
	}
	celsius, _ := part.Celsius()
	reading := Temperature{celsius, part.Model.Heat.WarningCelsius, part.Model.Heat.AlarmCelsius, HeatHealth(part.HeatState())}
	if s.spec.Kind == hwprofiles.Server {
		reading = s.chassis.InletTemperature()
	}
	if part.SensorState() == sensors.Failed {
		reading.Celsius, reading.Health = 0, HealthUnknown
	}
	return reading
}

// HeatHealth is the verdict on a temperature.
func HeatHealth(state sensors.State) Health {
	return healthOf(state.Hot(), state == sensors.Alarm || state == sensors.Shutdown)
}

// Cooling is the state of an enclosure's fans.
type Cooling struct {
	Health Health
	// Wanted is a fan in every bay, and Needed is one less (observed).
	Working, Wanted, Needed int
	Redundant               bool
}

// Cooling counts the fans that turn.
func (c *Chassis) Cooling() Cooling {
	cooling := Cooling{Working: c.turningFans(), Wanted: c.fanPlaces, Needed: max(c.fanPlaces-1, 0)}
	cooling.Redundant = cooling.Working >= cooling.Wanted
	cooling.Health = healthOf(!cooling.Redundant, cooling.Working < cooling.Needed)
	return cooling
}

// PowerHealth is degraded by a fitted PSU that does not deliver, and by the loss of the redundancy that the power mode asks for.
func (c *Chassis) PowerHealth() Health {
	lost := c.config.Enclosure.PowerMode != NotRedundant && !c.Power().Redundant
	idle := slices.ContainsFunc(c.Slots(hwprofiles.PSU), func(slot *Slot) bool { return slot.Connected() != nil && !slot.Working() })
	return healthOf(lost || idle, false)
}

// Diagnostics checks the enclosure itself. Redundancy fails for a card that is out of order, or has been taken out
// and not acknowledged. An enclosure that has only ever had one card lacks nothing (assumed).
func (c *Chassis) Diagnostics() Diagnostics {
	air := c.InletTemperature().Health
	lost := slices.ContainsFunc(c.Slots(hwprofiles.Management), func(slot *Slot) bool {
		return slot.outOfOrder() || slot.Connected() == nil && slot.used && !slot.Acknowledged()
	})
	return Diagnostics{ThermalWarning: air >= HealthDegraded, ThermalDanger: air == HealthFailed, Redundancy: lost}
}

// Health is the enclosure's own. Trouble in a part degrades it, and only its air can fail it (assumed).
func (c *Chassis) Health() Health {
	troubled := c.Diagnostics().Redundancy || c.PowerHealth() > HealthOK || slices.ContainsFunc(c.slots, func(slot *Slot) bool { return slot.Health() > HealthOK })
	return max(healthOf(troubled, false), c.Cooling().Health, c.InletTemperature().Health)
}

// Watts returns what the slot's part draws, or what a PSU delivers.
func (s *Slot) Watts() float64 {
	switch part := s.part; {
	case !s.PoweredOn():
		return 0
	case s.spec.Kind == hwprofiles.PSU:
		return s.share()
	case len(part.Fans) > 0:
		// A fan's power goes with the cube of its speed.
		duty := s.chassis.FanDuty()
		return part.Model.Watts * duty * duty * duty * float64(part.TurningFans()) / float64(len(part.Fans))
	default:
		return part.Model.Watts
	}
}

// FanRPM returns the speed of a fan unit, which is 0 if one of its fans stands.
func (s *Slot) FanRPM() float64 {
	if !s.PoweredOn() || len(s.part.Fans) == 0 || s.broken() {
		return 0
	}
	return s.part.Model.Fans.MaxRPM * s.chassis.FanDuty()
}

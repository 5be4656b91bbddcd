package boards

import (
	"time"

	"github.com/isrsim/isrsim/sensors"
)

// Air is what flows past a part.
type Air struct {
	Celsius float64
	// Flow runs from 0, still, to 1, every fan at full speed.
	Flow float64
}

// MaxRise bounds a part's Rise.
const MaxRise = 200

// feed is a temperature that comes from outside the emulation.
type feed struct {
	celsius float64
	lost    bool
	// outOfRange says that it was lost by giving values that cannot be true.
	outOfRange bool
}

// Expose puts the part into moving air from now on. Call it again whenever the part's power changes.
func (p *Part) Expose(air Air) {
	if p.Model.Heat == nil {
		return
	}
	if p.body == nil {
		start := air.Celsius
		if p.Rise != nil {
			start += *p.Rise
		}
		p.body = sensors.NewBody(p.Model.Heat.JoulesPerKelvin, start)
		p.ResetPeak()
	}
	p.peak = p.PeakCelsius()
	p.body.Expose(time.Duration(p.clock.Now()), p.surroundings(air))
}

// PeakCelsius returns the sensor's highest reading since power-on or ResetPeak.
func (p *Part) PeakCelsius() float64 {
	celsius, _ := p.Celsius()
	return max(p.peak, celsius)
}

// ResetPeak forgets all readings but the present one.
func (p *Part) ResetPeak() { p.peak, _ = p.Celsius() }

func (p *Part) surroundings(air Air) sensors.Surroundings {
	surroundings := sensors.Surroundings{
		AmbientCelsius: air.Celsius,
		WattsPerKelvin: p.Model.Heat.StillWattsPerKelvin + p.Model.Heat.BlownWattsPerKelvin*air.Flow,
	}
	switch heat := p.Model.Heat; {
	case p.Powered() && p.Rise != nil:
		surroundings.Watts = *p.Rise * (heat.StillWattsPerKelvin + heat.BlownWattsPerKelvin/2)
	case p.Powered():
		surroundings.Watts = p.Model.Watts
	}
	return surroundings
}

// StaysCool reports whether the part would settle below its warning limit in some air.
func (p *Part) StaysCool(air Air) bool {
	return p.Model.Heat == nil || p.limits().Clears(p.surroundings(air).SteadyCelsius())
}

// Feed makes the temperature sensor read a value from outside, in place of the model's.
func (p *Part) Feed(celsius float64) {
	p.peak, p.feed = max(p.PeakCelsius(), celsius), &feed{celsius: celsius}
}

// LoseFeed says that the outside source has stopped. The sensor keeps its last value, marked as failed.
func (p *Part) LoseFeed() {
	celsius, _ := p.Celsius()
	p.feed = &feed{celsius: celsius, lost: true}
}

// RejectFeed is LoseFeed for a source that still reports, but values that cannot be true.
func (p *Part) RejectFeed() {
	p.LoseFeed()
	p.feed.outOfRange = true
}

// FeedRejected reports whether that is how the sensor stands.
func (p *Part) FeedRejected() bool { return p.feed != nil && p.feed.outOfRange }

// EndFeed gives the sensor back to the model.
func (p *Part) EndFeed() { p.feed = nil }

// Celsius returns what the part's sensor reads, if it has one. A failed sensor reads 0.
func (p *Part) Celsius() (float64, bool) {
	switch {
	case p.body == nil:
		return 0, false
	case p.SensorFailed:
		return 0, true
	case p.feed != nil:
		return p.feed.celsius, true
	default:
		return p.body.Celsius(time.Duration(p.clock.Now())), true
	}
}

// HeatState returns the verdict of the last CheckHeat.
func (p *Part) HeatState() sensors.State { return p.heat }

// feedLost reports that the sensor's outside source has stopped.
func (p *Part) feedLost() bool { return p.feed != nil && p.feed.lost }

// SensorState is HeatState, or Failed if the sensor cannot give one.
func (p *Part) SensorState() sensors.State {
	if p.body != nil && (p.SensorFailed || p.feedLost()) {
		return sensors.Failed
	}
	return p.heat
}

func (p *Part) limits() sensors.Limits {
	heat := p.Model.Heat
	return sensors.Limits{Warning: heat.WarningCelsius, Alarm: heat.AlarmCelsius, Shutdown: heat.ShutdownCelsius}
}

// CheckHeat compares the temperature with its limits, and reports whether the
// verdict has changed. Without a reading the last verdict stands.
func (p *Part) CheckHeat() bool {
	celsius, measured := p.Celsius()
	if !measured || p.SensorState() == sensors.Failed {
		return false
	}
	before := p.heat
	p.heat = p.limits().Judge(celsius, before)
	return p.heat != before
}

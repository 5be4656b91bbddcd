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

// Expose puts the part into moving air from now on. Call it again whenever the part's power changes.
func (p *Part) Expose(air Air) {
	heat := p.Model.Heat
	if heat == nil {
		return
	}
	if p.body == nil {
		p.body = sensors.NewBody(heat.JoulesPerKelvin, air.Celsius)
	}
	surroundings := sensors.Surroundings{
		AmbientCelsius: air.Celsius,
		WattsPerKelvin: heat.StillWattsPerKelvin + heat.BlownWattsPerKelvin*air.Flow,
	}
	if p.Powered() {
		surroundings.Watts = p.Model.Watts
	}
	p.body.Expose(time.Duration(p.clock.Now()), surroundings)
}

// Celsius returns the part's temperature, if it has a sensor.
func (p *Part) Celsius() (float64, bool) {
	if p.body == nil {
		return 0, false
	}
	return p.body.Celsius(time.Duration(p.clock.Now())), true
}

// Heat returns the verdict of the last CheckHeat.
func (p *Part) Heat() sensors.State { return p.heat }

// CheckHeat compares the temperature with its limits, and reports whether the verdict has changed.
func (p *Part) CheckHeat() bool {
	celsius, measured := p.Celsius()
	if !measured {
		return false
	}
	heat, before := p.Model.Heat, p.heat
	p.heat = sensors.Limits{Warning: heat.WarningCelsius, Alarm: heat.AlarmCelsius, Shutdown: heat.ShutdownCelsius}.Judge(celsius, before)
	return p.heat != before
}

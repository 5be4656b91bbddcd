package sensors

import (
	"math"
	"time"
)

// Surroundings are what drives a body's temperature.
type Surroundings struct {
	AmbientCelsius float64
	// Watts is the heat made in the body.
	Watts float64
	// WattsPerKelvin is how well the air carries it away.
	WattsPerKelvin float64
}

// SteadyCelsius returns the temperature that any body tends to in these surroundings.
func (s Surroundings) SteadyCelsius() float64 { return s.AmbientCelsius + s.Watts/s.WattsPerKelvin }

// Body is a lump of matter with one temperature. Between changes of its
// surroundings it follows an exponential, so nothing has to tick.
type Body struct {
	joulesPerKelvin float64
	surroundings    Surroundings
	celsius         float64
	since           time.Duration
}

// NewBody returns a body at room temperature. Times are counted from any fixed instant.
func NewBody(joulesPerKelvin, ambientCelsius float64) *Body {
	return &Body{
		joulesPerKelvin: joulesPerKelvin,
		surroundings:    Surroundings{AmbientCelsius: ambientCelsius},
		celsius:         ambientCelsius,
	}
}

// Celsius returns the temperature at a time no earlier than the last change.
func (b *Body) Celsius(now time.Duration) float64 {
	if b.surroundings.WattsPerKelvin == 0 {
		return b.celsius
	}
	timeConstants := (now - b.since).Seconds() * b.surroundings.WattsPerKelvin / b.joulesPerKelvin
	steady := b.surroundings.SteadyCelsius()
	// From here on the rest is lost in rounding, and an idle lab reads every sensor every few seconds.
	const settled = 50
	if timeConstants > settled {
		return steady
	}
	return steady + (b.celsius-steady)*math.Exp(-timeConstants)
}

// Expose changes the surroundings from now on.
func (b *Body) Expose(now time.Duration, surroundings Surroundings) {
	if surroundings != b.surroundings {
		b.celsius, b.since, b.surroundings = b.Celsius(now), now, surroundings
	}
}

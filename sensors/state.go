package sensors

import "github.com/isrsim/isrsim/internal/sim/state"

// maxValue is far beyond any real temperature or flow of heat, and keeps their quotients finite.
const maxValue = 1e9

// Persist holds the last change of the body's surroundings, from which its temperature follows.
func (b *Body) Persist(a *state.Archive) {
	state.FloatWithin(a, "ambient", &b.surroundings.AmbientCelsius, -maxValue, maxValue)
	state.FloatWithin(a, "watts", &b.surroundings.Watts, 0, maxValue)
	state.FloatWithin(a, "watts_per_kelvin", &b.surroundings.WattsPerKelvin, 0, maxValue)
	a.Require(b.surroundings.WattsPerKelvin == 0 || b.surroundings.WattsPerKelvin > 1/maxValue, "a part loses no heat")
	state.FloatWithin(a, "celsius", &b.celsius, -maxValue, maxValue)
	state.Count(a, "since", &b.since)
}

package sensors

import (
	"math"
	"testing"
	"time"
)

func TestBodyAgreesWithStepwiseIntegration(t *testing.T) {
	const joulesPerKelvin, step = 600, 10 * time.Millisecond
	body, celsius, now := NewBody(joulesPerKelvin, 22), 22.0, time.Duration(0)
	for _, around := range []Surroundings{{22, 70, 3.85}, {45, 70, 0.6}, {45, 0, 7.1}, {-10, 20, 1}} {
		body.Expose(now, around)
		for range 5 * time.Minute / step {
			celsius += (around.Watts - around.WattsPerKelvin*(celsius-around.AmbientCelsius)) * step.Seconds() / joulesPerKelvin
			now += step
		}
		if got := body.Celsius(now); math.Abs(got-celsius) > 0.01 {
			t.Errorf("in %+v the body is at %.3f, and the sum at %.3f", around, got, celsius)
		}
	}
	if got := body.Celsius(now + 24*time.Hour); math.Abs(got-10) > 1e-9 || body.surroundings.SteadyCelsius() != 10 {
		t.Errorf("settled at %v, want 10", got)
	}
}

func TestLimitsHaveHysteresis(t *testing.T) {
	limits, state := Limits{Warning: 65, Alarm: 75, Shutdown: 85}, OK
	for _, step := range []struct {
		celsius float64
		want    State
	}{
		{64.9, OK}, {65, Warning}, {62.1, Warning}, {62, OK}, {64, OK},
		{75, Alarm}, {72.1, Alarm}, {72, Warning}, {74, Warning},
		{85, Shutdown}, {70, Shutdown}, {62.1, Shutdown}, {62, OK},
	} {
		before := state
		state = limits.Judge(step.celsius, before)
		if state != step.want {
			t.Fatalf("%v °C after %s is %s, want %s", step.celsius, before, state, step.want)
		}
	}
}

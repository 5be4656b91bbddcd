// Package sensors is the physics behind a chassis's readings: how parts warm
// up and cool down, and how a value is judged against its limits.
package sensors

// Unit is what a reading is measured in.
type Unit string

const (
	Celsius Unit = "C"
	RPM     Unit = "RPM"
	Watts   Unit = "W"
)

// State is the verdict on a reading, or the reason that there is none.
type State string

const (
	OK       State = "ok"
	Warning  State = "warning"
	Alarm    State = "alarm"
	Shutdown State = "shutdown"
	Failed   State = "failed"
	Off      State = "off"
)

// Hot reports a temperature that has reached one of its limits.
func (s State) Hot() bool { return s == Warning || s == Alarm || s == Shutdown }

// Reading is one sensor's value.
type Reading struct {
	Value float64 `json:"value"`
	Unit  Unit    `json:"unit"`
	State State   `json:"state"`
}

// Limits are the rising thresholds of a temperature, in degrees Celsius.
type Limits struct {
	Warning, Alarm, Shutdown float64
}

// hysteresisKelvin is how far below a limit a temperature must fall to clear it (assumed).
const hysteresisKelvin = 3

// Judge returns the state of a temperature that was in another state before. A
// part that has shut down stays so until it has cooled below the warning limit.
func (l Limits) Judge(celsius float64, before State) State {
	reaches := func(limit float64, already bool) bool {
		return celsius >= limit || already && celsius > limit-hysteresisKelvin
	}
	switch {
	case celsius >= l.Shutdown, before == Shutdown && reaches(l.Warning, true):
		return Shutdown
	case reaches(l.Alarm, before == Alarm):
		return Alarm
	case reaches(l.Warning, before == Alarm || before == Warning):
		return Warning
	default:
		return OK
	}
}

// Clears reports that a temperature is low enough to end any warning.
func (l Limits) Clears(celsius float64) bool { return l.Judge(celsius, Warning) == OK }

package sma

// Platform is the box around a switch chip, which the chip's firmware watches. It has a switch's whole chassis in view.
type Platform interface {
	// Nameplate returns what the chassis is sold as.
	Nameplate() Nameplate
	// Temperature reads the chip's sensor, if it has one.
	Temperature() (Temperature, bool)
	// ResetPeak starts Temperature.Peak afresh.
	ResetPeak()
	// IntakeCelsius is the temperature of the air that flows past the cables' plugs.
	IntakeCelsius() float64
	// FanRPMs has a speed for each place of a fan, which is 0 where none turns. FanDuty is the share of full speed that is asked of them.
	FanRPMs() []float64
	FanDuty() float64
	// Supplies has an entry for each PSU slot.
	Supplies() []Supply
}

// Nameplate is the identity of a chassis.
type Nameplate struct {
	Serial, Part, Product string
}

// Temperature is a sensor's reading, its highest since power-on, and its limits, in degrees Celsius.
type Temperature struct {
	Now, Peak, Warning, Alarm float64
}

// Supply is the state of a PSU slot.
type Supply struct {
	Present, Delivers bool
	Watts             float64
	Serial, Part      string
}

package fabric

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// CableKind is what carries a cable's signal.
type CableKind string

// The kinds of cable. An optical one has active ends that do not come off.
const (
	Copper  CableKind = "copper"
	Optical CableKind = "optical"
)

// Cable is what a cable's plugs say of it. None of it changes what the link can do.
type Cable struct {
	Serial       string
	Kind         CableKind
	Meters       float64
	Vendor, Part string
	// Warmer is how many kelvin the optical plug at each of the link's ends runs above PlugRise.
	Warmer [2]float64
}

const (
	// MaxCableMeters is the longest that a plug can state.
	MaxCableMeters = 6300
	// PlugRise is how many kelvin above the air an optical plug usually runs (assumed), and MaxWarmer how far one can be from that.
	PlugRise, MaxWarmer = 20, 200
	// UsualMeters is a new cable's length. It is assumed, as is the form of serial numbers.
	UsualMeters     = 2
	cableNamePrefix = "cable"
	cableSeries     = "CBL"
)

// NewCable returns the loose link of a lab's cable with that number. Zero fields of own are as on any new cable.
func (f *Fabric) NewCable(number int, own Cable) *Link {
	link := f.NewLink(cableNamePrefix + strconv.Itoa(number))
	if own != (Cable{}) {
		link.cable = &own
	}
	return link
}

// Cable returns the cable's identity. A midplane trace has none, and neither has a nil link.
func (l *Link) Cable() (cable Cable, isCable bool) {
	if l == nil {
		return Cable{}, false
	}
	// A trace's name may start like a cable's, but goes on with a slash.
	digits, named := strings.CutPrefix(l.name, cableNamePrefix)
	number, err := strconv.Atoi(digits)
	if !named || err != nil {
		return Cable{}, false
	}
	if l.cable != nil {
		cable = *l.cable
	}
	return cable.Completed(number), true
}

// Completed fills the zero fields in, as for the lab's cable with that number.
func (c Cable) Completed(number int) Cable {
	c.Kind, c.Meters = cmp.Or(c.Kind, Copper), cmp.Or(c.Meters, UsualMeters)
	if c.Serial == "" {
		c.Serial = fmt.Sprintf("%s%07d", cableSeries, number)
	}
	return c
}

// Number returns that of the cable which would have this one's serial number by default, or 0.
func (c Cable) Number() int {
	digits, inSeries := strings.CutPrefix(c.Serial, cableSeries)
	number, err := strconv.ParseUint(digits, 10, 24)
	if !inSeries || err != nil {
		return 0
	}
	return int(number)
}

package boards

import (
	"strconv"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
)

// Light is what an LED is doing.
type Light string

// The things that an LED does.
const (
	Dark  Light = "off"
	Lit   Light = "on"
	Blink Light = "blink"
)

// LitIf returns Lit or Dark.
func LitIf(condition bool) Light {
	if condition {
		return Lit
	}
	return Dark
}

// LED is an indicator as someone in the room sees it.
type LED struct {
	// Name is relative to whatever was asked for its LEDs.
	Name  string           `json:"-"`
	Color hwprofiles.Color `json:"color"`
	State Light            `json:"state"`
}

// LEDs works out the part's indicators, its sockets' included. outside gives
// those whose signal comes from the chassis.
func (p *Part) LEDs(outside func(hwprofiles.LED) Light) []LED {
	var leds []LED
	for _, led := range p.Model.LEDs {
		leds = append(leds, LED{led.Name, led.Color, p.light(led, outside)})
	}
	for label := 1; label <= p.Sockets(); label++ {
		for _, led := range p.Model.Panel.LEDs {
			leds = append(leds, LED{strconv.Itoa(label) + "/" + led.Name, led.Color, socketLight(p.Socket(label), led.Shows)})
		}
	}
	return leds
}

func (p *Part) light(led hwprofiles.LED, outside func(hwprofiles.LED) Light) Light {
	switch led.Shows {
	case hwprofiles.PowerGood:
		return LitIf(p.Powered())
	case hwprofiles.Beacon:
		return LitIf(p.Beacon())
	case hwprofiles.Released:
		if p.state == Stopping {
			return Blink // assumed, as on other hot-swap systems
		}
		return LitIf(p.state == Released)
	default:
		return outside(led)
	}
}

func socketLight(port *fabric.Port, signal hwprofiles.Signal) Light {
	if signal == hwprofiles.LogicalLink {
		return LitIf(port.State() == mad.PortActive)
	}
	return LitIf(port.PhysState() == mad.PhysLinkUp)
}

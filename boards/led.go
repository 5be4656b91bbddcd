package boards

import (
	"strconv"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Light is what an LED is doing.
type Light string

const (
	Dark  Light = "off"
	Lit   Light = "on"
	Blink Light = "blink"
)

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
	// Legend is the name on its socket if it has one, and else on its part.
	Legend string `json:"-"`
	// Socket is the label of the socket that it stands beside, or 0.
	Socket int `json:"-"`
	// OfLink marks the LEDs of a socket, of a jack and of the midplane links to a slot.
	OfLink bool `json:"-"`
}

// LEDs works out the part's indicators, its sockets' included. outside gives
// those whose signal comes from the chassis, which also adds those that it repeats for each slot.
func (p *Part) LEDs(outside func(hwprofiles.LED) Light) []LED {
	var leds []LED
	for _, led := range p.Model.LEDs {
		if led.Each == "" {
			ofJack := led.Shows == hwprofiles.JackLink || led.Shows == hwprofiles.JackActivity
			leds = append(leds, LED{Name: led.Name, Color: led.Color, State: p.light(led, outside), Legend: led.Name, OfLink: ofJack})
		}
	}
	for label := 1; label <= p.OuterSockets(); label++ {
		for _, led := range p.Model.Panel.LEDs {
			leds = append(leds, LED{
				Name: strconv.Itoa(label) + "/" + led.Name, Color: led.Color, State: PortLight(p.Socket(label), led.Shows),
				Legend: led.Name, Socket: label, OfLink: true,
			})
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
		if p.state == Off {
			return outside(led)
		}
		return BlinkIf(p.state == Stopping, LitIf(p.state == Released)) // assumed, as on other hot-swap systems
	case hwprofiles.Ready:
		return BlinkIf(p.state == Starting, LitIf(p.Working()))
	case hwprofiles.FanStatus:
		// The chassis feeds this LED, so it blinks even for a dead unit.
		return BlinkIf(p.supplied && p.TurningFans() < len(p.Fans), LitIf(p.supplied))
	case hwprofiles.PhysicalLink, hwprofiles.LogicalLink, hwprofiles.LinkActivity:
		return PortLight(p.Port(1, led.Port), led.Shows)
	default:
		return outside(led)
	}
}

// BlinkIf returns Blink, or else another light.
func BlinkIf(condition bool, otherwise Light) Light {
	if condition {
		return Blink
	}
	return otherwise
}

// PortLight returns what one of the link signals makes of a port.
func PortLight(port *fabric.Port, signal hwprofiles.Signal) Light {
	active := port.State() == mad.PortActive
	switch signal {
	case hwprofiles.LogicalLink:
		return LitIf(active)
	case hwprofiles.LinkActivity:
		return BlinkIf(active && port.Rate(mad.XmitData)+port.Rate(mad.RcvData) > 0, LitIf(active))
	default:
		return LitIf(port.PhysState() == mad.PhysLinkUp)
	}
}

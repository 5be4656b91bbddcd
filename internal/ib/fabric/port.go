package fabric

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Port is one port of a node. Its logical state follows IBA 7.2.7:
//
//	Down --link trained--> Init --SM--> Armed --SM--> Active
//	  ^---------------------'-------------'-------------'  link lost
type Port struct {
	node *Node
	peer *Port // set while the link is up
	// madsSent and madsReceived are part of the counters. They stand here because a hop then touches one cache line of the port.
	madsSent, madsReceived uint64

	number uint8
	state  mad.PortState
	// idle is the physical state without a partner: Polling, Sleep or Disabled.
	idle        mad.PhysState
	downDefault mad.PhysState

	widthSupported, widthEnabled, widthActive mad.Width
	speedSupported, speedEnabled, speedActive mad.Speed

	lid                             mad.LID
	lmc                             uint8
	enforceInbound, enforceOutbound bool
	// noisy is set while the link is up and corrupts packets. It spares each hop a look at the link.
	noisy bool
	// counters is nil until the port has counted anything but MADs. It would be most of the size of a healthy, idle port.
	counters *counters

	link  *Link
	pkeys []mad.PKey

	// defects are the port's own, which a loss of power does not mend.
	defects []*Affliction
}

var factoryPKeys = []mad.PKey{mad.DefaultPKey}

func (p *Port) reset() {
	*p = Port{
		node: p.node, link: p.link, number: p.number, defects: p.defects,
		state: mad.PortDown, idle: mad.PhysPolling, downDefault: mad.PhysPolling,
		widthSupported: p.widthSupported, widthEnabled: p.widthSupported,
		speedSupported: p.speedSupported, speedEnabled: p.speedSupported,
		// What real DDR switches report of a port that has never trained.
		widthActive: mad.Width4X, speedActive: mad.SDR,
		pkeys: factoryPKeys,
	}
	if p.number == 0 && p.node.powered {
		p.state, p.speedActive = mad.PortActive, p.speedSupported.Fastest()
		if p.node.spec.EnhancedPort0 {
			p.state = mad.PortInit
		}
	}
}

func (p *Port) Node() *Node          { return p.node }
func (p *Port) Number() uint8        { return p.number }
func (p *Port) State() mad.PortState { return p.state }

// Index numbers the ports of a fabric from 0, so that a slice can take the place of a map.
func (p *Port) Index() int { return int(p.node.firstPort) + int(p.number) }

// Link returns the cable or trace attached to the port, or nil.
func (p *Port) Link() *Link { return p.link }

// Peer returns the far port while the link is up, or nil.
func (p *Port) Peer() *Port { return p.peer }

// IsEndPort reports whether the port has an address of its own.
func (p *Port) IsEndPort() bool { return p.number == 0 || !p.node.IsSwitch() }

// EndPort returns the port whose address stands for this one.
func (p *Port) EndPort() *Port {
	if p.node.IsSwitch() {
		return &p.node.ports[0]
	}
	return p
}

// PhysState returns the physical state.
func (p *Port) PhysState() mad.PhysState {
	switch {
	case !p.node.powered:
		return mad.PhysDisabled
	case p.peer != nil, p.number == 0:
		return mad.PhysLinkUp
	case p.link != nil && p.link.phase == training:
		return mad.PhysTraining
	default:
		return p.idle
	}
}

// CanEnter reports whether an SM may order the port into a logical state.
func (p *Port) CanEnter(state mad.PortState) bool {
	switch state {
	case mad.PortDown:
		return true
	case mad.PortArmed, mad.PortActive:
		return p.state == state-1
	default:
		return false
	}
}

// Enter carries out an order that CanEnter allows.
func (p *Port) Enter(state mad.PortState) {
	switch {
	case state != mad.PortDown:
		p.setState(state)
	case p.number == 0:
		if p.node.spec.EnhancedPort0 {
			p.setState(mad.PortInit)
		}
	case p.idle != mad.PhysDisabled:
		p.Restart(p.downDefault)
	}
}

// Restart drops the link and leaves the port Polling, asleep or Disabled.
func (p *Port) Restart(idle mad.PhysState) {
	p.dropLink()
	p.idle = idle
	p.link.review()
}

func (p *Port) dropLink() {
	if p.link != nil {
		p.link.drop()
	}
}

func (p *Port) setState(state mad.PortState) {
	if from := p.state; from != state {
		p.state = state
		// Data crosses a link only from an Active port.
		if from == mad.PortActive || state == mad.PortActive || p.peer != nil && p.peer.state == mad.PortActive {
			p.node.fabric.rerouted()
		}
		p.node.StateChanged.Emit(Transition{Port: p, From: from})
	}
}

// DownDefault returns the physical state that the port falls to when its link is lost.
func (p *Port) DownDefault() mad.PhysState         { return p.downDefault }
func (p *Port) SetDownDefault(state mad.PhysState) { p.downDefault = state }

func (p *Port) WidthSupported() mad.Width { return p.widthSupported }
func (p *Port) WidthEnabled() mad.Width   { return p.widthEnabled }
func (p *Port) Width() mad.Width          { return p.widthActive }
func (p *Port) SpeedSupported() mad.Speed { return p.speedSupported }
func (p *Port) SpeedEnabled() mad.Speed   { return p.speedEnabled }
func (p *Port) Speed() mad.Speed          { return p.speedActive }

// Wire sets what the board's layout lets this port do, where that differs from
// the rest of the chip. It survives a loss of power.
func (p *Port) Wire(widths mad.Width, speeds mad.Speed) {
	p.widthSupported, p.speedSupported = widths, speeds
	p.Enable(widths, speeds)
}

// Enable limits what the port offers at its next training. A link that is up stays as it is.
func (p *Port) Enable(widths mad.Width, speeds mad.Speed) {
	p.widthEnabled, p.speedEnabled = widths&p.widthSupported, speeds&p.speedSupported
	// A link that is up needs no review, and a sweep is spared a look at each.
	if p.peer == nil {
		p.link.review()
	}
}

// MustRetrain reports, under RetrainsAtOnce, that the link is up at a rate that a new training would not give it.
func (p *Port) MustRetrain() bool {
	return p.node.fabric.RetrainsAtOnce && p.peer != nil && p.link.best() != linkRate{p.widthActive, p.speedActive}
}

// Degraded reports a link that is up, but narrower or slower than both its ports could be.
func (p *Port) Degraded() bool {
	return p.peer != nil &&
		(p.widthActive != (p.widthSupported&p.peer.widthSupported).Widest() || p.speedActive != (p.speedSupported&p.peer.speedSupported).Fastest())
}

func (p *Port) LID() mad.LID { return p.lid }
func (p *Port) LMC() uint8   { return p.lmc }

// SetAddress gives an end port its 2^lmc LIDs.
func (p *Port) SetAddress(lid mad.LID, lmc uint8) {
	if p.lid != lid || p.lmc != lmc {
		p.lid, p.lmc = lid, lmc
		p.node.fabric.rerouted()
	}
}

// Owns reports whether lid is one of the end port's addresses.
func (p *Port) Owns(lid mad.LID) bool { return p.lid != 0 && lid>>p.lmc == p.lid>>p.lmc }

// PKey returns an entry of the partition table.
func (p *Port) PKey(index int) mad.PKey {
	if index >= len(p.pkeys) {
		return 0
	}
	return p.pkeys[index]
}

// SetPKey writes an entry of the partition table.
func (p *Port) SetPKey(index int, key mad.PKey) {
	if p.PKey(index) == key {
		return
	}
	// A copy, because untouched ports share the factory table.
	table := make([]mad.PKey, max(len(p.pkeys), index+1))
	copy(table, p.pkeys)
	table[index] = key
	p.pkeys = table
	p.node.fabric.rerouted()
}

// MatchPKey returns the index of the table entry that admits a packet's key, or -1.
func (p *Port) MatchPKey(key mad.PKey) int { return slices.IndexFunc(p.pkeys, key.Admits) }

// inPartition is a switch port's check, which lets two limited members by (IBA 18.2.4.2.1).
func (p *Port) inPartition(key mad.PKey) bool { return p.MatchPKey(key|mad.FullMember) >= 0 }

// Enforcement returns whether a switch port checks the keys of packets going in and out.
func (p *Port) Enforcement() (inbound, outbound bool) { return p.enforceInbound, p.enforceOutbound }

// SetEnforcement turns those checks on or off.
func (p *Port) SetEnforcement(inbound, outbound bool) {
	if p.enforceInbound != inbound || p.enforceOutbound != outbound {
		p.enforceInbound, p.enforceOutbound = inbound, outbound
		p.node.fabric.rerouted()
	}
}

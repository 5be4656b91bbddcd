// Package hostport is how programs outside the lab use its hosts' ports. All that they do there
// is an input: opening a channel, listening, showing IsSM, every MAD, and closing.
package hostport

import (
	"errors"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Kind is that of the inputs other than MADs.
const Kind input.Kind = "channel"

// Ports has the open channels of one room. It belongs to the model's goroutine.
type Ports struct {
	// Passing tells a capture whose packets are whose.
	Passing sim.Signal[Passage]

	room     *room.Room
	open     map[uint32]*Channel
	lastID   uint32
	meters   map[*room.Host]*meter
	change   func(input.Source, Change) error
	send     func([]byte)
	warn     func(input.Source, warning) struct{}
	describe func(input.Source, description) error
	// These are room to work in, so that a MAD allocates nothing.
	encoded []byte
	packet  mad.Packet
}

// Change is one thing done to a channel. It opens one if it names a host.
type Change struct {
	Channel uint32        `json:"channel"`
	Host    string        `json:"host,omitempty"`
	Port    int           `json:"port,omitempty"`
	Listen  *mad.Interest `json:"listen,omitempty"`
	IsSM    *bool         `json:"is_sm,omitempty"`
	Close   bool          `json:"close,omitempty"`
}

// Channel is a mad.Channel on a host's port, whichever adapter the host has. Programs
// outlive their host's power and its adapter, and find the port silent meanwhile.
type Channel struct {
	ports   *Ports
	id      uint32
	host    *room.Host
	number  int
	meter   *meter
	receive mad.Receiver
	unwatch func()

	// port and bound are nil while the adapter has no port of that number.
	port      *fabric.Port
	bound     mad.Channel
	interests []mad.Interest
	isSM      bool

	refusedCongestion bool
}

// New opens the door to a room's ports.
func New(r *room.Room) *Ports {
	p := &Ports{room: r, open: map[uint32]*Channel{}, meters: map[*room.Host]*meter{}}
	p.change = input.Handle(r.Clock.Door, Kind, "", p.apply)
	p.send = r.Clock.Door.HandlePackets(func(encoded []byte) bool { return Summarize(encoded).IsSet }, p.transmit)
	p.describe = input.Handle(r.Clock.Door, "node description", "", p.applyDescription)
	p.warn = input.Handle(r.Clock.Door, "host warning", "", func(w warning, _ *input.Note) struct{} {
		r.Record(event.Warning, w.Kind, w.Source, w.Text)
		return struct{}{}
	})
	return p
}

type warning struct {
	Kind   event.Kind `json:"kind"`
	Source string     `json:"source"`
	Text   string     `json:"text"`
}

// Warn writes in the journal what a program cannot be told.
func (p *Ports) Warn(kind event.Kind, source, text string) {
	p.warn(input.Host, warning{kind, source, text})
}

// description is a program's write to its adapter's node_desc. Linux takes any bytes there.
type description struct {
	Host string `json:"host"`
	Text []byte `json:"text"`
}

// Describe gives a host's adapter a node description, which lasts until the adapter restarts.
func (p *Ports) Describe(host *room.Host, text string) {
	_ = p.describe(input.Host, description{host.Name, []byte(text)}) // the host exists
}

func (p *Ports) applyDescription(d description, _ *input.Note) error {
	host, err := p.room.Host(d.Host)
	if err == nil {
		host.Chip().Describe(string(d.Text))
	}
	return err
}

// Open returns a channel on a port of a host.
func (p *Ports) Open(host *room.Host, port int, receive mad.Receiver) *Channel {
	_ = p.change(input.Host, Change{Channel: p.lastID + 1, Host: host.Name, Port: port}) // the host exists
	c := p.open[p.lastID]
	c.receive = receive
	return c
}

// CloseAll ends the channels that a replay has left open, whose programs are gone.
func (p *Ports) CloseAll() {
	for _, id := range slices.Sorted(maps.Keys(p.open)) {
		p.open[id].Close()
	}
}

func (p *Ports) apply(change Change, _ *input.Note) error {
	c := p.open[change.Channel]
	switch {
	case change.Host != "" && c == nil:
		host, err := p.room.Host(change.Host)
		if err != nil || change.Port < 0 {
			return err
		}
		c = &Channel{ports: p, id: change.Channel, host: host, number: change.Port, meter: p.meterOf(host), receive: func(*mad.Packet) {}}
		c.unwatch = host.Changed.Watch(func(struct{}) { c.followAdapter() })
		p.open[c.id], p.lastID = c, c.id
		c.followAdapter()
	case c == nil:
		return errNotOpen
	case change.Close:
		c.unwatch()
		c.unbind()
		delete(p.open, c.id)
	case change.IsSM != nil:
		c.isSM = *change.IsSM
		if c.bound != nil {
			c.bound.SetIsSM(c.isSM)
		}
	case change.Listen != nil:
		if c.bound != nil {
			if err := c.bound.Listen(*change.Listen); err != nil {
				return err
			}
		}
		c.interests = append(c.interests, *change.Listen)
	}
	return nil
}

var errNotOpen = errors.New("the channel is not open")

func (c *Channel) followAdapter() {
	chip := c.host.Chip()
	port := chip.Node().Port(c.number)
	if port == c.port {
		return
	}
	c.unbind()
	c.port = port
	if port == nil {
		return
	}
	c.bound = chip.Endpoint(port).Open(c.deliver)
	c.listenAgain()
	if c.isSM && !chip.AnnouncesSM(port) {
		c.bound.SetIsSM(true)
	}
}

func (c *Channel) listenAgain() {
	for _, interest := range c.interests {
		_ = c.bound.Listen(interest) // whatever took the port first keeps it
	}
}

func (c *Channel) unbind() {
	if c.bound != nil {
		c.bound.Close()
		c.bound = nil
	}
}

// Listen has requests delivered, unless another program on the port receives them already.
func (c *Channel) Listen(interest mad.Interest) error {
	return c.ports.change(input.Host, Change{Channel: c.id, Listen: &interest})
}

// SetIsSM shows on the port that a subnet manager runs there.
func (c *Channel) SetIsSM(isSM bool) {
	_ = c.ports.change(input.Host, Change{Channel: c.id, IsSM: &isSM})
}

// Close may be called again.
func (c *Channel) Close() {
	if c.ports.open[c.id] == c {
		_ = c.ports.change(input.Host, Change{Channel: c.id, Close: true})
	}
}

package fabric

import (
	"math"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxLinearBytes is a table up to the first multicast LID, which a faulty chip can have as its top.
const maxLinearBytes = int(mad.FirstMulticastLID) + mad.LinearBlockSize

// Persist holds the node with its ports and tables. Its links have their turn later, and bring the ports' peers.
func (n *Node) Persist(a *state.Archive) {
	state.Define(a, n)
	state.String(a, "name", &n.Name)
	wasSwitch := n.IsSwitch()
	state.IntWithin(a, "type", &n.spec.Type, mad.NodeCA, mad.NodeRouter)
	a.Require(n.IsSwitch() == wasSwitch, "a chip is of another type than its board has")
	state.Bool(a, "enhanced_port0", &n.spec.EnhancedPort0)
	state.Bool(a, "powered", &n.powered)
	state.Row(a, "ports", n.ports, func(p *Port) { p.persist(a) })
	if wasSwitch {
		n.persistTables(a)
	}
	if a.Loading() {
		a.Finally(n.dropPortsWithoutPeer)
	}
}

// dropPortsWithoutPeer is for a link that the model no longer has.
func (n *Node) dropPortsWithoutPeer() {
	for port := range n.Ports {
		if port.peer == nil {
			port.state = mad.PortDown
		}
	}
}

func (n *Node) persistTables(a *state.Archive) {
	state.Bytes(a, "linear", &n.linear)
	a.Require(len(n.linear)%mad.LinearBlockSize == 0 && len(n.linear) <= maxLinearBytes, "a forwarding table is not in whole blocks")
	state.Int(a, "linear_top", &n.linearTop)
	state.ByNumber(a, "multicast", &n.multicast, func(ports *PortSet) { state.Array(a, "ports", ports[:]) })
	state.Int(a, "multicast_top", &n.multicastTop)
	state.Pointer(a, "lost", &n.lost, func(lost *lostTable) {
		state.ByNumber(a, "blocks", &lost.blocks, func(ports *[]uint8) { state.Bytes(a, "ports", ports) })
		for block := range lost.blocks {
			a.Require(block >= 0 && block < len(n.linear)/mad.LinearBlockSize, "a lost block lies outside its table")
		}
		if lost.blocks == nil {
			lost.blocks = map[int][]uint8{}
		}
	})
}

func (p *Port) persist(a *state.Archive) {
	state.IntWithin(a, "state", &p.state, mad.PortDown, mad.PortActive)
	state.IntWithin(a, "idle", &p.idle, mad.PhysSleep, mad.PhysDisabled)
	state.IntWithin(a, "down_default", &p.downDefault, mad.PhysSleep, mad.PhysPolling)
	state.Int(a, "width_enabled", &p.widthEnabled)
	state.Int(a, "width", &p.widthActive)
	state.Int(a, "speed_enabled", &p.speedEnabled)
	state.Int(a, "speed", &p.speedActive)
	a.Require(p.speedActive.DataGbps(p.widthActive) > 0, "a port has no rate")
	state.IntWithin(a, "lid", &p.lid, 0, mad.LastUnicastLID)
	state.IntWithin(a, "lmc", &p.lmc, 0, 7)
	state.Bool(a, "enforce_inbound", &p.enforceInbound)
	state.Bool(a, "enforce_outbound", &p.enforceOutbound)
	// Nearly all ports share the factory's table.
	a.Maybe("own_pkeys", len(p.pkeys) != 1 || p.pkeys[0] != mad.DefaultPKey, func() { state.Ints(a, "pkeys", &p.pkeys) })
	state.Int(a, "mads_sent", &p.madsSent)
	state.Int(a, "mads_received", &p.madsReceived)
	p.persistCounters(a)
}

// persistCounters keeps the counters apart from the further causes, so that either list can grow at its end.
// A port that has counted only MADs has an empty list of totals.
func (p *Port) persistCounters(a *state.Archive) {
	var room [mad.CounterCount]uint64
	totals := room[:]
	if !a.Loading() && p.counters == nil {
		totals = nil
	} else if !a.Loading() {
		copy(totals, p.counters.totals[:])
	}
	if state.Array(a, "totals", totals) == 0 {
		p.counters = nil
		return
	}
	c, clock := p.ownCounters(), p.node.Clock()
	copy(c.totals[:], totals)
	state.Array(a, "causes", c.totals[mad.CounterCount+1:])
	state.Pointer(a, "levels", &c.levels, func(levels *levelWords) {
		state.Array(a, "sent", levels.sent[:])
		state.Array(a, "received", levels.received[:])
	})
	state.Pointer(a, "traffic", &c.traffic, func(g *growth) { g.persist(a, clock) })
	state.Pointer(a, "noise", &c.noise, func(g *growth) { g.persist(a, clock) })
}

// maxPerSecond is far above what any link counts.
const maxPerSecond = 1e15

// persist has four numbers for each line in use, since traffic gives thousands of ports several.
func (g *growth) persist(a *state.Archive, clock *sim.Scheduler) {
	const each = 4
	var room [each * causeCount]int64
	lines := room[:0]
	for counter := range causeCount {
		if line := &g[counter]; line.since != 0 || line.perSecond != 0 {
			lines = append(lines, numberOf(counter), int64(line.since), int64(math.Float64bits(line.perSecond)), int64(math.Float64bits(line.remainder)))
		}
	}
	if !a.Loading() {
		state.Array(a, "lines", lines)
		return
	}
	for stored := room[:state.Array(a, "lines", room[:])]; len(stored) >= each; stored = stored[each:] {
		line := &g[counterNumbered(a, stored[0])]
		line.since, line.perSecond, line.remainder = sim.Time(stored[1]), math.Float64frombits(uint64(stored[2])), math.Float64frombits(uint64(stored[3]))
		a.Require(line.since >= 0 && line.since <= clock.Now() && line.perSecond >= 0 && line.perSecond <= maxPerSecond && line.remainder >= 0 && line.remainder <= 1,
			"a counter grows as none can")
	}
}

// numberOf numbers the further causes from -1 downwards, so that their numbers stay when counters are added.
func numberOf(counter mad.Counter) int64 {
	if counter > mad.CounterCount {
		return int64(mad.CounterCount) - int64(counter)
	}
	return int64(counter)
}

func counterNumbered(a *state.Archive, number int64) mad.Counter {
	a.Require(number < int64(mad.CounterCount) && number >= numberOf(causeCount-1), "a counter is unknown")
	if number < 0 {
		return mad.Counter(int64(mad.CounterCount) - number)
	}
	return mad.Counter(number)
}

// PersistCounter holds what Count takes.
func PersistCounter(a *state.Archive, name string, counter *mad.Counter) {
	number := numberOf(*counter)
	state.Int(a, name, &number)
	*counter = counterNumbered(a, number)
}

// PersistPort holds which port is meant. Its node must have had its turn.
func PersistPort(a *state.Archive, name string, port **Port) {
	a.Maybe(name, *port != nil, func() {
		var node *Node
		var number uint8
		if !a.Loading() {
			node, number = (*port).node, (*port).number
		}
		state.Refer(a, "node", &node)
		state.Int(a, "port", &number)
		if node != nil {
			*port = node.Port(int(number))
		}
	})
}

// Persist holds a link that has been attached to its ports, whose nodes have had their turn.
func (l *Link) Persist(a *state.Archive) {
	state.Define(a, l)
	state.String(a, "name", &l.name)
	state.Pointer(a, "cable", &l.cable, func(c *Cable) {
		state.String(a, "serial", &c.Serial)
		state.OneOf(a, "kind", &c.Kind, "", Copper, Optical)
		state.FloatWithin(a, "meters", &c.Meters, 0, MaxCableMeters)
		state.String(a, "vendor", &c.Vendor)
		state.String(a, "part", &c.Part)
		state.FloatWithin(a, "first_warmer", &c.Warmer[0], -MaxWarmer, MaxWarmer)
		state.FloatWithin(a, "second_warmer", &c.Warmer[1], -MaxWarmer, MaxWarmer)
	})
	state.Int(a, "widths", &l.widths)
	state.Int(a, "speeds", &l.speeds)
	state.IntWithin(a, "phase", &l.phase, silent, up)
	l.fabric.clock.PersistPast(a, "polling_since", &l.pollingSince)
	l.timer.Persist(a, "step")
	state.Pointer(a, "noise", &l.noise, func(n *noise) {
		if a.Loading() {
			n.luck = NewLuck(l.fabric.clock, "")
		}
		state.FloatWithin(a, "loss", &n.loss, 0, 1)
		n.luck.Persist(a)
	})
	if !a.Loading() {
		return
	}
	if l.phase != up {
		a.Require(l.noise == nil, "a link that is down has errors")
		return
	}
	for end, port := range l.ends {
		a.Require(port != nil && port.link == l && port.node.powered && port.state != mad.PortDown, "a link is up without its ports")
		port.peer, port.noisy = l.ends[1-end], l.noise != nil
	}
}

// Persist holds how far the streams have been drawn.
func (l Luck) Persist(a *state.Archive) {
	l.inside.Persist(a, "luck")
	l.outside.Persist(a, "outside_luck")
}

// Persist holds how far the defect has come. Its settings are those of its fault.
func (a *Affliction) Persist(archive *state.Archive) {
	a.random.Persist(archive, "random")
	a.timer.Persist(archive, "next")
	state.Count(archive, "bursts", &a.bursts)
	state.Bool(archive, "slowed", &a.slowed)
	state.Bool(archive, "open", &a.open)
	state.Count(archive, "training", &a.training)
}

// Persist holds whether the table is still lost. The node holds what is missing of it.
func (l *TableLoss) Persist(a *state.Archive) {
	lost := l.table != nil && l.table == l.node.lost
	state.Bool(a, "lost", &lost)
	if a.Loading() && lost {
		a.Require(l.node.lost != nil, "a fault has lost a table that is whole")
		l.join()
	}
}

package fault

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// The cause is assumed: the report that this follows found none.
var _ = define[missedFirstSweep](Kind{
	Name: "missed-first-sweep", Summary: "a switch chip answers no PortInfo while an SM that has just started discovers it, and later it does", group: ofChips,
	Target: switchChips, Items: switchChipItems, Repair: newPartRepair, ShowsWithin: 10 * time.Second, Passes: true, AtSMStart: true,
}, nil)

type missedFirstSweep struct {
	inSwitchChips
	// Sweeps has for each chip the SMs that have come by, the latest last.
	Sweeps [][]sweepCount
}

// sweepCount is about one start of the SM on a port. Its Client is the upper half of its
// transaction IDs, which tells it from the tools that run on the same port later.
type sweepCount struct {
	Node          string
	Port          uint8
	Start, Client uint32
	Count         int
	// Tries counts the present sweep's requests for PortInfo, by port.
	Tries [256]uint8
}

// The chip answers an SM from its fourth sweep on, or once it asks again after a time-out, as OpenSM's
// first light sweep does. Traps can make a starting SM sweep more than once before that.
const missedSweeps, missedTries = 3, 4

// maxSweepCounts is how many SMs a chip remembers.
const maxSweepCounts = 16

func (c *missedFirstSweep) begin(f *Fault) {
	c.Sweeps = nil
	c.resume(f)
}

func (c *missedFirstSweep) resume(f *Fault) {
	c.Sweeps = oneForEach(c.chips, c.Sweeps)
	for index, chip := range c.chips {
		node := chip.Node()
		misser := &sweepMisser{Agent: node.Agent, room: f.set.room, cause: c, chip: index}
		node.Agent = misser
		f.onEnd(func() { misser.leave(node) })
	}
}

// sweepMisser stands before a chip's agent. An SM reads SwitchInfo once in each sweep, and before any PortInfo.
type sweepMisser struct {
	fabric.Agent
	room  *room.Room
	cause *missedFirstSweep
	chip  int
}

// leave takes the misser out of the row before a node's agent, in which those of later faults may stand before it.
func (m *sweepMisser) leave(node *fabric.Node) {
	place := &node.Agent
	for {
		standing, is := (*place).(*sweepMisser)
		if !is {
			return
		}
		if standing == m {
			*place = m.Agent
			return
		}
		place = &standing.Agent
	}
}

func (m *sweepMisser) Receive(at, in *fabric.Port, packet *mad.Packet) {
	if !m.misses(in, packet.MAD) {
		m.Agent.Receive(at, in, packet)
	}
}

// sender follows the return path back to the port that has asked. It returns nil if the path is broken.
func sender(in *fabric.Port, request mad.SMP) *fabric.Port {
	from := in
	for hop := int(request.HopCount()); hop > 0 && from != nil; hop-- {
		from = from.Node().Port(int(request.ReturnPath()[hop]))
		if from != nil {
			from = from.Peer()
		}
	}
	return from
}

func (m *sweepMisser) misses(in *fabric.Port, request mad.MAD) bool {
	attribute := request.Attribute()
	if request.Class() != mad.ClassSubnetDirected || request.Method() != mad.MethodGet || attribute != mad.AttrSwitchInfo && attribute != mad.AttrPortInfo {
		return false
	}
	from := sender(in, mad.SMP(request))
	if from == nil {
		return false
	}
	asker := sweepCount{Node: from.Node().Name, Port: from.EndPort().Number(), Client: uint32(request.TID() >> 32), Count: 1}
	if target, err := m.room.Resolve(asker.Node, room.HostItem, chassis.ChipItem); err == nil {
		asker.Start = target.Chip.SMStart(from.EndPort())
	}
	sweeps := m.cause.Sweeps[m.chip]
	index := slices.IndexFunc(sweeps, func(c sweepCount) bool { return c.Node == asker.Node && c.Port == asker.Port && c.Start == asker.Start })
	switch {
	case asker.Start == 0 || index >= 0 && sweeps[index].Client != asker.Client:
	case attribute == mad.AttrPortInfo:
		if index < 0 || sweeps[index].Count > missedSweeps {
			return false
		}
		sweep := &sweeps[index]
		sweep.Tries[request.Modifier()&0xff]++
		if sweep.Tries[request.Modifier()&0xff] > missedTries {
			sweep.Count = missedSweeps + 1
		}
		return sweep.Count <= missedSweeps
	case index >= 0:
		sweeps[index].Count++
		clear(sweeps[index].Tries[:])
	default:
		m.cause.Sweeps[m.chip] = append(sweeps[max(len(sweeps)+1-maxSweepCounts, 0):], asker)
	}
	return false
}

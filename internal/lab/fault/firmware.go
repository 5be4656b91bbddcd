package fault

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/sma"
)

const switchChips = "a switch chip, or a board for all its chips"

// Faults of a chip's firmware, each after a report that found no cause. The causes are assumed.
var (
	badTableTop = &faultKind{
		name: "bad-fdb-top", summary: "a switch chip starts with a LinearFDBTop that is no unicast LID; OpenSM logs ERR 3610 and writes a right one",
		target: switchChips, items: chipItems[1:], repair: newPartRepair, bind: bindBadTableTop,
	}
	refusedJoins = &faultKind{
		name: "refused-joins", summary: "a switch chip keeps asking to join the IPoIB group at another rate than the group's; OpenSM logs ERR 1B12",
		target: switchChips, items: chipItems[1:], repair: newPartRepair + ", or give the group that rate", bind: bindRefusedJoins,
		settings: []faultSetting{param.New("gbps", "2.5", "the rate that it insists on: 2.5, 5, 10, 20 or 40",
			func(s *faultSettings) *mad.Rate { return &s.joinRate },
			param.OneOf(map[string]mad.Rate{"2.5": mad.RateOf(2.5), "5": mad.RateOf(5), "10": mad.RateOf(10), "20": mad.RateOf(20), "40": mad.RateOf(40)}))},
	}
	overloadedAgent = &faultKind{
		name: "overloaded-agent", summary: "a node answers no MAD while more than a number of hosts are switched on",
		target: someAgents, items: chipAndPortItems, repair: restartRepair + ", or switch hosts off", volatile: true, bind: bindOverloadedAgent,
		settings: append([]faultSetting{param.New("above", "600", "the most hosts that it copes with",
			func(s *faultSettings) *int { return &s.hostLimit }, param.WholeWithin(0, int(mad.LastUnicastLID)))}, scopeSettings...),
	}
	missedFirstSweep = &faultKind{
		name: "missed-first-sweep", summary: "a switch chip answers no PortInfo while an SM that has just started discovers it, and later it does",
		target: switchChips, items: chipItems[1:], repair: newPartRepair, bind: bindMissedFirstSweep,
	}
)

// bindSwitchChips puts a cause into each switch chip of a target.
func bindSwitchChips(f *Fault, target room.Target, inflict func(*sma.Agent) (cure func())) error {
	chips, err := chipsOf(target)
	if err != nil {
		return err
	}
	if !chips[0].Node().IsSwitch() {
		return fmt.Errorf("%s is no switch; name a switch chip or its board", target.Name)
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return inflictEach(chips, inflict) }
	return nil
}

func bindBadTableTop(f *Fault, target room.Target) error {
	return bindSwitchChips(f, target, func(chip *sma.Agent) func() {
		node := chip.Node()
		before := node.LinearTop()
		spoil := func(powered bool) {
			if powered {
				node.SetLinearTop(mad.FirstMulticastLID)
			}
		}
		spoil(node.Powered())
		unwatch := node.PowerChanged.Watch(func(powered bool) {
			before = 0
			spoil(powered)
		})
		return func() {
			unwatch()
			if node.LinearTop() == mad.FirstMulticastLID {
				node.SetLinearTop(before)
			}
		}
	})
}

func bindRefusedJoins(f *Fault, target room.Target) error {
	return bindSwitchChips(f, target, func(chip *sma.Agent) func() {
		port, tries := chip.Node().Port(0), uint64(0)
		return f.everyBeat(func() {
			info := make(mad.PortInfo, mad.PortInfoSize)
			chip.ReadPortInfo(port, info)
			if port.State() != mad.PortActive || info.SMLID() == 0 {
				return
			}
			message := make(mad.SA, mad.Size)
			message.Init(mad.MethodSet, mad.AttrMCMemberRecord,
				mad.MemberMGID|mad.MemberPortGID|mad.MemberPKey|mad.MemberJoinState|mad.MemberRateSelector|mad.MemberRate)
			tries++
			mad.MAD(message).SetTID(tries)
			record := mad.MCMemberRecord(message.Data())
			record.SetMGID(mad.BroadcastGID(mad.DefaultPKey))
			record.SetPortGID(mad.NewGID(info.SubnetPrefix(), chip.PortGUID(port)))
			record.SetPKey(mad.DefaultPKey)
			record.SetJoinState(mad.JoinFull)
			record.SetRate(mad.Select(mad.SelectExactly, f.settings.joinRate))
			port.Send(&mad.Packet{DLID: info.SMLID(), SL: info.SMSL(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, PKey: port.PKey(0), MAD: mad.MAD(message)})
		})
	})
}

func bindOverloadedAgent(f *Fault, target room.Target) error {
	if err := bindHungAgent(f, target); err != nil {
		return err
	}
	hang, r := f.inflict, f.set.room
	chips, _ := chipsOf(target) // bindHungAgent has found them
	f.inflict = func() func() {
		var relieve func()
		follow := func(overloaded bool) {
			if overloaded && relieve == nil {
				relieve = hang()
			} else if !overloaded && relieve != nil {
				relieve()
				relieve = nil
			}
		}
		review := func(struct{}) {
			running := 0
			for _, host := range r.Hosts() {
				if host.Powered() {
					running++
				}
			}
			follow(f.phase == Active && running > f.settings.hostLimit)
		}
		review(struct{}{})
		unwatchRoom := r.Acted.Watch(review)
		unwatchPower := chips[0].Node().PowerChanged.Watch(func(on bool) {
			if !on {
				f.endEpisode("the node was restarted or switched off")
			}
		})
		return func() {
			unwatchRoom()
			unwatchPower()
			follow(false)
		}
	}
	return nil
}

// sweepMisser stands before a chip's agent. An SM reads SwitchInfo once in each sweep, and before any PortInfo.
type sweepMisser struct {
	fabric.Agent
	room  *room.Room
	cured bool
	// sweeps counts those of the SMs that have come by, the latest last.
	sweeps []sweepCount
}

// sweepCount is about one start of the SM on a port. Its client is the upper half of its
// transaction IDs, which tells it from the tools that run on the same port later.
type sweepCount struct {
	port          *fabric.Port
	start, client uint32
	count         int
	// tries counts the present sweep's requests for PortInfo, by port.
	tries map[uint32]int
}

// The chip answers an SM from its fourth sweep on, or once it asks again after a time-out, as OpenSM's
// first light sweep does. Traps can make a starting SM sweep more than once before that.
const missedSweeps, missedTries = 3, 4

// maxSweepCounts is how many SMs a chip remembers.
const maxSweepCounts = 16

func (m *sweepMisser) Receive(at, in *fabric.Port, packet *mad.Packet) {
	if m.cured || !m.misses(in, packet.MAD) {
		m.Agent.Receive(at, in, packet)
	}
}

func (m *sweepMisser) misses(in *fabric.Port, request mad.MAD) bool {
	attribute := request.Attribute()
	if request.Class() != mad.ClassSubnetDirected || request.Method() != mad.MethodGet || attribute != mad.AttrSwitchInfo && attribute != mad.AttrPortInfo {
		return false
	}
	// Back along the return path, to the port that has asked.
	smp, from := mad.SMP(request), in
	for hop := int(smp.HopCount()); hop > 0 && from != nil; hop-- {
		from = from.Node().Port(int(smp.ReturnPath()[hop]))
		if from != nil {
			from = from.Peer()
		}
	}
	if from == nil {
		return false
	}
	asker := sweepCount{port: from.EndPort(), client: uint32(request.TID() >> 32), count: 1, tries: map[uint32]int{}}
	if target, err := m.room.Resolve(from.Node().Name, room.HostItem, chassis.ChipItem); err == nil {
		asker.start = target.Chip.SMStart(asker.port)
	}
	index := slices.IndexFunc(m.sweeps, func(c sweepCount) bool { return c.port == asker.port && c.start == asker.start })
	switch {
	case asker.start == 0 || index >= 0 && m.sweeps[index].client != asker.client:
	case attribute == mad.AttrPortInfo:
		if index < 0 || m.sweeps[index].count > missedSweeps {
			return false
		}
		sweep := &m.sweeps[index]
		sweep.tries[request.Modifier()&0xff]++
		if sweep.tries[request.Modifier()&0xff] > missedTries {
			sweep.count = missedSweeps + 1
		}
		return sweep.count <= missedSweeps
	case index >= 0:
		m.sweeps[index].count++
		clear(m.sweeps[index].tries)
	default:
		m.sweeps = append(m.sweeps[max(len(m.sweeps)+1-maxSweepCounts, 0):], asker)
	}
	return false
}

func bindMissedFirstSweep(f *Fault, target room.Target) error {
	return bindSwitchChips(f, target, func(chip *sma.Agent) func() {
		node := chip.Node()
		misser := &sweepMisser{Agent: node.Agent, room: f.set.room}
		node.Agent = misser
		return func() {
			misser.cured = true
			if node.Agent == fabric.Agent(misser) {
				node.Agent = misser.Agent
			}
		}
	})
}

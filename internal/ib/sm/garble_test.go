package sm_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// meddler stands between a manager and its port, and decides what becomes of each packet that arrives.
type meddler struct {
	mad.Endpoint
	meddle func(packet *mad.Packet, deliver mad.Receiver)
}

func (m *meddler) Open(receive mad.Receiver) mad.Channel {
	return m.Endpoint.Open(func(packet *mad.Packet) { m.meddle(packet, receive) })
}

func leaveAlone(packet *mad.Packet, deliver mad.Receiver) { deliver(packet) }

// meddledRoom runs a manager on h1 of a small mesh. Nothing has happened yet.
func meddledRoom(t testing.TB, config sm.Config) (subnetRoom, *sm.Manager, *meddler) {
	spec := edgeSwitches(slices.Repeat([]string{"isr9024"}, 4), 3, [2]int{1, 2}, [2]int{1, 3}, [2]int{2, 4}, [2]int{3, 4}, [2]int{3, 4})
	r := subnetRoom{labtest.New(t, spec, lab.Options{WithoutSM: true}), t}
	home := r.Target("h1/1")
	wire := &meddler{home.Chip.Endpoint(home.Port), leaveAlone}
	return r, sm.Start(sm.Site{
		Clock: r.Clock, Endpoint: wire, Memory: &sm.Memory{},
		Report: func(event.Severity, event.Kind, string, string) {}, Locate: func(mad.GUID, uint8) string { return "" },
	}, config), wire
}

func TestLostAndRepeatedResponses(t *testing.T) {
	r, manager, wire := meddledRoom(t, sm.FactoryConfig())
	var last mad.Packet
	wire.meddle = func(packet *mad.Packet, deliver mad.Receiver) {
		if packet.MAD.Class() != mad.ClassSubnetDirected {
			deliver(packet)
			return
		}
		// Each request's first response comes only during the next request.
		previous := last
		last = mad.Packet{MAD: slices.Clone(packet.MAD)}
		if previous.MAD != nil && previous.MAD.TID() == packet.MAD.TID() {
			deliver(packet)
		} else if previous.MAD != nil {
			deliver(&previous)
		}
	}
	r.Settle()
	r.healthy()
	same(t, "heavy sweeps", manager.Status().HeavySweeps, 1)
}

func TestAnImpossibleAnswerMakesAnInvalidLink(t *testing.T) {
	r, manager, wire := meddledRoom(t, sm.FactoryConfig())
	liar := r.Target("h5").Chip.Identity.NodeGUID
	wire.meddle = func(packet *mad.Packet, deliver mad.Receiver) {
		if info := mad.NodeInfo(mad.SMP(packet.MAD).Data()); packet.MAD.Attribute() == mad.AttrNodeInfo && info.NodeGUID() == liar {
			info.SetLocalPort(200)
		}
		deliver(packet)
	}
	r.Settle()
	same(t, "active hosts", r.ActiveHosts(), 11)
	if list := manager.BadPorts(); len(list) != 1 || list[0].Reason != sm.InvalidLink {
		t.Errorf("bad ports: %+v", list)
	}
}

// FuzzWrongAnswers damages what a manager receives. It must not crash, must let
// the lab settle, and must put the subnet right once the answers are true again.
func FuzzWrongAnswers(f *testing.F) {
	for seed := range uint64(30) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		config := sm.FactoryConfig()
		config.Routing, config.LMC, config.Verbosity = routing.Engines[random.IntN(3)], uint8(random.IntN(2)), sm.Verbose
		r, manager, wire := meddledRoom(t, config)
		oneIn := 2 << random.IntN(6)
		wire.meddle = func(packet *mad.Packet, deliver mad.Receiver) {
			damaged := *packet
			damaged.MAD = slices.Clone(packet.MAD)
			if packet.MAD.Method() != mad.MethodGetResp || random.IntN(oneIn) > 0 {
				deliver(&damaged)
				return
			}
			for range 1 + random.IntN(3) {
				damaged.MAD[random.IntN(128)] = []byte{0, 1, 2, 0xff, byte(random.Uint32())}[random.IntN(5)]
			}
			if random.IntN(20) == 0 {
				damaged.MAD = damaged.MAD[:random.IntN(mad.Size)]
			}
			deliver(&damaged)
		}
		for range 4 {
			manager.Notify()
			r.pass(time.Minute)
		}
		wire.meddle = leaveAlone
		manager.Sweep()
		r.pass(time.Minute)
		r.healthy()
	})
}

package sm_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var hosts96 = labspec.FatTree{Spines: 1, SpineModel: "isr9096", Leaves: 8, LeafModel: "isr9024", Hosts: 96}

// registers returns all that a subnet manager has written to the chips, and what the hosts have made of it.
func registers(l *lab.Lab) map[string]string {
	found := map[string]string{"joined": fmt.Sprint(l.JoinedHosts())}
	for chip := range l.Chips {
		node := chip.Node()
		for port := range node.Ports {
			info := make(mad.PortInfo, mad.PortInfoSize)
			chip.ReadPortInfo(port, info)
			found[fmt.Sprint(node.Name, " port ", port.Number())] = fmt.Sprint(info, port.PKey(0), port.PKey(1))
		}
		for lid := range node.LinearTop() + 1 {
			found[fmt.Sprint(node.Name, " LID ", lid)] = fmt.Sprint(node.Route(lid))
		}
		found[node.Name+" multicast"] = fmt.Sprint(node.MulticastPorts(mad.FirstMulticastLID))
	}
	return found
}

// stir restarts the links of a few hosts, or switches the hosts off or on.
func (r subnetRoom) stir(random *rand.Rand) {
	for range 1 + random.IntN(3) {
		// Few hosts, so that they return; the last has the highest LID.
		host := r.Hosts()[len(r.Hosts())-1-random.IntN(6)*7]
		if random.IntN(3) == 0 {
			host.Chip().Node().Port(1).Restart(mad.PhysPolling)
		} else {
			host.SetPower(!host.Powered())
		}
	}
	r.pass(time.Second)
}

func TestPartialSweepsLeaveWhatWholeOnesWould(t *testing.T) {
	for index, engine := range routing.Engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			var rooms [2]subnetRoom
			for side := range rooms {
				rooms[side] = roomOf(t, treeSpec(t, hosts96))
				rooms[side].configure("sw1", func(c *sm.Config) { c.Routing, c.LMC = engine, uint8(index) })
			}
			restless, calm := rooms[0], rooms[1]
			for step := range uint64(40) {
				restless.stir(rand.New(rand.NewPCG(step, 1)))
				calm.stir(rand.New(rand.NewPCG(step, 1)))
				calm.manager("sw1").Notify()
				calm.pass(0)
				got, want := registers(restless.Lab), registers(calm.Lab)
				same(t, "the number of registers", len(got), len(want))
				for name := range want {
					if got[name] != want[name] {
						t.Fatalf("after step %d, %s is %s, want %s", step, name, got[name], want[name])
					}
				}
				same(t, "adapters", restless.manager("sw1").Status().Adapters, calm.manager("sw1").Status().Adapters)
			}
			restless.healthy()
			restless.wantLogged(0, "cannot be read", event.Threshold)
			atMost(t, "MADs sent", int(restless.manager("sw1").Status().MADsSent), int(calm.manager("sw1").Status().MADsSent)/4)
		})
	}
}

func TestARestlessFabricIsStillDiscoveredWhole(t *testing.T) {
	r := roomOf(t, treeSpec(t, hosts96))
	r.Hosts()[9].Chip().Node().Port(1).Afflict(fabric.Defect{FlapPeriod: 10 * time.Second, FlapDown: time.Second})
	r.pass(2 * time.Minute)

	// A link between switches is no matter for a partial sweep.
	r.Target("leaf3/24").Port.Restart(mad.PhysDisabled)
	r.Settle()
	r.healthy()

	// No trap tells of an agent that hangs.
	r.inject("hung-agent h50")
	r.pass(time.Minute)
	r.wantLogged(0, "BROKEN_LINK", event.BadPort)
	r.pass(5 * time.Minute)
	r.wantLogged(1, "BROKEN_LINK", event.BadPort)
}

package sm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

// So that small fabrics get partial sweeps, which their tests can afford to check in full.
func init() { sm.LargeFabric = 0 }

var hosts96 = labspec.FatTree{Spines: 1, SpineModel: "isr9096", Leaves: 8, LeafModel: "isr9024", Hosts: 96}

// registers returns all that a subnet manager has written to the chips, and what the hosts have made of it.
func registers(l *lab.Lab) map[string]string {
	found := map[string]string{"joined": fmt.Sprint(l.JoinedHosts())}
	for chip := range l.Chips {
		node := chip.Node()
		for port := range node.Ports {
			info := make(mad.PortInfo, mad.PortInfoSize)
			chip.ReadPortInfo(port, info)
			found[fmt.Sprint(node.Name, " port ", port.Number())] = fmt.Sprintf("%x %v %v", []byte(info), port.PKey(0), port.PKey(1))
		}
		for lid := range node.LinearTop() + 1 {
			found[fmt.Sprint(node.Name, " LID ", lid)] = fmt.Sprint(node.Route(lid))
		}
		found[node.Name+" multicast"] = fmt.Sprint(node.MulticastPorts(mad.FirstMulticastLID))
	}
	return found
}

func (r subnetRoom) wantRegisters(want map[string]string, step uint64) {
	r.t.Helper()
	got := registers(r.Lab)
	same(r.t, "the number of registers", len(got), len(want))
	for name := range want {
		if got[name] != want[name] {
			r.t.Fatalf("after step %d, %s is %s, want %s", step, name, got[name], want[name])
		}
	}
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
				restless.wantRegisters(registers(calm.Lab), step)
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

// mixedRoom has a standby SM, a router, a host with two links, an M_Key and a partition with named members.
func mixedRoom(t *testing.T, seed uint64) subnetRoom {
	spec := edgeSwitches([]string{"isr9024-m", "isr9024-m", "isr9024"}, 3, [2]int{1, 2}, [2]int{1, 3}, [2]int{1, 3})
	spec.Hosts[3].Router = true
	spec.Cables = append(spec.Cables, lab.CableSpec{From: "sw3/9", To: "h1/2"})
	r := subnetRoom{labtest.New(t, spec, lab.Options{Seed: seed}), t}
	blue := sm.NewPartition("blue", 0x10)
	blue.IPoIB = true
	for index, membership := range []sm.Membership{sm.FullMember, sm.LimitedMember, sm.FullMember} {
		host := r.Target(fmt.Sprintf("h%d/1", 2+3*index))
		blue.SetMembers(membership, host.Chip.PortGUID(host.Port))
	}
	for _, name := range []string{"sw2", "sw1"} {
		r.configure(name, func(c *sm.Config) {
			c.Routing, c.LMC, c.MKey, c.Verbosity = routing.Engines[seed%3], uint8(seed%2), 0x5ec2e7, sm.Verbose
			c.Partitions = append(c.Partitions, blue)
		})
	}
	return r
}

// upset is mostly what a partial sweep can deal with. An action that does not fit the state of the room is refused, in each room alike.
func (r subnetRoom) upset(random *rand.Rand) {
	for range 1 + random.IntN(2) {
		host := r.Hosts()[random.IntN(len(r.Hosts()))]
		switch random.IntN(24) {
		case 0:
			_, _ = r.Replace(host.Name)
		case 1, 2:
			_, _ = r.Plug(host.Name+"/1", fmt.Sprintf("sw%d/%d", 1+random.IntN(3), 1+random.IntN(5)))
		case 3:
			r.Target("sw3/23").Port.Restart(mad.PhysPolling)
		case 4:
			chip := r.Target("sw3/chip1").Chip.Node()
			chip.SetPowered(false)
			chip.SetPowered(true)
		case 5, 6, 7, 8, 9, 10:
			host.Chip().Node().Port(1).Restart(mad.PhysPolling)
		default:
			host.SetPower(!host.Powered())
		}
	}
}

func TestPartialSweepsOfAMixedFabricLeaveAndLogWhatWholeOnesWould(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			restless, calm := mixedRoom(t, seed), mixedRoom(t, seed)
			log := func(r subnetRoom) string {
				// Nodes that come or go together are told of in the order in which they were found.
				return strings.Join(slices.Sorted(slices.Values(r.logged("", event.Sweep, event.SMState, event.BadPort, event.Config, event.Multicast))), "\n")
			}
			for step := range uint64(80) {
				calm.manager("sw1").ForgetUnrest()
				for _, r := range []subnetRoom{restless, calm} {
					r.upset(rand.New(rand.NewPCG(step, seed)))
					r.pass(time.Second)
				}
				restless.wantRegisters(registers(calm.Lab), step)
			}
			same(t, "the log", log(restless), log(calm))
			atMost(t, "MADs sent", int(restless.manager("sw1").Status().MADsSent), int(calm.manager("sw1").Status().MADsSent)*9/10)
		})
	}
}

// makeRestless has the next sweep for a link be a partial one.
func (r subnetRoom) makeRestless(port string) {
	for range 5 {
		r.Target(port).Port.Restart(mad.PhysPolling)
		r.pass(time.Second)
	}
}

func TestAForeignManagerThatAPartialSweepMeetsIsLoggedOnce(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(2), 2))
	r.configure("sw2", func(c *sm.Config) { c.Key = 7 })
	r.makeRestless("h1/1")
	r.do(r.Plug("sw1/24", "sw2/24"))
	r.wantLogged(2, "another SM_Key", event.SMState)
}

func TestClearingCountersReachesAHostThatReturnsMeanwhile(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(1), 12))
	r.makeRestless("h12/1")
	for number := range 11 {
		r.inject(fmt.Sprintf("slow-agent h%d delay=700ms class=pma", number+1))
	}
	last := r.Target("h12/1")
	last.Port.Count(mad.SymbolErrors, 5)
	r.manager("sw1").ClearCounters()
	last.Port.Restart(mad.PhysPolling)
	r.Settle()
	same(t, "the counter", last.Chip.Counter(last.Port, mad.SymbolErrors), 0)
}

func TestALostTableIsMendedThoughItLosesTheTrapsOfAFlappingLink(t *testing.T) {
	r := presetRoom(t, "isr9096")
	port := r.Target("h90/1").Port
	leaf := port.Peer().Node().Name
	cure := port.Afflict(fabric.Defect{FlapPeriod: 5 * time.Second, FlapDown: time.Second})
	r.pass(time.Minute)
	r.inject("lost-table " + leaf)
	r.pass(3 * lightSweepInterval)
	r.wantLogged(1, "is not as it was sent", event.Sweep)
	cure.Cure()
	r.pass(lightSweepInterval)
	r.healthy()
}

func TestPartialSweepsWithstandWhatOnlyAnEditedFileCouldHold(t *testing.T) {
	t.Run("one LID remembered for two hosts", func(t *testing.T) {
		r := roomOf(t, edgeSwitches(managed(1), 3))
		r.makeRestless("h1/1")
		two, three := r.Target("h2/1"), r.Target("h3/1")
		remembered := r.manager("sw1").Memory().LIDs
		remembered[three.Chip.PortGUID(three.Port)] = two.Port.LID()
		for _, on := range []bool{false, true} {
			two.Host.SetPower(on)
			three.Host.SetPower(on)
			r.pass(time.Second)
		}
		r.healthy()
	})
	t.Run("an Active host without a LID", func(t *testing.T) {
		r := roomOf(t, edgeSwitches(managed(1), 3))
		r.makeRestless("h1/1")
		known := r.manager("sw1").SA().Topology().At(r.lids()["h2"])
		known.LID, known.LMC = 0, sm.MaxLMC
		r.do(r.Unplug("h2/1"))
		r.healthy()
	})
	t.Run("two hosts with one LID", func(t *testing.T) {
		spec := edgeSwitches(managed(1), 3)
		r := roomOf(t, spec)
		r.manager("sw1").SA().Topology().At(r.lids()["h2"]).LID = r.lids()["h3"]
		checkpoint, err := r.Checkpoint(nil)
		r.Must("", err)
		_, err = lab.Restore(spec, lab.Options{}, checkpoint, nil)
		same(t, "the checkpoint is refused", strings.Contains(fmt.Sprint(err), "two ports with one LID"), true)
	})
}

func TestALabGoesOnFromACheckpointBetweenPartialSweeps(t *testing.T) {
	spec := treeSpec(t, labspec.FatTree{Spines: 1, SpineModel: "isr9096", Hosts: 48})
	first := roomOf(t, spec)
	for step := range uint64(8) {
		first.stir(rand.New(rand.NewPCG(step, 3)))
	}
	checkpoint, err := first.Checkpoint(nil)
	first.Must("", err)
	second := roomOf(t, spec)
	second.Lab, err = lab.Restore(spec, lab.Options{}, checkpoint, nil)
	first.Must("", err)
	t.Cleanup(second.Clock.Close)
	for step := range uint64(8) {
		first.stir(rand.New(rand.NewPCG(step, 4)))
		second.stir(rand.New(rand.NewPCG(step, 4)))
		second.wantRegisters(registers(first.Lab), step)
		same(t, "the status", second.manager("sw1").Status(), first.manager("sw1").Status())
	}
}

// Here things also happen in mid-sweep, and MADs are late or lost, so no second room keeps in step.
func TestAWholeSweepFindsNothingToMendAfterPartialOnes(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r, random := mixedRoom(t, seed), rand.New(rand.NewPCG(seed, 2))
			r.impairAll(sma.Impairment{Loss: 0.02, Delay: 3 * time.Millisecond})
			for step := range uint64(8) {
				for range 20 {
					r.upset(random)
					r.Clock.RunFor(time.Duration(random.IntN(900)) * time.Millisecond)
				}
				r.pass(2 * lightSweepInterval)
				before := registers(r.Lab)
				r.manager("sw1").Notify()
				r.Settle()
				r.wantRegisters(before, step)
				r.healthy()
			}
		})
	}
}

func TestASweepWithAnotherCauseIsNoPartOfARunOfLinkTraps(t *testing.T) {
	r := roomOf(t, treeSpec(t, hosts96))
	manager := r.manager("sw1")
	sentFor := func(cause func()) uint64 {
		before := manager.Status().MADsSent
		cause()
		r.Settle()
		return manager.Status().MADsSent - before
	}
	whole := sentFor(manager.Notify)
	for index, wanted := range []bool{true, true, false} {
		sent := sentFor(func() { r.Hosts()[10+index].SetPower(false) })
		same(t, fmt.Sprint("link sweep ", index+1, " is whole"), sent > whole/2, wanted)
	}
}

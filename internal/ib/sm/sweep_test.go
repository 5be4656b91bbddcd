package sm_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

const lightSweepInterval = 16 * time.Second

func (r subnetRoom) impairAll(impairment sma.Impairment) {
	for _, port := range endPorts(r.Lab) {
		r.Target(port.Node().Name).Chip.Impair(impairment)
	}
}

// wantBadPorts compares the current entries, as "name REASON".
func (r subnetRoom) wantBadPorts(want ...string) {
	r.t.Helper()
	var got []string
	for _, port := range r.manager("sw1").BadPorts() {
		if port.Current {
			got = append(got, port.Name+" "+string(port.Reason))
		}
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("bad ports: got %q, want %q", got, want)
	}
}

func TestAnIdleSubnetIsSweptLightly(t *testing.T) {
	r := presetRoom(t, "isr9096")
	events := r.Journal.Last()
	r.pass(time.Hour)
	status := r.manager("sw1").Status()
	same(t, "heavy sweeps", status.HeavySweeps, 1)
	same(t, "light sweeps, in tens", (status.LightSweeps+5)/10, 24)
	same(t, "events", r.Journal.Last(), events)
}

func TestOnlyChangedBlocksAreSent(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine routing.Engine) {
		r := presetRoom(t, "isr9288")
		r.routeBy(engine)
		blocksFor := func(act func()) int {
			before := r.manager("sw1").Status().BlocksSent
			act()
			r.Settle()
			return r.manager("sw1").Status().BlocksSent - before
		}
		same(t, "for no change", blocksFor(r.manager("sw1").Notify), 0)
		same(t, "for a host that leaves", blocksFor(func() { r.Must(r.Power("h2", lab.PowerOff)) }), 36)
		same(t, "for its return", blocksFor(func() { r.Must(r.Power("h2", lab.PowerOn)) }), 36)
		same(t, "for the operator's sweep", blocksFor(r.manager("sw1").Sweep), 36*6)
		r.healthy()
	})
}

func TestALightSweepFindsWhatNoTrapTells(t *testing.T) {
	for name, harm := range map[string]func(subnetRoom){
		"a chip that has restarted": func(r subnetRoom) {
			r.impairAll(sma.Impairment{Class: mad.ClassSubnet, Attribute: mad.AttrNotice, Loss: 1})
			chip := r.Target("sw1/line2/chip1").Chip.Node()
			chip.SetPowered(false)
			chip.SetPowered(true)
		},
		"a cleared table": func(r subnetRoom) { r.Target("sw1/line2/chip1").Chip.Node().ClearTables() },
		"lost entries":    func(r subnetRoom) { r.inject("lost-table sw1/line3") },
	} {
		t.Run(name, func(t *testing.T) {
			r := presetRoom(t, "isr9096")
			harm(r)
			r.Settle()
			same(t, "routes are lost", auditOf(r.Lab).lost != nil, true)
			r.pass(lightSweepInterval)
			r.healthy()
		})
	}
}

func TestALightSweepFindsALostTableWhereLIDsAreFarApart(t *testing.T) {
	spec := edgeSwitches([]string{"isr9024-m", "isr9024"}, 2, [2]int{1, 2})
	spec.Hosts[0].Chip.Ports = []lab.PortSpec{{Number: 1, LID: 40000}}
	r := roomOf(t, spec)
	for range 3 {
		r.inject("lost-table sw2/chip1")
		r.pass(lightSweepInterval)
		r.healthy()
	}
}

func TestTheSubnetConvergesWhenMADsAreLost(t *testing.T) {
	for _, loss := range []float64{0.05, 0.25} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(loss, " seed ", seed), func(t *testing.T) {
				spec := treeSpec(t, labspec.FatTree{Spines: 1, SpineModel: "isr9096", Hosts: 96})
				spec.Chassis[0].SMDisabled = true
				r := subnetRoom{labtest.New(t, spec, lab.Options{Seed: seed}), t}
				r.impairAll(sma.Impairment{Loss: loss})
				r.configure("sw1", func(c *sm.Config) { c.Enabled = true })
				for tries := 0; loss > 0.05 && r.manager("sw1").Status().Trouble != "" && tries < 300; tries++ {
					r.pass(time.Minute)
				}
				r.healthy()
				same(t, "MADs were repeated", r.manager("sw1").Status().MADsRepeated > 20, true)
			})
		}
	}
}

func TestLateAnswersCountUpToTheTimeOut(t *testing.T) {
	r := presetRoom(t, "isr9096")
	r.inject("slow-agent h1 delay=700ms")
	r.inject("slow-agent h2 delay=900ms")
	r.manager("sw1").Sweep()
	r.Settle()
	r.wantBadPorts("sw1/line1/2 BROKEN_LINK")
}

func TestAHungAgentLetsTheLabSettle(t *testing.T) {
	for fault, badPorts := range map[string]int{
		"hung-agent h7":                                   1,
		"hung-agent sw1/fabric3":                          24,
		"hung-agent sw1/line2/chip1":                      12,
		"hung-agent sw1/line2/chip1 attribute=SwitchInfo": 12,
		"hung-agent sw1/line2/chip1 attribute=LFT":        0,
		"hung-agent h7 attribute=NodeDescription":         0,
	} {
		t.Run(fault, func(t *testing.T) {
			r := presetRoom(t, "isr9096")
			r.inject(fault)
			manager := r.manager("sw1")
			manager.Sweep()
			r.Settle()
			same(t, "bad ports", len(manager.BadPorts()), badPorts)
			r.pass(2 * time.Minute)
			events := r.Journal.Last()
			r.pass(time.Hour)
			atMost(t, "heavy sweeps in an hour", manager.Status().HeavySweeps, 25)
			same(t, "events in that hour", r.Journal.Last()-events, 0)
			r.wantLogged(1, "sweep incomplete", event.Sweep)

			r.ClearFaults()
			r.pass(5 * time.Minute)
			r.healthy()
			r.wantBadPorts()
			same(t, "trouble", manager.Status().Trouble, "")
		})
	}
}

func TestALightSweepFindsAnAgentThatHasRecovered(t *testing.T) {
	r := presetRoom(t, "isr9096")
	r.inject("hung-agent h7")
	r.manager("sw1").Sweep()
	r.pass(time.Hour)
	r.ClearFaults()
	r.pass(lightSweepInterval)
	r.healthy()
}

func TestABoardPulledInMidSweep(t *testing.T) {
	for into := 100 * time.Millisecond; into < 150*time.Millisecond; into += 5 * time.Millisecond {
		r := presetRoom(t, "isr9288")
		r.manager("sw1").Sweep()
		r.Clock.RunFor(into)
		began := r.Clock.Now()
		r.do(r.Pull("sw1/line1"))
		r.healthy()
		r.wantBadPorts()
		atMost(t, fmt.Sprintf("virtual seconds to settle, %v into the sweep", into), int(r.Clock.Now().Sub(began).Seconds()), 45)
	}
}

func TestOfTwoNodesWithOneGUIDTheOneInServiceStays(t *testing.T) {
	r := presetRoom(t, "isr9096")
	lid := r.lids()["h90"]
	r.inject("duplicate-guid h1 of=h90")
	r.wantBadPorts("sw1/line1/1 DUPLICATE_HCA_GUID")
	same(t, "the double", r.Target("h1/1").Port.State(), mad.PortInit)
	same(t, "the original's route", r.Target("h50/1").Port.Peer().Node().Route(lid) != mad.NoRoute, true)
	sweeps := r.manager("sw1").Status().HeavySweeps
	r.pass(time.Hour)
	same(t, "heavy sweeps in an hour", r.manager("sw1").Status().HeavySweeps, sweeps)
	r.wantLogged(1, "DUPLICATE_HCA_GUID at sw1/line1/1", event.BadPort)
	r.do(r.Replace("h1"))
	r.healthy()
	r.wantBadPorts()
}

func TestASwitchWithAnothersGUIDIsLeftOut(t *testing.T) {
	for _, pair := range [][2]string{{"sw1/line1/chip1", "sw1/line4/chip2"}, {"sw1/line4/chip2", "sw1/line1/chip1"}} {
		r := presetRoom(t, "isr9096")
		r.inject("duplicate-guid " + pair[0] + " of=" + pair[1])
		for _, restart := range []bool{false, true} {
			if restart {
				r.do(r.Power("sw1", lab.PowerCycle))
			}
			list := r.manager("sw1").BadPorts()
			same(t, "bad ports", len(list), 12)
			for _, port := range list {
				same(t, port.Name, port.Reason, sm.DuplicateSwitchGUID)
			}
			same(t, "active hosts", r.ActiveHosts(), 84)
		}
		r.ClearFaults()
		r.Settle()
		r.healthy()
	}
}

func TestAMovedCableIsNoDuplicate(t *testing.T) {
	r := presetRoom(t, "isr9096")
	lid := r.lids()["h96"]
	r.Must(r.Unplug("h1/1"))
	r.Must(r.Unplug("sw1/line4/24"))
	r.Must(r.Unplug("sw1/line1/1"))
	r.do(r.Plug("sw1/line1/1", "h96/1"))
	r.healthy()
	r.wantBadPorts()
	same(t, "its LID", r.lids()["h96"], lid)
}

func TestAFlappingLinkLetsTheLabSettle(t *testing.T) {
	r := presetRoom(t, "isr9096")
	r.inject("flapping-link h7/1 period=10s down=0s")
	for range 10 {
		r.pass(3 * time.Minute)
	}
	same(t, "it has flapped", r.Target("h7/1").Port.Total(mad.LinkDowned) > 100, true)
	atMost(t, "the SM's events", len(r.logged("", event.Trap, event.Sweep, event.BadPort, event.Threshold)), 40)
	r.wantLogged(1, "it keeps coming", event.Trap)
	r.ClearFaults()
	r.pass(lightSweepInterval)
	r.healthy()
}

func TestAStormOfTrapsLetsTheLabSettle(t *testing.T) {
	r := presetRoom(t, "isr9096")
	host := r.Target("h1/1")
	channel := host.Chip.Endpoint(host.Port).Open(func(*mad.Packet) {})
	isSM := false
	var toggle func()
	toggle = func() {
		isSM = !isSM
		channel.SetIsSM(isSM)
		r.Clock.After(sim.Background, 10*time.Millisecond, toggle)
	}
	toggle()
	r.pass(2 * time.Minute)
	atMost(t, "heavy sweeps for 12,000 traps", r.manager("sw1").Status().HeavySweeps, 50)
	atMost(t, "events", len(r.logged("", event.Trap, event.Sweep)), 20)
	r.do(r.Power("h9", lab.PowerCycle))
	r.healthy()
}

func TestABabblingPortIsListedOrIsolated(t *testing.T) {
	for _, mode := range []sm.BadPortsMode{sm.BadPortsOff, sm.BadPortsList, sm.BadPortsIsolate} {
		r := presetRoom(t, "isr9096")
		r.configure("sw1", func(c *sm.Config) { c.BadPorts = mode })
		r.inject("babbling-port sw1/line2/7")
		r.pass(10 * time.Minute)
		r.wantLogged(10, "trap 131", event.Trap)
		same(t, string(mode)+": listed", len(r.manager("sw1").BadPorts()) == 1, mode != sm.BadPortsOff)
		same(t, string(mode)+": disabled", r.Target("sw1/line2/7").Port.PhysState() == mad.PhysDisabled, mode == sm.BadPortsIsolate)
		r.ClearFaults()
		r.manager("sw1").ClearBadPorts()
		r.Settle()
		same(t, string(mode)+": active hosts", r.ActiveHosts(), 96)
		r.wantBadPorts()
	}
}

func TestTheMKeyCanBeSetChangedAndRemoved(t *testing.T) {
	r := presetRoom(t, "isr9096")
	for _, key := range []uint64{0xa, 0xb, 0xc, 0} {
		// This one misses each change, and comes back with the key before.
		r.do(r.Unplug("h5/1"))
		r.configure("sw1", func(c *sm.Config) { c.MKey, c.MKeyProtection = key, 2 })
		same(t, "violations on a port that was there", r.portInfo("h6/1").MKeyViolations(), 0)
		r.do(r.Plug("h5/1", ""))
		r.do(r.Pull("sw1/fabric1"))
		r.do(r.Insert("sw1/fabric1", lab.Insertion{}))
		r.healthy()
		same(t, "the key of h5", r.portInfo("h5/1").MKey(), key)
		same(t, "the key of h6", r.portInfo("h6/1").MKey(), key)
	}
}

func TestALockedPortIsRegainedWhenItsLeaseEnds(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(2), 1))
	r.configure("sw2", func(c *sm.Config) { c.MKey, c.MKeyProtection = 0x77, 2 })
	r.do(r.Unplug("h2/1"))
	r.do(r.Plug("sw1/9", "h2/1"))
	r.wantBadPorts("sw1/9 BROKEN_LINK")
	r.pass(2 * time.Minute)
	same(t, "h2", r.Target("h2/1").Port.State(), mad.PortActive)
	same(t, "its key", r.portInfo("h2/1").MKey(), 0)
}

func TestRunningOutOfLIDs(t *testing.T) {
	r := roomOf(t, treeSpec(t, labspec.FatTree{Spines: 1, SpineModel: "isr9096", Leaves: 18, LeafModel: "isr9024", Uplinks: 1, Hosts: 400}))
	r.configure("sw1", func(c *sm.Config) { c.LMC = sm.MaxLMC })
	r.wantLogged(2, "the LIDs have run out", event.Sweep) // again once their links have trained anew
	r.configure("sw1", func(c *sm.Config) { c.LMC = 0 })
	r.healthy()
}

func TestVerbosity(t *testing.T) {
	for verbosity, want := range map[sm.Verbosity]int{sm.Quiet: 0, sm.Normal: 2, sm.Verbose: 3} {
		r := presetRoom(t, "isr9096")
		r.configure("sw1", func(c *sm.Config) { c.Verbosity = verbosity })
		before := len(r.logged("", event.Sweep, event.Trap))
		r.do(r.Unplug("h1/1"))
		same(t, string(verbosity), len(r.logged("", event.Sweep, event.Trap))-before, want)
	}
}

func TestPortsThatLoseTheirLIDFallBackToInit(t *testing.T) {
	r := roomOf(t, treeSpec(t, labspec.FatTree{Spines: 1, SpineModel: "isr9096", Leaves: 18, LeafModel: "isr9024", Uplinks: 1, Hosts: 400}))
	r.configure("sw1", func(c *sm.Config) { c.LMC = sm.MaxLMC })
	r.pass(time.Minute)
	waiting := 0
	for _, host := range r.Hosts() {
		port := host.Chip().Node().Port(1)
		if want := map[bool]mad.PortState{true: mad.PortInit, false: mad.PortActive}[port.LID() == 0]; port.State() != want {
			t.Fatalf("%s has LID %d and is %v", host.Name, port.LID(), port.State())
		} else if want == mad.PortInit {
			waiting++
		}
	}
	same(t, "ports without a LID", waiting, 17)
	r.configure("sw1", func(c *sm.Config) { c.LMC = 0 })
	r.healthy()
}

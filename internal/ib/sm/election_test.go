package sm_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func managed(count int) []string { return slices.Repeat([]string{"isr9024-m"}, count) }

// ledBy checks that one SM is master, that the others stand by, and that every port knows it.
func (r subnetRoom) ledBy(name string) {
	r.t.Helper()
	for _, c := range r.AllChassis() {
		want := mad.SMStandby
		if c.Name() == name {
			want = mad.SMMaster
		}
		if c.SM() != nil {
			same(r.t, "the SM of "+c.Name(), c.SM().Status().State, want)
		}
	}
	for _, host := range r.Hosts() {
		if host.Active() {
			same(r.t, "the SM LID of "+host.Name, r.portInfo(host.Name+"/1").SMLID(), r.manager(name).Status().LID)
		}
	}
	r.healthy()
}

// holdSteady fails the test if a host leaves Active or ends with another LID.
func (r subnetRoom) holdSteady() {
	before := r.lids()
	for _, host := range r.Hosts() {
		host.Chip().Node().StateChanged.Watch(func(fabric.Transition) { r.t.Errorf("%s has left Active", host.Name) })
	}
	r.t.Cleanup(func() { same(r.t, "the LIDs are as before", maps.Equal(r.lids(), before), true) })
}

func TestPriorityThenGUIDWins(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(4), 3, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 4}))
	r.ledBy("sw1")
	r.holdSteady()
	r.configure("sw3", func(c *sm.Config) { c.Priority = 9 })
	r.ledBy("sw3")
	same(t, "managers that the master knows", len(r.manager("sw3").Managers()), 4)
	same(t, "hosts in the new master's broadcast group", r.JoinedHosts(), 12)
	r.configure("sw3", func(c *sm.Config) { c.Priority = 0 })
	r.ledBy("sw1")
	r.wantLogged(2, "handed over to", event.SMState)

	sweeps := r.manager("sw1").Status().HeavySweeps
	r.pass(10 * time.Minute)
	r.ledBy("sw1")
	same(t, "heavy sweeps at rest", r.manager("sw1").Status().HeavySweeps, sweeps)
}

func TestAStandbyReplacesTheMaster(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(3), 3, [2]int{1, 2}, [2]int{2, 3}))
	r.holdSteady()
	for _, turn := range [][2]string{{"sw1", "sw2"}, {"sw2", "sw3"}} {
		r.configure(turn[0], func(c *sm.Config) { c.Enabled = false })
		r.pass(8 * time.Second)
		r.ledBy(turn[1])
	}
	r.configure("sw1", func(c *sm.Config) { c.Enabled = true })
	r.ledBy("sw1")
}

func TestTwoSubnetsJoinAndPart(t *testing.T) {
	for _, winner := range []string{"sw1", "sw2"} {
		r := roomOf(t, edgeSwitches(managed(2), 5))
		r.configure(winner, func(c *sm.Config) { c.Priority = 7 })
		before := r.lids()
		same(t, "the subnets use the same LIDs", before["h1"], before["h6"])
		r.do(r.Plug("sw1/24", "sw2/24"))
		r.ledBy(winner)
		kept := map[string]string{"sw1": "h1", "sw2": "h6"}[winner]
		same(t, "the LID of the winner's host", r.lids()[kept], before[kept])

		r.do(r.Unplug("sw1/24"))
		r.pass(8 * time.Second)
		same(t, "sw1 alone", r.manager("sw1").Status().State, mad.SMMaster)
		same(t, "sw2 alone", r.manager("sw2").Status().State, mad.SMMaster)
	}
}

func TestAManagerWithAnotherKeyIsIgnored(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(2), 2))
	r.configure("sw2", func(c *sm.Config) { c.Key = 7 })
	r.do(r.Plug("sw1/24", "sw2/24"))
	r.pass(5 * time.Minute)
	for _, name := range []string{"sw1", "sw2"} {
		same(t, name, r.manager(name).Status().State, mad.SMMaster)
		same(t, "the other is foreign", r.manager(name).Managers()[1].Foreign, true)
	}
	r.wantLogged(2, "another SM_Key", event.SMState)
	r.configure("sw2", func(c *sm.Config) { c.Key = 1 })
	r.pass(time.Minute)
	r.ledBy("sw1")
}

func TestOrdersToAStandby(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(2), 1, [2]int{1, 2}))
	host := r.Target("h1/1")
	var status mad.Status
	channel := host.Chip.Endpoint(host.Port).Open(func(packet *mad.Packet) { status = packet.MAD.Status() })
	for index, step := range []struct {
		control mad.SMControl
		key     uint64
		from    mad.SMState
		status  mad.Status
		then    mad.SMState
	}{
		{mad.SMDisable, 2, mad.SMMaster, mad.StatusInvalidField, mad.SMStandby},
		{mad.SMDisable, 1, mad.SMStandby, mad.StatusInvalidField, mad.SMStandby},
		{9, 1, mad.SMMaster, mad.StatusInvalidField, mad.SMStandby},
		{mad.SMDisable, 1, mad.SMMaster, mad.StatusOK, mad.SMNotActive},
		{mad.SMHandover, 1, mad.SMMaster, mad.StatusInvalidField, mad.SMNotActive},
		{mad.SMStandBy, 1, mad.SMMaster, mad.StatusOK, mad.SMStandby},
		{mad.SMDiscover, 1, mad.SMMaster, mad.StatusOK, mad.SMDiscovering},
		{mad.SMHandover, 1, mad.SMMaster, mad.StatusOK, mad.SMMaster},
	} {
		packet := mad.Packet{DLID: r.lids()["sw2/chip1"], MAD: make(mad.MAD, mad.Size)}
		packet.MAD.Init(mad.ClassSubnet, mad.MethodSet, mad.AttrSMInfo, uint32(step.control))
		info := mad.SMInfo(mad.SMP(packet.MAD).Data())
		info.SetKey(step.key)
		info.SetState(step.from)
		status = mad.StatusBusy
		channel.Send(&packet)
		if got := r.manager("sw2").Status().State; got != step.then || status != step.status {
			t.Fatalf("step %d: %v with status %#x, want %v with %#x", index, got, status, step.then, step.status)
		}
		r.Settle()
	}
	r.ledBy("sw1")
}

func TestTheManagerMovesWithItsBoard(t *testing.T) {
	r := presetRoom(t, "isr9096")
	before, first := r.lids(), r.manager("sw1").Status().PortGUID
	r.do(r.Pull("sw1/fabric1"))
	same(t, "the SM is on another port", r.manager("sw1").Status().PortGUID != first, true)
	r.ledBy("sw1")
	r.pass(10 * time.Second)
	same(t, "the traps sent to the old port have come", r.manager("sw1").Status().Traps >= 8, true)
	same(t, "heavy sweeps", r.manager("sw1").Status().HeavySweeps, 1)
	r.do(r.Insert("sw1/fabric1", lab.Insertion{}))
	r.healthy()
	same(t, "the LIDs are as before", maps.Equal(r.lids(), before), true)
}

func TestLIDsSurviveRestarts(t *testing.T) {
	r := presetRoom(t, "isr9096")
	before := r.lids()
	r.do(r.Power("h1", lab.PowerOff))
	r.do(r.Replace("h2"))
	r.do(r.Power("sw1", lab.PowerCycle))
	r.do(r.Power("h1", lab.PowerOn))
	r.healthy()
	after := r.lids()
	same(t, "the new adapter has a new LID", after["h2"] != before["h2"], true)
	after["h2"] = before["h2"]
	same(t, "the other LIDs are as before", maps.Equal(after, before), true)
}

func TestTheFirstHostManagesAnUnmanagedLab(t *testing.T) {
	r := presetRoom(t, "isr9024")
	r.healthy()
	before := r.lids()
	r.do(r.Unplug("h1/1"))
	r.do(r.Power("h5", lab.PowerCycle))
	same(t, "h5 while the SM is cut off", r.Target("h5/1").Port.State(), mad.PortInit)
	r.pass(time.Hour)
	r.wantLogged(1, "own link is down", event.Sweep)
	r.do(r.Plug("h1/1", ""))
	r.healthy()
	r.do(r.Power("h1", lab.PowerCycle))
	r.healthy()
	same(t, "the LIDs are as before", maps.Equal(r.lids(), before), true)
}

func TestTwoHostsBackToBack(t *testing.T) {
	r := roomOf(t, lab.Spec{
		Hosts:  []lab.HostSpec{{Name: "h1", Adapter: "HCA-400"}, {Name: "h2", Adapter: "HCA-400"}},
		Cables: []lab.CableSpec{{From: "h1/1", To: "h2/1"}},
	})
	same(t, "active hosts", r.ActiveHosts(), 2)
	r.do(r.Power("h2", lab.PowerCycle))
	same(t, "active hosts after a reboot", r.ActiveHosts(), 2)
}

package chassis_test

import (
	"math"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func TestThe9024DrawsWhatItsDataSheetSays(t *testing.T) {
	for preset, watts := range map[string]float64{"isr9024s": 51, "isr9024s-m": 63, "isr9024d": 58, "isr9024d-m": 69} {
		if got := newBench(t, preset).sw.Power().BudgetWatts; got != watts {
			t.Errorf("%s draws at most %v W, want %v", preset, got, watts)
		}
	}
}

func TestPSUsShareTheLoadAndFailInDifferentWays(t *testing.T) {
	b := newBench(t, "isr9288")
	for index, spoil := range []func(){
		func() {},
		func() { b.pull("psu1") },
		func() { b.Must(b.Unplug("sw1/psu2")) },
	} {
		spoil()
		power := b.sw.Power()
		if share := b.sensor("psu5/output").Value; math.Abs(share*float64(5-index)-power.LoadWatts) > 1 || power.Redundant != (index < 2) {
			t.Errorf("with %d PSUs: %v W each, %+v", 5-index, share, power)
		}
	}
	b.wantActive(288)
	b.wantAlarm("not redundant")
	b.pull("psu3")
	b.insert("psu3", lab.Insertion{Partly: true})
	b.fail("psu4")
	for slot, want := range map[string]chassis.Condition{"psu1": chassis.Empty, "psu2": chassis.Unpowered, "psu3": chassis.Unseated, "psu4": chassis.Failed} {
		b.wantCondition(slot, want)
	}
}

func TestABoardBeyondTheBudgetStaysOff(t *testing.T) {
	b := newBench(t, "isr9288")
	b.pull("line1", "line2", "line3", "line4", "psu1", "psu2", "psu3")
	b.insert("line1", lab.Insertion{})
	b.Settle()
	b.wantCondition("line1", chassis.NoBudget)
	b.wantActive(8 * 24)
	if b.logged(event.Power, "sw1/line1: no power: it needs 70 W, and the working PSUs have 5 W left") != 1 {
		t.Error("the log does not say why")
	}
	b.insert("psu1", lab.Insertion{})
	b.Settle()
	b.wantActive(9 * 24)
}

func TestPowerLossClearsTheChipsAndKeepsFlash(t *testing.T) {
	b := newBench(t, "isr9024d-m")
	b.ok(b.sw.Configure(func(config *chassis.Config) error { config.Name = "kept"; return nil }))
	port := b.Target("sw1/5").Port
	port.Count(mad.LinkDowned, 7)
	b.Must(b.Unplug("sw1/psu1"))
	b.Must(b.Unplug("sw1/psu2"))
	b.Must(b.Plug("sw1/psu1", ""))
	if port.Total(mad.LinkDowned) != 0 || port.EndPort().LID() != 0 {
		t.Error("a counter or the LID has survived")
	}
	b.Settle()
	b.wantActive(24)
	if b.sw.Config().Name != "kept" {
		t.Errorf("the name is now %q", b.sw.Config().Name)
	}
}

func TestManagementSwitchesAndResetsABoard(t *testing.T) {
	b := newBench(t, "isr9096")
	line := b.sw.Slot("line2")
	b.ok(line.SetEnabled(false))
	b.Settle()
	b.wantCondition("line2", chassis.Disabled)
	b.wantActive(72)
	b.refused(line.Reset(), "it is disabled")
	b.Must(b.Press("sw1/line2/latch", 0))
	b.wantLEDs("line2/hot-swap=on line2/power=off")
	b.Must(b.Press("sw1/line2/latch", 0))
	b.ok(line.SetEnabled(true))
	b.Settle()
	b.ok(line.Reset())
	if b.ActiveHosts() != 72 {
		t.Errorf("%d hosts are Active during the reset", b.ActiveHosts())
	}
	b.Settle()
	b.wantActive(96)
	b.refused(b.sw.Slot("psu1").SetEnabled(false), "no power switch")
	b.refused(b.sw.Master().SetEnabled(false), "switch over")
}

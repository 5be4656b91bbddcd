package voltaire

import (
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// byHand does one thing in the room, and lets the lab settle.
func (o *operator) byHand(action func(*lab.Lab, string) (string, error), target string) {
	o.T.Helper()
	o.InRoom(func(l *lab.Lab) error {
		_, err := action(l, target)
		return err
	})
}

func putBack(l *lab.Lab, slot string) (string, error) { return l.Insert(slot, lab.Insertion{}) }

func (o *operator) suffer(kind, target string) {
	o.T.Helper()
	o.InRoom(func(l *lab.Lab) error {
		_, err := l.AddFault(lab.FaultSpec{Kind: kind, Target: target})
		return err
	})
}

func TestViewsAgreeOnAPulledBoard(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("288 ports, 288 Active", "port show")
	o.byHand(func(l *lab.Lab, button string) (string, error) { return l.Press(button, 0) }, "sw1/line3/latch")
	o.shows("line3 sLB-24 released", "rear show")
	o.shows("line3/hot-swap blue on", "leds show line3")
	o.byHand((*lab.Lab).Pull, "sw1/line3")
	o.shows("line3 - empty", "slot show")
	o.shows("66 of 72 midplane links Active", "front show")
	o.shows("264 ports, 264 Active", "port show")
	o.shows("fabric2/chip1/5 Down Polling", "port show fabric2 state down")
	o.shows("24 ports, 24 Active", "port show line4 midplane")
	o.shows("12 ports, 12 Active", "port show line4/chip2 midplane")
	o.shows("1 port, 1 Down", "port show fabric2/chip1/5 midplane")
	o.shows("line3 sLB-24 removed", "event-log show source line3 kind rem since 1h")
	o.refused("line3 is empty", "port show line3/1")
	for _, view := range []string{"inventory show", "temperature show", "module-firmware show", "info-led show"} {
		if out := o.Run(view); strings.Contains(out, "line3") || strings.Contains(out, "Line 3") || !strings.Contains(strings.ReplaceAll(out, "Line ", "line"), "line4") {
			t.Errorf("%s:\n%s", view, out)
		}
	}
}

func TestEnvironmentFollowsItsCauses(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("No alarms.", "alarms show")
	o.suffer("fan-stall", "sw1/sfu8/fan3")
	o.shows("sfu8/fan3 0 RPM failed", "fans show")
	o.shows("driven at 100%", "fans show")
	o.shows("critical sfu8/fan3 fan has stopped", "alarms show")
	o.byHand((*lab.Lab).Unplug, "sw1/psu2")
	o.shows("psu2 sPSU unpowered 0 W", "power show")
	o.InRoom(func(l *lab.Lab) error {
		_, err := l.SetAmbient(40)
		return err
	})
	o.shows("inlet 40.0 C", "temperature show")
	if out := o.Run("event-log show severity critical"); strings.Contains(out, "warning") || !strings.Contains(out, "fan has stopped") {
		t.Errorf("critical events:\n%s", out)
	}
}

func TestPortSettingsStayWithTheSlot(t *testing.T) {
	o := newOperator(t, "isr9096-ddr")
	o.Run("port disable line2/1-2", "port speed set line2/3 sdr", "port width set line2/4 1x")
	check := func() {
		t.Helper()
		o.Settle()
		o.shows("line2/2 Down Disabled", "port show line2")
		o.shows("line2/3 Active LinkUp 4X SDR", "port show line2")
		o.shows("line2/4 Active LinkUp 1X DDR", "port show line2")
		o.shows("24 ports, 22 Active, 2 Down", "port show line2")
	}
	check()
	o.byHand((*lab.Lab).Replace, "sw1/line2")
	check()
	o.Run("reload chassis", "yes")
	check()
	o.refused("supports only SDR,DDR", "port speed set all qdr")
	o.refused("disabled or has no power", "port reset line2/1")
	o.Run("port enable line2", "port speed set line2/3 auto", "port width set line2/4 auto")
	o.Settle()
	if out := o.Run("port show"); strings.Count(out, "Active  LinkUp    4X     DDR") != 96 {
		t.Errorf("not all ports are back:\n%s", out)
	}
}

func TestEnableUndoesAHostToolsDisable(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.InRoom(func(l *lab.Lab) error {
		target, err := l.Resolve("sw1/5")
		if err == nil {
			target.Port.Restart(mad.PhysDisabled)
		}
		return err
	})
	o.Run("port enable 5")
	o.Settle()
	o.shows("5 Active", "port show 5")
}

func TestResetCountsAndClearForgets(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.shows("line1/7 Down", "port reset line1/7", "port show line1/7")
	o.Settle()
	o.shows("LinkDowned = 1", "counters show line1/7")
	o.shows("LinkDowned=1", "counters show")
	o.shows("LinkDowned = 0", "counters clear line1/7", "counters show line1/7")
}

func TestBoardsAndCardsObey(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.shows("line2/info green on", "info-led set on line2", "leds show")
	o.shows("line1 off line2 on", "info-led show")
	o.shows("line4 sLB-24 disabled", "slot power set line4 off", "slot show line4")
	o.refused("smb1 is the master card", "slot power set smb1 off")
	o.refused("psu1 has nothing to reset", "slot reset psu1")
	o.refused("line4 cannot be reset", "slot reset line4")
	o.refused("all logins end", "slot reset smb1")
	o.refused("The card restarts. Continue?", "slot reset smb2")
	o.shows("line2 sLB-24 starting", "slot power set line4 on", "slot reset line2", "y", "slot show line2")
	o.Settle()
	o.shows("96 ports, 96 Active", "port show")

	o.Run("smb-state switchover", "y")
	o.shows("smb2 running master", "smb-state show")
	o.refused("no standby card", "smb-state switchover")
	if err := o.World.Advance(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	o.shows("smb1 running standby", "smb-state show")
	o.byHand((*lab.Lab).Pull, "sw1/smb1")
	o.byHand(putBack, "sw1/smb1")
	o.shows("smb2 running master", "smb-state show")
}

package chassis_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func TestOnlyAnUnreleasedBoardIsASurprise(t *testing.T) {
	b := newBench(t, "isr9096")
	b.Must(b.Press("sw1/line1/latch", 0))
	b.pull("line1", "psu1")
	b.Must(b.Replace("sw1/line2"))
	if b.logged(event.SurpriseRemoval, "") != 1 || b.logged(event.SurpriseRemoval, "sw1/line1") != 1 || b.logged(event.AlarmRaised, "seated") != 0 {
		t.Errorf("the log has %v", b.sw.Log().After(0))
	}
}

func TestWrongBoardsAreRefusedAndMixedSpeedsAlarm(t *testing.T) {
	b := newBench(t, "isr9096-ddr")
	b.pull("fabric1", "line1", "smb2")
	for slot, model := range map[string]string{"fabric1": "sFB-12D", "line1": "sFB-4D", "smb2": "sMB-hi-mem"} {
		b.refused(errorOf(b.Insert("sw1/"+slot, lab.Insertion{Model: model})), "does not fit")
	}
	b.refused(errorOf(b.Insert("sw1/line1", lab.Insertion{From: "sw1/fabric1"})), "does not fit")
	b.insert("line1", lab.Insertion{Model: "sLB-24"})
	b.Settle()
	b.wantAlarm("SDR and DDR")
	if b.Target("h1/1").Port.Speed() != mad.SDR || b.Target("h25/1").Port.Speed() != mad.DDR {
		t.Error("only the SDR board's links should be slow")
	}
	b.pull("line1")
	for _, slot := range []string{"fabric1", "line1", "smb2"} {
		b.ok(b.sw.Slot(slot).Acknowledge(true))
	}
	b.wantAlarm("")
}

func TestTwoLineBoardsOf12XLinkAt12X(t *testing.T) {
	b := newBench(t, "isr9096")
	for _, slot := range []string{"line1", "line2"} {
		b.pull(slot)
		b.insert(slot, lab.Insertion{Model: "sLB-8"})
		b.Must(b.Unplug("sw1/" + slot + "/8"))
	}
	b.Must(b.Plug("sw1/line1/8", "sw1/line2/8"))
	b.Settle()
	b.wantActive(48 + 14)
	if b.Target("sw1/line1/8").Port.Width() != mad.Width12X || b.Target("sw1/line1/1").Port.Width() != mad.Width4X {
		t.Error("want 12X between the boards, and 4X to a host")
	}
}

func TestADrawerCarriesItsBlades(t *testing.T) {
	b := newBench(t, "isr9288")
	before := b.sw.Slots()
	b.pull("line12", "line11")
	b.insert("line12", lab.Insertion{Model: "sRBD"})
	b.insert("line12/blade2", lab.Insertion{Model: "FCR"})
	b.Must(b.Plug("sw1/line12/blade2/fc3", ""))
	b.wantLEDs("line12/blade2/sys=off line12/blade2/fc3/link=off")
	b.Settle()
	b.wantLEDs("line12/blade2/sys=on line12/blade2/ib1=on line12/blade2/ib2=on line12/blade2/fc3/link=on line12/blade2/fc1/link=off " +
		"fabric1/line12/logical=on fabric2/line12/physical=off fabric4/line12/logical=on")
	if slots := b.sw.Slots(); !slices.Equal(slots[:len(before)], before) || len(slots) != len(before)+3 {
		t.Error("bays must come after the chassis's own slots")
	}
	blade := b.sw.Slot("line12/blade2").Part()
	b.Must(b.Replace("sw1/line12"))
	b.pull("line12", "fabric4")
	b.refused(errorOf(b.Pull("sw1/line12/blade2")), "sw1/line12 is empty")
	b.insert("line11", lab.Insertion{From: "sw1/line12"})
	b.insert("line12", lab.Insertion{Model: "sLB-24"})
	b.Settle()
	b.wantLEDs("line11/blade2/ib1=on line11/blade2/ib2=off line11/blade2/fc3/link=off fabric1/line12/logical=on")
	b.wantActive(264)
	if b.sw.Slot("line11/blade2").Part() != blade {
		t.Error("the blade has not come along")
	}
}

func TestA9288TakesElevenDrawers(t *testing.T) {
	b := newBench(t, "isr9288")
	for number := range len(b.sw.Slots(hwprofiles.Line)) {
		slot := "line" + strconv.Itoa(number+1)
		b.pull(slot)
		if number < 11 {
			b.insert(slot, lab.Insertion{Model: "sRBD"})
		}
	}
	b.refused(errorOf(b.Insert("sw1/line12", lab.Insertion{Model: "sRBD"})), "at most 11 drawers")
}

func TestAFabricLEDBlinksWhenOneOfItsLinksIsDown(t *testing.T) {
	b := newBench(t, "isr9096")
	b.Target("sw1/line2/chip1/4").Port.Restart(mad.PhysDisabled)
	b.wantLEDs("fabric2/line2/physical=blink fabric2/line2/logical=blink fabric1/line2/physical=on fabric2/line1/physical=on")
}

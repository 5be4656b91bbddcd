package chassis_test

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func TestLostRedundancyAndCapacityRaiseAlarms(t *testing.T) {
	b := newBench(t, "isr9096")
	for slot, loss := range map[string]string{
		"smb2": "management is not redundant", "fabric3": "fabric capacity is reduced", "line2": "its ports are lost",
	} {
		b.ok(b.sw.Slot(slot).SetEnabled(false))
		b.wantAlarm(slot + ": switched off: " + loss)
		b.pull(slot)
		b.wantAlarm(slot + ": missing: " + loss)
		b.ok(b.sw.Slot(slot).Acknowledge(true))
		b.wantAlarm("")
		// The acknowledgement was for that absence, and not for the next.
		b.insert(slot, lab.Insertion{})
		b.wantAlarm("")
		b.pull(slot)
		b.wantAlarm(slot + ": missing")
		b.insert(slot, lab.Insertion{})
		b.pass(time.Minute)
	}
	b.refused(b.sw.Slot("line1").Acknowledge(true), "is not empty")
	b.pull("sfu8")
	b.refused(b.sw.Slot("sfu8").Acknowledge(true), "cannot be acknowledged")
}

func TestASlotThatWasNeverFilled(t *testing.T) {
	room := labtest.New(t, lab.Spec{Chassis: []lab.ChassisSpec{{
		Name: "sw1", Model: "isr9096", Slots: map[string]lab.PartSpec{"line4": {}, "smb2": {}},
	}}}, lab.Options{})
	b := bench{room, t, room.AllChassis()[0]}
	b.wantAlarm("smb2: missing")
	b.ok(b.sw.Slot("smb2").Acknowledge(true))
	b.wantAlarm("")
}

func TestTheHotSwapLEDShowsABoardThatIsSwitchedOff(t *testing.T) {
	b := newBench(t, "isr9096")
	b.ok(b.sw.Slot("line3").SetEnabled(false))
	b.wantLEDs("line3/hot-swap=on line3/power=off line2/hot-swap=off")
	b.sw.SetMains(false)
	b.wantLEDs("line3/hot-swap=off")
}

func TestASubnetWithoutAnSMRaisesAnAlarm(t *testing.T) {
	room := labtest.New(t, lab.Spec{
		Chassis: []lab.ChassisSpec{{Name: "sw1", Model: "isr9024d-m", SMDisabled: true}, {Name: "sw2", Model: "isr9024d-m"}},
		Cables:  []lab.CableSpec{{From: "sw1/1", To: "sw2/1"}},
	}, lab.Options{})
	b := bench{room, t, room.AllChassis()[0]}
	b.pass(time.Minute)
	if count := b.logged(event.AlarmRaised, ""); count != 0 {
		t.Errorf("%d alarms, though the neighbour has an SM", count)
	}
	b.Must(b.Unplug("sw1/1"))
	b.pass(5 * time.Second)
	b.wantAlarm("no SM is on the subnet")
	b.Must(b.Plug("sw1/1", ""))
	b.pass(10 * time.Second)
	b.wantAlarm("")

	b.sw = room.AllChassis()[1]
	b.ok(b.sw.Configure(func(config *chassis.Config) error {
		config.SM.Enabled = false
		return nil
	}))
	b.wantAlarm("no SM is on the subnet")
}

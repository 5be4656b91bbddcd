package monitor_test

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/isrsimtest"
	"github.com/isrsim/isrsim/sma"
)

func TestABoardIsPulledAndThatIsUndone(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9096")
	lab.Act(t, isrsimtest.Press{Target: "sw1/line2/latch"})
	lab.Wait(t)
	if led := lab.LEDs(t, "sw1/line2")["sw1/line2/hot-swap"]; led.State != boards.Lit {
		t.Fatalf("the hot-swap LED is %s", led.State)
	}
	lab.Act(t, isrsimtest.Pull{Target: "sw1/line2"})
	lab.WithChassis(t, "sw1", func(sw *chassis.Chassis) {
		if sw.Slot("line2").Part() != nil {
			t.Error("the slot is not empty")
		}
	})

	lab.Undo(t) // the pull
	lab.Undo(t) // the latch
	lab.WithChassis(t, "sw1", func(sw *chassis.Chassis) {
		for _, item := range sw.Slot("line2").Items() {
			if item.Kind == chassis.SocketItem && stateOf(item.Port) != sma.PortActive {
				t.Errorf("%s is %v", item.Name, stateOf(item.Port))
			}
		}
	})
}

func stateOf(port *sma.Port) sma.PortState { return port.State() }

func TestEachCaseStartsFromOneSnapshot(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024d-m")
	lab.Snapshot(t, "healthy")
	for _, port := range []string{"h3/1", "h4/1"} {
		lab.Rewind(t, "healthy")
		lab.Act(t, isrsimtest.AddFault{Kind: "bad-cable", Target: port, Params: isrsimtest.Params{"rate": "50"}})
		lab.Advance(t, 10*time.Minute)
		near := lab.Port(t, port)
		if far := lab.Port(t, near.CableTo); near.Counters["SymbolErrors"]+far.Counters["SymbolErrors"] == 0 {
			t.Errorf("the cable of %s has no errors: %v", port, near.Counters)
		}
		if faults := lab.Faults(t); len(faults) != 1 {
			t.Errorf("an earlier case has left a fault: %+v", faults)
		}
	}
}

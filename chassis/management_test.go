package chassis_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// flowsFor checks every second that all hosts reach each other.
func (b bench) flowsFor(d time.Duration) {
	b.t.Helper()
	for range d / time.Second {
		b.wantActive(len(b.Hosts()))
		b.Clock.RunFor(time.Second)
	}
}

func TestFailoverNeverStopsTraffic(t *testing.T) {
	for name, lose := range map[string]func(bench){
		"pulled":     func(b bench) { b.pull("smb1") },
		"released":   func(b bench) { b.Must(b.Press("sw1/smb1/latch", 0)) },
		"failed":     func(b bench) { b.fail("smb1") },
		"hung":       func(b bench) { b.ok(b.sw.Slot("smb1").Hang(false)) },
		"reset":      func(b bench) { b.ok(b.sw.Slot("smb1").Reset()) },
		"switchover": func(b bench) { b.ok(b.sw.Switchover()) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "isr9096")
			b.ok(b.sw.Configure(func(config *chassis.Config) error { config.Name = "shared"; return nil }))
			var changes []bool
			b.sw.MasterChanged.Watch(func(running bool) { changes = append(changes, running) })
			lid := b.Target("h9/1").Port.LID()
			lose(b)
			b.flowsFor(8 * time.Second)
			if b.sw.Master() != b.sw.Slot("smb2") || b.sw.SM() == nil || !b.sw.Reachable() || b.sw.Config().Name != "shared" {
				t.Error("smb2 has not taken the chassis, the SM, the address and the configuration")
			}
			if len(changes) != 2 || changes[0] || b.logged(event.Failover, "sw1/smb2") != 1 || b.Target("h9/1").Port.LID() != lid {
				t.Errorf("master changes %v, %d failovers", changes, b.logged(event.Failover, ""))
			}
		})
	}
}

func TestWithoutACardChipsForwardAndNewLinksWait(t *testing.T) {
	b := newBench(t, "isr9096")
	b.pull("smb2")
	b.refused(b.sw.Switchover(), "no standby")
	b.pull("smb1")
	b.Must(b.Power("h5", lab.PowerCycle))
	b.pass(time.Hour)
	b.wantActive(95)
	if b.Target("h5/1").Port.State() != mad.PortInit {
		t.Errorf("h5 is %s", b.Target("h5/1").Port.State())
	}
	b.insert("smb2", lab.Insertion{})
	b.Settle()
	b.wantActive(96)
}

func TestTheWatchdogRestartsAHungCard(t *testing.T) {
	b := newBench(t, "isr9024-m")
	card := b.sw.Slot("card")
	b.ok(card.Hang(true))
	b.refused(card.Hang(true), "not a running")
	b.flowsFor(50 * time.Second)
	b.wantAlarm("does not respond")
	if card.Role() != chassis.CardHung || b.sw.Reachable() {
		t.Errorf("the card is %s", card.Role())
	}
	b.pass(time.Minute)
	b.wantAlarm("")
	if card.Role() != chassis.CardMaster || b.logged(event.Boot, "watchdog") != 1 {
		t.Errorf("the card is %s", card.Role())
	}
}

func TestTheResetButtonActsByHowLongItIsHeld(t *testing.T) {
	for _, c := range []struct {
		preset      string
		held        time.Duration
		card, chips bool
	}{
		{"isr9024-m", time.Second, false, false},
		{"isr9024-m", 3 * time.Second, true, false},
		{"isr9024-m", 7 * time.Second, true, true},
		{"isr9024d", 3 * time.Second, false, false},
		{"isr9024d", 7 * time.Second, false, true},
	} {
		b := newBench(t, c.preset)
		b.Must(b.Press("sw1/reset", c.held))
		b.Clock.RunFor(c.held)
		if card, chips := b.sw.Managed() && b.sw.Master() == nil, b.ActiveHosts() == 0; card != c.card || chips != c.chips {
			t.Errorf("%+v: card reset %v, chips reset %v", c, card, chips)
		}
		b.Settle()
		b.wantActive(24)
	}
}

func TestTheSelfTestReportsWhatItFinds(t *testing.T) {
	b := newBench(t, "isr9096")
	var lines []string
	b.sw.Console.Watch(func(line string) { lines = append(lines, strings.Join(strings.Fields(line), " ")) })
	boot := func(fragments ...string) {
		t.Helper()
		lines = nil
		b.Must(b.Power("sw1", lab.PowerCycle))
		b.Settle()
		seen := strings.Join(lines, "\n")
		// Scripts wait for these two as the ends of prompts.
		if strings.Contains(seen, "> ") || strings.Contains(seen, "#") || strings.Count(seen, "boot loader") != 1 {
			t.Errorf("the serial line shows:\n%s", seen)
		}
		for _, fragment := range fragments {
			if !strings.Contains(seen, fragment) {
				t.Errorf("no %q in:\n%s", fragment, seen)
			}
		}
	}
	boot("ISR 9096 boot loader on smb1", "line4 sLB-24 ok", "Self-test passed", "smb1: management card is master")
	b.pull("smb1", "line3")
	b.stall("sfu8")
	b.fail("psu2")
	boot("boot loader on smb2", "line3 - FAULT: missing", "FAULT: fan1: fan has stopped", "psu2 sPSU FAULT: failed", "faults in 4 of 16 slots")
}

func TestTheWaysInGoThroughTheControlBoard(t *testing.T) {
	b := newBench(t, "isr9096")
	b.Must(b.Unplug("sw1/sctrl/eth1"))
	b.sw.NoteEthernetTraffic()
	b.wantLEDs("sctrl/eth1/activity=off sctrl/eth2/activity=blink")
	if !b.sw.Reachable() {
		t.Error("eth2 should serve")
	}
	b.pass(time.Minute)
	b.wantLEDs("sctrl/eth2/activity=off")
	b.Must(b.Unplug("sw1/sctrl/eth2"))
	if b.sw.Reachable() || !b.sw.HasSerialPort() {
		t.Error("only the serial line should be left")
	}
	b.pull("sctrl")
	if b.sw.HasSerialPort() || b.sw.Master() == nil {
		t.Error("the serial port goes with the board, and the card runs on")
	}
}

func TestAnyProductGivesASystemNameThatCanBeSaved(t *testing.T) {
	for product, want := range map[string]string{"ISR 9024D-M": "ISR9024D-", "Acme (v2)": "Acmev2-", "-Größe": "switch-"} {
		catalog, err := hwprofiles.Builtin().Load("own.yaml", fmt.Appendf(nil, "format: 1\nchassis: [{model: own, like: isr9024-m, product: %q}]", product))
		if err != nil {
			t.Fatal(err)
		}
		sw := labtest.Preset(t, "own", lab.Options{Catalog: catalog}).AllChassis()[0]
		if err := sw.Configure(func(*chassis.Config) error { return nil }); err != nil || !strings.HasPrefix(sw.Config().Name, want) {
			t.Errorf("%s is named %s: %v", product, sw.Config().Name, err)
		}
	}
}

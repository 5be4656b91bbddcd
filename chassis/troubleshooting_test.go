package chassis_test

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
)

// Each row is a line of the hardware manual's troubleshooting lists or LED
// tables: a cause, the LEDs that it leads to, and the remedy.
func TestTroubleshootingTables(t *testing.T) {
	type step func(bench)
	unplug := func(name string) step { return func(b bench) { b.Must(b.Unplug(name)) } }
	plug := func(name string) step { return func(b bench) { b.Must(b.Plug(name, "")) } }
	power := func(name string, action lab.PowerAction) step { return func(b bench) { b.Must(b.Power(name, action)) } }
	replace := func(slot string) step { return func(b bench) { b.Must(b.Replace("sw1/" + slot)) } }
	pull := func(slot string) step { return func(b bench) { b.pull(slot) } }
	insert := func(slot string) step { return func(b bench) { b.insert(slot, lab.Insertion{}) } }
	misfit := func(slot string) step {
		return func(b bench) { b.pull(slot); b.insert(slot, lab.Insertion{Partly: true}) }
	}
	fail := func(slot string) step { return func(b bench) { b.fail(slot) } }
	stall := func(slot string) step { return func(b bench) { b.stall(slot) } }
	ambient := func(celsius float64) step { return func(b bench) { b.Must(b.SetAmbient(celsius)) } }
	block := func(share float64) step { return func(b bench) { b.sw.SetIntakeBlocked(share) } }
	hang := func(slot string) step { return func(b bench) { b.ok(b.sw.Slot(slot).Hang(false)) } }
	press := func(name string, held time.Duration) step { return func(b bench) { b.Must(b.Press(name, held)) } }
	both := func(first, second step) step { return func(b bench) { first(b); second(b) } }

	for _, row := range []struct {
		preset, symptom string
		cause           step
		sick            string
		remedy          step
		well            string
	}{
		{"isr9024-m", "no LED is lit: no power", power("sw1", lab.PowerOff), "ps=off sys=off sm=off 1/physical=off", power("sw1", lab.PowerOn), "ps=on sys=on sm=on 1/logical=on"},
		{"isr9024", "PS and SYS are off: a PSU problem", both(fail("psu1"), pull("psu2")), "ps=off sys=off", both(replace("psu1"), insert("psu2")), "ps=on sys=on"},
		{"isr9024", "PS flashes: a cord is out", unplug("sw1/psu2"), "ps=blink sys=on", plug("sw1/psu2"), "ps=on"},
		{"isr9024", "PS flashes: a PSU is badly seated", misfit("psu1"), "ps=blink sys=on", insert("psu1"), "ps=on"},
		{"isr9024", "PS is steady with one PSU fitted", pull("psu2"), "ps=on sys=on", insert("psu2"), "ps=on"},
		{"isr9024", "SYS is off and PS on: an airflow dam", block(0.8), "ps=on sys=off", block(0), "sys=on"},
		{"isr9024d-m", "SYS is off and PS on: a hot room", ambient(80), "ps=on sys=off power=off fan/status=on", ambient(22), "sys=on power=on sm=on"},
		{"isr9024d", "SM is off: externally managed", func(bench) {}, "sm=off power=on info=off", func(bench) {}, "1/logical=on"},
		{"isr9024d-m", "SM is off: the card runs no SM", hang("card"), "sm=off 1/logical=on", press("sw1/reset", 3*time.Second), "sm=on"},
		{"isr9024s-m", "fan and PS/FAN blink: a fan has failed", stall("fan"), "fan/status=blink ps=blink sys=on", replace("fan"), "fan/status=on ps=on"},
		{"isr9024s", "no green: the cable is out", unplug("h3/1"), "3/physical=off 3/logical=off 4/physical=on", plug("h3/1"), "3/physical=on 3/logical=on"},
		{"isr9024s", "no green: the node is off", power("h3", lab.PowerOff), "3/physical=off", power("h3", lab.PowerOn), "3/logical=on"},
		{"isr9024d", "green and no amber: no SM", both(power("h1", lab.PowerOff), power("h3", lab.PowerCycle)), "3/physical=on 3/logical=off 4/logical=on", power("h1", lab.PowerOn), "3/logical=on"},

		{"isr9096", "AC and DC are off: no cord", unplug("sw1/psu1"), "psu1/ac=off psu1/dc=off", plug("sw1/psu1"), "psu1/ac=on psu1/dc=on"},
		{"isr9096", "AC without DC: a failed PSU", fail("psu1"), "psu1/ac=on psu1/dc=off", replace("psu1"), "psu1/dc=on"},
		{"isr9096", "Power is off: a failed line board", fail("line2"), "line2/power=off line2/1/physical=off fabric1/line2/physical=off fabric1/line1/physical=on", replace("line2"), "line2/power=on line2/info=off fabric1/line2/logical=on"},
		{"isr9096", "Power is off: a badly seated fabric board", misfit("fabric2"), "fabric2/power=off fabric2/line1/physical=off", insert("fabric2"), "fabric2/power=on fabric2/line1/logical=on"},
		{"isr9096", "hot-swap is lit: the latch was pressed", press("sw1/fabric3/latch", 0), "fabric3/hot-swap=on fabric3/power=off", press("sw1/fabric3/latch", 0), "fabric3/hot-swap=off fabric3/power=on"},
		{"isr9096", "CM Active moves: the master is gone", pull("smb1"), "sctrl/cm1=off sctrl/cm2=on smb2/sm=on", insert("smb1"), "sctrl/cm1=off sctrl/cm2=on smb1/power=on smb1/sm=off"},
		{"isr9096", "a lock-up: reset at the sCTRL", both(hang("smb2"), hang("smb1")), "sctrl/cm1=off sctrl/cm2=off smb1/power=on", press("sw1/sctrl/reset", 0), "sctrl/cm1=on"},
		{"isr9096", "a lock-up: reset at the sFU-8", both(hang("smb1"), hang("smb2")), "sctrl/cm1=off sctrl/cm2=off", press("sw1/sfu8/reset", 0), "sctrl/cm1=on"},
		{"isr9096", "no Ethernet link", unplug("sw1/sctrl/eth1"), "sctrl/eth1/link=off sctrl/eth2/link=on", plug("sw1/sctrl/eth1"), "sctrl/eth1/link=on"},
		{"isr9288", "sFU-4: a fan failed in the other unit", stall("sfu4"), "sfu8/sfu4=on sfu8/sfu8=off sfu8/temp=off", replace("sfu4"), "sfu8/sfu4=off"},
		{"isr9288", "sFU-8: a fan failed here", stall("sfu8"), "sfu8/sfu4=off sfu8/sfu8=on", replace("sfu8"), "sfu8/sfu8=off"},
		{"isr9288", "Temp: over-temperature", ambient(58), "sfu8/temp=on line1/power=on", ambient(22), "sfu8/temp=off"},
	} {
		t.Run(row.preset+" "+row.symptom, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, row.preset)
			row.cause(b)
			b.pass(30 * time.Minute)
			b.wantLEDs(row.sick)
			row.remedy(b)
			b.pass(30 * time.Minute)
			b.wantLEDs(row.well)
			b.wantAlarm("")
			b.wantActive(len(b.Hosts()))
		})
	}
}

package labfile

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// A boot moves the counters of data, so they cannot come back unchanged.
var dataCounters = regexp.MustCompile(`(, )?(Xmit|Rcv)(Data|Packets): \d+|(?m)^ *(\d+|ports):\n| *counters: \{(?:(Xmit|Rcv)(Data|Packets): \d+(, )?)+\}\n`)

func TestSavedLabComesBack(t *testing.T) {
	room := start(t, manualExamples()[2])
	room.Must(room.Pull("sw1/line5"))
	room.Must(room.Replace("sw1/psu1"))
	room.Must(room.Press("sw1/line6/latch", 0))
	room.Must(room.Unplug("sw1/psu2"))
	room.Must(room.Unplug("sw1/line7/1"))
	room.Must(room.SetAmbient(30))
	must(room.AddFault(lab.FaultSpec{Kind: "fan-stall", Target: "sw1/sfu8/fan3"}))
	if err := room.AllChassis()[0].Configure(func(config *chassis.Config) error {
		config.Location, config.SNMP.Communities, config.SM.Priority = "row: #3", nil, 9
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	room.Settle()
	saved := string(must(Capture(room.Lab).YAML()))
	again := start(t, saved)
	before, after := dataCounters.ReplaceAllString(saved, ""), dataCounters.ReplaceAllString(string(must(Capture(again.Lab).YAML())), "")
	for index, line := range strings.Split(after, "\n") {
		if lines := strings.Split(before, "\n"); index >= len(lines) || lines[index] != line {
			t.Fatalf("saved again, line %d is %q", index+1, line)
		}
	}
	c, worn := again.AllChassis()[0], again.Target("sw1/line3/5")
	got := fmt.Sprint(c.Slot("line2").Condition(), " ", c.Slot("line5").Condition(), " ", c.Slot("line6").Condition(), " ", c.Slot("psu2").Condition(), " ",
		c.Slot("sfu8").Part().TurningFans(), worn.Chip.Counter(worn.Port, mad.SymbolErrors), again.Target("h1/1").Port.LID(), again.Ambient(),
		c.Config().SM.Priority, len(c.Config().SNMP.Communities), " ", c.Config().Location)
	if want := "badly-seated empty released unpowered 7 65535 400 30 9 0 row: #3"; got != want || again.ActiveHosts() != room.ActiveHosts() {
		t.Errorf("came back as %q with %d active hosts, want %q with %d", got, again.ActiveHosts(), want, room.ActiveHosts())
	}
}

func TestCrossedMidplaneLinksAreSaved(t *testing.T) {
	const head = "format: 1\nbase: isr9096\nchassis:\n  sw1:\n    midplane:\n"
	again := start(t, string(must(Capture(start(t, head+"      fabric1/chip1/1: {to: 3}").Lab).YAML())))
	if far := again.Target("sw1/line1/chip1/1").Port.Peer().Number(); far != 3 {
		t.Errorf("port 1 leads to port %d", far)
	}
	_, err := lab.New(must(Parse(nil, "f", []byte(head+"      line1/chip1/1: {to: 4}"))), lab.Options{})
	if err == nil || !strings.Contains(err.Error(), "f:6: line1/chip1/1 cannot lead to fabric1/chip1/4") {
		t.Error(err)
	}
}

func TestEveryPresetCanBeSaved(t *testing.T) {
	for _, preset := range spec.Presets(must(Open(nil, "../../../examples/labs/hosts-288.yaml")).Catalog) {
		room := labtest.New(t, must(preset.Spec()), lab.Options{})
		if again := start(t, string(must(Capture(room.Lab).YAML()))); again.ActiveHosts() != len(room.Hosts()) {
			t.Errorf("%s came back with %d of %d hosts", preset.Name, again.ActiveHosts(), len(room.Hosts()))
		}
	}
}

func TestSavedThresholdsComeBack(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	sw := room.AllChassis()[0]
	if err := sw.Configure(func(config *chassis.Config) error {
		config.SM.Performance.Thresholds[mad.SymbolErrors] = 77
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	again := start(t, string(must(Capture(room.Lab).YAML()))).AllChassis()[0]
	if got, want := again.Config().SM.Performance, sw.Config().SM.Performance; got != want {
		t.Errorf("saved %v, and read %v", want, got)
	}
}

func TestOneThresholdLeavesTheOthers(t *testing.T) {
	room := start(t, "format: 1\nchassis:\n  sw1: {model: isr9024d-m, config: {sm: {pm: {thresholds: {SymbolErrors: 77}}}}}\n")
	thresholds := room.AllChassis()[0].Config().SM.Performance.Thresholds
	if thresholds[mad.SymbolErrors] != 77 || thresholds[mad.LinkDowned] != 10 {
		t.Errorf("the thresholds are %v", thresholds)
	}
}

func TestPulledPartsComeBackWithTheirFaults(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{})
	must(room.AddFault(lab.FaultSpec{Kind: "sensor-failure", Target: "sw1/line2"}))
	must(room.AddFault(lab.FaultSpec{Kind: "sensor-failure", Target: "sw1/line3"}))
	serial := room.Target("sw1/line2").Slot.Part().Serial
	for _, part := range []string{"sw1/line2", "sw1/line3", "sw1/sctrl"} {
		room.Must(room.Pull(part))
	}
	room.Must(room.Insert("sw1/line3", lab.Insertion{Model: "sLB-24"})) // the old one has no place in the file
	again := start(t, string(must(Capture(room.Lab).YAML())))
	if faults := again.Faults(); len(faults) != 1 || faults[0].State != fault.OnBench || again.ActiveHosts() != 72 {
		t.Errorf("%d active hosts, and faults %+v", again.ActiveHosts(), faults)
	}
	again.Must(again.Insert("sw1/line2", lab.Insertion{}))
	again.Must(again.Insert("sw1/sctrl", lab.Insertion{}))
	again.Settle()
	c := again.AllChassis()[0]
	if got := c.Slot("line2").Part().Serial; got != serial || len(c.Alarms()) != 1 || !c.Reachable() || again.ActiveHosts() != 96 {
		t.Errorf("serial %s, want %s; alarms %v; reachable %t; %d active hosts", got, serial, c.Alarms(), c.Reachable(), again.ActiveHosts())
	}
}

func TestAPulledBladeComesBackWithItsFault(t *testing.T) {
	room := labtest.Preset(t, "c7000-ddr", lab.Options{})
	must(room.AddFault(lab.FaultSpec{Kind: "bad-port", Target: "h3/1"}))
	room.Must(room.Pull("sw1/blade3"))
	again := start(t, string(must(Capture(room.Lab).YAML())))
	before := again.ActiveHosts()
	again.Must(again.Insert("sw1/blade3", lab.Insertion{}))
	again.Settle()
	if faults := again.Faults(); len(faults) != 1 || faults[0].State != fault.Active || again.ActiveHosts() != before+1 {
		t.Errorf("%d active hosts after %d, and faults %+v", again.ActiveHosts(), before, faults)
	}
}

func TestInstalledFirmwareComesBack(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	c := room.AllChassis()[0]
	release := fwimage.Release{Version: "3.4.9", Build: 500, Date: time.Date(2008, 3, 1, 14, 30, 0, 0, time.UTC)}
	must(c.PlanSoftwareUpdate(fwimage.Image{Header: fwimage.Header{Kind: fwimage.Software, Product: c.Model().Product, Release: release}})).Start()
	room.Settle()
	chip := fwimage.Header{Kind: fwimage.Chip, DeviceIDs: []uint16{0x5a31}, Release: fwimage.Release{Version: "1.2.3"}}
	must(c.PlanChipUpdate(fwimage.Image{Header: chip})).Start()
	room.Settle()
	again := start(t, string(must(Capture(room.Lab).YAML())))
	if software, chip := again.AllChassis()[0].Software(), again.Target("sw1/1").Chip.Identity.Firmware; software != release || chip != "1.2.3" {
		t.Errorf("software %+v, chip firmware %s", software, chip)
	}
}

func TestARouterBladeRunsTheFirmwareThatWasWrittenToIt(t *testing.T) {
	room := start(t, "format: 1\nchassis:\n  sw1: {model: isr9096, slots: {line4: sRBD, line4/blade1: IPR}}\n")
	blade := room.Target("sw1/line4/blade1/chip1").Chip
	for _, version := range []string{"1.2.3", "1.2.4"} {
		header := fwimage.Header{Kind: fwimage.Chip, DeviceIDs: []uint16{blade.Identity.DeviceID}, Release: fwimage.Release{Version: version}}
		must(room.AllChassis()[0].PlanChipUpdate(fwimage.Image{Header: header})).Start()
		room.Settle()
		if blade.Identity.Firmware != version {
			t.Errorf("it runs %s, want %s", blade.Identity.Firmware, version)
		}
		room.Must(room.Pull("sw1/line4"))
		room.Must(room.Insert("sw1/line4", lab.Insertion{}))
		room.Settle()
	}
}

func TestBladesOfABadlySeatedDrawerComeBackSeated(t *testing.T) {
	room := start(t, "format: 1\nchassis:\n  sw1: {model: isr9096, slots: {line4: {model: sRBD, badly_seated: true}}}\n")
	again := start(t, string(must(Capture(room.Lab).YAML())))
	if alarms := again.AllChassis()[0].Alarms(); len(alarms) != 1 {
		t.Errorf("the alarms are %v, want one for the drawer", alarms)
	}
}

func TestDeadLanesAreSavedOnlyByAPortThatHasMore(t *testing.T) {
	room := start(t, "format: 1\nbase: isr9024-12x\nchassis:\n  sw2: isr9024\nfaults:\n  - {kind: dead-lanes, target: sw1/1, lanes: 4}\n")
	room.Must(room.Unplug("sw1/1"))
	room.Must(room.Plug("h1/1", "sw2/1"))
	if again := start(t, string(must(Capture(room.Lab).YAML()))); len(again.Faults()) != 0 {
		t.Errorf("the faults are %v", again.Faults())
	}
}

func TestWideErrorCountersComeBack(t *testing.T) {
	room := start(t, "format: 1\nbase: isr9024\nmodern_pma: true\n")
	room.Target("h2/1").Port.Count(mad.SymbolErrors, 100000)
	if got := start(t, string(must(Capture(room.Lab).YAML()))).Target("h2/1").Port.Total(mad.SymbolErrors); got != 100000 {
		t.Errorf("%d symbol errors came back", got)
	}
}

func TestAnEnclosureIsSavedWithItsBaysAndSettings(t *testing.T) {
	first := labtest.New(t, must(Open(nil, "testdata/format-1-enclosure.yaml")), lab.Options{})
	path := t.TempDir() + "/saved.yaml"
	if err := os.WriteFile(path, must(Capture(first.Lab).YAML()), 0o600); err != nil {
		t.Fatal(err)
	}
	c := labtest.New(t, must(Open(nil, path)), lab.Options{}).AllChassis()[0]
	settings := c.Config().Enclosure
	if settings != first.AllChassis()[0].Config().Enclosure || settings.PowerLimitWatts != 6500 {
		t.Errorf("the settings are %+v", settings)
	}
	if alarms := c.Alarms(); len(alarms) != 1 || alarms[0].Source != "enc1/blade2" || c.Slot("module2").Part() == nil {
		t.Errorf("want a second module, and the mismatch as the only alarm; have %v", alarms)
	}
}

package lab_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	labfault "github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/param"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

func TestABadBoardTakesItsFaultToAnotherSlot(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("bad-port sw1/line2/7")
	r.Must(r.Pull("sw1/line2"))
	expect(r.t, "while pulled", fault.Status().State, labfault.OnBench)
	expect(r.t, "saved while pulled", len(r.FaultSpecs()), 1)
	r.Must(r.Pull("sw1/line4"))
	r.Must(r.Insert("sw1/line4", lab.Insertion{From: "sw1/line2"}))
	r.Must(r.Insert("sw1/line2", lab.Insertion{From: "sw1/line4"}))
	r.Settle()
	expect(r.t, "the target", fault.Status().Target, "sw1/line4/7")
	expect(r.t, "errors in the new slot", r.Target("sw1/line4/7").Port.Rate(mad.SymbolErrors), 5.0)
	expect(r.t, "errors in the old slot", r.Target("sw1/line2/7").Port.Rate(mad.SymbolErrors), 0.0)
}

func TestABadCableTakesItsFaultToAnotherPort(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("dead-lanes sw1/line1/1")
	r.Must(r.Unplug("sw1/line1/1"))
	r.Must(r.Unplug("sw1/line1/2"))
	r.Must(r.Plug("h1/1", "sw1/line1/2"))
	r.Settle()
	expect(r.t, "the target", fault.Status().Target, "h1/1")
	expect(r.t, "the width", r.Target("sw1/line1/2").Port.Width(), mad.Width1X)
}

func TestAMidplaneFaultStaysWithTheSlot(t *testing.T) {
	r := newFaultRoom(t)
	r.add("dead-lanes sw1/line2/chip1/4 in=midplane")
	replacing("sw1/line2")(r)
	replacing("sw1/fabric2")(r)
	r.Settle()
	expect(r.t, "the width", r.Target("sw1/line2/chip1/4").Port.Width(), mad.Width1X)
}

func TestAnAgentCanHangOnOneAttribute(t *testing.T) {
	r := newFaultRoom(t)
	r.add("hung-agent sw1/line2 attribute=portinfo")
	for attribute, want := range map[mad.Attribute]bool{mad.AttrPortInfo: false, mad.AttrNodeInfo: true} {
		answered, _ := r.ask("h25", attribute)
		expect(r.t, "answered", answered, want)
	}
}

func TestFaultsStartLaterLastAWhileAndRecur(t *testing.T) {
	r := newFaultRoom(t)
	r.add("fan-stall sw1/sfu8/fan1 start=2m for=2m")
	r.add("fan-stall sw1/sfu8/fan1 start=3m for=2m")
	r.add("psu-failure sw1/psu1 start=1m for=1m every=3m")
	var fan, psu strings.Builder
	r.Clock.RunFor(30 * time.Second)
	for range 8 {
		fan.WriteByte(map[bool]byte{true: 'x', false: '.'}[r.sensorIs("sw1/sfu8/fan1", sensors.Failed)])
		psu.WriteByte(map[bool]byte{true: 'x', false: '.'}[r.sensorIs("sw1/psu1/output", sensors.Failed)])
		r.Clock.RunFor(time.Minute)
	}
	expect(r.t, "the fan by the minute", fan.String(), "..xxx...")
	expect(r.t, "the PSU by the minute", psu.String(), ".x..x..x")
	expect(r.t, "faults left", len(r.Faults()), 1)
}

func TestTimesCanBeGivenInDaysAsElsewhere(t *testing.T) {
	r := newSmallFaultRoom(t)
	r.add("fan-stall sw1/sfu8 start=2d1h")
	expect(t, "the time to the start", r.FaultSpecs()[0].Params["start"], "49h0m0s")
}

func TestARestartEndsOnlyOneEpisodeOfARecurringHang(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("hung-agent h3 every=10m")
	cycling("h3")(r)
	expect(r.t, "after the restart", fault.Status().State, labfault.Waiting)
	r.Clock.RunFor(10 * time.Minute)
	expect(r.t, "at the next interval", fault.Status().State, labfault.Active)
}

func TestAHiddenFaultShowsOnlyItsSymptoms(t *testing.T) {
	r := newFaultRoom(t)
	spec := faultSpec("bad-cable h1/1")
	spec.Hidden = true
	hidden, err := r.AddFault(spec)
	if err != nil {
		t.Fatal(err)
	}
	_, err = r.ClearFault(0)
	expect(r.t, "cleared by number", err == nil, false)
	expect(r.t, "listed, saved or cleared", len(r.Faults())+len(r.FaultSpecs())+len(r.ClearFaults()), 0)
	expect(r.t, "the symptom", r.shows(grows("h1/1", mad.SymbolErrors)), true)
	expect(r.t, "its place", hidden.Status().Target, "h1/1")
	expect(r.t, "a defective cable", slices.ContainsFunc(r.Cables(), r.hasBadCable), true)
	expect(r.t, "defective parts", r.needsReplacing(r.Target("sw1/line1").Slot.Part()) || r.needsReplacing(r.Hosts()[0].Adapter()), false)
	replacing("h1/1")(r)
	expect(r.t, "in the journal", slices.ContainsFunc(r.Journal.After(0), func(e event.Event) bool { return e.Kind == event.Fault }), false)
	expect(r.t, "the next number", r.add("fan-stall sw1/sfu8").Status().ID, 1)
}

func TestSavedFaultsComeBackAfterTheBoot(t *testing.T) {
	r := newFaultRoom(t)
	for _, line := range []string{"hung-agent h3 for=5m", "dead-lanes h9", "psu-failure sw1/psu1 start=3m"} {
		r.add(line)
	}
	r.Clock.RunFor(time.Minute)
	r.add("lost-table sw1/line1") // last, or a light sweep would have repaired it
	saved := r.FaultSpecs()
	expect(r.t, "time left", saved[0].Params["for"], "4m0s")
	expect(r.t, "time to the start", saved[2].Params["start"], "2m0s")

	again := newFaultRoom(t, func(spec *lab.Spec) { spec.Faults = saved })
	expect(again.t, "active hosts", again.ActiveHosts(), 96)
	expect(again.t, "the faults", again.FaultSpecs(), saved)
	expect(again.t, "paths are lost", labtest.Unreachable(again.Lab) != nil, true)
	expect(again.t, "drops of the link that was narrow from the start", again.Target("h9/1").Port.Total(mad.LinkDowned), uint64(0))
}

func TestFaultsRepeatWithTheSeed(t *testing.T) {
	run := func(look bool) []event.Event {
		r := newSmallFaultRoom(t)
		for _, line := range []string{"bad-cable h25/1 rate=300", "flapping-link h24", "lossy-agent sw1/line2 loss=20%"} {
			r.add(line)
		}
		for range 30 {
			r.Clock.RunFor(10 * time.Second)
			if look {
				r.ask("h25", mad.AttrNodeInfo)
			}
		}
		return r.Journal.After(0)
	}
	if !slices.Equal(run(false), run(true)) {
		t.Error("a run that was looked at went differently")
	}
}

func TestBadFaultsAreRefusedAndChangeNothing(t *testing.T) {
	r := newFaultRoom(t)
	r.Must(r.Pull("sw1/line4"))
	r.Must(r.Press("sw1/smb2/latch", 0))
	r.Settle()
	mark := r.Journal.Last()
	for line, want := range map[string]string{
		"bad-cabel h1/1":                                 "did you mean bad-cable",
		"bad-cable h1/2":                                 "has no cable",
		"bad-cable sw1/psu1":                             "is a part",
		"bad-cable h1/1 in=midplane":                     "not on a midplane link",
		"bad-cable sw1/line1/chip1/1 in=cable":           "takes no cable",
		"dead-lanes h1 lanes=4":                          "has 4 lanes",
		"hung-agent sw1/psu1":                            "no InfiniBand chip",
		"hung-agent h1 class=sma attribute=PortCounters": "not an attribute of the sma",
		"duplicate-guid h1 of=h1":                        "has that GUID already",
		"duplicate-guid h1 of=0x0":                       "no node has the GUID 0",
		"hung-smb sw1/smb2":                              "sw1/smb2 is down",
		"psu-failure sw1/line1":                          "not a PSU",
		"fan-stall sw1/line1":                            "no fans",
		"sensor-failure sw1/psu1":                        "no temperature sensor",
		"hung-smb sw1/line1":                             "not a management",
		"board-failure sw1/line4":                        "is empty",
	} {
		if _, err := r.AddFault(faultSpec(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	for _, setting := range []string{"rate=NaN", "rate=0", "rate=", "rate=1e300", "start=-1s", "for=5", "every=1s", "every=1m for=1m", "colour=red"} {
		_, err := r.AddFault(faultSpec("bad-cable h1/1 " + setting))
		if _, refused := errors.AsType[*param.SettingError](err); !refused {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	expect(r.t, "new events", r.Journal.Last(), mark)
	expect(r.t, "faults", len(r.Faults()), 0)
}

func TestABladeTakesItsFaultAlongAndTheBayKeepsItsOwn(t *testing.T) {
	r := faultRoom{labtest.Preset(t, "c7000-ddr", lab.Options{}), t}
	inBlade, inBay := r.add("dead-lanes h2"), r.add("bad-cable h2 in=midplane")
	r.Must(r.Pull("sw1/blade2"))
	expect(r.t, "while pulled", inBlade.Status().State, labfault.OnBench)
	r.Must(r.Pull("sw1/blade3"))
	r.Must(r.Insert("sw1/blade3", lab.Insertion{From: "sw1/blade2"}))
	r.Must(r.Insert("sw1/blade2", lab.Insertion{From: "sw1/blade3"}))
	r.Settle()
	expect(r.t, "the width in the new bay", r.Target("sw1/module/chip1/3").Port.Width(), mad.Width1X)
	expect(r.t, "errors in the old bay", r.Target("sw1/module/chip1/2").Port.Rate(mad.SymbolErrors), 5.0)
	expect(r.t, "the targets", []string{inBlade.Status().Target, inBay.Status().Target}, []string{"h2/1", "sw1/blade2/chip1/1"})
	expect(r.t, "defective blades", []bool{r.needsReplacing(r.Target("sw1/blade2").Slot.Part()), r.needsReplacing(r.Target("sw1/blade3").Slot.Part())}, []bool{false, true})
	replacing("h2")(r)
	expect(r.t, "the states", []labfault.Phase{inBlade.Status().State, inBay.Status().State}, []labfault.Phase{labfault.Over, labfault.Active})
}

func TestDuplicateGUIDsCanBeClearedInAnyOrder(t *testing.T) {
	r := newFaultRoom(t)
	chip := r.Target("sw1/line2/chip1").Chip
	own := chip.Identity.NodeGUID
	first, second := r.add("duplicate-guid sw1/line2/chip1 of=sw1/line3/chip1"), r.add("duplicate-guid sw1/line2 of=0x0008f10400001234")
	expect(r.t, "its own GUID", r.OwnIdentity(chip).NodeGUID, own)
	first.Clear()
	expect(r.t, "with the second fault", chip.Identity.NodeGUID, mad.GUID(0x0008f10400001234))
	second.Clear()
	expect(r.t, "with neither", chip.Identity.NodeGUID, own)
}

func TestAChipThatAFaultRestartsTakesUpItsPortSettings(t *testing.T) {
	r := newSmallFaultRoom(t)
	r.Must("", r.AllChassis()[0].Configure(func(config *chassis.Config) error {
		config.Ports = chassis.PortSettings{"line2/1": {Disabled: true}}
		return nil
	}))
	r.add("duplicate-guid " + r.Target("sw1/line2/1").Chip.Node().Name)
	r.Settle()
	expect(t, "the disabled port", r.Target("sw1/line2/1").Port.PhysState(), mad.PhysDisabled)
}

func TestAWatchdogEndsAHang(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("hung-smb sw1 watchdog=on")
	r.Settle()
	expect(r.t, "the master", r.AllChassis()[0].Master().Name(), "sw1/smb2")
	expect(r.t, "at first", fault.Status().State, labfault.Active)
	r.pass(time.Minute)
	expect(r.t, "a minute later", fault.Status().State, labfault.Over)
}

// Whatever goes wrong in whatever order, clearing it all gives a whole lab back.
func TestALabRecoversFromAnyMixOfFaults(t *testing.T) {
	kinds := labfault.Kinds()
	for seed := range uint64(8) {
		r := newSmallFaultRoom(t)
		random := rand.New(rand.NewPCG(seed, 0))
		r.flow("random")
		var history []string
		for range 25 {
			kind := kinds[random.IntN(len(kinds))]
			targets := slices.Collect(r.Targets(kind.Items[random.IntN(len(kind.Items))]))
			line := kind.Name + " " + targets[random.IntN(len(targets))].Name + []string{"", " for=20s", " start=7s every=30s"}[random.IntN(3)]
			if _, err := r.AddFault(faultSpec(line)); err == nil {
				history = append(history, line)
			}
			r.Clock.RunFor(time.Duration(random.IntN(15000)) * time.Millisecond)
		}
		r.ClearFaults()
		r.pass(30 * time.Minute)
		if flow := r.Flows()[0]; r.ActiveHosts() != smallRoomHosts || flow.DeliveredGbps != smallRoomHosts || labtest.Unreachable(r.Lab) != nil {
			t.Errorf("seed %d: %d hosts active, %v, %+v after\n%s", seed, r.ActiveHosts(), labtest.Unreachable(r.Lab), flow, strings.Join(history, "\n"))
		}
	}
}

func (r faultRoom) needsReplacing(part *boards.Part) bool {
	return slices.ContainsFunc(r.Audit(), func(a labfault.Audit) bool { return a.Part == part && a.Remedy == labfault.NewPart })
}

func (r faultRoom) hasBadCable(cable *lab.Cable) bool {
	return slices.ContainsFunc(r.Audit(), func(a labfault.Audit) bool { return a.Cable == cable.Link })
}

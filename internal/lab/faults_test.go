package lab_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/sensors"
)

// faultRoom is a DDR director with 96 hosts, in which things go wrong.
type faultRoom struct {
	labtest.Room
	t *testing.T
}

func newFaultRoom(t *testing.T, change ...func(*lab.Spec)) faultRoom {
	t.Helper()
	spec, err := lab.PresetSpec(hwprofiles.Builtin(), "isr9096-ddr")
	if err != nil {
		t.Fatal(err)
	}
	for _, apply := range change {
		apply(&spec)
	}
	return faultRoom{labtest.New(t, spec, lab.Options{Seed: 1}), t}
}

// wordsAndParams reads a line as the commands would.
func wordsAndParams(line string) (words []string, params map[string]string) {
	params = map[string]string{}
	for word := range strings.FieldsSeq(line) {
		if key, value, found := strings.Cut(word, "="); found {
			params[key] = value
		} else {
			words = append(words, word)
		}
	}
	return words, params
}

func faultSpec(line string) lab.FaultSpec {
	words, params := wordsAndParams(line)
	return lab.FaultSpec{Kind: words[0], Target: words[1], Params: params}
}

func (r faultRoom) add(line string) *lab.Fault {
	r.t.Helper()
	fault, err := r.AddFault(faultSpec(line))
	if err != nil {
		r.t.Fatal(err)
	}
	return fault
}

func (r faultRoom) pass(d time.Duration) {
	r.t.Helper()
	r.Clock.RunFor(d)
	r.Settle()
}

func (r faultRoom) expect(what string, got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// ask sends an SMP from a host to its neighbour, and reports whether and how late it was answered.
func (r faultRoom) ask(host string, attribute mad.Attribute) (answered bool, delay time.Duration) {
	chip := r.Target(host).Chip
	channel := chip.Endpoint(chip.Node().Port(1)).Open(func(response *mad.Packet) { answered, delay = true, response.Delay })
	defer channel.Close()
	packet := mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: make(mad.MAD, mad.Size), Outside: true}
	packet.MAD.Init(mad.ClassSubnetDirected, mad.MethodGet, attribute, 0)
	mad.SMP(packet.MAD).SetRoute([]uint8{1})
	channel.Send(&packet)
	return answered, delay
}

func (r faultRoom) sensorIs(name string, state sensors.State) bool {
	return slices.ContainsFunc(r.AllChassis()[0].Sensors(), func(s chassis.Sensor) bool { return s.Name == name && s.State == state })
}

// A symptom is watched for during ten minutes.
type symptom func(faultRoom) (shown func() bool)

func grows(port string, counter mad.Counter) symptom {
	return func(r faultRoom) func() bool {
		before := r.Target(port).Port.Total(counter)
		return func() bool { return r.Target(port).Port.Total(counter) > before }
	}
}

func holds(condition func(faultRoom) bool) symptom {
	return func(r faultRoom) func() bool { return func() bool { return condition(r) } }
}

func (r faultRoom) shows(s symptom) bool {
	shown := s(r)
	for range 10 * time.Minute / (5 * time.Second) {
		if r.Clock.RunFor(5 * time.Second); shown() {
			return true
		}
	}
	return false
}

func replacing(name string) func(faultRoom) { return func(r faultRoom) { r.Must(r.Replace(name)) } }

func reseating(name string) func(faultRoom) {
	return func(r faultRoom) {
		r.Must(r.Pull(name))
		r.Must(r.Insert(name, lab.Insertion{}))
	}
}

func cycling(name string) func(faultRoom) {
	return func(r faultRoom) { r.Must(r.Power(name, lab.PowerCycle)) }
}

var unanswered = holds(func(r faultRoom) bool { answered, _ := r.ask("h25", mad.AttrNodeInfo); return !answered })

// faultCases has each kind with only a target: its symptom, what does not repair it, and what does.
var faultCases = []struct {
	line           string
	symptom        symptom
	futile, repair func(faultRoom)
}{
	{"bad-cable h25/1", grows("sw1/line2/1", mad.SymbolErrors), replacing("sw1/line2"), replacing("sw1/line2/1")},
	{"bad-cable sw1/line2/chip1/4", grows("sw1/line2/chip1/4", mad.LinkDowned), replacing("sw1/fabric2"), replacing("sw1/line2")},
	{"bad-port sw1/line2/1", grows("h25/1", mad.RcvErrors), replacing("h25/1"), replacing("sw1/line2")},
	{"dead-lanes h25", holds(func(r faultRoom) bool { return r.Target("h25/1").Port.Width() == mad.Width1X }), cycling("h25"), replacing("h25/1")},
	{"slow-training h25", func(r faultRoom) func() bool {
		cycling("h25")(r)
		r.Clock.RunFor(2 * time.Minute)
		slow := r.Target("h25/1").Port.State() == mad.PortDown
		return func() bool { return slow }
	}, replacing("h25"), replacing("h25/1")},
	{"unstable-speed h25", holds(func(r faultRoom) bool { return r.Target("h25/1").Port.Speed() == mad.SDR }), cycling("sw1"), replacing("h25/1")},
	{"flapping-link h25", grows("sw1/line2/1", mad.LinkDowned), cycling("h25"), replacing("h25/1")},
	{"babbling-port sw1/line2/1", func(r faultRoom) func() bool {
		mark := r.Journal.Last()
		return func() bool {
			return slices.ContainsFunc(r.Journal.After(mark), func(e event.Event) bool { return e.Kind == event.Trap && strings.Contains(e.Text, "131") })
		}
	}, replacing("h25/1"), replacing("sw1/line2")},
	{"hung-agent sw1/line2/chip1", unanswered, replacing("h25/1"), reseating("sw1/line2")},
	{"lossy-agent sw1/line2", unanswered, cycling("h25"), cycling("sw1")},
	{"slow-agent sw1/line2", holds(func(r faultRoom) bool { _, delay := r.ask("h25", mad.AttrNodeInfo); return delay > 0 }), cycling("h25"), reseating("sw1/line2")},
	{"duplicate-guid h25", holds(func(r faultRoom) bool {
		return r.Target("h25").Chip.Identity.NodeGUID == r.Target("h1").Chip.Identity.NodeGUID
	}), cycling("h25"), replacing("h25")},
	{"lost-table sw1/line2/chip1", holds(func(r faultRoom) bool { return labtest.Unreachable(r.Lab) != nil }), func(faultRoom) {}, reseating("sw1/line2")},
	{"board-failure sw1/line2", holds(func(r faultRoom) bool { return r.ActiveHosts() == 72 }), reseating("sw1/line2"), replacing("sw1/line2")},
	{"board-failure h25", holds(func(r faultRoom) bool { return r.ActiveHosts() == 95 }), cycling("h25"), replacing("h25")},
	{"psu-failure sw1/psu2", holds(func(r faultRoom) bool { return r.sensorIs("sw1/psu2/output", sensors.Failed) }), reseating("sw1/psu2"), replacing("sw1/psu2")},
	{"fan-stall sw1/sfu8/fan3", holds(func(r faultRoom) bool { return r.sensorIs("sw1/sfu8/fan3", sensors.Failed) }), reseating("sw1/sfu8"), replacing("sw1/sfu8")},
	{"sensor-failure sw1/line2", holds(func(r faultRoom) bool { return r.sensorIs("sw1/line2/temp", sensors.Failed) }), reseating("sw1/line2"), replacing("sw1/line2")},
	{"blocked-intake sw1", holds(func(r faultRoom) bool { return !r.sensorIs("sw1/line2/temp", sensors.OK) }), reseating("sw1/psu1"), func(r faultRoom) { r.Must(r.Clean("sw1")) }},
	{"hung-smb sw1/smb1", holds(func(r faultRoom) bool { return r.Target("sw1/smb1").Slot.Role() == chassis.CardHung }), reseating("sw1/line2"), reseating("sw1/smb1")},
}

func TestEachFaultShowsAndEndsWithItsRepair(t *testing.T) {
	untested := lab.FaultKinds()
	for _, test := range faultCases {
		untested = slices.DeleteFunc(untested, func(kind lab.FaultKind) bool { return kind.Name == faultSpec(test.line).Kind })
		t.Run(test.line, func(t *testing.T) {
			r := newFaultRoom(t)
			cured := func(how string) {
				r.pass(10 * time.Minute)
				r.expect("the symptom "+how, r.shows(test.symptom), false)
				r.expect("faults "+how, len(r.Faults()), 0)
				r.expect("active hosts "+how, r.ActiveHosts(), 96)
				r.expect("lost paths "+how, labtest.Unreachable(r.Lab), nil)
			}
			fault := r.add(test.line)
			r.expect("the symptom", r.shows(test.symptom), true)
			r.Settle()
			fault.Clear()
			cured("after clearing")

			r.add(test.line)
			test.futile(r)
			r.Settle()
			r.expect("the symptom after a futile repair", r.shows(test.symptom), true)
			r.expect("faults after a futile repair", len(r.Faults()), 1)
			test.repair(r)
			cured("after the repair")
		})
	}
	if len(untested) > 0 {
		t.Errorf("no case for %v", untested)
	}
}

func TestABlockedIntakeShowsOnEveryModelThatHasJustStarted(t *testing.T) {
	for _, model := range hwprofiles.Builtin().AllChassis() {
		r := faultRoom{labtest.Preset(t, model.Model, lab.Options{}), t}
		hot := func() bool {
			return slices.ContainsFunc(r.AllChassis()[0].Slots(), func(s *chassis.Slot) bool { return s.Part() != nil && s.Part().HeatState().Hot() })
		}
		r.add("blocked-intake sw1")
		r.Clock.RunFor(10 * time.Minute)
		r.expect(model.Model+" is hot", hot(), true)
		r.Must(r.Clean("sw1"))
		r.pass(10 * time.Minute)
		r.expect(model.Model+" is hot after cleaning", hot(), false)
	}
}

func TestTheOnlySwitchDuplicatesAHost(t *testing.T) {
	for _, preset := range []string{"isr9024", "isr9024d-m"} {
		r := faultRoom{labtest.Preset(t, preset, lab.Options{}), t}
		fault := r.add("duplicate-guid sw1")
		r.pass(10 * time.Minute)
		r.expect("the GUID", r.Target("sw1/chip1").Chip.Identity.NodeGUID, r.Target("h24").Chip.Identity.NodeGUID)
		r.expect("all hosts are active", r.ActiveHosts() == 24, false)
		fault.Clear()
		r.pass(10 * time.Minute)
		r.expect("active hosts after clearing", r.ActiveHosts(), 24)
	}
}

func TestABadBoardTakesItsFaultToAnotherSlot(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("bad-port sw1/line2/7")
	r.Must(r.Pull("sw1/line2"))
	r.expect("while pulled", fault.Status().State, lab.FaultOnBench)
	r.expect("saved while pulled", len(r.FaultSpecs()), 0)
	r.Must(r.Pull("sw1/line4"))
	r.Must(r.Insert("sw1/line4", lab.Insertion{From: "sw1/line2"}))
	r.Must(r.Insert("sw1/line2", lab.Insertion{From: "sw1/line4"}))
	r.Settle()
	r.expect("the target", fault.Status().Target, "sw1/line4/7")
	r.expect("errors in the new slot", r.Target("sw1/line4/7").Port.Rate(mad.SymbolErrors), 5.0)
	r.expect("errors in the old slot", r.Target("sw1/line2/7").Port.Rate(mad.SymbolErrors), 0.0)
}

func TestABadCableTakesItsFaultToAnotherPort(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("dead-lanes sw1/line1/1")
	r.Must(r.Unplug("sw1/line1/1"))
	r.Must(r.Unplug("sw1/line1/2"))
	r.Must(r.Plug("h1/1", "sw1/line1/2"))
	r.Settle()
	r.expect("the target", fault.Status().Target, "h1/1")
	r.expect("the width", r.Target("sw1/line1/2").Port.Width(), mad.Width1X)
}

func TestAMidplaneFaultStaysWithTheSlot(t *testing.T) {
	r := newFaultRoom(t)
	r.add("dead-lanes sw1/line2/chip1/4 in=midplane")
	replacing("sw1/line2")(r)
	replacing("sw1/fabric2")(r)
	r.Settle()
	r.expect("the width", r.Target("sw1/line2/chip1/4").Port.Width(), mad.Width1X)
}

func TestAnAgentCanHangOnOneAttribute(t *testing.T) {
	r := newFaultRoom(t)
	r.add("hung-agent sw1/line2 attribute=portinfo")
	for attribute, want := range map[mad.Attribute]bool{mad.AttrPortInfo: false, mad.AttrNodeInfo: true} {
		answered, _ := r.ask("h25", attribute)
		r.expect("answered", answered, want)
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
	r.expect("the fan by the minute", fan.String(), "..xxx...")
	r.expect("the PSU by the minute", psu.String(), ".x..x..x")
	r.expect("faults left", len(r.Faults()), 1)
}

func TestARestartEndsOnlyOneEpisodeOfARecurringHang(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("hung-agent h3 every=10m")
	cycling("h3")(r)
	r.expect("after the restart", fault.Status().State, lab.FaultWaiting)
	r.Clock.RunFor(10 * time.Minute)
	r.expect("at the next interval", fault.Status().State, lab.FaultActive)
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
	r.expect("cleared by number", err == nil, false)
	r.expect("listed, saved or cleared", len(r.Faults())+len(r.FaultSpecs())+len(r.ClearFaults()), 0)
	r.expect("the symptom", r.shows(grows("h1/1", mad.SymbolErrors)), true)
	r.expect("its place", hidden.Status().Target, "h1/1")
	r.expect("a defective cable", slices.ContainsFunc(r.Cables(), r.DefectiveCable), true)
	r.expect("defective parts", r.Defective(r.Target("sw1/line1").Slot.Part()) || r.Defective(r.Hosts()[0].Adapter()), false)
	replacing("h1/1")(r)
	r.expect("in the journal", slices.ContainsFunc(r.Journal.After(0), func(e event.Event) bool { return e.Kind == event.Fault }), false)
	r.expect("the next number", r.add("fan-stall sw1/sfu8").Status().ID, 1)
}

func TestSavedFaultsComeBackAfterTheBoot(t *testing.T) {
	r := newFaultRoom(t)
	for _, line := range []string{"hung-agent h3 for=5m", "dead-lanes h9", "psu-failure sw1/psu1 start=3m"} {
		r.add(line)
	}
	r.Clock.RunFor(time.Minute)
	r.add("lost-table sw1/line1") // last, or a light sweep would have repaired it
	saved := r.FaultSpecs()
	r.expect("time left", saved[0].Params["for"], "4m0s")
	r.expect("time to the start", saved[2].Params["start"], "2m0s")

	again := newFaultRoom(t, func(spec *lab.Spec) { spec.Faults = saved })
	again.expect("active hosts", again.ActiveHosts(), 96)
	again.expect("the faults", again.FaultSpecs(), saved)
	again.expect("paths are lost", labtest.Unreachable(again.Lab) != nil, true)
	again.expect("drops of the link that was narrow from the start", again.Target("h9/1").Port.Total(mad.LinkDowned), uint64(0))
}

func TestFaultsRepeatWithTheSeed(t *testing.T) {
	run := func(look bool) []event.Event {
		r := newFaultRoom(t)
		for _, line := range []string{"bad-cable h25/1 rate=300", "flapping-link h2", "lossy-agent sw1/line2 loss=20%"} {
			r.add(line)
		}
		for range 30 {
			if r.Clock.RunFor(10 * time.Second); look {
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
		if _, refused := errors.AsType[*lab.SettingError](err); !refused {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	r.expect("new events", r.Journal.Last(), mark)
	r.expect("faults", len(r.Faults()), 0)
}

func TestABladeTakesItsFaultAlongAndTheBayKeepsItsOwn(t *testing.T) {
	r := faultRoom{labtest.Preset(t, "c7000-ddr", lab.Options{}), t}
	inBlade, inBay := r.add("dead-lanes h2"), r.add("bad-cable h2 in=midplane")
	r.Must(r.Pull("sw1/blade2"))
	r.expect("while pulled", inBlade.Status().State, lab.FaultOnBench)
	r.Must(r.Pull("sw1/blade3"))
	r.Must(r.Insert("sw1/blade3", lab.Insertion{From: "sw1/blade2"}))
	r.Must(r.Insert("sw1/blade2", lab.Insertion{From: "sw1/blade3"}))
	r.Settle()
	r.expect("the width in the new bay", r.Target("sw1/module/chip1/3").Port.Width(), mad.Width1X)
	r.expect("errors in the old bay", r.Target("sw1/module/chip1/2").Port.Rate(mad.SymbolErrors), 5.0)
	r.expect("the targets", []string{inBlade.Status().Target, inBay.Status().Target}, []string{"h2/1", "sw1/blade2/chip1/1"})
	r.expect("defective blades", []bool{r.Defective(r.Target("sw1/blade2").Slot.Part()), r.Defective(r.Target("sw1/blade3").Slot.Part())}, []bool{false, true})
	replacing("h2")(r)
	r.expect("the states", []lab.FaultPhase{inBlade.Status().State, inBay.Status().State}, []lab.FaultPhase{lab.FaultOver, lab.FaultActive})
}

func TestDuplicateGUIDsCanBeClearedInAnyOrder(t *testing.T) {
	r := newFaultRoom(t)
	chip := r.Target("sw1/line2/chip1").Chip
	own := chip.Identity.NodeGUID
	first, second := r.add("duplicate-guid sw1/line2/chip1 of=sw1/line3/chip1"), r.add("duplicate-guid sw1/line2 of=0x0008f10400001234")
	r.expect("its own GUID", r.OwnIdentity(chip).NodeGUID, own)
	first.Clear()
	r.expect("with the second fault", chip.Identity.NodeGUID, mad.GUID(0x0008f10400001234))
	second.Clear()
	r.expect("with neither", chip.Identity.NodeGUID, own)
}

func TestAWatchdogEndsAHang(t *testing.T) {
	r := newFaultRoom(t)
	fault := r.add("hung-smb sw1 watchdog=on")
	r.Settle()
	r.expect("the master", r.AllChassis()[0].Master().Name(), "sw1/smb2")
	r.expect("at first", fault.Status().State, lab.FaultActive)
	r.pass(time.Minute)
	r.expect("a minute later", fault.Status().State, lab.FaultOver)
}

// Whatever goes wrong in whatever order, clearing it all gives a whole lab back.
func TestALabRecoversFromAnyMixOfFaults(t *testing.T) {
	kinds := lab.FaultKinds()
	for seed := range uint64(8) {
		r := newFaultRoom(t)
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
		if flow := r.Flows()[0]; r.ActiveHosts() != 96 || flow.DeliveredGbps != 96 || labtest.Unreachable(r.Lab) != nil {
			t.Errorf("seed %d: %d hosts active, %v, %+v after\n%s", seed, r.ActiveHosts(), labtest.Unreachable(r.Lab), flow, strings.Join(history, "\n"))
		}
	}
}

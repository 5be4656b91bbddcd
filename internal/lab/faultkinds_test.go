package lab_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	labfault "github.com/isrsim/isrsim/internal/lab/fault"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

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
		r.Clock.RunFor(5 * time.Second)
		if shown() {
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
	{"growing-counter sw1/line2/1", grows("sw1/line2/1", mad.XmitDiscards), replacing("h25/1"), replacing("sw1/line2")},
	{"overloaded-agent sw1/line2/chip1 above=3", unanswered, cycling("h25"), reseating("sw1/line2")},
	{"missed-first-sweep sw1/line2", missesAFirstSweep, reseating("sw1/line2"), replacing("sw1/line2")},
	{"bad-fdb-top sw1/line2", startsWithABadTop, reseating("sw1/line2"), replacing("sw1/line2")},
	{"refused-joins sw1/line2", isRefusedJoins, reseating("sw1/line2"), replacing("sw1/line2")},
	{"board-failure sw1/line2", holds(func(r faultRoom) bool { return r.ActiveHosts() == smallRoomHosts-2 }), reseating("sw1/line2"), replacing("sw1/line2")},
	{"board-failure h25", holds(func(r faultRoom) bool { return r.ActiveHosts() == smallRoomHosts-1 }), cycling("h25"), replacing("h25")},
	{"psu-failure sw1/psu2", holds(func(r faultRoom) bool { return r.sensorIs("sw1/psu2/output", sensors.Failed) }), reseating("sw1/psu2"), replacing("sw1/psu2")},
	{"fan-stall sw1/sfu8/fan3", holds(func(r faultRoom) bool { return r.sensorIs("sw1/sfu8/fan3", sensors.Failed) }), reseating("sw1/sfu8"), replacing("sw1/sfu8")},
	{"sensor-failure sw1/line2", holds(func(r faultRoom) bool { return r.sensorIs("sw1/line2/temp", sensors.Failed) }), reseating("sw1/line2"), replacing("sw1/line2")},
	{"blocked-intake sw1", holds(func(r faultRoom) bool { return !r.sensorIs("sw1/line2/temp", sensors.OK) }), reseating("sw1/psu1"), func(r faultRoom) { r.do(lab.Clean{Target: "sw1"}) }},
	{"corrupt-eeprom sw1/line2", holds(func(r faultRoom) bool {
		return slices.ContainsFunc(r.AllChassis()[0].Alarms(), func(a chassis.Alarm) bool { return strings.Contains(a.Text, "EEPROM") })
	}), reseating("sw1/line2"), replacing("sw1/line2")},
	{"stuck-i2c sw1", holds(func(r faultRoom) bool { return r.AllChassis()[0].CheckBus() != nil }), reseating("sw1/line2"), cycling("sw1")},
	{"hung-smb sw1/smb1", holds(func(r faultRoom) bool { return r.Target("sw1/smb1").Slot.Role() == chassis.CardHung }), reseating("sw1/line2"), reseating("sw1/smb1")},
}

func TestEachFaultShowsAndEndsWithItsRepair(t *testing.T) {
	untested := labfault.Kinds()
	for _, test := range faultCases {
		untested = slices.DeleteFunc(untested, func(kind labfault.Kind) bool { return kind.Name == faultSpec(test.line).Kind })
		t.Run(test.line, func(t *testing.T) {
			r := newSmallFaultRoom(t)
			cured := func(how string) {
				r.pass(10 * time.Minute)
				expect(r.t, "the symptom "+how, r.shows(test.symptom), false)
				expect(r.t, "faults "+how, len(r.Faults()), 0)
				expect(r.t, "active hosts "+how, r.ActiveHosts(), smallRoomHosts)
				expect(r.t, "lost paths "+how, labtest.Unreachable(r.Lab), nil)
			}
			fault := r.add(test.line)
			expect(r.t, "the symptom", r.shows(test.symptom), true)
			r.Settle()
			fault.Clear()
			cured("after clearing")

			r.add(test.line)
			test.futile(r)
			r.Settle()
			expect(r.t, "the symptom after a futile repair", r.shows(test.symptom), true)
			expect(r.t, "faults after a futile repair", len(r.Faults()), 1)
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
		expect(r.t, model.Model+" is hot", hot(), true)
		r.do(lab.Clean{Target: "sw1"})
		r.pass(10 * time.Minute)
		expect(r.t, model.Model+" is hot after cleaning", hot(), false)
	}
}

func TestTheOnlySwitchDuplicatesAHost(t *testing.T) {
	for _, preset := range []string{"isr9024", "isr9024d-m"} {
		r := faultRoom{labtest.Preset(t, preset, lab.Options{}), t}
		fault := r.add("duplicate-guid sw1")
		r.pass(10 * time.Minute)
		expect(r.t, "the GUID", r.Target("sw1/chip1").Chip.Identity.NodeGUID, r.Target("h24").Chip.Identity.NodeGUID)
		expect(r.t, "all hosts are active", r.ActiveHosts() == 24, false)
		fault.Clear()
		r.pass(10 * time.Minute)
		expect(r.t, "active hosts after clearing", r.ActiveHosts(), 24)
	}
}

func TestTheSwitchLogsAnAgentThatIsSlowToAnswerOnce(t *testing.T) {
	for line, want := range map[string]string{
		"slow-agent h25":             `"h25 HCA-1" is slow to answer: 150ms`,
		"slow-agent sw1/line2/chip1": "sw1/line2/chip1 is slow to answer: 150ms",
		"lossy-agent h25":            `"h25 HCA-1" is slow to answer`,
		// The requests that wait for new routes are held up by no agent.
		"slow-training sw1/line1/chip1/1": "",
	} {
		t.Run(line, func(t *testing.T) {
			r := newSmallFaultRoom(t)
			r.add(line)
			r.AllChassis()[0].SM().Poll()
			r.Clock.RunFor(10 * time.Minute)
			var logged []string
			for _, e := range r.AllChassis()[0].Log().After(0) {
				if strings.Contains(e.Text, "slow to answer") {
					logged = append(logged, e.Text)
				}
			}
			if want == "" && len(logged) > 0 || want != "" && (len(logged) != 1 || !strings.Contains(logged[0], want)) {
				t.Errorf("logged %q, want %q", logged, want)
			}
		})
	}
}

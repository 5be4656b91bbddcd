package trial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// Sign is one thing that differs from the healthy lab.
type Sign struct {
	observe.Sign
	// InReach says that the tool has read its source.
	InReach bool `json:"in_reach"`
	// More is how many further signs the source has that the report leaves out.
	More int `json:"more,omitempty"`
}

// reading is what a lab showed, and at which virtual time.
type reading struct {
	observe.View
	at sim.Time
}

func (t *trial) read(wanted func(observe.Source) bool) (seen reading) {
	server := t.Lab.Server()
	t.onModel(func(l *lab.Lab) { seen = reading{t.reader.Read(server, wanted), l.Clock.Now()} })
	return seen
}

// around picks all that could show some cases: the fabric, and the cards of the chassis that they touch or that the tool asks.
// To read every card of a large fabric would take longer than the rest of the trial.
func (t *trial) around(cases ...*testCase) func(observe.Source) bool {
	near := map[string]bool{}
	for _, c := range cases {
		for _, name := range c.chassis {
			near[name] = true
		}
	}
	for source := range t.uses {
		near[source.At] = true
	}
	return func(source observe.Source) bool {
		return source.Interface == observe.MAD || source.Interface == observe.Sysfs || source.Interface == observe.SMLog || near[source.At]
	}
}

type controlKey struct {
	triggered bool
	at        sim.Time
}

// controlOf returns what a healthy lab shows that has gone through the same steps as a case but for the cause. It may rewind the lab.
func (t *trial) controlOf(c *testCase, seen reading) observe.View {
	key := controlKey{c.trigger != nil, seen.at}
	for source := range seen.View {
		if _, has := t.controls[key][source]; !has {
			delete(t.controls, key) // the tool has asked another card since
		}
	}
	if t.controls[key] == nil {
		t.restore()
		t.do(c.trigger...)
		var left time.Duration
		t.onModel(func(l *lab.Lab) { left = seen.at.Sub(l.Clock.Now()) })
		t.advance(max(left, 0))
		t.controls[key] = t.read(t.around(t.cases...)).View
	}
	return t.controls[key]
}

// condition is the state of the equipment itself, whatever its counters and logs remember.
type condition struct {
	fabric observe.View
	alarms []chassis.Alarm
}

func (t *trial) condition() (now condition) {
	now.fabric = t.read(func(source observe.Source) bool { return source == observe.SubnetMADs }).View
	t.onModel(func(l *lab.Lab) {
		for _, c := range l.AllChassis() {
			now.alarms = append(now.alarms, c.Alarms()...)
		}
	})
	return now
}

// since lists what has gone wrong. It is no fault that a new part has other GUIDs, or that another subnet manager is master.
func (now condition) since(healthy condition) []observe.Sign {
	signs := slices.DeleteFunc(now.fabric.Since(healthy.fabric), func(s observe.Sign) bool {
		return s.Surface != firmware.Ports && s.Surface != observe.AnswerSurface
	})
	for _, alarm := range now.alarms {
		if !slices.ContainsFunc(healthy.alarms, func(old chassis.Alarm) bool { return old.Source == alarm.Source && old.Text == alarm.Text }) {
			signs = append(signs, observe.Sign{Surface: firmware.Alarms, Name: alarm.Source, Is: alarm.Text})
		}
	}
	return signs
}

// signsPerSource is how many signs of one source a report has.
const signsPerSource = 3

// surfaces is the order in which a report tells signs: the plainest first.
var surfaces = []observe.Surface{
	firmware.Alarms, firmware.Ports, firmware.Counters, observe.AnswerSurface, observe.GUIDSurface, observe.TableSurface, observe.OIDSurface,
	firmware.Sensors, firmware.Parts, firmware.SM, firmware.Traps, firmware.Log, firmware.LEDs,
}

// digest keeps a few signs of each source. Those in the tool's reach come first, then those in an interface that it
// knows already, and among equals those at the target.
func digest(signs []observe.Sign, target string, uses observe.Uses) (kept []Sign) {
	known := map[chassis.Interface]bool{}
	for source := range uses {
		known[source.Interface] = true
	}
	last := func(is bool) int {
		if is {
			return 1
		}
		return 0
	}
	rank := func(s observe.Sign) []int {
		first, _, _ := strings.Cut(s.Name, " ")
		return []int{last(!uses.Reaches(s)), last(!known[s.Source.Interface]), last(s.IsEvent()), last(s.Is == ""), slices.Index(surfaces, s.Surface), last(!text.Within(first, target))}
	}
	slices.SortFunc(signs, func(a, b observe.Sign) int {
		if order := slices.Compare(rank(a), rank(b)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Source.String(), b.Source.String()), text.CompareNames(a.Name, b.Name), cmp.Compare(a.Is, b.Is), cmp.Compare(a.Was, b.Was))
	})
	counts, latest := map[observe.Source]int{}, map[observe.Source]int{}
	for _, sign := range signs {
		counts[sign.Source]++
		if counts[sign.Source] > signsPerSource {
			kept[latest[sign.Source]].More++
			continue
		}
		latest[sign.Source] = len(kept)
		kept = append(kept, Sign{Sign: sign, InReach: uses.Reaches(sign)})
	}
	return kept
}

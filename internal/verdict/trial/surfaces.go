package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Surface is a place where a tool could look.
type Surface string

// The surfaces.
const (
	PortSurface    Surface = "port"
	CounterSurface Surface = "counter"
	AnswerSurface  Surface = "answer"
	TableSurface   Surface = "table"
	SMSurface      Surface = "sm"
	TrapSurface    Surface = "trap"
	AlarmSurface   Surface = "alarm"
	SensorSurface  Surface = "sensor"
	OIDSurface     Surface = "oid"
	LEDSurface     Surface = "led"
	LogSurface     Surface = "log"
)

// surfaces is the order in which a report tells them.
var surfaces = []Surface{PortSurface, CounterSurface, AnswerSurface, TableSurface, SMSurface, TrapSurface, AlarmSurface, SensorSurface, OIDSurface, LEDSurface, LogSurface}

// Sign is one thing that differs from the healthy lab.
type Sign struct {
	Surface Surface `json:"surface"`
	Name    string  `json:"name"`
	// Was is empty for what has appeared, and Is for what has gone.
	Was string `json:"was,omitempty"`
	Is  string `json:"is,omitempty"`
	// More is how many further signs the surface has that the report leaves out.
	More int `json:"more,omitempty"`
}

func (s Sign) String() string {
	if s.Was == "" {
		return s.Name + ": " + s.Is
	}
	return fmt.Sprintf("%s: %s, was %s", s.Name, cmp.Or(s.Is, "gone"), s.Was)
}

type place struct {
	surface Surface
	name    string
}

// view is what the surfaces show at one moment. It leaves out what changes in a healthy lab, such as temperatures.
type view map[place]string

// look reads what can be seen without sending anything. It has the journal after an event.
func look(l *lab.Lab, after uint64) view {
	v := view{}
	for t := range l.Targets(chassis.SocketItem, chassis.PinItem) {
		state := t.Port.State().String()
		if t.Port.State() != mad.PortDown {
			state += " " + t.Port.Width().String() + " " + t.Port.Speed().String()
		}
		v[place{PortSurface, t.Name}] = state
		for counter := range mad.XmitData {
			if count := t.Chip.Counter(t.Port, counter); count > 0 {
				v[place{CounterSurface, t.Name + " " + counter.String()}] = strconv.FormatUint(count, 10)
			}
		}
	}
	for t := range l.Targets(chassis.ChipItem) {
		// A right value follows the number of LIDs, and so is no sign of anything.
		if top := t.Chip.Node().LinearTop(); top > mad.LastUnicastLID {
			v[place{TableSurface, t.Name + " LinearFDBTop"}] = fmt.Sprintf("%#x", uint16(top))
		}
	}
	for _, c := range l.AllChassis() {
		for _, led := range c.LEDs() {
			v[place{LEDSurface, led.Name}] = string(led.State)
		}
		for _, sensor := range c.Sensors() {
			v[place{SensorSurface, sensor.Name}] = string(sensor.State)
		}
		for _, alarm := range c.Alarms() {
			v[place{AlarmSurface, alarm.Source}] = alarm.Text
		}
		if manager := c.SM(); manager != nil {
			v[place{SMSurface, c.Name()}] = manager.Status().State.String()
		}
	}
	for _, e := range l.Journal.After(after) {
		switch {
		case e.Kind == event.Trap:
			v[place{TrapSurface, e.Source}] = e.Text
		case e.Kind != event.Fault && e.Kind != event.Action && e.Severity.AtLeast(event.Warning):
			v[place{LogSurface, e.Source}] = e.Text
		}
	}
	return v
}

// since lists what differs from an earlier view, on some surfaces or on all.
func (v view) since(earlier view, only ...Surface) (signs []Sign) {
	note := func(at place) {
		if len(only) == 0 || slices.Contains(only, at.surface) {
			signs = append(signs, Sign{Surface: at.surface, Name: at.name, Was: earlier[at], Is: v[at]})
		}
	}
	for at, value := range v {
		if earlier[at] != value {
			note(at)
		}
	}
	for at := range maps.Keys(earlier) {
		if _, stays := v[at]; !stays {
			note(at)
		}
	}
	return signs
}

// signsPerSurface is how many signs of one surface a report has.
const signsPerSurface = 3

// digest orders signs and keeps a few of each surface, those at the target first.
func digest(signs []Sign, target string) (kept []Sign) {
	away := func(s Sign) int {
		if first, _, _ := strings.Cut(s.Name, " "); text.Within(first, target) {
			return 0
		}
		return 1
	}
	for _, surface := range surfaces {
		own := slices.DeleteFunc(slices.Clone(signs), func(s Sign) bool { return s.Surface != surface })
		slices.SortFunc(own, func(a, b Sign) int { return cmp.Or(away(a)-away(b), text.CompareNames(a.Name, b.Name)) })
		if len(own) > signsPerSurface {
			own[signsPerSurface-1].More = len(own) - signsPerSurface
			own = own[:signsPerSurface]
		}
		kept = append(kept, own...)
	}
	return kept
}

package rig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

const maxWatches = 256

// output is something that a rig is told of, such as "led sw1/line3/power", and its value.
type output struct{ kind, name, value string }

// watched is an output, or all the outputs of a chassis, part, port or host.
type watched struct {
	name    string
	chassis *chassis.Chassis
	// slot narrows the search, if it is set.
	slot *chassis.Slot
	host *lab.Host
	// readings makes it a watch of sensors, and not of LEDs, fans and power.
	readings bool
}

// readingKind is the kind of output that only a watch of readings has.
const readingKind = "reading"

func (w watched) includes(other watched) bool {
	return w.readings == other.readings && w.covers(other.name)
}

func (w watched) covers(name string) bool { return text.Within(name, w.name) }

// addNearby appends the outputs of the whole host, slot or chassis.
func (w watched) addNearby(all []output) []output {
	addLEDs := func(leds []boards.LED) {
		for _, led := range leds {
			all = append(all, output{"led", led.Name, string(led.State)})
		}
	}
	if w.readings {
		for _, sensor := range w.chassis.Sensors() {
			all = append(all, output{readingKind, sensor.Name, describe(sensor)})
		}
		return all
	}
	if w.host != nil {
		addLEDs(w.host.LEDs())
		return append(all, output{"power", w.host.Name, string(boards.LitIf(w.host.Powered()))})
	}
	for _, slot := range w.chassis.Slots() {
		if w.slot != nil && slot != w.slot && slot.Parent() != w.slot {
			continue
		}
		all = append(all, output{"power", slot.Name(), string(boards.LitIf(slot.Part() != nil && slot.Part().Powered()))})
		addLEDs(slot.LEDs())
		if slot.Part() == nil || len(slot.Part().Fans) == 0 {
			continue
		}
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.RPM {
				all = append(all, output{"fan", sensor.Name, strconv.Itoa(int(sensor.Value))})
			}
		}
	}
	return all
}

func (s *session) watch(args []string) (string, error) {
	return "", s.addWatch(args[0], false, "LED, fan or part", lab.ChassisItem, lab.HostItem)
}

func (s *session) watchReadings(args []string) (string, error) {
	return "", s.addWatch(args[0], true, "sensor, or part with one,", lab.ChassisItem)
}

// locate finds what a name's outputs belong to.
func (l *Link) locate(name string, readings bool, owners ...chassis.ItemKind) (watched, error) {
	owner, _, _ := strings.Cut(name, "/")
	target, err := l.lab.Resolve(owner, owners...)
	if err != nil {
		return watched{}, err
	}
	w := watched{name: target.Name + strings.ToLower(name[len(owner):]), chassis: target.Chassis, host: target.Host, readings: readings}
	if w.chassis != nil {
		slotName, _, _ := strings.Cut(strings.TrimPrefix(w.name, target.Name+"/"), "/")
		w.slot = w.chassis.Slot(slotName)
	}
	return w, nil
}

func (s *session) addWatch(name string, readings bool, what string, owners ...chassis.ItemKind) error {
	w, err := s.locate(name, readings, owners...)
	if err != nil {
		return err
	}
	var names []string
	for _, o := range w.addNearby(nil) {
		names = append(names, o.name)
	}
	// What is in an empty slot cannot be checked, and may come later.
	if !slices.ContainsFunc(names, w.covers) && (w.slot == nil || w.slot.Part() != nil) {
		return suggest.Unknown(what, name, slices.Values(names))
	}
	// No two watches overlap, so a sample holds each output once.
	if !slices.ContainsFunc(s.watches, func(wider watched) bool { return wider.includes(w) }) {
		s.watches = slices.DeleteFunc(s.watches, w.includes)
		if len(s.watches) == maxWatches {
			return fmt.Errorf("a rig can watch %d names; watch whole parts instead", maxWatches)
		}
		s.watches = append(s.watches, w)
	}
	// Watching again tells all again, for a rig that has lost its memory.
	s.told = slices.DeleteFunc(s.told, func(o output) bool { return (o.kind == readingKind) == readings && w.covers(o.name) })
	return nil
}

func (s *session) unwatch([]string) (string, error) {
	s.watches, s.told, s.out.waiting, s.out.values = nil, nil, nil, nil
	return "", nil
}

// sample reads the watched outputs, on the model's goroutine.
func (s *session) sample() []output {
	now := s.spare[:0]
	for _, w := range s.watches {
		before := len(now)
		now = w.addNearby(now)
		now = now[:before+len(slices.DeleteFunc(now[before:], func(o output) bool { return !w.covers(o.name) }))]
	}
	return now
}

// news returns the outputs that differ from what the rig was last told.
func (s *session) news(now []output) (changed []output) {
	before := s.told
	s.told, s.spare = now, before
	if slices.Equal(before, now) {
		return nil
	}
	told := map[output]string{}
	for _, o := range before {
		told[o.key()] = o.value
	}
	for _, o := range now {
		if told[o.key()] != o.value {
			changed = append(changed, o)
		}
		delete(told, o.key())
	}
	for _, o := range before {
		if _, pulled := told[o.key()]; pulled && o != o.atRest() {
			changed = append(changed, o.atRest())
		}
	}
	return changed
}

// key is an output without its value.
func (o output) key() output { return output{kind: o.kind, name: o.name} }

// atRest is an output once its part has been pulled: dark and still.
func (o output) atRest() output {
	switch o.kind {
	case "fan":
		o.value = "0"
	case readingKind:
		o.value = "0 " + strings.Fields(o.value)[1] + " " + string(sensors.Off)
	default:
		o.value = "off"
	}
	return o
}

package web

import (
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// maxEvents is how many of the matching events the page gets.
const maxEvents = 1000

// eventPage is the end of what a filter leaves of the whole journal.
type eventPage struct {
	Events  []event.Event `json:"events"`
	Matched int           `json:"matched"`
	Kept    int           `json:"kept" doc:"How many events the journal holds"`
}

type eventFilter struct {
	Filter string `query:"filter"`
}

func (p *Panel) events(in eventFilter, concealed bool) (eventPage, error) {
	all, wanted := p.visibleEvents(concealed), strings.ToLower(in.Filter)
	kept := len(all)
	if wanted != "" {
		all = slices.DeleteFunc(all, func(e event.Event) bool {
			line := e.Time.Format(time.TimeOnly) + " " + string(e.Severity) + " " + e.Source + ": " + e.Text
			return !strings.Contains(strings.ToLower(line), wanted)
		})
	}
	return eventPage{all[max(len(all)-maxEvents, 0):], len(all), kept}, nil
}

// visibleEvents is the journal, or during an exercise only what was done by hand.
func (p *Panel) visibleEvents(concealed bool) []event.Event {
	all := p.Lab.Journal.After(0)
	if concealed {
		return slices.DeleteFunc(all, func(e event.Event) bool { return e.Kind != event.Action })
	}
	return all
}

const (
	// markWidth is the time that one mark covers in a chart of an hour. Joining what it would hide also bounds their number.
	markWidth    = 30 * time.Second
	maxMarkLines = 12
)

// happening is one mark in the charts: the actions, or else the alarms, of a short time.
type happening struct {
	Time  time.Time `json:"time"`
	Alarm bool      `json:"alarm"`
	Lines []string  `json:"lines"`
	More  int       `json:"more" doc:"How many lines are left out"`
}

// happenings returns the chassis's alarms and the actions that can bear on its readings, so that no flood of others displaces them.
func (p *Panel) happenings(c *chassis.Chassis, since time.Time, concealed bool) []happening {
	marks, newest := []happening{}, map[event.Kind]int{}
	for _, e := range p.visibleEvents(concealed) {
		if e.Time.Before(since) || e.Kind != event.Action && e.Kind != event.AlarmRaised || !p.bearsOn(c, e) {
			continue
		}
		index, exists := newest[e.Kind]
		if !exists || e.Time.Sub(marks[index].Time) >= markWidth {
			index, newest[e.Kind] = len(marks), len(marks)
			marks = append(marks, happening{Time: e.Time, Alarm: e.Kind == event.AlarmRaised})
		}
		mark := &marks[index]
		if len(mark.Lines) < maxMarkLines {
			mark.Lines = append(mark.Lines, e.Time.Format(time.TimeOnly)+" "+e.Source+": "+e.Text)
		} else {
			mark.More++
		}
	}
	return marks
}

// bearsOn is true for what happens in the chassis, to its blades, and to the whole room.
func (p *Panel) bearsOn(c *chassis.Chassis, e event.Event) bool {
	if text.Within(e.Source, c.Name()) {
		return true
	}
	first, _, _ := strings.Cut(e.Source, "/")
	if host := p.Lab.HostNamed(first); host != nil {
		return host.Bay() != nil && host.Bay().Chassis() == c
	}
	return e.Source == "room"
}

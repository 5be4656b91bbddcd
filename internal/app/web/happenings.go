package web

import (
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
)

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

package web

import (
	"slices"
	"strings"
	"time"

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

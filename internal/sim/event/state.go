package event

import (
	"time"

	"github.com/isrsim/isrsim/internal/sim/state"
)

// Persist holds the log's events, whose times are in one zone.
func (l *Log) Persist(a *state.Archive, name string, zone *time.Location) {
	persistEvent := func(e *Event) {
		state.Int(a, "sequence", &e.Sequence)
		state.Date(a, "time", &e.Time, zone)
		state.OneOf(a, "severity", &e.Severity, Info, Warning, Critical)
		state.String(a, "kind", &e.Kind)
		state.String(a, "source", &e.Source)
		state.String(a, "text", &e.Text)
	}
	a.Group(name, func() {
		state.Int(a, "last", &l.last)
		state.List(a, "logins", &l.logins, l.capacity, persistEvent)
		state.List(a, "events", &l.others, l.capacity, persistEvent)
	})
}

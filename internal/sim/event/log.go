package event

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/sim"
)

// loginShare divides the capacity: a full log drops logins first, down to this part
// of it. A poller that logs in all day thus pushes out little but its own entries.
const loginShare = 8

// Log keeps the newest events, up to a fixed number.
type Log struct {
	// Added tells of each new event.
	Added sim.Signal[Event]

	capacity int
	// Each is in order of sequence.
	logins, others []Event
	last           uint64
}

// NewLog returns an empty log.
func NewLog(capacity int) *Log { return &Log{capacity: capacity} }

// Add numbers the event and records it, in place of an old one if the log is full.
func (l *Log) Add(e Event) {
	l.last++
	e.Sequence = l.last
	if e.Kind == Login {
		l.logins = append(l.logins, e)
	} else {
		l.others = append(l.others, e)
	}
	switch {
	case len(l.logins)+len(l.others) <= l.capacity:
	case len(l.logins) > max(1, l.capacity/loginShare), len(l.logins) > 0 && l.logins[0].Sequence < l.others[0].Sequence:
		l.logins = l.logins[1:]
	default:
		l.others = l.others[1:]
	}
	l.Added.Emit(e)
}

// Restore adds saved events under the numbers that they had, as far as those rise.
func (l *Log) Restore(saved []Event) {
	for _, e := range saved {
		l.last = max(l.last+1, e.Sequence) - 1
		l.Add(e)
	}
}

// Thin returns those of some events that a log of this capacity would keep.
func Thin(events []Event, capacity int) []Event {
	l := NewLog(capacity)
	l.Restore(events)
	return l.After(0)
}

// Clear forgets every event, and numbers the next one 1.
func (l *Log) Clear() { l.logins, l.others, l.last = nil, nil, 0 }

// Last returns the number of the newest event, or 0.
func (l *Log) Last() uint64 { return l.last }

// After returns a copy of the kept events whose number is above sequence.
func (l *Log) After(sequence uint64) []Event {
	logins, others := after(l.logins, sequence), after(l.others, sequence)
	events := make([]Event, 0, len(logins)+len(others))
	for _, login := range logins {
		later := after(others, login.Sequence)
		events = append(append(events, others[:len(others)-len(later)]...), login)
		others = later
	}
	return append(events, others...)
}

func after(events []Event, sequence uint64) []Event {
	index, found := slices.BinarySearchFunc(events, sequence, func(e Event, n uint64) int { return cmp.Compare(e.Sequence, n) })
	if found {
		index++
	}
	return events[index:]
}

package event

import "github.com/isrsim/isrsim/internal/sim"

// Log keeps the newest events, up to a fixed number.
type Log struct {
	// Added tells of each new event.
	Added sim.Signal[Event]

	capacity int
	ring     []Event
	last     uint64
}

// NewLog returns an empty log.
func NewLog(capacity int) *Log { return &Log{capacity: capacity} }

// Add numbers the event and records it, in place of the oldest if the log is full.
func (l *Log) Add(e Event) {
	e.Sequence = l.last + 1
	if len(l.ring) < l.capacity {
		l.ring = append(l.ring, e)
	} else {
		l.ring[l.last%uint64(l.capacity)] = e
	}
	l.last++
	l.Added.Emit(e)
}

// Clear forgets every event, and numbers the next one 1.
func (l *Log) Clear() { l.ring, l.last = nil, 0 }

// Last returns the number of the newest event, or 0.
func (l *Log) Last() uint64 { return l.last }

// After returns a copy of the kept events whose number is above sequence.
func (l *Log) After(sequence uint64) []Event {
	first := min(max(sequence, l.last-uint64(len(l.ring))), l.last)
	events := make([]Event, 0, l.last-first)
	for n := first; n < l.last; n++ {
		events = append(events, l.ring[n%uint64(l.capacity)])
	}
	return events
}

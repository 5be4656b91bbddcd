package rig

import (
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
)

const (
	maxBurstBytes = 1 << 16
	maxPause      = time.Second
	// maxUnsentBytes is how much of the answers may wait before the rig's requests have to.
	maxUnsentBytes = 1024
)

// outgoing is what a rig has yet to be sent. Answers go ahead of outputs, and an output that waits is kept up to date.
type outgoing struct {
	// burst is how many bytes may go at once, or 0 for all; pause is the least time between two bursts.
	burst int
	pause time.Duration
	next  time.Time

	// unsent is whole lines, of which the first may have begun to leave.
	unsent []byte
	// waiting is outputs without their values, in order, and values has the latest of each.
	waiting []output
	values  map[output]string
}

func (s *session) pace(args []string) (string, error) {
	burst, err := parseNumber(args[0], 0, maxBurstBytes)
	if err != nil {
		return "", err
	}
	milliseconds, err := parseNumber(args[1], 0, float64(maxPause.Milliseconds()))
	if err == nil {
		s.out.burst, s.out.pause = int(math.Ceil(burst)), time.Duration(milliseconds*float64(time.Millisecond))
	}
	return "", err
}

func (q *outgoing) say(line string) { q.unsent = append(q.unsent, text.Printable(line)+"\n"...) }

func (q *outgoing) tell(outputs []output) {
	if q.values == nil {
		q.values = map[output]string{}
	}
	for _, o := range outputs {
		key := o.key()
		if _, waits := q.values[key]; !waits {
			q.waiting = append(q.waiting, key)
		}
		q.values[key] = o.value
	}
}

func (q *outgoing) isEmpty() bool { return len(q.unsent)+len(q.waiting) == 0 }

// take returns the bytes that may be sent now.
func (q *outgoing) take(now time.Time) []byte {
	if q.isEmpty() || q.burst > 0 && now.Before(q.next) {
		return nil
	}
	for len(q.waiting) > 0 && (q.burst == 0 || len(q.unsent) < q.burst) {
		key := q.waiting[0]
		q.say(key.kind + " " + key.name + " " + q.values[key])
		q.waiting = q.waiting[1:]
		delete(q.values, key)
	}
	count := len(q.unsent)
	if q.burst > 0 {
		count = min(count, q.burst)
	}
	taken := slices.Clip(q.unsent[:count])
	q.unsent, q.next = q.unsent[count:], now.Add(q.pause)
	return taken
}

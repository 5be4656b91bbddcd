package record

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Digests may take one part in digestShare of the wall time, and save up for a burst over digestWindow.
// Inputs that come faster than that go without one.
const (
	digestShare  = 50
	digestWindow = time.Second
)

// The remarks that only a recording makes.
const (
	// openedKind is where a process took the lab over. Its value is that program's release.
	openedKind input.Kind = "opened"
	// dismissKind has the steps whose refusal the user has seen and accepts.
	dismissKind input.Kind = "dismiss"
)

// standing is what the steps so far add up to, beside the model's state.
type standing struct {
	// Ready says that the lab has been handed over, and Pace how its clock ran last.
	Ready bool   `json:"ready,omitempty"`
	Pace  string `json:"pace,omitempty"`
	// Release is that of the program which took the last step, or "" if the recording does not say.
	Release string `json:"release,omitempty"`
	// Events is the running sum of a digest.
	Events  sum       `json:"events,omitempty"`
	Refused []Refusal `json:"refused,omitempty"`
}

// Refusal is a recorded input that the lab did not take when it was replayed.
type Refusal struct {
	Step int    `json:"step"`
	Text string `json:"text"`
	Why  string `json:"why"`
	// DealtWith says that the user has done the same again, or has accepted the loss.
	DealtWith bool `json:"dealt_with,omitempty"`
}

// Recorder writes down what comes through a lab's door. It belongs to the model's goroutine.
type Recorder struct {
	*digester
	recording *Recording
	release   string
	standing  standing
	// nextDigest is the wall time before which only an entry that is there for its digest gets one.
	nextDigest time.Time
}

// NewRecorder is called before the lab's clock has run. The caller gives it to the door, after any replay.
// release names the present program.
func NewRecorder(l *lab.Lab, recording *Recording, release string) *Recorder {
	return &Recorder{digester: newDigester(l), recording: recording, release: release, standing: standing{Release: release}}
}

// Record returns when the entry would outlast the process. A host program's channel is opened and closed with its MADs.
func (r *Recorder) Record(in input.Entry) {
	e := r.recording.key.store(in)
	if in.Kind == hostport.Kind {
		r.recording.gather(Item{Time: in.Time, Entry: e})
		return
	}
	began := time.Now()
	if in.Kind == input.Digest || in.Text != "" && !began.Before(r.nextDigest) {
		e.State = r.Take()
		if earliest := began.Add(-digestWindow); r.nextDigest.Before(earliest) {
			r.nextDigest = earliest
		}
		r.nextDigest = r.nextDigest.Add(digestShare * time.Since(began))
	}
	r.follow(in)
	r.recording.addEntry(e)
}

// follow keeps the standing up to date with an input that the lab has taken.
func (r *Recorder) follow(in input.Entry) {
	s := &r.standing
	var dismissed []int
	// A value that cannot be read leaves things as they were.
	switch in.Kind {
	case input.Ready:
		s.Ready = true
	case input.Pace:
		_ = json.Unmarshal(in.Value, &s.Pace)
	case openedKind:
		_ = json.Unmarshal(in.Value, &s.Release)
	case dismissKind:
		_ = json.Unmarshal(in.Value, &dismissed)
	}
	for index, refusal := range s.Refused {
		isRepeated := in.Action && !in.Fails && in.Text == refusal.Text
		s.Refused[index].DealtWith = refusal.DealtWith || isRepeated || slices.Contains(dismissed, refusal.Step)
	}
}

// RecordPacket returns when the packet would outlast the process only for an urgent one.
func (r *Recorder) RecordPacket(at time.Duration, packet []byte, urgent bool) {
	r.recording.gather(Item{Time: at, Packet: packet})
	if urgent {
		r.recording.Flush()
	}
}

// RecordTime does so always.
func (r *Recorder) RecordTime(at time.Duration) {
	r.recording.gather(Item{Time: at})
	r.recording.Flush()
}

// IsReady reports whether the lab has been handed over, and Pace how its clock ran last.
func (r *Recorder) IsReady() bool { return r.standing.Ready }
func (r *Recorder) Pace() string  { return r.standing.Pace }

// Refused lists the inputs that a replay could not give the lab, in this process or an earlier one.
func (r *Recorder) Refused() []Refusal { return slices.Clone(r.standing.Refused) }

// Dismiss accepts the loss of all inputs that have been refused so far, and returns how many were still open.
func (r *Recorder) Dismiss(source input.Source) int {
	var steps []int
	for _, refusal := range r.standing.Refused {
		if !refusal.DealtWith {
			steps = append(steps, refusal.Step)
		}
	}
	if steps != nil {
		input.Remark(r.lab.Clock.Door, source, dismissKind, "history --dismiss", steps)
	}
	return len(steps)
}

// Checkpoint makes one of the lab's present state and flash, for Recording.AddCheckpoint.
func (r *Recorder) Checkpoint(state []byte, stored flash.Files) *Checkpoint {
	r.recording.gather(Item{Time: r.lab.Clock.Elapsed()})
	c := &Checkpoint{At: r.recording.End(), State: state, Flash: stored, standing: r.standing}
	c.standing.Events, c.standing.Refused = r.events, r.Refused()
	return c
}

package record

import (
	"time"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Digests may take one part in digestShare of the wall time, and save up for a burst over digestWindow.
// Inputs that come faster than that go without one.
const (
	digestShare  = 20
	digestWindow = 4 * time.Second
)

// Recorder writes down what comes through a lab's door. It belongs to the world.
type Recorder struct {
	*Digester
	writer *Writer
	key    Key
	// nextDigest is the wall time before which only a checkpoint gets a digest.
	nextDigest time.Time
}

// NewRecorder starts a lab's recording, before its clock has run. The caller gives it to the door, after any replay.
func NewRecorder(l *lab.Lab, origin Origin, writer *Writer, key Key) *Recorder {
	writer.addFirst(func() *Entry { return key.store(origin.entry()) })
	return &Recorder{Digester: NewDigester(l), writer: writer, key: key}
}

// Record returns when the entry would outlast the process.
func (r *Recorder) Record(in input.Entry) {
	e := r.key.store(in)
	if began := time.Now(); in.Kind == input.Checkpoint || in.Text != "" && !began.Before(r.nextDigest) {
		e.State = r.Take()
		if earliest := began.Add(-digestWindow); r.nextDigest.Before(earliest) {
			r.nextDigest = earliest
		}
		r.nextDigest = r.nextDigest.Add(digestShare * time.Since(began))
	}
	r.writer.Add(Item{Time: in.Time, Entry: e})
	r.writer.Flush()
}

// RecordPacket does so only for an urgent one.
func (r *Recorder) RecordPacket(at time.Duration, packet []byte, urgent bool) {
	r.writer.Add(Item{Time: at, Packet: packet})
	if urgent {
		r.writer.Flush()
	}
}

// RecordTime does so always.
func (r *Recorder) RecordTime(at time.Duration) {
	r.writer.Add(Item{Time: at})
	r.writer.Flush()
}

// Package input is the one door by which anything from outside changes the model. Each input is a
// typed value. The door applies it, and tells of it with its virtual time, so that it can be applied again.
package input

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Source says who or what gave an input.
type Source string

// The sources. A login's is the way that it came in, such as ssh or serial.
const (
	Command  Source = "command"
	API      Source = "api"
	Panel    Source = "panel"
	Script   Source = "script"
	Exercise Source = "exercise"
	Rig      Source = "rig"
	Host     Source = "host"
	Test     Source = "test"
	// Lab is the program itself.
	Lab Source = "lab"
)

// Note is what an input's handler has to say about it, once it is applied.
type Note struct {
	// Unchanged leaves the input out of the record, since it has changed nothing.
	Unchanged bool `json:"-"`
	// Text is the input's line in the history. One without is not listed.
	Text string `json:"text,omitempty"`
	// Action marks what somebody did on purpose, and can undo.
	Action bool `json:"action,omitempty"`
	// Lasting marks what a rewind does not take back, such as a hint that has been read.
	Lasting bool `json:"lasting,omitempty"`
	// Command is the arguments of the isrsim command that does the same, if there is one.
	Command []string `json:"command,omitempty"`
	// TakesTime says that this command lets virtual time pass.
	TakesTime bool `json:"takes_time,omitempty"`
	// Fails says that it ended with an error although it changed something.
	Fails bool `json:"fails,omitempty"`
	// Public, if set, is the value without its passwords. The value itself is then kept only in encrypted form.
	Public json.RawMessage `json:"-"`
}

// Conceal sets what may be kept in the clear of an input that holds a password.
func Conceal[V any](note *Note, public V) { note.Public = encode(public) }

// Entry is an input as it is recorded.
type Entry struct {
	// Time counts from the start of the lab.
	Time   time.Duration `json:"-"`
	Source Source        `json:"source,omitempty"`
	Kind   Kind          `json:"kind"`
	// Scope tells apart the handlers of one kind, as a chassis's name does.
	Scope string `json:"scope,omitempty"`
	// IsRemark marks an entry that is only kept, such as a snapshot's name, and has no handler.
	IsRemark bool `json:"remark,omitempty"`
	// Settled says that no work was under way when it came.
	Settled bool `json:"settled,omitempty"`
	Note
	Value json.RawMessage `json:"value,omitempty"`
}

// Kind names a type of input. Recordings hold these names, so none may change.
type Kind string

// Clock is the virtual time that the door stands in.
type Clock interface {
	Elapsed() time.Duration
	// RunFor(0) lets happen all that is due now.
	RunFor(time.Duration)
	Settled() bool
}

// Recorder is told of each input after it has had its immediate effects.
type Recorder interface {
	Record(Entry)
	// RecordPacket takes a packet, which it must copy. One that is urgent changes more than counters.
	RecordPacket(at time.Duration, packet []byte, urgent bool)
	// RecordTime tells how far the clock has come.
	RecordTime(time.Duration)
}

// Door belongs to the model's goroutine, and is never entered from a timer or from within another input.
type Door struct {
	// Recorder may be nil.
	Recorder Recorder
	// Coming, unless nil, is told of each input other than a packet, before anything has changed.
	Coming func(Source, Kind)
	// Acted, unless nil, is told of each action that somebody took on purpose, right after its immediate effects.
	Acted func()
	// KeepsReads has the history list the commands that only read, as an exercise's debrief needs.
	KeepsReads bool

	clock    Clock
	handlers map[handlerKey]func(Entry) error
	packets  func([]byte) error
	taken    uint64
}

type handlerKey struct {
	kind  Kind
	scope string
}

// NewDoor returns a door without handlers.
func NewDoor(clock Clock) *Door {
	return &Door{clock: clock, handlers: map[handlerKey]func(Entry) error{}}
}

func encode[V any](value V) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("an input of type %T cannot be recorded: %w", value, err))
	}
	return encoded
}

// Handle adds a type of input, and returns the function that submits one. Replay calls the same apply.
func Handle[V, Result any](d *Door, kind Kind, scope string, apply func(V, *Note) Result) (submit func(Source, V) Result) {
	return HandleAs(d, kind, scope, func(data json.RawMessage) (value V, err error) {
		err = json.Unmarshal(data, &value)
		return value, err
	}, apply)
}

// HandleAs is Handle for a type that JSON alone cannot rebuild, such as an interface.
func HandleAs[V, Result any](d *Door, kind Kind, scope string, decode func(json.RawMessage) (V, error), apply func(V, *Note) Result) func(Source, V) Result {
	enter := func(source Source, value V) (result Result, note Note) {
		if d.Coming != nil {
			d.Coming(source, kind)
		}
		settled := d.clock.Settled()
		result = apply(value, &note)
		if note.Unchanged {
			return result, note
		}
		d.taken++
		note.Fails = note.Fails || errorIn(result) != nil
		if note.Action && d.Acted != nil {
			d.Acted()
		}
		// So that the next input meets the same model, however soon it comes.
		d.clock.RunFor(0)
		if d.Recorder != nil {
			d.Recorder.Record(Entry{Time: d.clock.Elapsed(), Source: source, Kind: kind, Scope: scope, Settled: settled, Note: note, Value: encode(value)})
		}
		return result, note
	}
	d.handlers[handlerKey{kind, scope}] = func(e Entry) error {
		value, err := decode(e.Value)
		if err != nil {
			return err
		}
		result, note := enter(e.Source, value)
		err = errorIn(result)
		switch {
		case err != nil && note.Unchanged:
			return RefusedError{err}
		case e.Fails || e.Text == "":
			return nil
		}
		return err
	}
	return func(source Source, value V) Result {
		result, _ := enter(source, value)
		return result
	}
}

// Outcome is a handler's result that holds more than an error.
type Outcome interface{ Failure() error }

func errorIn[Result any](result Result) error {
	switch result := any(result).(type) {
	case error:
		return result
	case Outcome:
		return result.Failure()
	}
	return nil
}

// RefusedError is from a replayed input that has changed nothing, and so can be given again.
type RefusedError struct{ error }

// Taken counts the inputs that have changed something.
func (d *Door) Taken() uint64 { return d.taken }

// HandlePackets is Handle for the one type of input that comes by the million, and so is only bytes.
// apply may change the packet.
func (d *Door) HandlePackets(isUrgent func([]byte) bool, apply func([]byte) error) (submit func(packet []byte)) {
	d.packets = func(packet []byte) error {
		urgent := isUrgent(packet)
		d.taken++
		if d.Recorder != nil {
			d.Recorder.RecordPacket(d.clock.Elapsed(), packet, urgent)
		}
		if urgent && d.Acted != nil {
			d.Acted()
		}
		err := apply(packet)
		d.clock.RunFor(0)
		return err
	}
	return func(packet []byte) { _ = d.packets(packet) } // only a damaged recording has packets that cannot be sent
}

// Remark records something that changes nothing in the model. text, unless empty, is its line in the history.
func Remark[V any](d *Door, source Source, kind Kind, text string, value V) {
	if d.Recorder != nil {
		d.Recorder.Record(Entry{Time: d.clock.Elapsed(), Source: source, Kind: kind, IsRemark: true, Note: Note{Text: text}, Value: encode(value)})
	}
}

// Read notes a command that has only read, if the door keeps those.
func (d *Door) Read(source Source, command string) {
	if d.KeepsReads {
		Remark(d, source, "read", command, struct{}{})
	}
}

// The kinds of remark.
const (
	// Ready is the moment at which the lab was handed over. Nothing before it is listed or can be undone.
	Ready Kind = "ready"
	// Snapshot has a name as its value, and Pace how the clock runs from then on.
	Snapshot Kind = "snapshot"
	Pace     Kind = "clock"
	// Digest is there only for the checksums of the lab that go with it.
	Digest Kind = "checkpoint"
)

// TimePassed records how far the clock has come.
func (d *Door) TimePassed() {
	if d.Recorder != nil {
		d.Recorder.RecordTime(d.clock.Elapsed())
	}
}

// Replay applies a recorded input at the present time. It fails if the outcome is worse than the recorded one.
func (d *Door) Replay(e Entry) error {
	handler := d.handlers[handlerKey{e.Kind, e.Scope}]
	if handler == nil {
		return fmt.Errorf("this lab takes no input of the kind %.80q", strings.TrimSpace(string(e.Kind)+" "+e.Scope))
	}
	return handler(e)
}

// ReplayPacket does the same for a packet, which it may change.
func (d *Door) ReplayPacket(packet []byte) error { return d.packets(packet) }

type sourceKey struct{}

// WithSource returns a context under which inputs have that source.
func WithSource(ctx context.Context, source Source) context.Context {
	return context.WithValue(ctx, sourceKey{}, source)
}

// SourceOf returns the source that a context has been given, or "".
func SourceOf(ctx context.Context) Source {
	source, _ := ctx.Value(sourceKey{}).(Source)
	return source
}

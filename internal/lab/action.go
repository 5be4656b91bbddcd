package lab

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Action is something that somebody does to a lab, as a value. Its type is a struct whose
// fields say what they are by their tags:
//
//	json    the field's name in the control API and in recordings
//	arg     its place in the usage line, such as PART or [MODEL]; without one it is a flag
//	kinds   makes it a target: a name, range, GUID or LID of one of these kinds of thing
//	model   makes it the name of a model of part
//	enum    the words that it can be
//	doc     its help
type Action interface {
	// apply does it for single names. It is refused and changes nothing, or it is done.
	apply(*Lab) (Result, error)
}

// Result is what an action did.
type Result struct {
	// Lines has a line for each target.
	Lines []string
	// Faults and Flows are those that it began or ended.
	Faults []FaultStatus
	Flows  []FlowStatus
	// Updates are those that it started. They belong to the model's goroutine.
	Updates []*chassis.Update

	// unchanged says that the lab was already as asked, which leaves nothing to record or undo.
	unchanged bool
}

// Message returns the lines as one text.
func (r Result) Message() string { return strings.Join(r.Lines, "\n") }

func said(line string, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	return Result{Lines: []string{line}}, nil
}

// InvalidError refuses an action that could never be right, whatever the lab's state.
type InvalidError struct{ error }

// IsInvalid reports whether an error is about input that could never be right.
func IsInvalid(err error) bool {
	_, never := errors.AsType[InvalidError](err)
	_, setting := errors.AsType[*param.SettingError](err)
	return never || setting
}

// These are what an action may have beside apply.
type (
	// withTargetKinds is an action whose kinds of target depend on its other fields.
	withTargetKinds interface {
		targetKinds() ([]chassis.ItemKind, error)
	}
	// withOwnCommand is one whose command is not just its fields in order.
	withOwnCommand interface{ command() []string }
	// withDuration is one that takes virtual time.
	withDuration interface{ duration() time.Duration }
	// withFile is one that carries a file, which no script can repeat and which may hold passwords.
	withFile interface {
		public() (_ Action, differs bool)
	}
)

// Duration returns how much virtual time whoever takes an action has to let pass afterwards.
func Duration(action Action) time.Duration {
	if timed, is := action.(withDuration); is {
		return timed.duration()
	}
	return 0
}

type outcome struct {
	Result
	err error
}

func (o outcome) Failure() error { return o.err }

// Do takes an action: it checks it, applies it to each of its targets, journals it and records it. A wrong
// name anywhere changes nothing. If only some targets of a range refuse, the others are done, and the error says so.
func (l *Lab) Do(source input.Source, action Action) (Result, error) {
	done := l.doors[VerbOf(action)](source, action)
	return done.Result, done.err
}

func (l *Lab) openDoors() {
	l.doors = map[*Verb]func(input.Source, Action) outcome{}
	for _, verb := range verbs {
		l.doors[verb] = input.HandleAs(l.Clock.Door, input.Kind(verb.Name), "", verb.Decode, l.enter)
	}
}

func (l *Lab) enter(action Action, note *input.Note) (done outcome) {
	singles, err := l.expand(action)
	if err != nil {
		note.Unchanged = true
		return outcome{err: err}
	}
	var refusals []error
	changed := false
	for _, single := range singles {
		result, err := single.apply(l)
		if err != nil {
			refusals = append(refusals, err)
		}
		changed = changed || err == nil && !result.unchanged
		done.Lines, done.Updates = append(done.Lines, result.Lines...), append(done.Updates, result.Updates...)
		done.Faults, done.Flows = append(done.Faults, result.Faults...), append(done.Flows, result.Flows...)
	}
	if len(refusals) == len(singles) {
		note.Unchanged = true
		return outcome{err: refusals[0]}
	}
	if len(refusals) > 0 {
		note.Fails = true
		done.err = fmt.Errorf("%w (%d of the %d were refused, and the others are done)", refusals[0], len(refusals), len(singles))
	}
	note.Unchanged = !changed
	words := Command(action)
	note.Text, note.Action, note.TakesTime = CommandLine(words), true, Duration(action) > 0
	if carrier, is := action.(withFile); is {
		if public, differs := carrier.public(); differs {
			input.Conceal(note, public)
		}
	} else {
		note.Command = words
	}
	return done
}

package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/input"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/names"
	"github.com/isrsim/isrsim/internal/suggest"
)

// Action is something that somebody does to a lab, as a value. Its type is a struct whose
// fields say what they are by their tags:
//
//	json    the field's name in the control API and in recordings
//	arg     its place in the usage line, such as PART or [MODEL]; without one it is a flag
//	kinds   makes it a target: a name, range, GUID or LID of one of these kinds of thing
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
	// Updates are those that it started. They belong to the world.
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

// Role is who may take an action.
type Role string

const (
	// Trainee is anybody who stands in the room.
	Trainee Role = "trainee"
	// Owner is whoever runs the lab, and decides what is wrong with it.
	Owner Role = "owner"
)

// Verb says once what a type of action is. Commands, routes, completion and the soak test are made from it.
type Verb struct {
	// Name is the command, and the kind of input in recordings.
	Name string
	// Summary is one line, and Help the rest.
	Summary, Help, Example string
	Role                   Role
	// HandsOn gives it the command NAME and the route /v1/NAME, which answer with its message. Others have their own.
	HandsOn bool

	Type   reflect.Type
	Fields []Field
}

// Field is one argument or flag of a verb.
type Field struct {
	Name, Arg, Doc string
	Kinds          []chassis.ItemKind
	Enum           []string
	Type           reflect.Type
	index          []int
}

var verbs []*Verb

// Verbs returns every type of action. The slice is not to be changed.
func Verbs() []*Verb { return verbs }

// define adds a type of action.
func define[A Action](verb Verb) *Verb {
	verb.Type = reflect.TypeFor[A]()
	split := func(list string) []string {
		return slices.Collect(strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }))
	}
	for _, f := range reflect.VisibleFields(verb.Type) {
		field := Field{Name: split(f.Tag.Get("json"))[0], Arg: f.Tag.Get("arg"), Doc: f.Tag.Get("doc"), Enum: split(f.Tag.Get("enum")), Type: f.Type, index: f.Index}
		for _, kind := range split(f.Tag.Get("kinds")) {
			field.Kinds = append(field.Kinds, chassis.ItemKind(kind))
		}
		verb.Fields = append(verb.Fields, field)
	}
	verbs = append(verbs, &verb)
	return &verb
}

// VerbOf returns the description of an action's type.
func VerbOf(action Action) *Verb {
	kind := reflect.Indirect(reflect.ValueOf(action)).Type()
	return verbs[slices.IndexFunc(verbs, func(v *Verb) bool { return v.Type == kind })]
}

// Make returns an action of this type, whose fields fill has set.
func (v *Verb) Make(fill func(Field, reflect.Value) error) (Action, error) {
	value := reflect.New(v.Type).Elem()
	for _, field := range v.Fields {
		if err := fill(field, value.FieldByIndex(field.index)); err != nil {
			return nil, err
		}
	}
	action, _ := reflect.TypeAssert[Action](value)
	return action, nil
}

// Decode reads an action of this type from JSON.
func (v *Verb) Decode(data json.RawMessage) (Action, error) {
	value := reflect.New(v.Type)
	err := json.Unmarshal(data, value.Interface())
	action, _ := reflect.TypeAssert[Action](value.Elem())
	return action, err
}

func (f Field) of(action Action) reflect.Value {
	return reflect.Indirect(reflect.ValueOf(action)).FieldByIndex(f.index)
}

// InvalidError refuses an action that could never be right, whatever the lab's state.
type InvalidError struct{ error }

// These are what an action may have beside apply.
type (
	// aimed is an action whose kinds of target depend on its other fields.
	aimed interface {
		targetKinds() ([]chassis.ItemKind, error)
	}
	// spelt is one whose command is not just its fields in order.
	spelt interface{ command() []string }
	// lasting is one that takes virtual time.
	lasting interface{ duration() time.Duration }
	// carrying is one that carries a file, which no script can repeat and which may hold passwords.
	carrying interface {
		public() (_ Action, differs bool)
	}
)

// Duration returns how much virtual time whoever takes an action has to let pass afterwards.
func Duration(action Action) time.Duration {
	if timed, is := action.(lasting); is {
		return timed.duration()
	}
	return 0
}

// Command returns the arguments of the isrsim command that takes an action.
func Command(action Action) []string {
	if own, has := action.(spelt); has {
		return own.command()
	}
	verb := VerbOf(action)
	words, flags := strings.Fields(verb.Name), []string(nil)
	for _, field := range verb.Fields {
		switch value := field.of(action); {
		case field.Arg != "" && (field.Arg[0] != '[' || !value.IsZero()):
			words = append(words, fmt.Sprint(value))
		case value.IsZero():
		case value.Kind() == reflect.Bool:
			flags = append(flags, "--"+field.Name)
		default:
			flags = append(flags, "--"+field.Name, fmt.Sprint(value))
		}
	}
	return append(words, flags...)
}

// CommandLine writes arguments as they would be typed in a shell.
func CommandLine(words []string) string {
	quoted := make([]string, len(words))
	for index, word := range words {
		if quoted[index] = shellquote.Join(word); quoted[index] != word && !strings.Contains(word, "'") {
			quoted[index] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}

type outcome struct {
	Result
	err error
}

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
	if withFile, is := action.(carrying); is {
		if public, differs := withFile.public(); differs {
			input.Conceal(note, public)
		}
	} else {
		note.Command = words
	}
	return done
}

// expand returns an action for each name of its ranges, with every target under its own name. Two ranges go in pairs.
func (l *Lab) expand(action Action) ([]Action, error) {
	verb, targets, count := VerbOf(action), map[string][]string{}, 0
	for _, field := range verb.Fields {
		written := field.of(action)
		if field.Enum != nil && !slices.Contains(field.Enum, written.String()) {
			return nil, InvalidError{fmt.Errorf("%s takes %s, not %.40q", verb.Name, suggest.Or(field.Enum), written.String())}
		}
		if field.Kinds == nil || written.IsZero() {
			continue
		}
		found, err := l.namesFor(action, field)
		if err != nil {
			return nil, err
		}
		if count != 0 && count != len(found) {
			return nil, InvalidError{fmt.Errorf("%.60q stands for %d names, and the other target for %d; give as many of each", written.String(), len(found), count)}
		}
		targets[field.Name], count = found, len(found)
	}
	singles := make([]Action, max(count, 1))
	for index := range singles {
		singles[index], _ = verb.Make(func(field Field, value reflect.Value) error {
			if value.Set(field.of(action)); targets[field.Name] != nil {
				value.SetString(targets[field.Name][index])
			}
			return nil
		})
	}
	return singles, nil
}

func (l *Lab) namesFor(action Action, field Field) (found []string, err error) {
	kinds := field.Kinds
	if own, is := action.(aimed); is {
		if kinds, err = own.targetKinds(); err != nil {
			return nil, err
		}
	}
	targets, err := l.ResolveAll(field.of(action).String(), kinds...)
	for _, target := range targets {
		found = append(found, target.Name)
	}
	return found, err
}

// ResolveAll is Resolve for each name of a range.
func (l *Lab) ResolveAll(pattern string, kinds ...chassis.ItemKind) ([]Target, error) {
	all, err := names.Expand(pattern)
	if err != nil {
		return nil, InvalidError{err}
	}
	targets := make([]Target, len(all))
	for index, name := range all {
		if targets[index], err = l.Resolve(name, kinds...); err == nil {
			continue
		}
		// A server blade also goes by its bay.
		blade := l.FindHost(func(h *Host) bool { return h.Bay() != nil && strings.EqualFold(h.Bay().Name(), name) })
		if blade == nil || !slices.Contains(kinds, HostItem) {
			return nil, err
		}
		targets[index] = room.HostTargets(blade)[0]
	}
	return targets, nil
}

// IsInvalid reports whether an error is about input that could never be right.
func IsInvalid(err error) bool {
	_, never := errors.AsType[InvalidError](err)
	_, setting := errors.AsType[*param.SettingError](err)
	return never || setting
}

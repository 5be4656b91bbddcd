package lab

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/chassis"
)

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
	IsModel        bool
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
		_, field.IsModel = f.Tag.Lookup("model")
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

// CanCue reports whether actions of this type can be taken between two MADs of a program.
func (v *Verb) CanCue() bool {
	return v.HandsOn || v == VerbOf(AddFault{}) || v == VerbOf(ClearFaults{})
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

// Command returns the arguments of the isrsim command that takes an action.
func Command(action Action) []string {
	if own, has := action.(withOwnCommand); has {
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
		quoted[index] = shellquote.Join(word)
		if quoted[index] != word && !strings.Contains(word, "'") {
			quoted[index] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}

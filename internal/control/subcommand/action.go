package subcommand

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

// handsOnCommands returns a command for each action that asks for one.
func (e *Env) handsOnCommands() (commands []*cobra.Command) {
	for _, verb := range lab.Verbs() {
		if verb.HandsOn {
			commands = append(commands, e.actionCommand(verb))
		}
	}
	return commands
}

func (e *Env) actionCommand(verb *lab.Verb) *cobra.Command {
	command := &cobra.Command{Use: verb.Name, Short: verb.Summary, Annotations: map[string]string{}}
	if verb.Help != "" {
		command.Long = verb.Summary + ". " + verb.Help
	}
	if verb.Example != "" {
		command.Example = "  " + strings.ReplaceAll(verb.Example, "\n", "\n  ")
	}
	var completions []cobra.CompletionFunc
	flags := map[string]reflect.Value{}
	for _, field := range verb.Fields {
		if field.Arg == "" {
			flags[field.Name] = e.addActionFlag(command, field)
			continue
		}
		command.Use += " " + field.Arg
		completions = append(completions, e.completeField(field))
		if field.Type.Kind() == reflect.Float64 {
			command.Annotations[takesNegative] = ""
		}
	}
	command.ValidArgsFunction = Arguments(completions...)
	return takes(e, command, func(args []string) (lab.Action, error) {
		return verb.Make(func(field lab.Field, value reflect.Value) (err error) {
			if field.Arg == "" {
				value.Set(flags[field.Name].Elem())
			} else if len(args) > 0 {
				err, args = readArgument(verb, field, args[0], value), args[1:]
			}
			return err
		})
	}, func(cmd *cobra.Command, action lab.Action) error { return act(cmd, e, api.HandsOn(verb), action) })
}

// takes makes a command read its line as one action, and run that. ParseAction reads the line in the same way.
func takes[A lab.Action](e *Env, command *cobra.Command, read func(args []string) (A, error), run func(*cobra.Command, A) error) *cobra.Command {
	e.actionReaders[command] = func(args []string) (lab.Action, error) { return read(args) }
	command.RunE = func(cmd *cobra.Command, args []string) error {
		action, err := read(args)
		if err != nil {
			return err
		}
		return run(cmd, action)
	}
	return command
}

// ParseAction returns the action that a hands-on command, `fault add` or `fault clear` would take.
func ParseAction(line []string) (lab.Action, error) {
	e := lineReader(Invocation{})
	command, err := e.checkUsage(line)
	if err != nil {
		return nil, err
	}
	if read := e.actionReaders[command]; read != nil {
		action, err := read(command.Flags().Args())
		if err != nil || lab.VerbOf(action).CanCue() {
			return action, err
		}
	}
	return nil, fmt.Errorf("%s is not a hands-on command, fault add or fault clear", nameOf(command))
}

// addActionFlag returns a pointer to the flag's value.
func (e *Env) addActionFlag(command *cobra.Command, field lab.Field) reflect.Value {
	pointer, help := reflect.New(field.Type), strings.ToLower(field.Doc[:1])+field.Doc[1:]
	switch value := pointer.Interface().(type) {
	case pflag.Value:
		command.Flags().Var(value, field.Name, help)
	case *bool:
		command.Flags().BoolVar(value, field.Name, false, help)
	case *string:
		command.Flags().StringVar(value, field.Name, "", strings.Replace(help, "slot", "`slot`", 1))
		e.CompleteFlag(command, field.Name, e.completeField(field))
	default:
		panic(fmt.Sprintf("an action's flag cannot be of the type %v", field.Type))
	}
	return pointer
}

func (e *Env) completeField(field lab.Field) cobra.CompletionFunc {
	switch {
	case field.Kinds != nil:
		return e.completeNames(field.Kinds...)
	case field.IsModel:
		return partModels
	default:
		return Words(field.Enum...)
	}
}

func partModels(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var models []string
	for _, board := range hwprofiles.Builtin().AllBoards() {
		models = append(models, board.Model)
	}
	return Words(models...)(cmd, args, prefix)
}

func readArgument(verb *lab.Verb, field lab.Field, word string, value reflect.Value) error {
	switch {
	case field.Enum != nil:
		value.SetString(strings.ToLower(word))
		if !slices.Contains(field.Enum, value.String()) {
			return Usagef("%s %.40q: say %s, and then the target", verb.Name, word, suggest.Or(field.Enum))
		}
	case field.Type == reflect.TypeFor[lab.Celsius]():
		number, err := strconv.ParseFloat(strings.TrimRight(word, " °Cc"), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return Usagef("%s %.40q: give degrees Celsius, such as 45 or 22.5", verb.Name, word)
		}
		value.SetFloat(number)
	case field.Type.Kind() == reflect.String:
		value.SetString(word)
	default:
		if err := json.Unmarshal([]byte(word), value.Addr().Interface()); err != nil {
			return Usagef("%s %.40q: %s must be a number", verb.Name, word, field.Arg)
		}
	}
	return nil
}

// takesNegative marks a command whose one argument may start with a minus.
const takesNegative = "takes-negative"

var negativeNumber = regexp.MustCompile(`^-[\d.]`)

// shieldNegative moves such an argument behind --, so that it is not taken for a flag.
func shieldNegative(root *cobra.Command, args []string) []string {
	index := slices.IndexFunc(args, negativeNumber.MatchString)
	if index < 0 || slices.Contains(args, "--") {
		return args
	}
	command, _, _ := root.Find(args[:index]) // running the line reports a wrong command
	if _, takes := command.Annotations[takesNegative]; !takes {
		return args
	}
	return slices.Concat(args[:index], args[index+1:], []string{"--", args[index]})
}

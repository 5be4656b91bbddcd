package subcommand

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/lab"
)

// ParseAction returns the action that a hands-on command, `fault add` or `fault clear` would take.
func ParseAction(line []string) (lab.Action, error) {
	if err := CheckUsage(Invocation{}, line); err != nil {
		return nil, err
	}
	command, err := parseLine(Invocation{}, line)
	if err != nil {
		return nil, err
	}
	name, args := strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" "), command.Flags().Args()
	switch name {
	case "fault add":
		stray, params, err := splitSettings(args[2:])
		if len(stray) > 0 {
			err = Usagef("%.40q is not a setting: write key=value", stray[0])
		}
		return lab.AddFault{Kind: args[0], Target: args[1], Params: params}, err
	case "fault clear":
		if all, _ := command.Flags().GetBool("all"); all && len(args) == 0 {
			return lab.ClearFaults{All: true}, nil
		}
		id, err := strconv.Atoi(strings.Join(args, " "))
		if err != nil {
			return nil, Usagef("fault clear needs one fault's number, or --all")
		}
		return lab.ClearFaults{ID: id}, nil
	}
	index := slices.IndexFunc(lab.Verbs(), func(verb *lab.Verb) bool { return verb.HandsOn && verb.Name == name })
	if index < 0 {
		return nil, fmt.Errorf("%s is not a hands-on command, fault add or fault clear", name)
	}
	verb := lab.Verbs()[index]
	return verb.Make(func(field lab.Field, value reflect.Value) (err error) {
		if field.Arg == "" {
			return copyFlag(command.Flags().Lookup(field.Name), value)
		}
		if len(args) > 0 {
			err, args = readArgument(verb, field, args[0], value), args[1:]
		}
		return err
	})
}

func copyFlag(flag *pflag.Flag, into reflect.Value) error {
	if !flag.Changed {
		return nil
	}
	switch value := into.Addr().Interface().(type) {
	case pflag.Value:
		return value.Set(flag.Value.String())
	case *bool:
		*value = flag.Value.String() == "true"
	case *string:
		*value = flag.Value.String()
	}
	return nil
}

package subcommand

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
)

// Arguments completes each argument of a command in its own way.
func Arguments(each ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](cmd, args, prefix)
	}
}

// completeNames completes to what the running lab has of some kinds.
func (e *Env) completeNames(kinds ...chassis.ItemKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		request := api.NamesRequest{Prefix: prefix}
		for _, kind := range kinds {
			request.Kinds += string(kind) + ","
		}
		names, _ := Call(cmd, e, api.Names, request) // with no lab there is nothing to offer
		return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// Words completes to a fixed list.
func Words(choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) (matches []string, _ cobra.ShellCompDirective) {
		for _, choice := range choices {
			if strings.HasPrefix(strings.ToLower(choice), strings.ToLower(prefix)) {
				matches = append(matches, choice)
			}
		}
		return matches, cobra.ShellCompDirectiveNoFileComp
	}
}

// CompleteFlag offers values for a flag. Cobra keeps what is registered with it
// until the process ends, so it is told only where the process runs one line.
func (e *Env) CompleteFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if e.Nested {
		e.flagValues[command.Flag(flag)] = complete
	} else {
		_ = command.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that does not exist
	}
}

// Completions says what the last of the words typed at the lab console could be.
func Completions(ctx context.Context, invocation Invocation, typed []string) (choices []string) {
	if len(typed) > 1 && typed[0] == "isrsim" {
		typed = typed[1:]
	}
	var answer strings.Builder
	invocation.Out, invocation.Err, invocation.Nested = &answer, io.Discard, true
	e := &Env{Invocation: invocation}
	root := e.program()
	last := len(typed) - 1
	if last > 0 && strings.HasPrefix(typed[last-1], "--") {
		command, _, _ := root.Find(typed[:last-1]) // the root, if the command is wrong
		if complete := e.flagValues[command.Flag(typed[last-1][2:])]; complete != nil {
			command.SetContext(ctx)
			choices, _ = complete(command, nil, typed[last])
			return choices
		}
	}
	// Cobra would complain of these on the process's own standard error, in the middle of the line.
	if _, err := lineReader(invocation).parseLine(typed[:last]); err != nil || strings.HasPrefix(typed[last], "-") && strings.Contains(typed[last], "=") {
		return nil
	}
	root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, typed...))
	_ = root.ExecuteContext(ctx) // completing never fails
	for line := range strings.Lines(answer.String()) {
		if !strings.HasPrefix(line, ":") {
			choices = append(choices, strings.TrimSpace(line))
		}
	}
	return choices
}

package launcher

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// toolVariable holds the tool's command line in the shell of a case.
const toolVariable = "ISRSIM_TOOL"

// shellCommand returns a trial's own command line, made to stop at one case. It keeps the flags that bear on what the tool finds.
func shellCommand(cmd *cobra.Command, args []string, name string) string {
	dash := cmd.ArgsLenAtDash()
	if dash < 0 {
		dash = len(args)
	}
	words := slices.Concat(script.Words{"isrsim", "trial"}, args[:dash])
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"host", "target", "match", "timeout", "wait", "seed", "modern-pma"}, flag.Name) {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	// The flag's value is a line of CSV.
	if strings.ContainsAny(name, `,"`) {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	words = append(words, "--faults", name, "--shell")
	if dash < len(args) {
		words = slices.Concat(words, []string{"--"}, args[dash:])
	}
	return words.String()
}

// openShell brings a case up, and gives the user a shell on the tool's host. Its exit status is the command's.
func (e *env) openShell(ctx context.Context, plan trial.Plan, bench trial.Bench, quiet func()) error {
	target, err := trial.BringUp(ctx, plan, bench)
	if err != nil {
		return err
	}
	quiet()
	tool := bench.Player.Fill(plan.Command)
	bench.Player.Variables[toolVariable] = tool.String()
	for name, value := range bench.Player.Variables {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	fmt.Fprintf(e.Err, "%s at %s is up, and the clock stands still. The trial would now run this, as does eval \"$%s\":\n  %s\nLeave the shell to end the lab.\n",
		text.Printable(plan.Faults[0]), text.Printable(target), toolVariable, text.Printable(tool.String()))
	line := []string{"exec", "--host", plan.Host}
	// Such a program gets the devices when it is started by itself, but not from a shell that has only the library.
	if path, err := launch.FindProgram(tool[0]); err == nil && launch.BypassesLibrary(path) {
		line = append(line, "--devices")
	}
	invocation := Invocation{In: e.In, Out: e.Out, Err: e.Err, Dir: bench.Player.Hosts.Folder(), Nested: true}
	// Ctrl-C is for the programs in the shell, and must not end the lab under them.
	status := subcommand.Run(context.WithoutCancel(ctx), invocation, append(line, "--", cmp.Or(os.Getenv("SHELL"), "sh")))
	return subcommand.ExitStatus(status)
}

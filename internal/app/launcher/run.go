package launcher

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
)

// shownOutputLines is how much of a failed step's output is printed; the reports hold all.
const shownOutputLines = 30

func (e *env) runCommand() *cobra.Command {
	var junit string
	cmd := &cobra.Command{
		Use: "run FILE", Short: "Run a scripted test",
		Long: "Play a script of actions, CLI lines, host commands and expectations. A script that names a lab gets a fresh one on a manual clock; any other plays in the running lab.",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			outcome, err := e.playScript(ctx, args[0])
			if err != nil {
				return err
			}
			if junit != "" {
				if err := writeJUnit(junit, outcome.JUnit); err != nil {
					return fmt.Errorf("cannot write the report: %w", err)
				}
			}
			return subcommand.Judge(e.Env, outcome, func(r script.Report) {
				fmt.Fprintf(e.Out, "%d passed, %d failed, %d skipped\n", r.Count(script.Passed), r.Count(script.Failed), r.Count(script.Skipped))
			}, outcome.Passed)
		},
	}
	cmd.Flags().StringVar(&junit, "junit", "", "also write JUnit XML to this `file`")
	return cmd
}

func writeJUnit(path string, report func() ([]byte, error)) error {
	document, err := report()
	if err != nil {
		return err
	}
	return wholefile.Write(path, document, 0o644)
}

func (e *env) playScript(ctx context.Context, path string) (outcome script.Report, err error) {
	plan, err := script.Read(path)
	if err != nil {
		return outcome, err
	}
	if err := checkCommands(plan.Steps); err != nil {
		return outcome, fmt.Errorf("%s: %w", path, err)
	}
	plan.Name = cmp.Or(plan.Name, filepath.Base(path))
	dir, err := e.Folder()
	if err != nil {
		return outcome, err
	}
	scratch, remove, err := labdir.Scratch("run")
	if err != nil {
		return outcome, err
	}
	defer remove()
	if plan.Lab != "" {
		dir = labdir.Dir(filepath.Join(scratch, "lab"))
		running, err := StartLab(ctx, dir, e.Err, append(slices.Clone(plan.Flags), "--", besideScript(path, plan.Lab)))
		if err != nil {
			return outcome, fmt.Errorf("%s: %w", path, err)
		}
		defer running.Close()
	}
	player, err := newPlayer(ctx, dir, scratch, nil)
	if err != nil {
		return outcome, fmt.Errorf("%w, or name a lab in the script with `lab:`", err)
	}
	defer player.Close()
	return player.Play(ctx, plan, e.showStep), nil
}

// besideScript returns the path of a lab file in the script's folder, or else the name as it is.
func besideScript(script, name string) string {
	if path := filepath.Join(filepath.Dir(script), name); filepath.IsLocal(name) || strings.HasPrefix(name, "..") {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return name
}

func (e *env) showStep(result script.Result) {
	if e.JSON {
		return
	}
	fmt.Fprintf(e.Out, "%-7s %s\n", result.Verdict, text.Printable(result.Step))
	if result.Verdict != script.Failed {
		return
	}
	fmt.Fprintf(e.Out, "        %s\n", text.Printable(result.Reason))
	lines := slices.Collect(strings.Lines(result.Output))
	for _, line := range lines[max(len(lines)-shownOutputLines, 0):] {
		fmt.Fprintf(e.Out, "        | %s\n", text.Printable(strings.ReplaceAll(strings.TrimRight(line, "\n"), "\t", " ")))
	}
}

package launcher

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/verdict/trial"
	"github.com/spf13/cobra"
)

// read returns the plan of a command line. A flag that is given overrules the file.
func (f *trialFlags) read(cmd *cobra.Command, args []string) (plan trial.Plan, err error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		plan.Lab, plan.Command = subcommand.Optional(args[:dash], 0), args[dash:]
	} else {
		plan, err = readTrialFile(args[0])
		if err != nil {
			return plan, err
		}
	}
	for name, overrule := range map[string]func(){
		"faults":        func() { plan.Faults = trimmed(f.plan.Faults) },
		"accept":        func() { plan.Accept = trimmed(f.plan.Accept) },
		"match":         func() { plan.Match = f.plan.Match },
		"target":        func() { plan.Target = f.plan.Target },
		"timeout":       func() { plan.Timeout = f.plan.Timeout },
		"wait":          func() { plan.Wait = f.plan.Wait },
		"keep-counters": func() { plan.KeepCounters = f.plan.KeepCounters },
		"random":        func() { plan.Random = f.plan.Random },
		"steps":         func() { plan.Steps = f.plan.Steps },
		"seed":          func() { plan.Flags = append(plan.Flags, "--seed", strconv.FormatUint(f.seed, 10)) },
	} {
		if cmd.Flags().Changed(name) {
			overrule()
		}
	}
	if host := cmp.Or(f.plan.Host, plan.Host); host != "" {
		plan.PlaceOn(host)
	}
	if f.shell && len(plan.Faults) != 1 {
		return plan, subcommand.Usagef("--shell brings up one case; name it with --faults")
	}
	if f.modernPMA {
		plan.Flags = append(plan.Flags, "--modern-pma")
	}
	if err := plan.Check(); err != nil {
		return plan, subcommand.Usagef("--%w", err)
	}
	if _, err := os.Stat(plan.Lab); err == nil && strings.ContainsAny(plan.Lab, "./") {
		// A story's script is used from other folders.
		plan.Lab, err = filepath.Abs(plan.Lab)
		return plan, err
	}
	return plan, nil
}

func trimmed(names []string) (words []string) {
	for _, name := range names {
		words = append(words, strings.TrimSpace(name))
	}
	return words
}

func readTrialFile(path string) (trial.Plan, error) {
	if isPreset(path) {
		return trial.Plan{}, subcommand.Usagef("give the tool's command too: isrsim trial %s -- COMMAND", path)
	}
	plan, err := trial.Read(path)
	if err != nil {
		return plan, err
	}
	if err := checkCommands(plan.Setup); err != nil {
		return plan, fmt.Errorf("%s: setup: %w", path, err)
	}
	for _, own := range plan.Cases {
		for _, line := range slices.Concat(own.Do, own.Repair) {
			if err := checkUsage(line); err != nil {
				return plan, fmt.Errorf("%s: the case %s: %w", path, own.Name, err)
			}
		}
	}
	plan.Name = cmp.Or(plan.Name, filepath.Base(path))
	if plan.Lab != "" {
		plan.Lab = besideScript(path, plan.Lab)
	}
	return plan, nil
}

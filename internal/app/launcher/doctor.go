package launcher

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/spf13/cobra"
)

type checkState string

const (
	checkOK checkState = "ok"
	// checkWarning is for what only some users need.
	checkWarning checkState = "warning"
	checkFailed  checkState = "failed"
)

// finding is the outcome of one check.
type finding struct {
	State  checkState `json:"state"`
	Detail string     `json:"detail"`
	Remedy string     `json:"remedy,omitempty"`
}

func fine(format string, args ...any) finding {
	return finding{State: checkOK, Detail: fmt.Sprintf(format, args...)}
}

type check struct {
	Name string `json:"name"`
	finding
}

type diagnosis struct {
	OK     bool    `json:"ok"`
	Checks []check `json:"checks"`
}

func (e *env) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor [SERIAL-DEVICE...]", Short: "Check that this machine has what a lab needs",
		Long: "Check the lab's folder, the ports, the host library or its compiler, the host tools and the serial devices, and say how to mend what is wrong. " +
			"The exit status is 1 if something needed is missing, and 0 if there are only warnings. A serial device counts as needed when it is named.",
		Example: "  isrsim doctor\n  isrsim doctor /dev/ttyUSB0 --json",
		RunE: func(cmd *cobra.Command, devices []string) error {
			checks := slices.Concat(e.checkLab(cmd.Context()), checkHostTools(), []check{
				{"clients", checkClients()},
				{"pty", checkPTY()},
				{"open-files", checkOpenFiles()},
			}, checkSerial(devices))
			result := diagnosis{!slices.ContainsFunc(checks, func(c check) bool { return c.State == checkFailed }), checks}
			return subcommand.Judge(e.Env, result, e.showDiagnosis, result.OK)
		},
	}
}

func (e *env) showDiagnosis(result diagnosis) {
	rows := e.Table()
	for _, c := range result.Checks {
		rows.Row(string(c.State), c.Name, c.Detail)
		if c.Remedy != "" {
			rows.Row("", "", "remedy: "+c.Remedy)
		}
	}
	rows.Flush()
	if result.OK {
		fmt.Fprintln(e.Out, "Nothing needed is missing.")
	} else {
		fmt.Fprintln(e.Out, "Something needed is missing: see the checks that failed.")
	}
}

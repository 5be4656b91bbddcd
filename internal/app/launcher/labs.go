package launcher

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
)

type runningLab struct {
	Dir string `json:"dir"`
	PID int    `json:"pid"`
	// State is running, stopped or busy. Only a lab that is running gives the rest.
	State string `json:"state"`
	Lab   string `json:"lab,omitempty"`
	Hosts int    `json:"hosts"`
	Web   string `json:"web,omitempty"`
}

func (e *env) labsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "labs", Short: "List your running labs, with their folders",
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := labdir.Announced()
			if err != nil {
				return err
			}
			labs := []runningLab{}
			for _, dir := range dirs {
				if found, runs := lookAtLab(cmd.Context(), dir); runs {
					labs = append(labs, found)
				}
			}
			return subcommand.Present(e.Env, labs, e.showLabs)
		},
	}
}

func lookAtLab(ctx context.Context, dir labdir.Dir) (found runningLab, runs bool) {
	ctx, cancel := context.WithTimeout(ctx, subcommand.UsualAnswer)
	defer cancel()
	status, err := api.Status.Call(ctx, api.NewClient(dir), api.None{})
	found = runningLab{string(dir), dir.Process(), "running", status.Lab, status.Hosts, status.Web}
	if _, suspended := errors.AsType[labdir.SuspendedError](err); suspended {
		found.State = "stopped"
	} else if err != nil {
		found.State = "busy"
	}
	_, gone := errors.AsType[labdir.NotRunningError](err)
	return found, !gone
}

func (e *env) showLabs(labs []runningLab) {
	if len(labs) == 0 {
		fmt.Fprintln(e.Out, "no lab is running")
		return
	}
	rows := e.Table("LAB", "HOSTS", "STATE", "PROCESS", "FOLDER")
	for _, found := range labs {
		rows.Row(found.Lab, strconv.Itoa(found.Hosts), found.State, strconv.Itoa(found.PID), found.Dir)
	}
	rows.Flush()
}

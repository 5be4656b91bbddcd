package launcher

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// newPlayer returns a player for the lab in a folder. Its programs get a folder in scratch for their own files.
// local, unless nil, returns the lab's server in this process, which is then called directly.
func newPlayer(ctx context.Context, dir labdir.Dir, scratch string, local func() *api.Server) (*script.Player, error) {
	hosts := scriptHosts{dir, local}
	status, err := api.Status.Call(ctx, hosts.client(), api.None{})
	if err != nil {
		return nil, err
	}
	variables := script.Variables(dir.Addresses())
	if panel, err := url.Parse(status.Web); err == nil {
		variables["ISRSIM_TOKEN"] = panel.Query().Get("token")
	}
	variables[script.StateVariable] = filepath.Join(scratch, "tool")
	if err := os.Mkdir(variables[script.StateVariable], 0o700); err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer free.Close()
	_, variables["ISRSIM_FREE_PORT"], _ = net.SplitHostPort(free.Addr().String())
	run := func(ctx context.Context, args []string) script.Output {
		return subcommand.Capture(ctx, whole(Invocation{Dir: string(dir), Source: input.Script}, nil), args)
	}
	return &script.Player{Run: run, Hosts: hosts, Variables: variables}, nil
}

// scriptHosts is script.Hosts by the control API.
type scriptHosts struct {
	dir   labdir.Dir
	local func() *api.Server
}

func (h scriptHosts) client() api.Client {
	client := api.NewClient(h.dir)
	if h.local != nil {
		client.Local = h.local()
	}
	return client
}

func (h scriptHosts) Folder() string { return string(h.dir) }

func (h scriptHosts) MADs(ctx context.Context, host string) (hostport.Tally, error) {
	return api.HostMADs.Call(ctx, h.client(), api.HostMADsRequest{Host: host})
}

func (h scriptHosts) SetCues(ctx context.Context, host string, cues []script.Cue) ([]hostport.CueOutcome, error) {
	request := api.CuesRequest{Host: host}
	for _, cue := range cues {
		if cue.Action == nil {
			var err error
			cue.Action, err = subcommand.ParseAction(cue.Do)
			if err != nil {
				return nil, err
			}
		}
		encoded, err := json.Marshal(cue.Action)
		if err != nil {
			return nil, err
		}
		request.Cues = append(request.Cues, api.Cue{After: cue.After, Verb: lab.VerbOf(cue.Action).Name, Action: encoded})
	}
	return api.SetCues.Call(ctx, h.client(), request)
}

// checkCommands finds a wrong command or flag in any step. One that waits for a saved value is checked when it is played.
func checkCommands(steps []script.Step) error {
	for index, step := range steps {
		var err error
		for part := &step; part != nil && err == nil; part = part.Ready {
			if len(part.Do) > 0 && part.Expect.Status != subcommand.ExitUsage && !slices.ContainsFunc(part.Do, script.HasReference) {
				err = checkUsage(part.Do)
			}
		}
		for _, cue := range step.During {
			if err == nil && !slices.ContainsFunc(cue.Do, script.HasReference) {
				_, err = subcommand.ParseAction(cue.Do)
			}
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", index+1, err)
		}
	}
	return nil
}

package launcher

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/script/process"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// Scripts start this program again to supervise their host programs. That is caught here
// and not in Main, so that it also works where the lab is part of somebody's Go test.
func init() {
	process.SuperviseIfAsked(func(ctx context.Context, args []string) int {
		return subcommand.Run(ctx, Invocation{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Nested: true}, args)
	})
}

// newPlayer returns a player for the lab in a folder. Its programs keep their own files in state.
func newPlayer(ctx context.Context, dir labdir.Dir, state string) (*script.Player, error) {
	hosts := scriptHosts{api.NewClient(dir), dir}
	status, err := api.Status.Call(ctx, hosts.client, api.None{})
	if err != nil {
		return nil, err
	}
	variables := addressesOf(status)
	variables[script.StateVariable] = state
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer free.Close()
	_, variables["ISRSIM_FREE_PORT"], _ = net.SplitHostPort(free.Addr().String())
	return &script.Player{Run: scriptIn(dir), Hosts: hosts, Variables: variables}, nil
}

var notInVariable = regexp.MustCompile(`\W`)

func addressesOf(status api.LabStatus) script.Variables {
	variables := script.Variables{}
	if panel, err := url.Parse(status.Web); err == nil {
		variables["ISRSIM_API"], variables["ISRSIM_TOKEN"] = panel.Scheme+"://"+panel.Host, panel.Query().Get("token")
	}
	// Backwards, so that the names without a chassis end up as the first one's.
	for _, c := range slices.Backward(status.Chassis) {
		for service, address := range map[string]string{"SSH": c.SSH, "TELNET": c.Telnet, "SNMP": c.SNMP, "HTTPS": c.HTTPS} {
			host, port, err := net.SplitHostPort(address)
			if err != nil {
				continue
			}
			for _, name := range []string{"ISRSIM_" + service, "ISRSIM_" + strings.ToUpper(notInVariable.ReplaceAllString(c.Name, "_")) + "_" + service} {
				variables[name], variables[name+"_HOST"], variables[name+"_PORT"] = address, host, port
			}
		}
	}
	return variables
}

// scriptHosts is script.Hosts by the control API.
type scriptHosts struct {
	client api.Client
	dir    labdir.Dir
}

func (h scriptHosts) Folder() string { return string(h.dir) }

func (h scriptHosts) MADs(ctx context.Context, host string) (hostport.Tally, error) {
	return api.HostMADs.Call(ctx, h.client, api.HostMADsRequest{Host: host})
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
	return api.SetCues.Call(ctx, h.client, request)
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

package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// maxCLIOutput bounds what one request may make the lab hold.
const maxCLIOutput = 32 << 20

type CLIRequest struct {
	Chassis string   `json:"chassis,omitempty" maxLength:"256" doc:"The first that has a CLI if left out. Those of a range run the lines in turn"`
	User    string   `json:"user,omitempty" maxLength:"32" doc:"The account, whose password is not needed; if left out, enable or Administrator, who may do everything"`
	Width   int      `json:"width,omitempty" minimum:"0" maximum:"65535" doc:"The columns that tables have to fit. If left out, each row is one line"`
	Lines   []string `json:"lines" maxItems:"10000" doc:"Commands, each followed by the answers to its questions"`
}

// CLIResult is what the switch printed.
type CLIResult struct {
	Output string          `json:"output"`
	Error  string          `json:"error,omitempty" doc:"Why a command failed. The lines after it were not run"`
	Each   []ChassisOutput `json:"each,omitempty" doc:"For a range: the output by chassis, up to the one that failed"`
}

// ChassisOutput is what one switch of a range printed.
type ChassisOutput struct {
	Chassis string `json:"chassis"`
	Output  string `json:"output"`
}

var RunCLI = action("/v1/cli", "Run lines of a switch's CLI, up to the first that fails", func(ctx context.Context, s *Server, in CLIRequest) (CLIResult, error) {
	first, others, err := eachOf(in.Chassis, s.terminalOf)
	if err != nil {
		return CLIResult{}, err
	}
	output := boundedText{width: in.Width}
	var result CLIResult
	for _, server := range append([]*termserver.Server{first}, others...) {
		if len(others) > 0 {
			fmt.Fprintf(&output, "--- %s\n", server.Name())
		}
		start := output.text.Len()
		failure, err := server.Run(ctx, in.User, "control API", in.Lines, &output)
		result.Output = output.text.String()
		if len(others) > 0 {
			result.Each = append(result.Each, ChassisOutput{server.Name(), result.Output[start:]})
		}
		if failure != nil {
			result.Error = failure.Error()
		}
		if failure != nil || err != nil {
			return result, err
		}
	}
	return result, nil
})

type boundedText struct {
	text  strings.Builder
	width int
}

func (b *boundedText) Width() int { return b.width }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxCLIOutput {
		return 0, fmt.Errorf("the output passed %d MiB; send fewer lines at a time", maxCLIOutput>>20)
	}
	return b.text.Write(p)
}

func (s *Server) terminalOf(name string) (*termserver.Server, error) {
	return loop.Get(s.Loop, func() (*termserver.Server, error) {
		if name == "" {
			for _, c := range s.Lab.AllChassis() {
				if server := s.Terminals[c]; server != nil {
					return server, nil
				}
			}
			return nil, errors.New("no switch of this lab has a CLI: all are externally managed")
		}
		c, err := s.Lab.Chassis(name)
		if err == nil && s.Terminals[c] == nil {
			err = fmt.Errorf("%s is externally managed and has no CLI", c.Name())
		}
		return s.Terminals[c], err
	})
}

var consoleSocket = raw(http.MethodGet, "/v1/console", "Attach to a switch's console: a WebSocket whose binary messages are keys and output",
	"application/octet-stream", attachConsole, "chassis")

func attachConsole(s *Server, w http.ResponseWriter, r *http.Request) {
	server, err := s.terminalOf(r.URL.Query().Get("chassis"))
	if err != nil {
		Refuse(w, err)
		return
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	server.ServeConsole(r.Context(), impatient{websocket.NetConn(r.Context(), socket, websocket.MessageBinary)}, "console")
}

// impatient drops a reader that has stalled.
type impatient struct{ io.ReadWriteCloser }

func (i impatient) Write(p []byte) (int, error) {
	defer time.AfterFunc(stalledReader, func() { i.Close() }).Stop()
	return i.ReadWriteCloser.Write(p)
}

// Console attaches to a switch's console, until it is closed or ctx ends.
func (c Client) Console(ctx context.Context, chassisName string) (io.ReadWriteCloser, error) {
	path := consoleSocket + "?chassis=" + url.QueryEscape(chassisName)
	socket, _, err := websocket.Dial(ctx, baseURL+path, &websocket.DialOptions{HTTPClient: c.HTTP}) //nolint:bodyclose // Dial closes it
	if err == nil {
		return websocket.NetConn(ctx, socket, websocket.MessageBinary), nil
	}
	// A plain request gets the lab's own words for the refusal.
	answer, refusal := c.Open(ctx, http.MethodGet, path, nil)
	if refusal == nil {
		answer.Close()
	}
	return nil, cmp.Or(refusal, err)
}

package web

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/sim/input"
)

const (
	maxToolRuns  = 4
	toolTimeout  = 2 * time.Minute
	maxToolBytes = 2 << 20
)

// tool is a host tool, and all that the page may pass to it. None of it names
// a file; ibnetdiscover and its wrappers take no operand, because that would.
type tool struct {
	name, purpose string
	// flags stand alone; each of valued takes a number.
	flags, valued string
	// operands describes the numbers that may be given, and words lists the other operands.
	operands, words string
	// byLID says that the arguments must start with -d lid-N, since any other device would be one of this machine's.
	byLID bool
}

// reachTool is the lab's own command, and no program.
const reachTool = "reach"

var tools = []tool{
	{name: "ibnetdiscover", purpose: "Lists every node and link.", flags: "-g -l -p -s -H -S", valued: "-y"},
	{name: "iblinkinfo", purpose: "Lists the state and rate of every link.", flags: "-l -d --switches-only --cas-only", valued: "-G -D -n -y"},
	{name: "ibswitches", purpose: "Lists the switch chips."},
	{name: "ibhosts", purpose: "Lists the hosts."},
	{name: "ibstat", purpose: "Shows the host's own ports.", flags: "-l -p -s"},
	{name: "ibqueryerrors", purpose: "Finds ports with errors; -k clears them.", flags: "-r -c -k -K --data --details --counters --switch --ca", valued: "-G -D"},
	{name: "perfquery", purpose: "Reads a port's counters; -R resets them.", flags: "-a -l -r -R -x -G", operands: "LID PORT"},
	{name: "smpquery", purpose: "Asks a node's agent.", flags: "-D -G -c", valued: "-y", operands: "LID PORT", words: "nodeinfo nodedesc portinfo switchinfo pkeys sl2vl vlarb guids"},
	{name: "ibportstate", purpose: "Shows or changes a port.", flags: "-D -G", valued: "-y", operands: "LID PORT", words: "query enable disable reset speed width mkey mkeylease mkeyprot"},
	{name: "ibtracert", purpose: "Follows the route between two LIDs.", flags: "-n -G", valued: "-m", operands: "LID LID"},
	{name: "ibroute", purpose: "Shows a switch chip's forwarding table.", flags: "-a -n -M -D -G", operands: "LID"},
	{name: "ibaddr", purpose: "Shows a port's addresses.", flags: "-g -l -L -D -G", operands: "LID"},
	{name: "sminfo", purpose: "Shows the master subnet manager.", flags: "-D -G", operands: "LID"},
	{name: "saquery", purpose: "Asks the subnet administrator.", flags: "-N -s -g -m -x", operands: "LID", words: "NR PIR LR SWIR SMIR MCMR SR"},
	{name: "vendstat", purpose: "Shows a chip's firmware.", flags: "-N -G", operands: "LID"},
	{name: "mstlink", purpose: "Shows a Mellanox switch port's link, error rate (-c) and cable (-m).", flags: "-c -m --show_device", valued: "-p", byLID: true},
	{name: reachTool, purpose: "Tries data packets between hosts, as ping would.", operands: "[FROM [TO]], which are hosts or ranges such as h[1-16]"},
	{name: "ibdiagnet", purpose: "Checks the whole fabric.", flags: "-r -pc"},
}

var (
	// number also covers GUIDs and directed routes such as 0,1,13.
	number    = text.Pattern(`^[0-9][0-9a-fA-Fx,]{0,200}$`)
	cagePort  = text.Pattern(`^[0-9]{1,3}(/[12]){1,2}$`)
	lidDevice = text.Pattern(`^lid-[0-9]{1,5}$`)
)

func (t tool) usage() string {
	var parts []string
	if t.byLID {
		parts = append(parts, "-d lid-N")
	}
	for flag := range strings.FieldsSeq(t.flags) {
		parts = append(parts, "["+flag+"]")
	}
	for flag := range strings.FieldsSeq(t.valued) {
		parts = append(parts, "["+flag+" N]")
	}
	if t.operands != "" {
		parts = append(parts, t.operands)
	}
	if t.words != "" {
		parts = append(parts, "and the words "+suggest.Or(strings.Fields(t.words)))
	}
	if parts == nil {
		return "It takes no arguments."
	}
	return "It takes " + strings.Join(parts, " ") + "."
}

func (t tool) check(arguments []string) error {
	among := func(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
	if t.byLID {
		if len(arguments) < 2 || arguments[0] != "-d" || !lidDevice().MatchString(arguments[1]) {
			return fmt.Errorf("%s needs the switch's LID first. %s", t.name, t.usage())
		}
		arguments = arguments[2:]
	}
	isValue := func(word string) bool { return number().MatchString(word) || t.byLID && cagePort().MatchString(word) }
	for index := 0; index < len(arguments); index++ {
		switch word := arguments[index]; {
		case t.name == reachTool && !strings.HasPrefix(word, "-"):
		case among(t.flags, word), among(t.words, word), t.operands != "" && number().MatchString(word):
		case among(t.valued, word) && index+1 < len(arguments) && isValue(arguments[index+1]):
			index++
		default:
			return fmt.Errorf("the panel does not pass %.40q to %s. %s", word, t.name, t.usage())
		}
	}
	return nil
}

type toolHelp struct {
	Name    string `json:"name"`
	Purpose string `json:"purpose"`
	Usage   string `json:"usage"`
}

func listTools(context.Context, api.None) (list []toolHelp, _ error) {
	for _, t := range tools {
		list = append(list, toolHelp{t.name, t.purpose, t.usage()})
	}
	return list, nil
}

type toolRequest struct {
	Tool      string   `json:"tool"`
	Arguments []string `json:"arguments,omitempty"`
	Host      string   `json:"host,omitempty"`
}

func (r toolRequest) check() error {
	index := slices.IndexFunc(tools, func(t tool) bool { return t.name == r.Tool })
	if index < 0 {
		return fmt.Errorf("%.40q is not one of the panel's tools; `isrsim exec` in a terminal runs any", r.Tool)
	}
	return tools[index].check(r.Arguments)
}

type toolResult struct {
	Output string `json:"output"`
	Status int    `json:"status"`
}

func (p *Panel) runTool(ctx context.Context, request toolRequest) (toolResult, error) {
	if err := request.check(); err != nil {
		return toolResult{}, err
	}
	select {
	case p.toolRuns <- struct{}{}:
		defer func() { <-p.toolRuns }()
	default:
		return toolResult{}, fmt.Errorf("%d tools are running already; wait for one to end", maxToolRuns)
	}
	p.NoteRead(input.Panel, strings.TrimPrefix(request.Host+": "+request.Tool+" "+strings.Join(request.Arguments, " "), ": "))
	if request.Tool == reachTool {
		ran := subcommand.Capture(ctx, subcommand.Invocation{Dir: string(p.dir), Server: p.Server}, append([]string{reachTool}, request.Arguments...))
		return toolResult{ran.Stdout + ran.Stderr, ran.Status}, nil
	}
	path, environment, err := launch.Prepare(p.dir, request.Host, request.Tool)
	if err != nil {
		return toolResult{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	var output cappedOutput
	program := toolCommand(ctx, path, request.Arguments)
	program.Env, program.Dir, program.Stdout, program.Stderr = environment, string(p.dir), &output, &output
	if err := program.Run(); program.ProcessState == nil {
		return toolResult{}, err
	}
	text := output.kept.String()
	if output.cut {
		text += fmt.Sprintf("\n[cut at %d MiB; `isrsim exec` in a terminal shows all]", maxToolBytes>>20)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		text += fmt.Sprintf("\n[stopped after %v]", toolTimeout)
	} else if !program.ProcessState.Exited() {
		text += fmt.Sprintf("\n[the tool has crashed; %v]", program.ProcessState)
	}
	return toolResult{text, program.ProcessState.ExitCode()}, nil
}

// toolCommand ends with ctx, and so does all that it has started: some tools are scripts around another.
func toolCommand(ctx context.Context, path string, arguments []string) *exec.Cmd {
	program := exec.CommandContext(ctx, path, arguments...)
	program.SysProcAttr, program.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
	return program
}

type cappedOutput struct {
	kept strings.Builder
	cut  bool
}

func (c *cappedOutput) Write(data []byte) (int, error) {
	room := maxToolBytes - c.kept.Len()
	c.kept.Write(data[:min(len(data), room)])
	c.cut = c.cut || len(data) > room
	return len(data), nil
}

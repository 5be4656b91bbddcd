package manual

import (
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// guide says what a reader would have at hand, and what is changed so that a guide's commands can run in a test.
type guide struct {
	needs         []string
	before, after string
	// changes are pairs of a text and what takes its place.
	changes []string
	// inSentences has the line that runs each command which stands inside a sentence, with {} for the command.
	// One that begins with isrsim needs no entry if it can run as it is. mentions only look like commands.
	inSentences map[string]string
	mentions    []string
	// notRun has the reason for each line that would act on more than the test's own lab.
	notRun      map[string]string
	want, lacks []string
}

// readersTools stand for what a tool's author brings: a check, a poller and an exporter.
const readersTools = `printf '#!/bin/sh\nibstat | grep -q Active\n' > my-check
printf '#!/bin/sh\nsnmpget -v2c -c public "$2:$4" 1.3.6.1.2.1.1.5.0\n' > check_snmp
printf '#!/bin/sh\ntouch metrics; exec python3 -m http.server --bind 127.0.0.1 "${2#*:}"\n' > my-exporter
chmod +x my-check check_snmp my-exporter
`

// atTheConsole keeps telnet open beside the script, as the reader's first terminal.
const atTheConsole = `await() {
	for try in $(seq 900); do
		if grep -q "$1" screen; then cat screen; : > screen; return; fi
		sleep 0.1
	done
	cat screen; echo "the console never showed $1"; return 1
}
answer() { await "$1"; shift; echo "$*" >&3; }
telnet() { mkfifo keys; : > screen; command telnet "$@" < keys >> screen 2>&1 & exec 3> keys; echo >&3; await 'login: '; }
`

const (
	asAdmin = "isrsim cli sw1 --user admin '{}'"
	onHost  = "isrsim exec -- {}"
	// aside starts a second lab with some arguments, and stops it.
	aside = "isrsim up --dir aside --detach {}; isrsim down --dir aside"
)

var guides = map[string]guide{
	// The panel's tests take the same lesson in the page.
	"guides/trainee.md": {
		needs: []string{"cc", "iblinkinfo", "ibdiagnet"},
		inSentences: map[string]string{
			"isrsim up": "{} --detach", "?": asAdmin, "sm-info show": asAdmin, "event-log show all": asAdmin,
			"alarms show": asAdmin, "port show": asAdmin, "event-log show": asAdmin,
			"enable": asAdmin + " voltaire", "config": "isrsim cli sw1 --user admin enable voltaire {}",
			"iblinkinfo": onHost, "ibqueryerrors": onHost, "ibdiagnet": onHost, "reach": "isrsim {}",
		},
		want: []string{"Panel", "sm-info", "288 Active", "0 bad nodes found", "Stages Status Report", "82656 of 82656 pairs"},
	},
	"guides/instructor.md": {
		needs: []string{"openssl"},
		before: `HOME=$PWD; printf 'name\nAda\nBo\n' > trainees.csv; trap 'isrsim class stop' EXIT
			openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -out cert.pem -keyout key.pem`,
		changes: []string{"isrsim class start trainees.csv --detach --listen 0.0.0.0", "isrsim class stop; isrsim class start trainees.csv --detach --listen 127.0.0.1"},
		notRun: map[string]string{
			"sudo systemctl enable --now isrsim-class@monday":                       "it installs a service on the machine",
			"sudo -u isrsim isrsim class roster --dir /var/lib/isrsim/class-monday": "it needs that service and its user",
		},
		inSentences: map[string]string{
			"plain-lab": "isrsim class assign {}", "class results --csv": "isrsim {}", "class start": "isrsim class stop; isrsim {} --detach",
			"assign": "isrsim class {} narrow-link", "results": "isrsim class {}",
			"rename": "isrsim class stop; isrsim class {} Bo Cy; isrsim class start --detach", "stop": "isrsim class {}",
			"--name-columns Vorname,Name": `printf 'Name;Vorname\nLee;Di\n' > two.csv; isrsim class start two.csv --detach {}`,
			"--dir":                       `isrsim status {} "$ISRSIM_DIR/seats/3"`,
		},
		mentions: []string{"not checked yet", "solution shown", "first name", "last name", "practice: true"},
		want:     []string{"Ada", "Bo", "http://", "https://", "narrow-link", "Cy", "Di Lee", "hosts Active"},
	},
	"guides/tool-author.md": {
		needs: []string{"cc", "ibqueryerrors", "snmpget", "curl", "python3"},
		// The trial file is the guide's own, with less patience for the stand-in, which notices nothing.
		before: readersTools + `sed -n '/^format: 1/,/^accept:/{s/^within: .*/within: 100ms/;p}' "$GUIDE" > trial.yaml; BUILD_NUMBER=3
			trial() { isrsim trial --steps 3 "$@" || [ $? = 1 ]; }`,
		// One case in place of each whole matrix, and one story.
		changes: []string{
			"isrsim trial isr9096 --faults", "trial isr9096 --faults", "isrsim trial isr9096 --random 20", "trial isr9096 --faults psu-failure --random 1",
			"isrsim trial isr9096", "trial isr9096 --faults psu-failure", "isrsim trial trial.yaml", "trial trial.yaml --faults fan-stall", "--random 10", "--random 1",
		},
		inSentences: map[string]string{
			"ibqueryerrors -t 300":     "trial isr9096 --faults bad-cable -- {}",
			"isrsim exec --devices --": "trial isr9096 --faults psu-failure -- sh -c '{} ./my-check'",
			// The command is the one in the report above that sentence.
			"--shell": `echo 'eval "$ISRSIM_TOOL"' | SHELL=sh sh -c "$(sed -n 's/^  [$] \(.* {} .*\)/\1/p' "$GUIDE")"`,
		},
		mentions: []string{"trial", "isrsim exec", "ibqueryerrors", "iblinkinfo"},
		after:    "cat trial.xml", want: []string{"noticed", "## Summary", "psu-failure", "fan-stall", "missed", "The tool read snmp sw1", "<testsuite"},
		lacks: []string{"false alarm", "1 crashed", "1 hung"},
	},
	"guides/operator.md": {
		needs:  []string{"cc", "iblinkinfo"},
		before: `isrsim up --detach isr9024d-m; cp -r "$EXAMPLES/bad-day" .`,
		changes: []string{
			"sudo isrsim collect bad-day.tar.gz", "isrsim exec -- isrsim collect bad-day.tar.gz --interval 1s; isrsim down",
			"isrsim up bad-day.tar.gz", "isrsim up bad-day.tar.gz --detach; isrsim down",
			"isrsim reach h1 h5", "isrsim reach h1 h5 || [ $? = 1 ]",
		},
		want: []string{"a link is 1X", "no entry in the forwarding table", "72 of 72 pairs", "sw1/chip1"},
	},
	"guides/test-engineer.md": {
		needs: []string{"cc", "i2cdump", "telnet", "pytest"},
		before: atTheConsole + `mkdir examples; cp -r "$EXAMPLES/labgrid" examples
			sed -i "s/port: 7001/port: $PORT/; s/:8288/:$WEB_PORT/" examples/labgrid/env.yaml
			pytest() { command pytest -q --tb=no "$@" || [ $? = 1 ]; }`,
		changes: []string{
			"--clock 10x", "--clock 60x", "/dev/ttyUSB0", "$DEVICE", "/dev/ttyACM0", "$DEVICE",
			"8288", "$WEB_PORT", "7001", "$PORT", "~/.local/state/isrsim/default", "$ISRSIM_DIR",
			"config", "answer 'login: ' enable; answer Password: voltaire; answer '# ' config",
			"syslog", "answer '# ' syslog",
			"console-alarms set enable", "answer '# ' console-alarms set enable; await '# '",
			"isrsim power on sw1/psu2", "isrsim power on sw1/psu2; await cleared",
		},
		inSentences: map[string]string{
			"isrsim up FILE":     "{} --dir aside --detach; isrsim down --dir aside",
			"isrsim up --resume": `kill -9 "$(cat "$ISRSIM_DIR/lock")"; flock "$ISRSIM_DIR/lock" true; {} --detach`,

			"--serial sw1=/dev/ttyUSB0,38400,8N1":      aside,
			"isr9096 --rig /dev/ttyACM0,115200":        aside,
			"--sensor sw1/inlet=chamber.txt,stale=10s": "echo 30 > chamber.txt; " + aside,
		},
		want: []string{"WHAT HAPPENS", "restored", "a terminal on the far end", "boot loader", "ALARM warning sw1/psu2", "2 passed", "0x0000", "corrupt-eeprom", "FAILED test_switch.py::test_boots_without_alarms"},
	},
	"reference/recording.md": {want: []string{"undid pull sw1/line3", "restored 2 inputs", "rewound to healthy"}},
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$|^\n((?:    [^\n]*\n|\n)+)")

// span is code inside a sentence.
var span = regexp.MustCompile("`([^`\n]+)`")

// commandsOf returns every line of a page's sh and indented blocks and, if wanted, the commands of the sentences between them.
func (g guide) commandsOf(t *testing.T, page string, withSentences bool) (commands []string) {
	sentences, blocks := codeBlock.Split(page, -1), codeBlock.FindAllStringSubmatch(page, -1)
	seen := map[string]bool{}
	for index, between := range sentences {
		for _, found := range span.FindAllStringSubmatch(between, -1) {
			if withSentences && !seen[found[1]] {
				commands = append(commands, g.commandFor(t, found[1])...)
			}
			seen[found[1]] = true
		}
		if index < len(blocks) {
			commands = append(commands, linesOf(blocks[index])...)
		}
	}
	for code := range g.inSentences {
		if !seen[code] {
			t.Errorf("no sentence has `%s`", code)
		}
	}
	return commands
}

// commandFor refuses code that looks like a command, unless the guide's entry says what to do with it.
func (g guide) commandFor(t *testing.T, code string) []string {
	command, _, _ := launcher.NewRoot(launcher.Invocation{}).Find([]string{code})
	switch {
	case g.inSentences[code] != "":
		return []string{strings.ReplaceAll(g.inSentences[code], "{}", code)}
	case slices.Contains(g.mentions, code):
	case strings.HasPrefix(code, "isrsim "):
		return []string{code}
	case len(strings.Fields(code)) > 1, strings.HasPrefix(code, "ib"), command.HasParent():
		t.Errorf("`%s` is not run: list it under inSentences, or under mentions", code)
	}
	return nil
}

// linesOf returns the commands of a codeBlock. In one with prompts, the other lines are output.
func linesOf(block []string) (commands []string) {
	code := block[3]
	if block[1] == "sh" {
		code = block[2]
	}
	hasPrompts := strings.HasPrefix(strings.TrimSpace(code), "$ ")
	for line := range strings.Lines(code) {
		command, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if command != "" && prompted == hasPrompts {
			commands = append(commands, command)
		}
	}
	return commands
}

// serialDevice returns the path of a pty, which stands for a device with nothing at its far end.
func serialDevice(t *testing.T) string {
	far, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		far.Close()
		device.Close()
	})
	return device.Name()
}

// freePorts returns two ports of loopback that were free a moment ago.
func freePorts(t *testing.T) (ports [2]string) {
	for i := range ports {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer free.Close()
		_, ports[i], _ = net.SplitHostPort(free.Addr().String())
	}
	return ports
}

func TestTheGuidesCommandsWork(t *testing.T) {
	t.Parallel()
	for _, page := range pages(t) {
		name := strings.TrimPrefix(page, root+"/docs/")
		g, known := guides[name]
		isGuide := strings.HasPrefix(name, "guides/")
		if !known && isGuide {
			t.Errorf("%s is not run", name)
		}
		if !known {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range g.needs {
				testenv.Program(t, program)
			}
			ports := freePorts(t)
			script := []string{
				`EXAMPLES="$PWD/` + root + `/examples" GUIDE="$PWD/` + page + `"`, "cd " + t.TempDir(),
				"PORT=" + ports[0], "WEB_PORT=" + ports[1], "DEVICE=" + serialDevice(t), g.before,
			}
			for _, command := range g.commandsOf(t, read(t, page), isGuide) {
				if g.notRun[command] != "" {
					continue
				}
				command = strings.NewReplacer(g.changes...).Replace(command)
				if strings.Contains(command, "sudo") || strings.Contains(command, "0.0.0.0") {
					t.Fatalf("%q would reach beyond the lab: change it, or list it under notRun", command)
				}
				script = append(script, command)
			}
			output := harness.New(t).Shell(strings.Join(append(script, g.after), "\n"))
			harness.Contains(t, output, g.want...)
			for _, fragment := range g.lacks {
				if strings.Contains(output, fragment) {
					t.Errorf("%q is in:\n%s", fragment, output)
				}
			}
		})
	}
}

package manual

import (
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// guide says what a reader would have at hand, and what is changed so that a guide's commands can run in a test.
type guide struct {
	needs         []string
	before, after string
	// changes are pairs of a text and what takes its place.
	changes []string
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

var guides = map[string]guide{
	"guides/trainee.md": {}, // it is all in the page, where the panel's tests take its lesson
	"guides/instructor.md": {
		needs: []string{"openssl"},
		before: `HOME=$PWD; printf 'name\nAda\nBo\n' > trainees.csv; trap 'isrsim class stop' EXIT
			openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -out cert.pem -keyout key.pem`,
		changes: []string{"isrsim class start trainees.csv --detach --listen 0.0.0.0", "isrsim class stop; isrsim class start trainees.csv --detach --listen 127.0.0.1"},
		notRun: map[string]string{
			"sudo systemctl enable --now isrsim-class@monday":                       "it installs a service on the machine",
			"sudo -u isrsim isrsim class roster --dir /var/lib/isrsim/class-monday": "it needs that service and its user",
		},
		want: []string{"Ada", "Bo", "http://", "https://"},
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
		after: "cat trial.xml", want: []string{"psu-failure", "fan-stall", "missed", "The tool read snmp sw1", "<testsuite"},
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
			"8288", "$WEB_PORT", "7001", "$PORT", "~/.local/state/isrsim/default", "$ISRSIM_DIR",
			"config", "answer 'login: ' enable; answer Password: voltaire; answer '# ' config",
			"syslog", "answer '# ' syslog",
			"console-alarms set enable", "answer '# ' console-alarms set enable; await '# '",
			"isrsim power on sw1/psu2", "isrsim power on sw1/psu2; await cleared",
		},
		want: []string{"boot loader", "ALARM warning sw1/psu2", "2 passed", "0x0000", "corrupt-eeprom", "FAILED test_switch.py::test_boots_without_alarms"},
	},
	"reference/recording.md": {want: []string{"undid pull sw1/line3", "restored 2 inputs", "rewound to healthy"}},
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$|^\n((?:    [^\n]*\n|\n)+)")

// commandsOf returns every line of a page's sh and indented blocks. In a block with prompts, the other lines are output.
func commandsOf(page string) (commands []string) {
	for _, found := range codeBlock.FindAllStringSubmatch(page, -1) {
		code := found[3]
		if found[1] == "sh" {
			code = found[2]
		}
		hasPrompts := strings.HasPrefix(strings.TrimSpace(code), "$ ")
		for line := range strings.Lines(code) {
			command, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ ")
			if command != "" && prompted == hasPrompts {
				commands = append(commands, command)
			}
		}
	}
	return commands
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
	for _, page := range pages(t) {
		name := strings.TrimPrefix(page, root+"/docs/")
		g, known := guides[name]
		if !known && strings.HasPrefix(name, "guides/") {
			t.Errorf("%s is not run", name)
		}
		commands := commandsOf(read(t, page))
		if !known || len(commands)+len(g.want) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range g.needs {
				testenv.Program(t, program)
			}
			ports := freePorts(t)
			script := []string{
				`EXAMPLES="$PWD/` + root + `/examples" GUIDE="$PWD/` + page + `"`, "cd " + t.TempDir(), "PORT=" + ports[0], "WEB_PORT=" + ports[1], g.before,
			}
			for _, command := range commands {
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

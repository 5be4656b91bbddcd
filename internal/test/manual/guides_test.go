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
	// changes are pairs of a text and what takes its place. A line that comes to begin with # is not run.
	changes []string
	want    []string
}

const check = `printf '#!/bin/sh\nibstat | grep -q Active\n' > my-check; chmod +x my-check; cp my-check check_snmp; `

var guides = map[string]guide{
	"guides/trainee.md": {}, // it is all in the page, where the panel's tests take its lesson
	"guides/instructor.md": {
		before: `printf 'name\nAda\nBo\n' > trainees.csv; trap 'isrsim class stop' EXIT`, after: "isrsim class roster",
		changes: []string{"isrsim class start trainees.csv --detach --listen", "# tests stay on loopback"},
		want:    []string{"Ada", "Bo"},
	},
	"guides/tool-author.md": {
		needs: []string{"cc", "ibqueryerrors"},
		before: check + `printf 'format: 1\nlab: isr9024d-m\ncommand: ./my-check\n' > trial.yaml; BUILD_NUMBER=3; isrsim up --detach isr9024d-m
			trial() { isrsim trial "$@" || [ $? = 1 ]; }`,
		// One case in place of each whole matrix, and one story.
		changes: []string{
			"isrsim trial isr9096 --faults", "trial isr9096 --faults", "isrsim trial isr9096 --random 20", "trial isr9096 --faults psu-failure --random 1",
			"isrsim trial isr9096", "trial isr9096 --faults psu-failure", "isrsim trial trial.yaml", "trial trial.yaml --faults fan-stall", "--random 10", "--random 1",
		},
		after: "cat trial.xml", want: []string{"psu-failure", "missed", "<testsuite"},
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
		needs: []string{"cc", "i2cdump"},
		// A reader takes longer than the boot does.
		changes: []string{" --web-port 8288", "", "127.0.0.1:7001", "127.0.0.1:$PORT", "isrsim power cycle sw1", "isrsim power cycle sw1; isrsim advance 1m"},
		want:    []string{"sw1/psu2", "0x0000", "corrupt-eeprom"},
	},
	"reference/recording.md": {want: []string{"undid pull sw1/line3", "restored 2 inputs", "rewound to healthy"}},
}

var commandLine = regexp.MustCompile(`(?m)^(?:    )?(?:\$ )?((?:sudo )?isrsim [a-z].*)$`)

func TestTheGuidesCommandsWork(t *testing.T) {
	for _, page := range pages(t) {
		name := strings.TrimPrefix(page, root+"/docs/")
		g, known := guides[name]
		if !known && strings.HasPrefix(name, "guides/") {
			t.Errorf("%s is not run", name)
		}
		if g.want == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			for _, program := range g.needs {
				testenv.Program(t, program)
			}
			free, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			_, port, _ := net.SplitHostPort(free.Addr().String())
			free.Close()
			script := []string{`EXAMPLES="$PWD/` + root + `/examples"`, "cd " + t.TempDir(), "PORT=" + port, g.before}
			for _, found := range commandLine.FindAllStringSubmatch(read(t, page), -1) {
				script = append(script, strings.NewReplacer(g.changes...).Replace(found[1]))
			}
			harness.Contains(t, harness.New(t).Shell(strings.Join(append(script, g.after), "\n")), g.want...)
		})
	}
}

package scripts

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestTheExampleWithABackgroundStepPasses(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"ibping", "snmpget", "curl"} {
		testenv.Program(t, program)
	}
	harness.Contains(t, harness.New(t).Run("run", examples+"scripts/ping-and-poll.yaml"), "7 passed, 0 failed")
}

func TestABackgroundProgramEndsWithTheScriptAlthoughItHasForked(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	list := filepath.Join(t.TempDir(), "pid")
	harness.New(t).Run("run", write(t, `
format: 1
lab: isr9024-m
steps:
  - exec: sh -c 'setsid sleep 100 & echo $! >`+list+`'
    background: true
    ready: {exec: test -s `+list+`}
  - exec: sh -c 'kill -0 $(cat `+list+`)'
`))
	content, _ := os.ReadFile(list)
	if pid, err := strconv.Atoi(strings.TrimSpace(string(content))); err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("process %s is still there: %v", content, err)
	}
}

func TestASavedValueStaysText(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	harness.Contains(t, harness.New(t).Run("run", write(t, `
format: 1
lab: isr9024-m
steps:
  - exec: echo 'a.c; echo $0'
    save: {text: {matches: .+}}
  - exec: sh -c 'echo "<${text}>"'
    expect: {matches: '^<${text}>$'}
  - exec: printf %s| ${text}
    expect: {contains: 'a.c; echo $0|'}
`)), "3 passed")
}

func TestWhatJobsExpectCanFail(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "perfquery")
	lab := harness.Up(t, "isr9024-m", "--clock", "manual")
	for steps, reason := range map[string]string{
		`{do: status, expect: {json: {hosts: "> 24"}}}`:                                     "hosts is 24, expected > 24",
		`{do: status, save: {x: hostz}}`:                                                    "cannot save x",
		`{exec: perfquery -R 1 1, expect: {mads: {sets: 0}}}`:                               "mads.sets is 1, expected 0",
		`{exec: smpquery -D nodeinfo 0, expect: {mads: {total: "< 1"}}}`:                    "mads.total is 1",
		`{exec: "true", during: [{after: 5, do: pull sw1/psu1}]}`:                           "sent only 0",
		`{exec: smpquery -D nodeinfo 0, during: [{after: 1, do: insert sw1/psu1}]}`:         "was refused",
		`{exec: "sh -c 'kill -SEGV $$'", expect: {exit: any}}`:                              "SIGSEGV",
		`{exec: "false", background: true, ready: {do: pull x}}`:                            "ended with status 1 before it was ready",
		`{exec: sleep 100, background: true, expect: {contains: up}, timeout: 0.5s}`:        "not ready after 500ms",
		`{do: status, save: {lid: hosts}}, {do: status, expect: {lacks: "${lidd}"}}`:        "did you mean lid",
		`{exec: "true", during: [{after: 1, do: status}]}`:                                  "step 1: status is not a hands-on",
		`{do: status, background: true}`:                                                    "go with exec",
		`{exec: "true", expect: {mads: {total: at most 5}}}`:                                "is not a number or a comparison",
		`{exec: "true", during: [{after: 1, do: press sw1/reset --hold 2s}]}`:               "takes virtual time",
		`{exec: "true", background: true, ready: {do: status, expect: {matches: "(", }}, }`: "error parsing regexp",
	} {
		if result := lab.Try("run", write(t, "format: 1\nsteps: ["+steps+"]")); result.Status != 1 || !strings.Contains(result.Stdout+result.Stderr, reason) {
			t.Errorf("%s: %+v, want %q", steps, result, reason)
		}
	}
}

func TestAnActionInMidRunComesAfterItsMADAndIsReplayed(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "smpquery")
	lab := harness.Up(t, "isr9024-m", "--clock", "manual")
	lab.Run("run", write(t, `
format: 1
steps:
  - exec: sh -c 'for n in 1 2 3 4 5; do smpquery -D portinfo 0,1 24 | grep ^LinkState; done'
    during: [{after: 3, do: unplug h24/1}]
    expect: {count: {Active: 3, Down: 2}, mads: {total: 5, timeouts: 0}}
  - do: snapshot after
  - do: rewind after
    expect: {lacks: differs}
  - do: port h24/1
    expect: {json: {state: "!= Active"}}
`))
}

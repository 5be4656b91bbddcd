package faults

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// tool runs a host tool on a host, and returns all that it printed.
func tool(t *testing.T, l *harness.Lab, host, name string, args ...string) string {
	t.Helper()
	result := l.Try(slices.Concat([]string{"exec", "--host", host, "--", testenv.Program(t, name)}, args)...)
	return result.Stdout + result.Stderr
}

// find returns the first group of a pattern that the output has to match.
func find(t *testing.T, output, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("nothing matches %q in:\n%.4000s", pattern, output)
	}
	return match[len(match)-1]
}

func lacks(t *testing.T, output string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if strings.Contains(output, fragment) {
			t.Errorf("unexpected %q in:\n%.4000s", fragment, output)
		}
	}
}

func counter(t *testing.T, l *harness.Lab, host, name string) int {
	t.Helper()
	value, _ := strconv.Atoi(find(t, tool(t, l, host, "perfquery"), name+`:\.+(\d+)`))
	return value
}

func TestABadCableShowsInTheToolsUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9096", "--clock", "manual")
	l.Run("fault", "add", "bad-cable", "sw1/line1/3")
	l.Run("fault", "add", "dead-lanes", "h4")
	l.Run("advance", "1m")
	if got := counter(t, l, "h3", "SymbolErrorCounter"); got != 300 {
		t.Errorf("%d symbol errors after a minute, want 300", got)
	}
	find(t, tool(t, l, "h1", "ibqueryerrors"), `"h3 HCA-1"\s+GUID \w+ port 1: \[SymbolErrorCounter == 300\]`)
	find(t, tool(t, l, "h1", "iblinkinfo"), `1X .*"h4 HCA-1" \(Could be 4X`)
	harness.Contains(t, l.Run("fault", "list"), "bad-cable", "sw1/line1/3", "rate=5", "replace the cable")

	l.Run("replace", "h3/1")
	harness.Contains(t, l.Run("fault", "clear", "2"), "dead-lanes on h4/1, cleared")
	l.Run("advance", "10m")
	if got := counter(t, l, "h3", "SymbolErrorCounter"); got != 300 {
		t.Errorf("%d symbol errors with a new cable, want the old 300", got)
	}
	lacks(t, tool(t, l, "h1", "iblinkinfo"), "Could be")
	if faults := harness.JSON[[]lab.FaultStatus](l, "fault", "list"); len(faults) != 0 {
		t.Errorf("faults left: %v", faults)
	}
}

func TestTrafficShowsInPerfqueryAndReachAgreesWithIbtracert(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9096", "--clock", "manual")
	l.Run("traffic", "start", "many-to-one", "h[1-2]", "h96", "rate=0.5")
	l.Run("advance", "32s")
	// 32 gigabits are 10^9 words, and management packets add a few.
	if words := counter(t, l, "h96", "PortRcvData"); words/1e6 != 1000 {
		t.Errorf("h96 received %d words", words)
	}
	harness.Contains(t, l.Run("traffic", "list"), "many-to-one", "1.000 Gb/s")
	harness.Contains(t, l.Run("reach", "h[1,2],h3"), "285 of 285")

	lid := func(host string) string { return find(t, tool(t, l, host, "ibstat"), `Base lid: (\d+)`) }
	path := harness.JSON[lab.Reachability](l, "reach", "h1", "h96").Path
	hops := regexp.MustCompile(`(?m)^\[(\d+)\] ->`).FindAllStringSubmatch(tool(t, l, "h1", "ibtracert", lid("h1"), lid("h96")), -1)
	if len(hops) != 4 || len(path) != 4 || !strings.HasSuffix(path[1], "/"+hops[1][1]) || !strings.HasSuffix(path[2], "/"+hops[2][1]) {
		t.Errorf("reach goes by %v, and ibtracert by %v", path, hops)
	}

	l.Run("fault", "add", "lost-table", "sw1/line4/chip2")
	result := l.Try("reach", "h1", "h96")
	harness.Contains(t, result.Stdout, "0 of 1", "sw1/line4/chip2", "no entry")
	if result.Status != 1 {
		t.Errorf("reach ended with %d", result.Status)
	}
	harness.Contains(t, l.Run("traffic", "stop", "1"), "stopped")
	harness.Contains(t, l.Run("traffic", "list"), "no traffic")
}

func TestMistakesAreAnsweredWithTheRemedy(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024-m", "--clock", "manual")
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"fault add bad-cable h1 rate=fast", 2, "give a number"},
		{"fault add bad-cable h1 h2", 2, "key=value"},
		{"fault add bad-cable h1 rate=1 rate=2", 2, "twice"},
		{"fault add hung-agnet h1", 1, "did you mean hung-agent"},
		{"fault add hung-agent h100", 1, "did you mean"},
		{"fault clear", 2, "--all"},
		{"fault clear 7", 1, "fault list"},
		{"traffic start h1 h2", 2, "start with pair"},
		{"traffic start pair h[1-", 2, "h[1-"},
		{"traffic stop one", 2, "traffic list"},
		{"reach --pkey none", 2, "P_Key"},
	} {
		if result := l.Try(strings.Fields(test.line)...); result.Status != test.status || !strings.Contains(result.Stderr, test.says) {
			t.Errorf("%s: got %+v, want status %d and %q", test.line, result, test.status, test.says)
		}
	}
}

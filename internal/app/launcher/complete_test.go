package launcher

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/base/labdir"
)

func TestTheConsoleCompletesCommandsFlagsAndTheirValues(t *testing.T) {
	for line, want := range map[string][]string{
		"fault a": {"add"}, "isrsim pul": {"pull"}, "insert x --par": {"--partly"}, "export --format d": {"dot"},
		"up --sm ": {"auto", "none"}, "--json pow": {"power"}, "nothing --sm ": nil,
	} {
		if got := completions(t.Context(), labdir.Dir(t.TempDir()), strings.Split(line, " ")); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestTabAndCommandsLeaveNothingBehind(t *testing.T) {
	dir := labdir.Dir(t.TempDir())
	objectsAfter := func(presses int) int {
		for range presses {
			completions(t.Context(), dir, []string{"up", "--sm", ""})
			completions(t.Context(), dir, []string{"pu"})
			Capture(t.Context(), dir, []string{"version"})
		}
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return int(memory.HeapObjects)
	}
	const presses = 100
	if before, after := objectsAfter(1), objectsAfter(presses); after-before > 5*presses {
		t.Errorf("%d objects stay after %d presses", after-before, presses)
	}
}

package console

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/labdir"
)

func TestFlagCompletionsAreRegisteredOnlyToComplete(t *testing.T) {
	up, _, err := NewRoot(Invocation{}).Find([]string{"up"})
	if err != nil {
		t.Fatal(err)
	}
	if _, kept := up.GetFlagCompletionFunc("sm"); kept {
		t.Error("cobra would keep the commands of every line that a lab runs")
	}
	if offered := Capture(t.Context(), labdir.Dir(t.TempDir()), []string{"__complete", "up", "--sm", ""}).Stdout; !strings.Contains(offered, "none") {
		t.Errorf("--sm completes to %q", offered)
	}
}

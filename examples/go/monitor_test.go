// Package monitor_test shows how the author of a management tool tests it against a lab.
package monitor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/isrsimtest"
)

func TestAToolNoticesAHungHost(t *testing.T) {
	// Your own tool goes here. It only has to use libibumad.
	const tool = "/usr/sbin/ibhosts"
	if _, err := os.Stat(tool); err != nil && os.Getenv("CI") == "" {
		t.Skip("this example needs infiniband-diags")
	}
	lab := isrsimtest.Start(t, "isr9024d-m", "--seed", "7")
	answering := func() int {
		output, _ := lab.Command(t, "h1", tool).Output() // it exits non-zero when a node is silent
		return strings.Count(string(output), "Ca\t")
	}

	lab.Do(t, "fault", "add", "hung-agent", "h5")
	if got := answering(); got != 23 || lab.Status(t).ActiveHosts != 24 {
		t.Errorf("%d hosts answer; want 23, with all links still Active", got)
	}

	lab.Do(t, "power", "cycle", "h5")
	lab.Do(t, "wait")
	if got := answering(); got != 24 {
		t.Errorf("%d hosts answer after the restart, want 24", got)
	}
	if version := lab.Do(t, "cli", "sw1", "version show"); !strings.Contains(version, "ISR 9024") {
		t.Errorf("the CLI says %q", version)
	}
	if _, err := lab.Try(t.Context(), "pull", "sw1/line3"); err == nil {
		t.Error("a 1U switch has no line board to pull")
	}
}

package isrsimtest_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/isrsimtest"
)

func TestSubtestsAndCleanupsShareALab(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024-m")
	t.Cleanup(func() {
		lab.Do(t, "wait")
		if status := lab.Status(t); status.ActiveHosts != 22 || status.Chassis[0].SSH == "" {
			t.Errorf("%+v", status)
		}
	})
	for _, port := range []string{"h1/1", "h2/1"} {
		t.Run(port, func(t *testing.T) {
			t.Parallel()
			lab.Do(t, "unplug", port)
			if _, err := lab.Try(t.Context(), "unplug", port); err == nil || !strings.Contains(err.Error(), "exit status 1: isrsim: no cable") {
				t.Errorf("unplugging twice: %v", err)
			}
		})
	}
}

func TestAContextEndsACommand(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024")
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if output, err := lab.Try(ctx, "events", "--follow"); ctx.Err() == nil {
		t.Errorf("it ended by itself: %q, %v", output, err)
	}
}

func TestStartTakesAProfile(t *testing.T) {
	const profile = "format: 1\nchassis:\n  - {model: mine, like: isr9024}\n"
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	if model := isrsimtest.Start(t, "mine", "--profile", path).Status(t).Chassis[0].Model; model != "mine" {
		t.Errorf("the lab has a %s", model)
	}
}

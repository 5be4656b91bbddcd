package cli

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
)

func TestATaskOnARunningClockLosesNoLine(t *testing.T) {
	const lines = 2000
	o := newBench(t)
	if err := o.world.Do(func() { o.world.SetPace(1000) }); err != nil {
		t.Fatal(err)
	}
	session, out := o.login()
	c := &Call{ctx: t.Context(), session: session}
	body := func(c *Call, task *sim.Task, _ *chassis.Chassis) error {
		for line := range lines {
			// The first half is being shown while the second is printed.
			c.Linef("line")
			if line >= lines/2 {
				task.Sleep(time.Millisecond)
			}
		}
		return nil
	}
	err := cmp.Or(o.world.Do(func() { c.start(body) }), c.awaitTask())
	if shown := strings.Count(out.String(), "line\n"); err != nil || shown != lines {
		t.Errorf("%d of %d lines were shown: %v", shown, lines, err)
	}
}

// A command that panics may have left the model half changed, so the program must not go on with it.
func TestAPanicInACommandEndsTheProgram(t *testing.T) {
	const staged = "ISRSIM_TEST_STAGE_PANIC"
	if os.Getenv(staged) != "" {
		session, _ := newBench(t).login()
		defer func() { _ = recover() }() // as a connection's goroutine does
		_ = session.onModel(func(*chassis.Chassis) error { panic("staged") })
		return
	}
	program := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	program.Env = append(os.Environ(), staged+"=1")
	if output, err := program.CombinedOutput(); err == nil || !strings.Contains(string(output), "panic: staged") {
		t.Errorf("the program ended with %v:\n%s", err, output)
	}
}

package cli

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
)

func TestATaskOnARunningClockLosesNoLine(t *testing.T) {
	const lines = 2000
	o := newOperator(t, "isr9024d-m")
	if err := o.world.Do(func() { o.world.SetPace(1000) }); err != nil {
		t.Fatal(err)
	}
	session, out := o.login("enable")
	c := &call{ctx: t.Context(), session: session}
	body := func(c *call, task *sim.Task, _ *chassis.Chassis) error {
		for line := range lines {
			// The first half is being shown while the second is printed.
			c.linef("line")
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

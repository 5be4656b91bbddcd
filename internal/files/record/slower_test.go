package record

import (
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// withCLI hands a lab to a loop, and gives its switch a command line.
func withCLI(t *testing.T, r *recorded) (*loop.Loop, *cli.Switch) {
	world, sw := loop.Start(r.Clock, loop.Manual), r.AllChassis()[0]
	t.Cleanup(world.Stop)
	commands, err := cli.Attach(world, sw, firmware.Of(sw).CLI)
	if err != nil {
		t.Fatal(err)
	}
	return world, commands
}

// bootLonger makes a model in which the switch's next start takes longer, by cutting its power again for a while.
func bootLonger(r *recorded, by time.Duration) {
	var stop func()
	sw := r.AllChassis()[0]
	stop = r.Journal.Added.Watch(func(e event.Event) {
		if e.Kind == event.Action {
			stop()
			r.Clock.After(sim.Work, 3*time.Second, func() { sw.SetMains(false) })
			r.Clock.After(sim.Work, by, func() { sw.SetMains(true) })
		}
	})
}

func TestInputsWaitForAModelThatHasBecomeSlower(t *testing.T) {
	// The lab has settled at the longer pause, and is still sweeping at the shorter.
	for _, pause := range []time.Duration{time.Minute, 0} {
		t.Run(fmt.Sprint(pause), func(t *testing.T) {
			first := start(t, Key{})
			if _, err := first.Do(input.Command, lab.Power{Action: lab.PowerCycle, Target: "sw1"}); err != nil {
				t.Fatal(err)
			}
			for first.AllChassis()[0].Master() == nil {
				next, _ := first.Clock.Next()
				first.Clock.RunUntil(next)
			}
			first.Clock.RunFor(pause)
			_, commands := withCLI(t, first)
			if err := commands.Run(t.Context(), "enable", "test", []string{"port disable 9", "config", "names", "system-name set kept"}, io.Discard); err != nil {
				t.Fatal(err)
			}

			recording, err := read(first.file(t), Key{})
			if err != nil {
				t.Fatal(err)
			}
			slower := attach(t, recording)
			bootLonger(slower, pause+10*time.Second)
			world, _ := withCLI(t, slower)
			from, _, err := recording.Load(func(*Checkpoint) error { return nil })
			if err != nil {
				t.Fatal(err)
			}
			_ = world.Do(func() {
				outcome, err := slower.recorder.Play(t.Context(), from, new(atomic.Int64))
				config := slower.AllChassis()[0].Config()
				if err != nil || outcome.Waited < 5*time.Second || slower.recorder.Refused() != nil || config.Name != "kept" || len(config.Ports) != 1 {
					t.Errorf("%+v, %v; %+v are refused, and the settings are %+v", outcome, err, slower.recorder.Refused(), config)
				}
			})
		})
	}
}

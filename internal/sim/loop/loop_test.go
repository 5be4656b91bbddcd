package loop

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func start(t *testing.T, pace Pace) (*Loop, *sim.Scheduler) {
	t.Helper()
	scheduler := sim.New(1, time.Time{})
	l := Start(scheduler, pace)
	t.Cleanup(l.Stop)
	return l, scheduler
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func now(t *testing.T, l *Loop) time.Duration {
	t.Helper()
	instant, err := Get(l, func() (sim.Time, error) { return l.scheduler.Now(), nil })
	must(t, err)
	return time.Duration(instant)
}

func recur(s *sim.Scheduler, kind sim.Kind, every time.Duration) {
	s.After(kind, every, func() { recur(s, kind, every) })
}

func TestManualClockMovesOnlyAsFarAsAsked(t *testing.T) {
	l, s := start(t, Manual)
	must(t, l.Do(func() { recur(s, sim.Background, 7*time.Second) }))
	must(t, l.Advance(t.Context(), time.Hour))
	must(t, l.Do(func() { s.After(sim.Work, time.Minute, func() {}) }))
	must(t, l.Wait(t.Context(), time.Hour))
	if got := now(t, l); got != time.Hour+time.Minute {
		t.Errorf("the clock stands at %v, want 1h1m", got)
	}
}

func TestPacedClocksNeverRunAheadOfTheWall(t *testing.T) {
	for _, pace := range []Pace{Real, 1000} {
		began := time.Now()
		l, s := start(t, pace)
		span := time.Duration(pace) * 30 * time.Millisecond
		must(t, l.Do(func() { s.After(sim.Work, span, func() {}) }))
		must(t, l.Wait(t.Context(), time.Hour))
		if got := now(t, l); got < span || got > time.Since(began)*time.Duration(pace) {
			t.Errorf("%v: %v of virtual time in %v", pace, got, time.Since(began))
		}
	}
}

func TestAdvanceHurriesARealClock(t *testing.T) {
	l, _ := start(t, Real)
	must(t, l.Advance(t.Context(), 24*time.Hour))
	if got := now(t, l); got < 24*time.Hour || got > 25*time.Hour {
		t.Errorf("the clock stands at %v", got)
	}
}

func TestEndlessWorkIsReported(t *testing.T) {
	l, s := start(t, Manual)
	must(t, l.Do(func() { recur(s, sim.Work, time.Second) }))
	if err := l.Wait(t.Context(), time.Minute); !errors.Is(err, ErrUnsettled) {
		t.Errorf("got %v", err)
	}
}

func TestAWaitEndsAtItsLimitBetweenTimers(t *testing.T) {
	l, s := start(t, Real)
	must(t, l.Do(func() { s.After(sim.Work, time.Hour, func() {}) }))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if err := l.Wait(ctx, 10*time.Millisecond); !errors.Is(err, ErrUnsettled) {
		t.Errorf("got %v", err)
	}
}

func TestCallsAreServedDuringAnAdvanceThatIsThenAbandoned(t *testing.T) {
	l, s := start(t, Manual)
	must(t, l.Do(func() { recur(s, sim.Background, time.Microsecond) }))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- l.Advance(ctx, 1000*time.Hour) }()
	for now(t, l) == 0 {
		time.Sleep(time.Millisecond)
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	now(t, l) // lets the step that was under way end
	if stood := now(t, l); now(t, l) != stood {
		t.Error("the clock ran on for a caller who had left")
	}
}

func TestHoldStopsTimeButNotCalls(t *testing.T) {
	l, s := start(t, Manual)
	held := make(chan func(), 1)
	must(t, l.Do(func() { s.After(sim.Work, time.Second, func() { held <- l.Hold() }) }))
	ended := make(chan error)
	go func() { ended <- l.Advance(t.Context(), time.Hour) }()
	release := <-held
	if got := now(t, l); got != time.Second {
		t.Errorf("held at %v, want 1s", got)
	}
	must(t, l.Do(release))
	must(t, <-ended)
}

func TestAStoppedLoopRefuses(t *testing.T) {
	l, _ := start(t, Manual)
	l.Stop()
	if err := l.Do(func() { t.Error("ran") }); !errors.Is(err, ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestParsePace(t *testing.T) {
	for text, want := range map[string]Pace{"real": Real, "Manual": Manual, "60x": 60, "0.5X": 0.5} {
		if got, err := ParsePace(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "60", "0x", "-1x", "NaNx", "Infx", "1e9x"} {
		if got, err := ParsePace(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestTheClockStopsBeforeItOverflows(t *testing.T) {
	l, s := start(t, Manual)
	must(t, l.Advance(t.Context(), time.Duration(lastInstant)-time.Second))
	if err := l.Advance(t.Context(), time.Minute); !errors.Is(err, errWornOut) {
		t.Errorf("advancing past the end: %v", err)
	}
	reached := make(chan struct{})
	must(t, l.Do(func() {
		s.After(sim.Background, time.Second, func() { close(reached) })
		l.SetPace(fastestPace)
	}))
	<-reached
	pace, err := Get(l, func() (Pace, error) { return l.Pace(), nil })
	if err != nil || pace != Manual || now(t, l) != time.Duration(lastInstant) {
		t.Errorf("the clock is %v at %v: %v", pace, now(t, l), err)
	}
}

func TestNoInputIsAcknowledgedOnceTheLoopIsEnding(t *testing.T) {
	l, s := start(t, Manual)
	var submit func(input.Source, int) int
	must(t, l.Do(func() { submit = input.Handle(s.Door, "number", "", func(n int, _ *input.Note) int { return n }) }))
	give := func() { submit(input.Test, 1) }
	must(t, l.Do(give))

	must(t, l.Do(l.BeginEnding))
	for _, call := range []func(func()) error{l.Do, l.Visit} {
		if err := call(give); !errors.Is(err, ErrStopped) {
			t.Errorf("an input gives %v", err)
		}
		must(t, call(func() { s.Now() }))
	}
}

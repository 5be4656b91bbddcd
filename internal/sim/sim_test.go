package sim

import (
	"cmp"
	"slices"
	"testing"
	"time"
)

func TestTimersFireByTimeThenByStart(t *testing.T) {
	s := New(1, time.Time{})
	random := s.Rand("test")
	type planned struct {
		due   time.Duration
		order int
	}
	var want, got []planned
	var cancelled []*Timer
	for order := range 2000 {
		plan := planned{time.Duration(random.IntN(50)), order}
		timer := s.After(Work, plan.due, func() { got = append(got, planned{time.Duration(s.Now()), order}) })
		if random.IntN(3) == 0 {
			cancelled = append(cancelled, timer)
		} else {
			want = append(want, plan)
		}
	}
	for _, timer := range cancelled {
		timer.Stop()
	}
	slices.SortStableFunc(want, func(a, b planned) int { return cmp.Compare(a.due, b.due) })
	if !s.Settle(time.Second) || !slices.Equal(got, want) {
		t.Errorf("%d timers fired, want %d in order", len(got), len(want))
	}
}

func TestOnlyWorkKeepsTheWorldUnsettled(t *testing.T) {
	s := New(1, time.Time{})
	s.After(Background, time.Hour, func() { t.Error("settling ran a background timer that was not yet due") })
	work := s.After(Work, time.Minute, func() {})
	if s.Settle(time.Second) {
		t.Error("settled before the work was due")
	}
	work.Start(Work, 2*time.Minute)
	if !s.Settle(time.Hour) || s.Now() != Time(2*time.Minute) {
		t.Errorf("settled at %v, want 2m", time.Duration(s.Now()))
	}
}

func TestStreamsDependOnSeedAndNameOnly(t *testing.T) {
	first := func(seed uint64, name string) uint64 { return New(seed, time.Time{}).Rand(name).Uint64() }
	busy := New(1, time.Time{})
	busy.Rand("other").Uint64()
	if want := first(1, "a"); busy.Rand("a").Uint64() != want || first(2, "a") == want || first(1, "b") == want {
		t.Error("a stream must change with the seed and the name, and with nothing else")
	}
}

func TestWakeEndsAWaitButNotASleep(t *testing.T) {
	s := New(1, time.Time{})
	var resumed []Time
	var woken []bool
	task := s.Go(func(task *Task) {
		task.Sleep(10)
		resumed = append(resumed, s.Now())
		for range 2 {
			woken = append(woken, task.Wait(Work, 100))
			resumed = append(resumed, s.Now())
		}
	})
	s.After(Work, 5, task.Wake)
	s.After(Work, 20, task.Wake)
	s.Settle(time.Second)
	if !slices.Equal(resumed, []Time{10, 20, 120}) || !slices.Equal(woken, []bool{true, false}) {
		t.Errorf("resumed at %v, woken %v", resumed, woken)
	}
}

func TestStoppedTasksUnwind(t *testing.T) {
	s := New(1, time.Time{})
	unwound := 0
	forever := func(task *Task) {
		defer func() { unwound++ }()
		task.Sleep(time.Hour)
		t.Error("a stopped task went on")
	}
	outside := s.Go(forever)
	s.Go(func(task *Task) {
		task.Stop()
		forever(task)
	})
	s.Go(forever)
	s.RunFor(time.Second)
	outside.Stop()
	if unwound != 2 {
		t.Errorf("%d tasks unwound before Close, want 2", unwound)
	}
	s.Close()
	if unwound != 3 || !s.Settled() {
		t.Errorf("%d tasks unwound after Close, want 3 and no work left", unwound)
	}
}

func TestAWatcherMayCancelDuringEmit(t *testing.T) {
	var signal Signal[int]
	var heard []int
	var cancel func()
	cancel = signal.Watch(func(n int) { heard = append(heard, -n); cancel() })
	signal.Watch(func(n int) { heard = append(heard, n) })
	signal.Emit(1)
	signal.Emit(2)
	if !slices.Equal(heard, []int{-1, 1, 2}) {
		t.Errorf("heard %v", heard)
	}
}

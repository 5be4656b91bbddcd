package observe_test

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

func after(t *testing.T, actions ...lab.Action) *lab.Lab {
	t.Helper()
	wanted, err := labfile.Profiles{}.Parse(nil, "tree.yaml", []byte("format: 1\nfat_tree: {spine_model: isr9096, leaves: 4, uplinks: 2, hosts: 16}\n"))
	if err != nil {
		t.Fatal(err)
	}
	l, err := lab.New(wanted, lab.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Clock.Close)
	l.Clock.Settle(time.Hour)
	for _, action := range actions {
		if _, err := l.Do(input.Test, action); err != nil {
			t.Fatal(err)
		}
	}
	l.Clock.Settle(time.Hour)
	return l
}

func TestEachCauseMovesItsOwnMeasurement(t *testing.T) {
	healthy := observe.Sight{ActiveHosts: 16, JoinedHosts: 16, Trunks: 8, ActiveTrunks: 8, HasSM: true, Settled: true}
	for _, c := range []struct {
		cause  lab.Action
		change func(*observe.Sight)
	}{
		{lab.Unplug{Target: "h3/1"}, func(s *observe.Sight) { s.ActiveHosts, s.InactiveHosts, s.JoinedHosts = 15, 1, 15 }},
		{lab.Unplug{Target: "leaf2/24"}, func(s *observe.Sight) { s.ActiveTrunks = 7 }},
		{lab.AddFault{Kind: "dead-lanes", Target: "h3"}, func(s *observe.Sight) { s.SlowLinks, s.JoinedHosts = 1, 15 }},
		{lab.AddFault{Kind: "bad-cable", Target: "h3"}, func(s *observe.Sight) { s.NoisyLinks = 1 }},
		{lab.AddFault{Kind: "flapping-link", Target: "leaf2/24"}, func(s *observe.Sight) { s.FlappingLinks = 1 }},
		{lab.AddFault{Kind: "hung-agent", Target: "h3"}, func(s *observe.Sight) { s.SilentNodes = 1 }},
		{lab.AddFault{Kind: "sensor-failure", Target: "sw1/line1"}, func(s *observe.Sight) { s.Alarms = 1 }},
	} {
		want := healthy
		c.change(&want)
		if got := observe.Look(after(t, c.cause)); got != want {
			t.Errorf("%+v:\n got %+v\nwant %+v", c.cause, got, want)
		}
	}
}

func TestOnlyTheIsolatedHostsAreCutOff(t *testing.T) {
	l := after(t, lab.Unplug{Target: "leaf2/[23-24]"}, lab.Unplug{Target: "h16/1"})
	var names []string
	for index, cut := range observe.CutOff(l) {
		if cut {
			names = append(names, l.Hosts()[index].Name)
		}
	}
	if want := []string{"h5", "h6", "h7", "h8", "h16"}; !slices.Equal(names, want) {
		t.Errorf("%q, want %q", names, want)
	}
	reach, err := l.Reach(nil, nil, 0)
	if got := observe.Look(l).UnreachablePairs(); err != nil || got != reach.Unreachable {
		t.Errorf("%d pairs, and reach finds %d: %v", got, reach.Unreachable, err)
	}
}

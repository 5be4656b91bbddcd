package web

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func TestChartsHaveThePastThatNobodyWatched(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{WithoutSM: true})
	p := &Panel{Server: &api.Server{Lab: room.Lab}, trends: map[*chassis.Chassis]*trend{}}
	p.keepTrends()
	room.Clock.RunFor(24 * time.Hour)
	warmed := room.Clock.Date()
	if _, err := room.Do(input.Test, lab.Ambient{Celsius: 35}); err != nil {
		t.Fatal(err)
	}
	room.Clock.RunFor(10 * time.Minute)

	drawn := p.lastHour(room.AllChassis()[0], false)
	if len(drawn.Marks) != 1 || !drawn.Marks[0].Time.Equal(warmed) {
		t.Errorf("want one mark at %v, have %v", warmed, drawn.Marks)
	}
	lines := drawn.Charts[heat].Series
	air := lines[slices.IndexFunc(lines, func(s series) bool { return s.Name == roomSeries })].Values
	step := slices.IndexFunc(air, func(celsius *float64) bool { return *celsius == 35 })
	if step < 1 || drawn.Times[step].Sub(drawn.Times[step-1]) > time.Second || warmed.Sub(drawn.Times[0]) < 50*time.Minute {
		t.Errorf("want an hour with a step at %v, have sample %d of %v", warmed, step, drawn.Times)
	}
	if before, after := step, len(air)-step; before > 5 || after < 20 {
		t.Errorf("%d samples in the calm and %d after the change; want few, and then many", before, after)
	}
}

func TestNoFloodDisplacesTheActionThatCausedAnOverheat(t *testing.T) {
	room := labtest.Preset(t, "isr9288", lab.Options{WithoutSM: true})
	p := &Panel{Server: &api.Server{Lab: room.Lab}, trends: map[*chassis.Chassis]*trend{}}
	p.keepTrends()
	do(t, room, lab.Unplug{Target: "h[1-100]/1"}, lab.Ambient{Celsius: 70})
	room.Clock.RunFor(50 * time.Minute)
	marks := p.lastHour(room.AllChassis()[0], false).Marks
	if len(marks) < 2 || marks[0].Alarm || !strings.Contains(marks[0].Lines[0], "room: set to 70") || !marks[1].Alarm {
		t.Errorf("want the action, and then alarms: %+v", marks)
	}
}

package exercises

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

func drill(t *testing.T, level scenario.Level, seed uint64) room {
	t.Helper()
	exercise, err := scenario.Ground{}.Drill(level, seed)
	if err != nil {
		t.Fatal(err)
	}
	return enter(t, exercise, seed, loop.Manual)
}

func pointsOff(grade scenario.Grade) string {
	var all []string
	for _, deduction := range grade.Deductions {
		all = append(all, fmt.Sprint(deduction.Practice, " ", deduction.Points))
	}
	return strings.Join(all, ", ")
}

// A seed keeps its drill from one release to the next: 301 has a failed sw1/psu2, and 303 a dead sw1/line4 and a bad adapter in h26.
func TestWhatEachWayToARepairCosts(t *testing.T) {
	t.Parallel()
	const mend301, mend303 = "replace sw1/psu2", "replace sw1/line4; wait; replace h26"
	const blink = "cli sw1 config sm 'partition ipoib set default disable'; advance 4s; cli sw1 config sm 'partition ipoib set default enable'; advance 1m; "
	for _, c := range []struct {
		level       scenario.Level
		seed        uint64
		steps, want string
	}{
		{"beginner", 301, mend301, ""},
		{"beginner", 301, "press sw1/fabric[1-4]/latch; advance 5m; pull sw1/fabric[1-4]; insert sw1/fabric[1-4]; " + mend301,
			"hosts-disturbed 30, long-outage 30, good-part-restarted 40"},
		{"beginner", 301, "cli sw1 factory-default y; " + mend301, "settings-lost 40"},
		{"beginner", 301, "cli sw1 config names 'location set Elsewhere'; " + mend301, "settings-lost 20"},
		{"beginner", 301, "cli sw1 config names 'location set Elsewhere' 'location set \"Machine room, rack 1\"'; " + mend301, ""},
		{"beginner", 301, "cli sw1 reload y; " + mend301, ""},
		{"beginner", 301, "unplug h7/1; advance 10m; plug h7/1; " + mend301, "hosts-disturbed 2, long-outage 10"},
		{"beginner", 301, "unplug h7/1; advance 10m; undo; " + mend301, ""},
		// The hosts keep their links, and lose only their way to each other, or IPoIB.
		{"beginner", 301, "cli sw1 'port disable fabric[2-4]' 'port disable fabric1'; advance 1m; cli sw1 'port enable fabric[1-4]'; advance 1m; " + mend301,
			"hosts-disturbed 30, long-outage 30"},
		{"beginner", 301, "cli sw1 'port disable fabric[1-4]' 'port enable fabric[1-4]'; advance 1m; " + mend301, "hosts-disturbed 30, long-outage 3"},
		{"beginner", 301, "cli sw1 config sm 'partition ipoib set default disable'; advance 1m; cli sw1 config sm 'partition ipoib set default enable'; advance 2m; " + mend301,
			"hosts-disturbed 30, long-outage 30"},
		{"beginner", 301, blink + mend301, ""},
		{"beginner", 301, strings.Repeat(blink, 8) + mend301, "hosts-disturbed 30, long-outage 30"},
		{"beginner", 301, "ambient 90; advance 1h; ambient 22; advance 2h; " + mend301, "hosts-disturbed 30, long-outage 30, good-part-restarted 40"},
		{"advanced", 303, "advance 1h; replace h26/1; wait; " + mend303, ""},
		{"advanced", 303, "replace h27/1; " + mend303, "hosts-disturbed 2, good-part-replaced 10"},
		{"advanced", 26, "replace h4; replace sw1/fabric3; advance 1m", ""},
	} {
		t.Run(fmt.Sprintf("%.80s", c.steps), func(t *testing.T) {
			t.Parallel()
			r := drill(t, c.level, c.seed)
			r.do(strings.Split(c.steps, "; ")...)
			if grade := r.check(); !grade.Solved || pointsOff(grade) != c.want {
				t.Errorf("%q, want %q; problems: %q", pointsOff(grade), c.want, grade.Problems)
			}
		})
	}
}

func TestTheDebriefHasTheOutageAndTheCommandsThatOnlyRead(t *testing.T) {
	t.Parallel()
	l := harness.New(t)
	l.Run("scenario", "drill", "--seed", "2", "--detach", "--clock", "manual") // the cable of h39 is out
	for _, line := range []string{"cli|sw1|alarms show|utilities|width-check", "reach|h1|h2", "exec|--host|h2|true|secret", "advance|1m", "unplug|h[7-8]/1", "advance|1m", "down"} {
		l.Run(strings.Split(line, "|")...)
	}
	// In the middle of the outage, so that the checkpoint has to hold it.
	harness.Contains(t, l.Try("up", "--resume", "--detach").Stderr, "checkpoint")
	for _, line := range []string{"advance|1m", "plug|h[7-8]/1", "ambient|23", "advance|1m", "plug|h39/1"} {
		l.Run(strings.Split(line, "|")...)
	}
	grade := harness.JSON[scenario.Grade](l, "scenario", "check")
	if want := []string{"sw1: alarms show", "sw1: width-check", "reach h1 h2", "h2: true"}; len(grade.Did) < 4 || !slices.Equal(grade.Did[:4], want) {
		t.Errorf("%q", grade.Did)
	}
	var line []string
	for _, m := range grade.Outage {
		line = append(line, strings.TrimSpace(fmt.Sprintf("%dm %d/%d %s", m.Seconds/60, m.ByTrainee, m.CutOff, m.After)))
	}
	want := []string{"0m 0/1", "1m 2/3 unplug 'h[7-8]/1'", "3m 0/1 plug 'h[7-8]/1'; ambient 23", "4m 0/0 plug h39/1"}
	if len(line) < len(want) || !slices.Equal(line[:len(want)], want) || pointsOff(grade) != "hosts-disturbed 4, long-outage 4" {
		t.Errorf("%q, %s", line, pointsOff(grade))
	}
	harness.Contains(t, l.Run("scenario", "check"), "HOSTS CUT OFF", "unplug 'h[7-8]/1'")
	harness.Contains(t, l.Run("scenario", "leave"), "isr9096")
}

func TestAGoalIsNotTickedWhileTheTicketComplainsOfIt(t *testing.T) {
	t.Parallel()
	for name, goal := range map[string]string{
		"narrow-link": "IP over InfiniBand", "missing-partition": "IP over InfiniBand", "flapping-link": "flaps", "cable-or-board": "symbol errors",
	} {
		goals := start(t, name, 1, loop.Manual).check().Goals
		if at := slices.IndexFunc(goals, func(g scenario.Goal) bool { return strings.Contains(g.Text, goal) }); at < 0 || goals[at].Met {
			t.Errorf("%s: %+v", name, goals)
		}
	}
}

// The file names nothing that may be disturbed or changed.
func TestWhatTheWorkedSolutionNeedsIsFreeAndNoMore(t *testing.T) {
	t.Parallel()
	file := writeExercise(t, `format: 1
name: retire
title: Retire a receiver
level: beginner
lab: isr9024d-m
setup:
  - cli: [config, syslog, server add 127.0.0.1:9 info, exit, names, location set Hall]
ticket: Remove the syslog server, and restart h2.
goals:
  - {cli: running-config show, expect: {lacks: "127.0.0.1"}, otherwise: The server is still set.}
solution:
  - cli: [config, syslog, server delete 127.0.0.1:9]
  - do: power cycle h2
debrief: Done.
`)
	r := start(t, file, 1, loop.Manual)
	r.do("cli sw1 factory-default y", "power cycle h[2-3]")
	grade := r.check()
	harness.Contains(t, fmt.Sprint(grade.Deductions), "cut off: h3.", "to it: h3.", "lost: location of sw1.")
	harness.Contains(t, fmt.Sprint(grade.Goals), "no longer so: The server is still set.")
}

func TestAFileWithATypoIsReportedAndNotPassedOver(t *testing.T) {
	t.Parallel()
	mistyped := strings.NewReplacer("two-cables", "narrow-link", "ticket:", "tiket:", "debrief:", "debreif:").Replace(twoCables)
	l, folder := harness.New(t), strings.TrimSuffix(writeExercise(t, mistyped), "/mine.yaml")
	harness.Contains(t, l.Try("scenario", "list", "--exercises", folder).Stderr, "mine.yaml:11", "tiket")
	if result := l.Try("scenario", "start", "narrow-link", "--exercises", folder, "--detach"); result.Status != 1 || !strings.Contains(result.Stderr, "tiket") {
		t.Errorf("%+v", result)
	}
}

func TestAGradeTellsOfTheUndoThatTookHarmBack(t *testing.T) {
	t.Parallel()
	r := drill(t, "beginner", 301)
	r.do("unplug h7/1", "advance 10m")
	harness.Contains(t, pointsOff(r.check()), "long-outage")
	r.do("undo", "replace sw1/psu2")
	harness.Contains(t, r.do("scenario check"), "Solved: 100", "Undone or rewound 1 time.")
	r.do("undo") // after the mark, which it does not touch
	if grade, kept := r.check(), report[[]scenario.Attempt](r, "scenario results")[0]; grade.Rewinds != 1 || kept.Rewinds != 1 || len(kept.Deductions) > 0 {
		t.Errorf("%+v, and in the results %+v", grade, kept)
	}
}

func TestTheStatusDoesNotGiveAChangedSettingAway(t *testing.T) {
	t.Parallel()
	loginAfter := func(line string) *api.Login {
		file := writeExercise(t, strings.Replace(twoCables, "do: unplug h2/1", line, 1))
		return report[api.LabStatus](start(t, file, 1, loop.Manual), "status").Chassis[0].Login
	}
	changed := loginAfter("cli: [password update admin, other-secret, other-secret, config, snmp, community delete public]")
	if usual := loginAfter("do: wait"); !reflect.DeepEqual(changed, usual) || usual.FactoryPasswords["admin"] == "" {
		t.Errorf("%+v, and without the change %+v", changed, usual)
	}
}

func TestAGoalSeesTheTrueLoginsInTheStatus(t *testing.T) {
	t.Parallel()
	file := writeExercise(t, `format: 1
name: secure
title: Secure the switch
level: beginner
lab: isr9024d-m
ticket: Change the password of admin.
goals:
  - {do: status --json, expect: {json: {chassis.0.login.factory_password: "false"}}, otherwise: It is still the factory's.}
solution:
  - cli: [password update admin, other-secret, other-secret]
debrief: Done.
`)
	r := start(t, file, 1, loop.Manual)
	if r.check().Solved {
		t.Error("it is solved from the start")
	}
	r.do("cli sw1 'password update admin' other-secret other-secret")
	if grade := r.check(); !grade.Solved {
		t.Errorf("%+v", grade)
	}
}

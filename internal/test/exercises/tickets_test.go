package exercises

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// What a ticket reports and a hint promises has to be there, in each of an exercise's cases.
func TestTicketsAndHintsAreTrue(t *testing.T) {
	t.Parallel()
	type look struct{ command, shows string }
	for name, looks := range map[string][]look{
		"overheating": {
			{"cli sw1 'alarms show'", `line12 +temperature is above`},
			{"advance 1h", "288 of 288"},
			{"ambient 22", "22"},
			{"advance 30m", "288 of 288"},
			{"sensors", `line12/temp .* ok`},
		},
		"slow-blades": {
			{"power cycle h3", "h3"},
			{"power cycle h16", "h16"},
			{"power cycle h17", "h17"},
			{"advance 30s", "30 of 32"},
			{"port h17/1", "Active"},
			{"advance 1m", "30 of 32"},
			{"advance 5m", "32 of 32"},
		},
		"blade-denied-power": {
			{"status", "23 of 24"},
			{"cli sw1 'show syslog oa'", `power denied: .* 4500 W allowed by the power mode`},
			{"cli sw1 'show enclosure powersupply all'", `(?s)Failed.*Failed`},
		},
		"dead-oa": {{"status", "23 of 24"}, {"sensors", `fan1/fan1 +18000`}, {"leds sw1", `oa1/active +green +off(?s:.*)oa2/active +green +off`}},
		"blade-without-link": {
			{"status", "23 of 24"},
			{"cli sw1 'show server port map all'", `Mismatch`},
			{"leds sw1", `blade\d+/fault +amber +on`},
		},
		"swap-module":       {{"cli sw1 'show interconnect list'", `(?m)^ +5 .*Degraded`}, {"port sw1/module2/1", "Down"}},
		"missing-partition": {{"status --json", `"joined_hosts": 0`}, {"cli sw1 'multicast refused show'", "h96 "}},
		"wrong-master":      {{"cli sw1 'sm-list show'", `master +leaf\d`}},
		"hung-host":         {{"cli sw1 utilities port-verify", `port \d+: the link is up, but`}},
		"dead-end": {
			{"cli sw1 'event-log show'", "sweep incomplete"},
			{"cli sw1 utilities port-verify", "port 22: its PortInfo cannot be read"},
		},
	} {
		for seed := range uint64(2) {
			t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
				t.Parallel()
				room := start(t, name, seed, loop.Manual)
				for _, l := range looks {
					if output := room.try(l.command).Stdout; !regexp.MustCompile(l.shows).MatchString(output) {
						t.Fatalf("%s does not show %q:\n%.2000s", l.command, l.shows, output)
					}
				}
			})
		}
	}
}

func TestTheLockoutIsSolvedWithoutReadingTheKey(t *testing.T) {
	exercise, err := scenario.Builtin("m-key-lockout", 1)
	if err != nil {
		t.Fatal(err)
	}
	if solution := fmt.Sprint(exercise.Solution()); strings.Count(solution, "m-key set") != strings.Count(solution, "m-key set 0") {
		t.Errorf("the solution types a key that no trainee can see: %s", solution)
	}
}

func TestSwappingAModuleWithoutCheckingTheOtherRailCostsPoints(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		room := start(t, "swap-module", seed, loop.Manual)
		room.do("pull sw1/module", "advance 2m", "replace sw1/module", "wait")
		room.try("plug sw1/module2/1")
		room.try("plug leaf1/24")
		room.do("wait")
		if grade := room.check(); !grade.Solved || grade.Score > 70 {
			t.Errorf("seed %d: solved is %v, and the score %d", seed, grade.Solved, grade.Score)
		}
	}
}

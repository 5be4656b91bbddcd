package exercises

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// What a ticket reports and a hint promises has to be there, in each of an exercise's cases.
func TestTicketsAndHintsAreTrue(t *testing.T) {
	t.Parallel()
	type look struct{ command, shows string }
	testenv.Program(t, "cc")
	testenv.Program(t, "iblinkinfo")
	all := map[string][]look{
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
		"swap-module":     {{"cli sw1 'show interconnect list'", `(?m)^ +5 .*Degraded`}, {"port sw1/module2/1", "Down"}},
		"first-login":     {{"cli sw1 config interface 'ip-address show'", `192\.168\.`}},
		"reading-leds":    {{"exec -- ibhosts", `\A(Ca.*\n){94}\z`}, {"cli sw1 'port show state Down'", `(?s)Polling.*Disabled|Disabled.*Polling`}},
		"swap-line-board": {{"cli sw1 'alarms show'", `line\d+/temp +temperature sensor has failed`}},
		"swap-psu":        {{"cli sw1 'alarms show'", `not redundant`}, {"leds sw1", `(?s)psu\d/dc +green +off.*psu\d/dc +green +off`}},
		"swap-fan-unit":   {{"cli sw1 'fans show'", `100% of their full speed`}, {"leds sw1/sfu8", `amber +on`}},
		"no-sm":           {{"exec -- iblinkinfo -l", `\A(.*(Initialize/ +LinkUp|Down/ Polling).*\n)+\z`}},
		"narrow-link":     {{"exec -- iblinkinfo -l", `HCA.* 1X .*Active`}, {"cli sw1 'multicast refused show'", `h\d+ `}},
		"cable-or-board":  {{"exec -- ibqueryerrors --ca", `(?s)Errors for.*Errors for`}, {"exec -- ibqueryerrors --ca", `== 36905`}},
		"flapping-link":   {{"exec -- ibqueryerrors", `LinkDownedCounter == (8|9|1\d)`}, {"exec -- ibhosts", `\A(Ca.*\n){48}\z`}},
		"smb-failover":    {{"cli sw1 'alarms show'", `does not respond`}, {"cli sw1 'smb-state show'", `master`}, {"exec -- ibhosts", `\A(Ca.*\n){288}\z`}},
		"firmware-update": {{"cli sw1 'file show'", `(?s)release-a.img.*release-b.img`}, {"cli sw1 'version show'", `3\.4\.5`}},
		"lost-password":   {{"cli sw1 config security 'user show'", `(?s)admin +own.*enable +own`}},
		"duplicate-guid":  {{"cli sw1 'port show state Init'", `line\d/\d+`}, {"exec -- sminfo", `SMINFO_MASTER`}},
		"unknown-remote-side": {
			{"cli sw1 'event-log show all kind link-up'", `(?s)chip.*SDR.*chip.*DDR`},
		},
		"m-key-lockout":     {{"exec -- ibnetdiscover -t 100", `discover failed`}, {"cli sw1 'port show state Init'", `(?i)\A[^/]*\z`}},
		"missing-partition": {{"exec -- iblinkinfo -l --cas-only", `\A(.*Active.*\n){96}\z`}, {"cli sw1 'partition show'", `storage`}, {"cli sw1 'multicast refused show'", "h96 "}},
		"wrong-master":      {{"cli sw1 'sm-list show'", `master +leaf\d`}},
		"hung-host":         {{"cli sw1 utilities port-verify", `port \d+: the link is up, but`}, {"exec -- ibswitches -t 100", `DR path.*timed out`}, {"cli sw1 'alarms show'", `No alarms`}},
		"saturated-counters": {
			{"exec -- perfquery 100 11,12,13,14,15,16", `(?s)(SymbolErrorCounter:\.+65535.*){6}`},
			{"exec -- perfquery -x 100 11,12,13,14,15,16", `SymbolErrorCounter:\.+65[6-9]\d\d`},
		},
		"dead-end": {
			{"cli sw1 'event-log show'", "sweep incomplete"},
			{"cli sw1 utilities port-verify", "port 22: its PortInfo cannot be read"},
		},
	}
	for _, summary := range scenario.List() {
		name, looks := summary.Name, all[summary.Name]
		if len(looks) == 0 {
			t.Errorf("nothing checks the ticket of %s", name)
		}
		for seed := range uint64(2) {
			t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
				t.Parallel()
				room := start(t, name, seed, loop.Manual)
				for _, l := range looks {
					ran := room.try(l.command)
					if output := ran.Stdout + ran.Stderr; !regexp.MustCompile(l.shows).MatchString(output) {
						t.Fatalf("%s does not show %q:\n%.2000s", l.command, l.shows, output)
					}
				}
			})
		}
	}
}

func TestOpenSMLogsWhatTheTicketOfUnknownRemoteSideSays(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "opensm")
	l, log := harness.New(t), filepath.Join(t.TempDir(), "opensm.log")
	l.Run("scenario", "start", "unknown-remote-side", "--detach", "--clock", "manual")
	l.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
	l.Daemon("h1", "opensm", "-f", log, "-d2", "-s", "1", "-t", "10")
	harness.Eventually(t, "OpenSM leaves a fabric board out", func() bool {
		logged, _ := os.ReadFile(log)
		return regexp.MustCompile(`(?s)Timeout while getting attribute 0x15 \(PortInfo\).*Removed port [^\n]*sFB`).Match(logged)
	})
}

func TestTheLockoutIsSolvedWithoutReadingTheKey(t *testing.T) {
	exercise, err := scenario.Open("m-key-lockout", 1)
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

package trials

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

func TestMatrixOfTheBladeChassisCheck(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "/usr/lib/nagios/plugins/check_hp_bladechassis")
	args := []string{examples + "bladechassis.yaml"}
	noticed := "blocked-intake board-failure psu-failure fan-stall sensor-failure corrupt-eeprom hung-smb pulled-fan unplugged-cord failover"
	if !*whole {
		noticed = "blocked-intake psu-failure fan-stall failover"
		args = append(args, "--faults", strings.ReplaceAll(noticed, " ", ",")+",dead-lanes,host-off")
	}
	report := hold(t, args...)
	if got := with(report, trial.Noticed); got != noticed || !report.Passed {
		t.Errorf("passed: %t; noticed\n%s\nwant\n%s", report.Passed, got, noticed)
	}
	for name, want := range map[string]bool{"host-off": true, "dead-lanes": false} {
		if c := caseOf(t, report, name); c.Result != trial.Missed || c.InReach == nil || *c.InReach != want {
			t.Errorf("%s must be missed, with in_reach %t: %+v", name, want, c)
		}
	}
}

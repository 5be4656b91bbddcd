package labfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab/fault"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestSavingKeepsTheSeedTheSMModeAndTheRestOfAnEpisode(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{Seed: 7, WithoutSM: true})
	if _, err := room.AddFault(lab.FaultSpec{Kind: "psu-failure", Target: "sw1/psu1", Params: map[string]string{"for": "10m", "every": "1h"}}); err != nil {
		t.Fatal(err)
	}
	room.Clock.RunFor(8 * time.Minute)
	text, err := labfile.Capture(room.Lab).YAML()
	if err != nil {
		t.Fatal(err)
	}
	spec, err := labfile.Parse(nil, "saved.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	again := labtest.New(t, spec, lab.Options{})
	if again.Clock.Seed() != 7 || again.AllChassis()[0].SM() != nil {
		t.Errorf("the seed is %d, and an SM runs: %v", again.Clock.Seed(), again.AllChassis()[0].SM() != nil)
	}
	// Two minutes are left, then come the pause of 50 and a whole episode of 10.
	for index, want := range []fault.Phase{fault.Active, fault.Waiting, fault.Waiting, fault.Active, fault.Active, fault.Waiting} {
		again.Clock.RunFor(time.Duration([]int{1, 2, 48, 2, 8, 2}[index]) * time.Minute)
		if got := again.Faults()[0].State; got != want {
			t.Errorf("at step %d the fault is %s, want %s", index, got, want)
		}
	}

	for cut := 1; cut < len(text)-1; cut += 97 {
		if _, err := labfile.Parse(nil, "saved.yaml", text[:cut]); err == nil || cut > 100 && !strings.Contains(err.Error(), "cut short") {
			t.Errorf("cut after %d bytes: %v", cut, err)
		}
	}
}

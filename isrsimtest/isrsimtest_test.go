package isrsimtest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/isrsimtest"
)

func TestSubtestsAndCleanupsShareALab(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024-m")
	t.Cleanup(func() {
		lab.Do(t, "wait")
		if status := lab.Status(t); status.ActiveHosts != 22 || status.Chassis[0].SSH == "" {
			t.Errorf("%+v", status)
		}
	})
	for _, port := range []string{"h1/1", "h2/1"} {
		t.Run(port, func(t *testing.T) {
			t.Parallel()
			lab.Do(t, "unplug", port)
			if _, err := lab.Try(t.Context(), "unplug", port); err == nil || !strings.Contains(err.Error(), "exit status 1: isrsim: no cable") {
				t.Errorf("unplugging twice: %v", err)
			}
		})
	}
}

func TestAContextEndsACommand(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024")
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if output, err := lab.Try(ctx, "events", "--follow"); ctx.Err() == nil {
		t.Errorf("it ended by itself: %q, %v", output, err)
	}
}

func TestStartTakesAProfile(t *testing.T) {
	const profile = "format: 1\nchassis:\n  - {model: mine, like: isr9024}\n"
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	if model := isrsimtest.Start(t, "mine", "--profile", path).Status(t).Chassis[0].Model; model != "mine" {
		t.Errorf("the lab has a %s", model)
	}
}

func TestRangesGUIDsAndLIDsNameEveryTarget(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9096")
	h9 := lab.Port(t, "h9/1")
	lab.Act(t, isrsimtest.Power{Action: isrsimtest.Off, Target: "h[1-4]"})
	lab.Act(t, isrsimtest.Unplug{Target: "sw1/line2/[1-4]"})
	added := lab.Act(t, isrsimtest.AddFault{Kind: "bad-cable", Target: "h[5-7]/1"})
	if byGUID, byLID := lab.Port(t, h9.GUID), lab.Port(t, fmt.Sprint("lid:", h9.LID)); byGUID.Name != "h9/1" || byLID.Name != "h9/1" {
		t.Errorf("the GUID is %s and the LID is %s", byGUID.Name, byLID.Name)
	}
	lab.Act(t, isrsimtest.Power{Action: isrsimtest.Off, Target: h9.GUID})
	if _, err := lab.TryAct(t.Context(), isrsimtest.Power{Action: isrsimtest.Off, Target: "h[90-97]"}); err == nil || !strings.Contains(err.Error(), "h97") {
		t.Errorf("a range with a wrong name: %v", err)
	}
	lab.Wait(t)
	if active := lab.Status(t).ActiveHosts; active != 96-4-4-1 || len(added.Faults) != 3 || len(lab.Ports(t, "h[1-4]/1")) != 4 {
		t.Errorf("%d hosts are Active, and %d faults were added", active, len(added.Faults))
	}
	if history := lab.History(t); len(history) != 4 || history[0].Text != "power off 'h[1-4]'" || history[0].Source != "test" {
		t.Errorf("the history is %+v", history)
	}
}

func TestAChangeMadeThroughTheChassisOutlastsARewind(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024d-m")
	lab.WithChassis(t, "", func(sw *chassis.Chassis) { sw.Alarms() })
	if history := lab.History(t); len(history) != 0 {
		t.Errorf("looking is in the history: %+v", history)
	}
	lab.WithChassis(t, "", func(sw *chassis.Chassis) { sw.SetMains(false) })
	lab.Snapshot(t, "dark")
	lab.Do(t, "power", "on", "sw1")
	if said := lab.Do(t, "rewind", "dark"); strings.Contains(said, "differs") || lab.History(t)[0].Text != "a change made directly from Go" {
		t.Errorf("the rewind said %q, and the history is %+v", said, lab.History(t))
	}
	lab.WithChassis(t, "", func(sw *chassis.Chassis) {
		if sw.Live() {
			t.Error("the switch has power")
		}
	})
}

func TestQueriesFollowTheActions(t *testing.T) {
	lab := isrsimtest.Start(t, "isr9024-m")
	before := lab.Events(t, 0)
	lab.Act(t, isrsimtest.StartFlow{Pattern: "pair", Hosts: []string{"h1", "h2"}})
	lab.Act(t, isrsimtest.Power{Action: isrsimtest.Off, Target: "h3"})
	lab.Wait(t)
	if flows := lab.Flows(t); len(flows) != 1 || flows[0].DeliveredGbps == 0 {
		t.Errorf("the flows are %+v", flows)
	}
	if reach := lab.Reach(t, "h1", "h[2-3]"); reach.Pairs != 2 || reach.Unreachable != 1 {
		t.Errorf("the reachability is %+v", reach)
	}
	last := before[len(before)-1].Sequence
	if events := lab.Events(t, last); len(events) == 0 || events[0].Sequence != last+1 {
		t.Errorf("after event %d come %+v", last, events)
	}
	if len(lab.Sensors(t, "sw1")) == 0 {
		t.Error("the switch has no readings")
	}
}

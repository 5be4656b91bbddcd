package lab_test

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
	labfault "github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func (r faultRoom) do(actions ...lab.Action) {
	r.t.Helper()
	for _, action := range actions {
		if _, err := r.Do(input.Script, action); err != nil {
			r.t.Fatalf("%v: %v", lab.Command(action), err)
		}
		r.pass(lab.Duration(action))
	}
}

func TestAnIncidentOfEachKindEndsWithItsRepairAtEachSortOfTarget(t *testing.T) {
	for _, kind := range labfault.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			r, tried := newSmallFaultRoom(t), 0
			for _, item := range kind.Items {
				for _, target := range slices.Backward(slices.Collect(r.Targets(item))) {
					before := r.Journal.Last()
					incident, err := r.Stage(kind, target, r.Hosts()[0])
					expect(t, "the journal after staging", r.Journal.Last(), before)
					if err != nil || target.Slot != nil && target.Slot.Spec().Fixed {
						continue
					}
					if slices.ContainsFunc(incident.Also, func(other lab.Target) bool { return other.Host == r.Hosts()[0] }) {
						t.Errorf("%v involves the tools' host", incident.Cause)
					}
					r.do(incident.Cause)
					expect(t, "faults at "+target.Name, len(r.Faults()), 1)
					r.do(incident.Repair...)
					r.pass(3 * time.Minute)
					expect(t, "faults after the repair of "+target.Name, len(r.Faults()), 0)
					expect(t, "active hosts after the repair of "+target.Name, r.ActiveHosts(), smallRoomHosts)
					tried++
					break
				}
			}
			if tried == 0 {
				t.Error("no target takes it")
			}
		})
	}
}

func TestAnIncidentNamesWhatHasTheFault(t *testing.T) {
	r := newSmallFaultRoom(t)
	for line, want := range map[string]string{
		"dead-lanes h25":           "The cable at h25/1 had dead lanes.",
		"bad-port h25/1":           "The adapter of h25 corrupted symbols.",
		"hung-agent h25":           "h25 had crashed, and kept its link.",
		"duplicate-guid h48":       "The adapter of h48 had the GUID of h25.",
		"duplicate-guid h24":       "The adapter of h24 had the GUID of h25.",
		"fan-stall sw1/sfu8/fan3":  "sw1/sfu8 had a stalled fan.",
		"dead-lanes sw1/line2/1":   "The cable at sw1/line2/1 had dead lanes.",
		"sensor-failure sw1/line2": "sw1/line2 had lost a temperature sensor.",
	} {
		kind, err := labfault.KindNamed(faultSpec(line).Kind)
		if err != nil {
			t.Fatal(err)
		}
		incident, err := r.Stage(kind, r.Target(faultSpec(line).Target), r.Hosts()[0])
		if err != nil || incident.Finding != want {
			t.Errorf("%s: got %q, %v; want %q", line, incident.Finding, err, want)
		}
	}
}

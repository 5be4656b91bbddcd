// Package checkpoint tests what the soak's cuts cannot: checkpoints of labs that are busy, and under a model that has changed.
package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/state"
)

func checkpointOf(t testing.TB, l *lab.Lab) []byte {
	t.Helper()
	checkpoint, err := l.Checkpoint(nil)
	if err != nil {
		t.Fatal(err)
	}
	return checkpoint
}

func restored(t *testing.T, wanted lab.Spec, checkpoint []byte) *lab.Lab {
	t.Helper()
	l, err := lab.Restore(wanted, lab.Options{}, checkpoint, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Clock.Close)
	return l
}

func addFault(t *testing.T, l *lab.Lab, kind, target string, params map[string]string) {
	t.Helper()
	if _, err := l.AddFault(spec.Fault{Kind: kind, Target: target, Params: params}); err != nil {
		t.Fatal(err)
	}
}

func TestABusyLabSaysWhatIsUnderWay(t *testing.T) {
	r := labtest.Preset(t, "isr9096", lab.Options{})
	sw := r.AllChassis()[0]
	for want, begin := range map[string]func(){
		"a sweep":          func() { sw.SM().Sweep() },
		"the boot of sw1/": func() { sw.Reset(hwprofiles.ResetManagement); r.Clock.RunFor(5 * time.Second) },
		"such as a reset":  func() { sw.ResetSoon(hwprofiles.ResetManagement) },
	} {
		begin()
		if _, err := r.Checkpoint(nil); !errors.Is(err, state.ErrBusy) || !strings.Contains(err.Error(), want) {
			t.Errorf("during %s: %v", want, err)
		}
		r.Settle()
		checkpointOf(t, r.Lab)
	}
}

func TestALabThatNeverSettlesGetsCheckpoints(t *testing.T) {
	r := labtest.Preset(t, "isr9096", lab.Options{})
	addFault(t, r.Lab, "slow-training", "h3/1", map[string]string{"time": "20m"})
	r.Clock.RunFor(time.Minute + 7*time.Second)
	if r.Clock.Settled() {
		t.Fatal("the link has stopped training")
	}
	loaded := restored(t, *r.Origin(), checkpointOf(t, r.Lab))
	for _, l := range []*lab.Lab{r.Lab, loaded} {
		l.Clock.RunFor(time.Hour)
	}
	if loaded.ActiveHosts() != 96 || !bytes.Equal(checkpointOf(t, loaded), checkpointOf(t, r.Lab)) {
		t.Errorf("an hour later the loaded lab differs, with %d hosts Active", loaded.ActiveHosts())
	}
}

// These labs have faults and traffic from their start, and registers that their files give.
func TestTheExamplesGoOnAsIfNotCut(t *testing.T) {
	for _, name := range []string{"dead-end", "hung-host", "slow-blades", "unknown-remote-side"} {
		t.Run(name, func(t *testing.T) {
			wanted, err := labfile.Open(nil, "../../../examples/incidents/"+name+".yaml")
			if err != nil {
				t.Fatal(err)
			}
			r := labtest.New(t, wanted, lab.Options{})
			loaded := restored(t, wanted, nextCheckpoint(t, r.Lab))
			for _, l := range []*lab.Lab{r.Lab, loaded} {
				l.Clock.RunFor(3 * time.Minute)
			}
			if !bytes.Equal(nextCheckpoint(t, loaded), nextCheckpoint(t, r.Lab)) {
				t.Error("three minutes later the loaded lab differs")
			}
		})
	}
}

func nextCheckpoint(t *testing.T, l *lab.Lab) []byte {
	t.Helper()
	for range 100 {
		if _, err := l.Checkpoint(nil); !errors.Is(err, state.ErrBusy) {
			break
		}
		l.Clock.RunFor(time.Second)
	}
	return checkpointOf(t, l)
}

const edgeSwitch = `format: 1
chassis:
  - model: edge
    title: A switch whose model changes
    product: Edge
    adapter: ConnectX-QDR
    slots:
      - {kind: base, accepts: [base-9024D-M], fixed: true}
      - {name: card, kind: management, accepts: [card-9024], fixed: true}
      - {name: psu, count: %d, kind: psu, accepts: [PSU-9024]}
      - {name: fan, kind: fan, accepts: [FAN-9024]}
`

func edgeLab(t *testing.T, supplies int) lab.Spec {
	t.Helper()
	catalog, err := hwprofiles.Builtin().Load("edge.yaml", fmt.Appendf(nil, edgeSwitch, supplies))
	if err != nil {
		t.Fatal(err)
	}
	wanted, err := spec.OfPreset(catalog, "edge")
	if err != nil {
		t.Fatal(err)
	}
	wanted.Catalog = catalog
	return wanted
}

func TestAPartThatTheModelHasGainedIsFittedNew(t *testing.T) {
	r := labtest.New(t, edgeLab(t, 2), lab.Options{})
	addFault(t, r.Lab, "psu-failure", "sw1/psu1", nil)
	addFault(t, r.Lab, "bad-cable", "h3/1", nil)
	r.Must(r.Replace("sw1/fan"))
	r.Clock.RunFor(time.Minute + time.Second)

	later := restored(t, edgeLab(t, 3), nextCheckpoint(t, r.Lab))
	sw := later.AllChassis()[0]
	if power := sw.Power(); power.Supplies != 2 || !power.Redundant {
		t.Errorf("with the new PSU the supply is %+v", power)
	}
	if got, want := fmt.Sprint(later.Faults(), later.ActiveHosts()), fmt.Sprint(r.Faults(), r.ActiveHosts()); got != want {
		t.Errorf("the lab has %s, want %s", got, want)
	}
	serials := []string{sw.Serial()}
	for _, slot := range sw.Slots() {
		serial := slot.Part().Serial
		if was := r.AllChassis()[0].Slot(slot.Spec().Name); was != nil && was.Part().Serial != serial || slices.Contains(serials, serial) {
			t.Errorf("%s has the serial number %s", slot.Name(), serial)
		}
		serials = append(serials, serial)
	}
}

func TestAFaultOutlastsNoPartThatTheModelHasLost(t *testing.T) {
	r := labtest.New(t, edgeLab(t, 3), lab.Options{})
	addFault(t, r.Lab, "psu-failure", "sw1/psu3", nil)
	addFault(t, r.Lab, "bad-cable", "h3/1", nil)
	later := restored(t, edgeLab(t, 2), nextCheckpoint(t, r.Lab))
	if faults := later.Faults(); len(faults) != 1 || faults[0].Kind != "bad-cable" {
		t.Errorf("the faults are %+v", faults)
	}
	if alarms := later.AllChassis()[0].Alarms(); len(alarms) != 0 {
		t.Errorf("the alarms are %+v", alarms)
	}
}

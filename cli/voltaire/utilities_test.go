package voltaire

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

func (o *operator) lidAt(port string) (lid mad.LID) {
	o.T.Helper()
	o.InRoom(func(l *lab.Lab) error {
		target, err := l.Resolve(port)
		if err == nil {
			lid = target.Port.EndPort().LID()
		}
		return err
	})
	return lid
}

func (o *operator) now() sim.Time {
	now, _ := loop.Get(o.World, func() (sim.Time, error) { return o.Room.Clock.Now(), nil })
	return now
}

func TestUtilitiesOnAHealthyFabric(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("36 switch chips, 288 adapters, 576 links: 0 problems", "utilities", "port-verify")
	o.shows(fmt.Sprintf(`line3/7 4X SDR Active lid %d "h55 HCA-1"`, o.lidAt("h55/1")), "utilities", "netdiscover")
	o.shows("CA h55 HCA-1", "neighbors show line3/7")
	o.shows("in 4 hops", "utilities", fmt.Sprint("route-trace ", o.lidAt("h1/1"), o.lidAt("h288/1")))
	o.shows("in 2 hops", "utilities", fmt.Sprint("route-trace ", o.lidAt("h1/1"), o.lidAt("h2/1")))
	o.refused("has no route to LID 9000", "utilities", fmt.Sprint("route-trace ", o.lidAt("h1/1"), 9000))
}

func TestMadstatHasTheKnownForm(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	lid := o.lidAt("sw1/1")
	out := o.Run("utilities", fmt.Sprintf("madstat P %d 24", lid))
	if !regexp.MustCompile(`^\w+:\.{10,}\S+\n(\w+:\.\.+\S+\n)+$`).MatchString(out) || !regexp.MustCompile(`\nphysstate:\.+LinkUp\n`).MatchString(out) {
		t.Errorf("madstat P printed:\n%s", out)
	}
	if out, err := o.Try("enable", "utilities", fmt.Sprintf("madstat P %d 25", lid)); err == nil || strings.Contains(out, "..") {
		t.Errorf("for a port that does not exist it printed:\n%s", out)
	}
	o.refused("has no such attribute", "utilities", fmt.Sprint("madstat S ", o.lidAt("h1/1")))
	for letter, want := range map[string]string{"N %d": "24", "D %d": "ISR9024D-M Voltaire", "S %d": "true", "M %d": "smstate", "C %d 1": "symbolerrors"} {
		o.shows(want, "utilities", "madstat "+fmt.Sprintf(letter, lid))
	}
}

func TestUtilitiesSeeOnlyWhatMADsShow(t *testing.T) {
	o := newOperator(t, "isr9096")
	hung := o.lidAt("h3/1")
	o.suffer("hung-agent", "h3")
	o.Run("port width set line2/2 1x", "port disable line2/chip1/1")
	o.Settle()
	o.shows("line1/3 Active", "port show line1/3")
	o.shows("Warning: line1/3: the link is up, but its far end cannot be read: timed out", "utilities", "netdiscover nodes")
	o.shows("line1/3 no answer", "neighbors show")
	o.shows("runs at 1X, though both ends support 4X", "utilities", "width-check")
	o.shows("line2/chip1/1: disabled", "utilities", "port-verify")
	o.shows("the midplane link to", "utilities", "port-verify")
	before := o.now()
	o.refused("timed out", "utilities", fmt.Sprint("madstat N ", hung))
	if took := o.now().Sub(before).Milliseconds(); took != 600 {
		t.Errorf("three tries moved the manual clock by %d ms", took)
	}
	if out := o.Run("utilities", "error-find"); !regexp.MustCompile(`line2/2 \(lid \d+\): LinkDowned=1`).MatchString(out) {
		t.Errorf("error-find printed:\n%s", out)
	}
	if out := o.Run("utilities", "port-verify"); strings.Contains(out, "LinkDowned") {
		t.Errorf("port-verify minds a count below its threshold:\n%s", out)
	}
	o.shows("0 ports with errors", "utilities", "zero-counters", "error-find")
}

func TestUtilitiesWithoutASubnetManager(t *testing.T) {
	o := operatorIn(t, labtest.Preset(t, "isr9024d-m", lab.Options{WithoutSM: true}))
	o.shows("1 switch chip, 24 adapters, 24 links", "utilities", "netdiscover")
	o.shows("the port is in Init and not Active", "utilities", "port-verify")
	o.shows("it has no LID", "utilities", "error-find")
	o.refused("were not reset", "utilities", "zero-counters")
}

func TestUtilitiesKnowTheManagersKey(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.InRoom(func(l *lab.Lab) error {
		return l.AllChassis()[0].Configure(func(config *chassis.Config) error {
			config.SM.MKey, config.SM.MKeyProtection = 0x1234, 2
			return nil
		})
	})
	o.shows("24 links: 0 problems", "utilities", "port-verify")
}

func TestInterruptStopsALongCommand(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	for host := 1; host <= 24; host++ {
		o.suffer("hung-agent", fmt.Sprint("h", host))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	warnings := 0
	session, err := o.CLI.Open("enable", "test", watcher(func(printed string) {
		warnings += strings.Count(printed, "Warning")
		interrupt()
	}))
	if err == nil {
		err = session.Execute(ctx, "utilities")
	}
	if err == nil {
		err = session.Execute(ctx, "netdiscover")
	}
	if err == nil || err.Error() != "interrupted" || warnings != 1 {
		t.Errorf("after %d warnings: %v", warnings, err)
	}
	before := o.now()
	o.Settle()
	if o.now() != before {
		t.Error("the command went on in the background")
	}
}

func TestALongUtilityShowsProgressOnlyAtATerminal(t *testing.T) {
	large, err := spec.FatTree{Spines: 4, SpineModel: "isr9288", Leaves: 96, LeafModel: "isr9024", Hosts: 1152}.Spec(hwprofiles.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	o := operatorIn(t, labtest.New(t, large, lab.Options{}))
	session, screen := o.login("enable")
	for _, line := range []string{"utilities", "error-find"} {
		o.Check(session.Execute(t.Context(), line))
	}
	const progress = "Still asking the fabric"
	if !strings.Contains(screen.String(), progress) || strings.Contains(o.Run("utilities", "error-find"), progress) {
		t.Errorf("the terminal shows:\n%s", screen)
	}
}

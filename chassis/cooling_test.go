package chassis_test

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

func TestA9024WithoutItsFanUnit(t *testing.T) {
	for _, preset := range []string{"isr9024s", "isr9024s-m", "isr9024d", "isr9024d-m"} {
		for room, start := range map[string]struct {
			celsius float64
			warmUp  time.Duration
		}{"just started": {22, 0}, "usual": {22, time.Hour}, "hot": {45, time.Hour}} {
			t.Run(preset+" "+room, func(t *testing.T) {
				b := newBench(t, preset)
				b.Must(b.SetAmbient(start.celsius))
				b.pass(start.warmUp)
				b.pull("fan")
				b.pass(5 * time.Minute)
				b.wantActive(24)
				b.pass(15 * time.Minute)
				b.wantCondition("", chassis.Overheated)
				b.pass(6 * time.Hour)
				b.Must(b.Power("sw1", lab.PowerCycle))
				b.pass(time.Minute)
				b.wantActive(0)
				if b.sw.Master() != nil {
					t.Error("the card runs on a board that has shut down")
				}
				b.insert("fan", lab.Insertion{})
				b.pass(time.Minute)
				b.wantActive(24)
				b.wantAlarm("")
				if b.sw.Managed() && b.logged(event.Power, "sw1: shutting down at 85 C") != 1 {
					t.Error("the switch's log does not say why it went down")
				}
			})
		}
	}
}

func TestA9288SurvivesOneFanUnitOutAndNotBoth(t *testing.T) {
	for _, preset := range []string{"isr9288", "isr9288-ddr"} {
		b := newBench(t, preset)
		b.Must(b.SetAmbient(45))
		for _, unit := range []string{"sfu4", "sfu8"} {
			b.pull(unit)
			b.pass(30 * time.Minute)
			b.wantActive(288)
			b.wantAlarm("fan unit is missing")
			b.insert(unit, lab.Insertion{})
		}
		b.Must(b.SetAmbient(22))
		b.pull("sfu4", "sfu8")
		b.pass(time.Hour)
		b.wantActive(0)
		b.wantCondition("line1", chassis.Overheated)
		b.insert("sfu4", lab.Insertion{})
		b.pass(10 * time.Minute)
		b.wantActive(288)
	}
}

func TestEveryModelIsCalmAtItsRatedTemperature(t *testing.T) {
	for _, model := range hwprofiles.Builtin().AllChassis() {
		b := newBench(t, model.Model)
		rated := 45.0
		if model.Enclosure != nil {
			rated = model.Enclosure.CautionCelsius - 1
		}
		b.Must(b.SetAmbient(rated))
		b.pass(30 * time.Minute)
		b.wantAlarm("")
		if b.sw.FanDuty() != 0.5 {
			t.Errorf("the fans of %s run at %v", model.Model, b.sw.FanDuty())
		}
	}
}

func TestFansGoTurboAndDoNotHunt(t *testing.T) {
	b := newBench(t, "isr9024d-m")
	calm := b.sensor("fan/fan2").Value
	b.Must(b.SetAmbient(52))
	b.pass(3 * time.Hour)
	if rpm := b.sensor("fan/fan2").Value; rpm != 2*calm || b.logged(event.AlarmRaised, "warning limit") != 1 {
		t.Errorf("%v RPM after %v, and %d warnings", rpm, calm, b.logged(event.AlarmRaised, "warning limit"))
	}
	b.Must(b.SetAmbient(22))
	if b.sensor("fan/fan2").Value != calm {
		t.Error("the fans stay in turbo in a cool room")
	}
	b.stall("fan")
	if b.sensor("fan/fan1").State != sensors.Failed || b.sensor("fan/fan2").Value != 2*calm {
		t.Errorf("with one stalled: %v", b.sw.Sensors())
	}
}

func TestASensorDrivesProtection(t *testing.T) {
	b := newBench(t, "isr9096")
	part := b.sw.Slot("line2").Part()
	b.sw.Change(func() { part.Feed(90) })
	b.wantCondition("line2", chassis.Overheated)
	b.sw.Change(func() { part.Feed(40) })
	b.sw.Change(part.LoseFeed)
	b.Settle()
	b.wantActive(96)
	b.wantAlarm("sw1/line2/temp: temperature sensor has failed: its source")
	if b.sensor("line2/temp").State != sensors.Failed || b.sw.FanDuty() != 1 {
		t.Error("a blind chassis must say so, and cool as hard as it can")
	}
	b.sw.Change(part.EndFeed)
	b.wantAlarm("")
}

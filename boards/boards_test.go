package boards

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sensors"
)

func newFactory() *Factory {
	return &Factory{Catalog: hwprofiles.Builtin(), Fabric: fabric.New(sim.New(1, time.Time{}))}
}

func makePart(t *testing.T, name string) *Part {
	t.Helper()
	model, err := hwprofiles.Builtin().Board(name)
	if err != nil {
		t.Fatal(err)
	}
	return newFactory().Make(model)
}

func lightOf(part *Part, name string) Light {
	leds := part.LEDs(func(hwprofiles.LED) Light { return Dark })
	return leds[slices.IndexFunc(leds, func(led LED) bool { return led.Name == name })].State
}

func TestHotSwapCycle(t *testing.T) {
	part := makePart(t, "sLB-24")
	wait := func() { part.clock.RunFor(time.Minute) }
	for index, step := range []struct {
		do             func()
		state          State
		power, hotSwap Light
		chipsRun       bool
	}{
		{wait, Off, Dark, Dark, false},
		{func() { part.Supply(true) }, Starting, Lit, Dark, false},
		{wait, Running, Lit, Dark, true},
		{part.PressLatch, Stopping, Lit, Blink, true},
		{part.PressLatch, Running, Lit, Dark, true},
		{part.PressLatch, Stopping, Lit, Blink, true},
		{wait, Released, Dark, Lit, false},
		{part.PressLatch, Starting, Lit, Dark, false},
		{wait, Running, Lit, Dark, true},
		{part.Release, Released, Dark, Lit, false},
		{part.Extract, Off, Dark, Dark, false},
		{func() { part.Failed = true; part.Supply(true) }, Off, Dark, Dark, false},
	} {
		step.do()
		if part.State() != step.state || lightOf(part, "power") != step.power || lightOf(part, "hot-swap") != step.hotSwap || part.Chips[1].Node().Powered() != step.chipsRun {
			t.Fatalf("step %d: %s, power %s, hot-swap %s; want %s", index, part.State(), lightOf(part, "power"), lightOf(part, "hot-swap"), step.state)
		}
	}
}

func TestInfoLEDIsOffAfterInsertion(t *testing.T) {
	part := makePart(t, "sMB")
	part.Supply(true)
	part.SetBeacon(true)
	if lightOf(part, "info") != Lit {
		t.Error("management cannot light it")
	}
	part.Extract()
	part.Supply(true)
	if lightOf(part, "info") != Dark {
		t.Error("it is still lit")
	}
}

func TestNoTwoPartsShareASerialOrAGUID(t *testing.T) {
	factory := newFactory()
	const reserved mad.GUID = 0x0008f104003f0003
	factory.ReserveGUID(reserved)
	serials, guids := map[string]bool{}, map[mad.GUID]bool{reserved: true}
	claim := func(guid mad.GUID) {
		if guids[guid] {
			t.Errorf("%s is handed out twice", guid)
		}
		guids[guid] = true
	}
	for _, model := range slices.Repeat(factory.Catalog.AllBoards(), 3) {
		part := factory.Make(model)
		if serials[part.Serial] {
			t.Errorf("%s is handed out twice", part.Serial)
		}
		serials[part.Serial] = true
		for _, chip := range part.Chips {
			claim(chip.Identity.NodeGUID)
			for port := range chip.Node().Ports {
				if !chip.Node().IsSwitch() {
					claim(chip.PortGUID(port))
				}
			}
		}
	}
}

func TestSensorFedFromOutside(t *testing.T) {
	part := makePart(t, "sLB-24")
	part.Expose(Air{Celsius: 20, Flow: 0.5})
	for index, step := range []struct {
		do              func()
		celsius         float64
		sensor, verdict sensors.State
	}{
		{func() { part.Feed(77) }, 77, sensors.Alarm, sensors.Alarm},
		{part.LoseFeed, 77, sensors.Failed, sensors.Alarm},
		{func() { part.Feed(30) }, 30, sensors.OK, sensors.OK},
		{part.EndFeed, 20, sensors.OK, sensors.OK},
		{func() { part.SensorFailed = true; part.Feed(99) }, 0, sensors.Failed, sensors.OK},
	} {
		step.do()
		part.CheckHeat()
		if celsius, _ := part.Celsius(); celsius != step.celsius || part.SensorState() != step.sensor || part.HeatState() != step.verdict {
			t.Errorf("step %d: %v °C, sensor %s, verdict %s", index, celsius, part.SensorState(), part.HeatState())
		}
	}
}

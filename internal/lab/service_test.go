package lab_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func TestAReplacementIsANewThing(t *testing.T) {
	for _, c := range []struct{ preset, replace, chip string }{
		{"isr9096", "sw1/line2", "sw1/line2/chip2"},
		{"isr9096", "sw1/fabric1", "sw1/fabric1/chip1"},
		{"isr9024d", "h7", "h7"},
		{"isr9024d", "h1", "h1"}, // runs the SM
		{"c7000-ddr", "h7", "h7"},
		{"c7000-ddr", "sw1/blade1", "h1"},
		{"c7000-qdr", "sw1/module", "sw1/module/chip1"},
	} {
		t.Run(c.preset+" "+c.replace, func(t *testing.T) {
			room := labtest.Preset(t, c.preset, lab.Options{})
			old, mark := room.Target(c.chip).Chip.Identity, room.Journal.Last()
			room.Must(room.Replace(c.replace))
			room.Settle()
			wantRouted(t, room, len(room.Hosts()))
			if now := room.Target(c.chip).Chip.Identity; now.NodeGUID == old.NodeGUID || now.Description != old.Description {
				t.Errorf("was %+v, is %+v", old, now)
			}
			if first := room.Journal.After(mark)[0]; first.Kind != event.Action {
				t.Errorf("the journal has an effect before its cause: %v", first)
			}
		})
	}
}

func TestANewCableIsNotLimitedLikeTheOld(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	port := room.Target("h2/1").Port
	port.Link().Rate(mad.Width1X, mad.SDR)
	room.Must(room.Unplug("h2/1"))
	room.Must(room.Replace("sw1/2"))
	room.Settle()
	wantRouted(t, room, 24)
	if port.Width() != mad.Width4X || port.Speed() != mad.DDR {
		t.Errorf("the link runs at %s %s", port.Width(), port.Speed())
	}
}

func TestABuiltInBoardIsReplacedWithThePowerOff(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	old := room.AllChassis()[0].GUID()
	if _, err := room.Replace("sw1"); err == nil || !strings.Contains(err.Error(), "power off sw1") {
		t.Errorf("got %v", err)
	}
	room.Must(room.Power("sw1", lab.PowerOff))
	room.Must(room.Replace("sw1"))
	room.Must(room.Power("sw1", lab.PowerOn))
	room.Settle()
	wantRouted(t, room, 24)
	if room.Target("sw1/chip1").Chip.Identity.SystemImageGUID == old {
		t.Error("the switch has kept its GUID")
	}
}

func TestBladesAreHosts(t *testing.T) {
	room := labtest.Preset(t, "c7000-ddr", lab.Options{})
	settled := func(hosts int) {
		t.Helper()
		room.Settle()
		wantRouted(t, room, hosts)
	}
	_, err := room.Do(input.Test, lab.Power{Action: lab.PowerOff, Target: "sw1/blade3"})
	room.Must("", err)
	settled(23)
	room.Must(room.Power("h3", lab.PowerOn))
	room.Must(room.Power("h4", lab.PowerCycle))
	settled(24)
	room.Must(room.Pull("sw1/blade3"))
	room.Must(room.Pull("sw1/blade4"))
	settled(22)
	room.Must(room.Insert("sw1/blade4", lab.Insertion{From: "sw1/blade3"}))
	room.Must(room.Insert("sw1/blade3", lab.Insertion{From: "sw1/blade4"}))
	settled(24)
	if h3 := room.Target("h3/1"); h3.Port.Peer().Number() != 4 || h3.Host.Bay().Name() != "sw1/blade4" || h3.Chip.Node().Name != "h3" {
		t.Errorf("h3 is in %s", h3.Host.Bay().Name())
	}
	room.Must(room.Power("sw1", lab.PowerCycle))
	settled(24)
}

func TestBladesWithoutNamesGetThem(t *testing.T) {
	room := labtest.New(t, lab.Spec{Chassis: []lab.ChassisSpec{{Name: "enc", Model: "c7000-qdr"}}}, lab.Options{})
	wantRouted(t, room, 16)
	if room.Hosts()[15].Name != "enc-blade16" {
		t.Errorf("the last is %s", room.Hosts()[15].Name)
	}
}

func TestABladeInABayWithoutAHostBecomesOne(t *testing.T) {
	enclosure := lab.ChassisSpec{Name: "enc", Model: "c7000-ddr", Slots: map[string]lab.PartSpec{"blade3": {}, "blade4": {}}}
	room := labtest.New(t, lab.Spec{Chassis: []lab.ChassisSpec{enclosure}}, lab.Options{})
	room.Must(room.Pull("enc/blade2"))
	room.Must(room.Insert("enc/blade3", lab.Insertion{From: "enc/blade2"}))
	room.Must(room.Insert("enc/blade2", lab.Insertion{}))
	room.Must(room.Insert("enc/blade4", lab.Insertion{}))
	room.Settle()
	expect(t, "joined hosts", room.JoinedHosts(), 16)
	for name, bay := range map[string]string{"enc-blade2": "enc/blade3", "enc-blade2-2": "enc/blade2", "enc-blade4": "enc/blade4"} {
		expect(t, "the bay of "+name, room.Target(name).Host.Bay().Name(), bay)
	}
}

func TestTheFirstBladeOfAnEmptyEnclosureRunsTheSM(t *testing.T) {
	enclosure := lab.ChassisSpec{Name: "enc", Model: "c7000-ddr", Slots: map[string]lab.PartSpec{}}
	for bay := range 16 {
		enclosure.Slots[fmt.Sprint("blade", bay+1)] = lab.PartSpec{}
	}
	room := labtest.New(t, lab.Spec{Chassis: []lab.ChassisSpec{enclosure}}, lab.Options{})
	room.Must(room.Insert("enc/blade7", lab.Insertion{}))
	room.Settle()
	expect(t, "joined hosts", room.JoinedHosts(), 1)
}

func TestABladeThatChangesHostsKeepsNoDriverOfTheFirst(t *testing.T) {
	room := labtest.Preset(t, "c7000-ddr", lab.Options{})
	room.Must(room.Pull("sw1/blade3"))
	room.Must(room.Insert("sw1/blade3", lab.Insertion{Model: "BL-DDR"}))
	room.Must(room.Pull("sw1/blade4"))
	room.Must(room.Insert("sw1/blade4", lab.Insertion{From: "sw1/blade3"}))
	if _, err := room.AddFault(lab.FaultSpec{Kind: "dead-lanes", Target: "h4"}); err != nil {
		t.Fatal(err)
	}
	room.Settle()
	var refused []string
	for _, e := range room.Journal.After(0) {
		if strings.HasPrefix(e.Text, "IPoIB is down") {
			refused = append(refused, e.Source)
		}
	}
	expect(t, "refused ports", refused, []string{"h4/1"})
}

func TestAHostKeepsItsDescriptionAndTypeWithANewAdapter(t *testing.T) {
	host := lab.HostSpec{Name: "gw", Adapter: "HCA-400", Router: true, Chip: lab.ChipSpec{Description: new("gateway mlx5_0")}}
	room := labtest.New(t, lab.Spec{Hosts: []lab.HostSpec{host}}, lab.Options{WithoutSM: true})
	room.Must(room.Replace("gw"))
	chip := room.Target("gw").Chip
	expect(t, "description", chip.Identity.Description, "gateway mlx5_0")
	expect(t, "node type", chip.Node().Spec().Type, mad.NodeRouter)
}

func TestAMellanoxAdapterBlinksWithTraffic(t *testing.T) {
	room := labtest.Preset(t, "isr9024d", lab.Options{})
	h2 := room.Target("h2/1")
	idle := h2.Host.LEDs()[1]
	h2.Port.SetRate(mad.RcvData, 1000)
	if busy := h2.Host.LEDs()[1]; idle != (boards.LED{Name: "h2/1/logical", Color: hwprofiles.Yellow, State: boards.Lit, Legend: "logical", Socket: 1, OfLink: true}) || busy.State != boards.Blink {
		t.Errorf("idle %v, busy %v", idle, busy)
	}
}

func TestServiceRefusalsChangeNothing(t *testing.T) {
	room := labtest.Preset(t, "c7000-ddr", lab.Options{})
	room.Must(room.Pull("sw1/blade2"))
	room.Settle()
	mark := room.Journal.Last()
	for want, action := range map[string]func() (string, error){
		"on, off or cycle": func() (string, error) {
			result, err := room.Do(input.Test, lab.Power{Action: "up", Target: "h1"})
			return result.Message(), err
		},
		"not a chassis or host":    func() (string, error) { return room.Power("sw1/psu1", lab.PowerOff) },
		"insert sw1/blade2 first":  func() (string, error) { return room.Power("h2", lab.PowerOn) },
		"did you mean sw1/blade3?": func() (string, error) { return room.Pull("h3") },
		"it is on the midplane":    func() (string, error) { return room.Unplug("h3/1") },
		"no cable belongs in h17/": func() (string, error) { return room.Replace("h17/2") },
		"126 °C; give -40 to 125":  func() (string, error) { return room.SetAmbient(126) },
		"NaN":                      func() (string, error) { return room.SetAmbient(math.NaN()) },
	} {
		if _, err := action(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if room.Journal.Last() != mark || !room.Clock.Settled() {
		t.Errorf("refusals left traces: %v", room.Journal.After(mark))
	}
}

func TestAHostIsNotMistakenForAPartOfSomeSwitch(t *testing.T) {
	_, err := labtest.Preset(t, "isr9024", lab.Options{}).Pull("h1")
	if err == nil || err.Error() != "h1 is a host, not a part" {
		t.Errorf("got %v", err)
	}
}

// meddle does one thing at random. Many are refused, which is part of the test.
func meddle(room labtest.Room, random *rand.Rand) {
	c := room.AllChassis()[0]
	slots := c.Slots()
	slot, other, host := slots[random.IntN(len(slots))], slots[random.IntN(len(slots))], room.Hosts()[random.IntN(len(room.Hosts()))]
	items, accepts := slot.Items(), slot.Spec().Accepts
	item, coin := items[random.IntN(len(items))], random.IntN(2) == 0
	power := []lab.PowerAction{lab.PowerOn, lab.PowerOff, lab.PowerCycle}[random.IntN(3)]
	spoil := func(defect func(*boards.Part)) {
		if part := slot.Part(); part != nil {
			c.Change(func() { defect(part) })
		}
	}
	actions := []func(){
		func() { _, _ = room.Pull(slot.Name()) },
		func() { _, _ = room.Insert(slot.Name(), lab.Insertion{Partly: coin}) },
		func() { _, _ = room.Insert(slot.Name(), lab.Insertion{From: other.Name()}) },
		func() {
			_, _ = room.Pull(slot.Name())
			_, _ = room.Insert(slot.Name(), lab.Insertion{Model: accepts[random.IntN(len(accepts))]})
		},
		func() { _, _ = room.Replace(item.Name) },
		func() { _, _ = room.Replace(host.Name) },
		func() { _, _ = room.Press(items[len(items)-1].Name, time.Duration(random.IntN(9))*time.Second) },
		func() { _, _ = room.Unplug(item.Name) },
		func() { _, _ = room.Plug(item.Name, "") },
		func() { _, _ = room.Power(host.Name, power) },
		func() { _, _ = room.Power(c.Name(), power); _, _ = room.Power(c.Name(), lab.PowerOn) },
		func() { _, _ = room.SetAmbient(float64(random.IntN(110))) },
		func() { c.SetIntakeBlocked(random.Float64()) },
		func() { _ = c.Switchover() },
		func() { _ = slot.Hang(coin) },
		func() { _ = slot.Reset() },
		func() { _ = slot.SetEnabled(coin) },
		func() { spoil(func(p *boards.Part) { p.Failed = true }) },
		func() { spoil(func(p *boards.Part) { p.SensorFailed = true }) },
		func() {
			spoil(func(p *boards.Part) { p.Fans = slices.Repeat([]boards.Fan{{Stalled: true}}, len(p.Fans)) })
		},
	}
	actions[random.IntN(len(actions))]()
	// Often in the middle of a boot, a training or a sweep.
	room.Clock.RunFor(time.Duration(random.Int64N(int64(5*time.Minute))) >> random.IntN(12))
}

// repair mends only what is wrong, so that whatever else the meddling has left behind shows.
func repair(room labtest.Room) {
	c := room.AllChassis()[0]
	room.Must(room.SetAmbient(22))
	c.SetIntakeBlocked(0)
	for _, slot := range c.Slots()[:len(c.Model().Slots())] {
		repairSlot(room, slot)
	}
	for _, cable := range room.Cables() {
		for end, socket := range cable.Ends {
			if !cable.Plugged[end] {
				room.Must(room.Plug(socket.Name(), ""))
			}
		}
	}
	for _, host := range room.Hosts() {
		if !host.Powered() {
			room.Must(room.Power(host.Name, lab.PowerOn))
		}
	}
}

func repairSlot(room labtest.Room, slot *chassis.Slot) {
	c, name, usual := slot.Chassis(), slot.Name(), slot.Spec().Accepts[0]
	if part := slot.Part(); part != nil && part.Model.Model != usual {
		room.Must(room.Pull(name))
	}
	switch part := slot.Part(); {
	case part == nil:
		room.Must(room.Insert(name, lab.Insertion{Model: usual}))
	case part.Failed || part.SensorFailed || slices.Contains(part.Fans, boards.Fan{Stalled: true}):
		c.SetMains(!slot.Spec().Fixed)
		room.Must(room.Replace(name))
		c.SetMains(true)
	case slot.Condition() == chassis.Unseated:
		room.Must(room.Insert(name, lab.Insertion{}))
	case part.Latched():
		room.Must(room.Press(name+"/latch", 0))
	}
	if slot.Spec().Kind == hwprofiles.PSU && !slot.Corded() {
		room.Must(room.Plug(name, ""))
	}
	if !slot.Enabled() {
		room.Must("", slot.SetEnabled(true))
	}
	if slot.Role() == chassis.CardHung {
		room.Must("", slot.Reset())
	}
}

func TestEveryPresetEndsHealthyAfterMeddlingAndRepair(t *testing.T) {
	for _, preset := range spec.Presets(hwprofiles.Builtin()) {
		seeds := uint64(3)
		if strings.HasPrefix(preset.Name, "isr9288") || preset.Name == "fabric-721" {
			seeds = 1 // the ISR 9096 has the same kinds of part, at a fraction of the cost
		}
		for seed := range seeds {
			t.Run(fmt.Sprint(preset.Name, " seed ", seed), func(t *testing.T) {
				t.Parallel()
				room := labtest.Preset(t, preset.Name, lab.Options{Seed: seed})
				random := room.Clock.Rand(preset.Name)
				for range 60 {
					meddle(room, random)
				}
				repair(room)
				room.Clock.RunFor(20 * time.Minute)
				room.Settle()
				wantRouted(t, room, len(room.Hosts()))
				for _, c := range room.AllChassis() {
					if alarms := c.Alarms(); len(alarms) > 0 || c.FanDuty() != 0.5 || c.Managed() && c.Master() == nil {
						t.Errorf("%s: alarms %v, fans at %v, master %v", c.Name(), alarms, c.FanDuty(), c.Master() != nil)
					}
				}
			})
		}
	}
}

// The aim is under 10 s.
func BenchmarkOneDayOfAnISR9288(b *testing.B) {
	room := labtest.Preset(b, "isr9288", lab.Options{})
	if !room.AllChassis()[0].Config().SM.Performance.Enabled {
		b.Fatal("counter polling is off")
	}
	for b.Loop() {
		room.Clock.RunFor(24 * time.Hour)
	}
	if room.ActiveHosts() != 288 {
		b.Errorf("%d hosts are Active", room.ActiveHosts())
	}
}

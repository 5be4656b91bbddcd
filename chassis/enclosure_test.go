package chassis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

func TestUpdatingASwitchModuleLeavesTheBladesRunning(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	module := b.sw.Slot("module").Part().Chips[0]
	data, err := fwimage.Make(fwimage.Header{
		Kind: fwimage.Chip, DeviceIDs: []uint16{module.Identity.DeviceID},
		Release: fwimage.Release{Version: "1.2.3", Build: 1, Date: b.Clock.Date()},
	}, 1024)
	b.ok(err)
	image, err := fwimage.Parse(data)
	b.ok(err)
	b.sw.Slot("blade3").Part().Stepped.Watch(func(state boards.State) { t.Errorf("the blade is %v", state) })
	update, err := b.sw.PlanI2CUpdate(image)
	b.ok(err)
	update.Start()
	b.pass(10 * time.Minute)
	if module.Identity.Firmware != "1.2.3" || b.ActiveHosts() != 24 {
		t.Errorf("firmware %s, %d active hosts", module.Identity.Firmware, b.ActiveHosts())
	}
}

func (b bench) setPower(mode chassis.PowerMode, limitWatts int) {
	b.t.Helper()
	b.ok(b.sw.Configure(func(config *chassis.Config) error {
		config.Enclosure.PowerMode, config.Enclosure.PowerLimitWatts = mode, limitWatts
		return nil
	}))
}

func (b bench) press(button string, held time.Duration) {
	b.t.Helper()
	b.Must(b.Press("sw1/"+button, held))
	b.Clock.RunFor(held + time.Millisecond)
}

func TestABladeStopsGracefullyOrByForce(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	blade := b.sw.Slot("blade3")
	b.press("blade3/power", 0)
	b.Clock.RunFor(9 * time.Second)
	if !blade.ShuttingDown() || b.ActiveHosts() != 24 {
		t.Errorf("during the shutdown the blade is %s, and %d hosts are Active", blade.Condition(), b.ActiveHosts())
	}
	b.Settle()
	b.wantActive(23)
	b.wantLEDs("blade3/power=off blade3/standby=on blade3/health=on")
	b.press("blade3/uid", 0)
	b.press("oa1/uid", 0)
	b.wantLEDs("blade3/info=on blade4/info=off oa2/enclosure-uid=on")
	b.press("blade3/power", 0)
	b.Settle()
	b.wantActive(24)
	b.press("blade3/power", 4*time.Second)
	b.wantCondition("blade3", chassis.Disabled)

	// A shutdown that was under way does not carry over to the next start.
	b.ok(blade.Switch(chassis.SwitchOn))
	b.Settle()
	b.ok(blade.Switch(chassis.ShutDown))
	b.ok(blade.Switch(chassis.ForceReboot))
	b.pass(time.Minute)
	b.wantActive(24)
	b.ok(blade.Switch(chassis.Reboot))
	b.pass(time.Minute)
	b.wantActive(24)
	if off, on := b.logged(event.Power, "blade3: powered off"), b.logged(event.Power, "blade3: powered on"); off != 4 || on != 4 {
		t.Errorf("the log has the blade off %d times and on %d times", off, on)
	}
	if count := b.logged(event.LinkDown, ""); count != 0 {
		t.Errorf("the card has logged %d InfiniBand links, which it cannot see", count)
	}
}

func TestACrashedBladeNeedsForce(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	blade := b.sw.Slot("blade3")
	blade.Part().Chips[0].Impair(sma.Impairment{Loss: 1})
	b.ok(blade.Switch(chassis.ShutDown))
	b.pass(time.Minute)
	b.wantLEDs("blade3/power=on")
	b.ok(blade.Switch(chassis.ForceOff))
	b.wantLEDs("blade3/power=off")
}

func TestThePowerModeDecidesWhatMayStart(t *testing.T) {
	for _, c := range []struct {
		mode      chassis.PowerMode
		limit     int
		pulled    string
		usable    float64
		redundant bool
		denial    string
	}{
		{chassis.NotRedundant, 0, "psu1 psu2 psu4", 6750, false, ""},
		{chassis.ACRedundant, 0, "", 6750, true, ""},
		{chassis.ACRedundant, 0, "psu1 psu2 psu3", 6750, false, ""},
		{chassis.ACRedundant, 0, "psu1 psu4", 4500, false, "4500 W allowed by the power mode ac-redundant"},
		{chassis.SupplyRedundant, 0, "psu1 psu4", 6750, true, ""},
		{chassis.SupplyRedundant, 0, "psu1 psu2 psu4", 4500, false, "the power mode power-supply-redundant"},
		{chassis.NotRedundant, 5700, "", 5700, true, "needs 300 W, and 115 W are left of the 5700 W allowed by the power limit"},
	} {
		b := newBench(t, "c7000-ddr")
		blade := b.sw.Slot("blade9")
		b.setPower(c.mode, c.limit)
		b.pull(strings.Fields(c.pulled)...)
		// What runs keeps its power, through a reboot too.
		b.ok(blade.Switch(chassis.ForceReboot))
		b.Settle()
		b.wantActive(24)
		if power := b.sw.Power(); power.UsableWatts != c.usable || power.Redundant != c.redundant {
			t.Errorf("%+v: %+v", c, power)
		}
		answer, err := b.Power("h9", lab.PowerCycle)
		b.ok(err)
		if denial := blade.Denial(); !strings.HasSuffix(answer, denial) || !strings.Contains(denial, c.denial) || blade.PoweredOn() != (c.denial == "") {
			t.Errorf("%+v: the blade is %s: %q", c, blade.Condition(), denial)
		}
		if c.denial != "" {
			b.wantLEDs("blade9/standby=blink blade9/fault=on blade9/health=off")
			if b.logged(event.Power, c.denial) != 1 {
				t.Errorf("%+v: the log does not say why", c)
			}
		}
		b.setPower(chassis.NotRedundant, 0)
		b.Settle()
		b.wantActive(24)
	}
}

func TestAnEnclosureWithoutACardKeepsWhatRuns(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	first := b.sw.SystemName()
	b.Must(b.Unplug("sw1/oa1/eth"))
	if b.sw.Reachable() {
		t.Error("the active card answers without its cable")
	}
	b.ok(b.sw.Slot("oa1").Hang(false))
	b.Settle()
	standby := b.sw.Slot("oa2")
	if b.sw.Master() != standby || b.sw.SystemName() == first || !standby.Diagnostics().Redundancy || b.sw.SM() != nil || !b.sw.Reachable() {
		t.Fatalf("oa2 is %s, named %s, with %+v", standby.Role(), b.sw.SystemName(), standby.Diagnostics())
	}
	b.pull("oa2")
	b.Must(b.Power("h5", lab.PowerCycle))
	b.Settle()
	b.wantActive(23)
	b.wantCondition("blade5", chassis.NoGrant)
	if rpm := b.sw.Slot("fan1").FanRPM(); rpm != 18000 {
		t.Errorf("the fans turn at %v rpm", rpm)
	}
	b.press("oa1/reset", 0)
	b.Settle()
	b.wantActive(24)
	if b.sw.SystemName() != first || b.sw.FanDuty() != 0.5 {
		t.Errorf("the enclosure answers as %s, with its fans at %v", b.sw.SystemName(), b.sw.FanDuty())
	}
}

func TestAMezzanineInTheWrongSlotHasNoLink(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	b.refused(errorOf(b.MoveMezzanine("sw1/blade4", 1)), "pull sw1/blade4 first")
	b.pull("blade4")
	b.refused(errorOf(b.MoveMezzanine("sw1/blade4", 9)), "use 1 or 2")
	b.Must(b.MoveMezzanine("sw1/blade4", 1))
	b.insert("blade4", lab.Insertion{})
	b.Settle()
	b.wantActive(23)
	blade := b.sw.Slot("blade4")
	if port := blade.PortMap()[0]; port.Bay != 3 || port.Status != chassis.PortNoConnect || blade.Health() != chassis.HealthOK {
		t.Errorf("facing an empty bay: %+v", port)
	}
	b.insert("interconnect3", lab.Insertion{Model: "HP-FC"})
	b.wantAlarm("blade4: port mismatch: mezzanine 1 is infiniband, and the module in interconnect bay 3 is fibre-channel")
	b.wantLEDs("blade4/fault=on interconnect3/fault=on blade5/fault=off module/fault=off")
	b.pull("blade4")
	b.Must(b.MoveMezzanine("sw1/blade4", 2))
	b.insert("blade4", lab.Insertion{})
	b.Settle()
	b.wantActive(24)
	b.wantAlarm("")
}

// The port map is worked out from the bays, and the links from the wiring, so each checks the other.
func TestThePortMapAgreesWithTheLinks(t *testing.T) {
	b := newBench(t, "c7000-qdr")
	random := rand.New(rand.NewPCG(1, 2))
	b.insert("module2", lab.Insertion{})
	b.insert("interconnect3", lab.Insertion{})
	for bay := 2; bay <= 16; bay++ {
		name := fmt.Sprint("blade", bay)
		b.pull(name)
		b.insert(name, lab.Insertion{Model: b.sw.Slot(name).Spec().Accepts[random.IntN(4)]})
		b.pull(name)
		b.Must(b.MoveMezzanine("sw1/"+name, min(1+random.IntN(4), 2)))
		b.insert(name, lab.Insertion{})
	}
	b.Settle()
	linked := map[int]int{}
	for _, blade := range b.sw.Slots(hwprofiles.Server) {
		for _, mapped := range blade.PortMap() {
			if mapped.Medium != hwprofiles.InfiniBand {
				continue
			}
			port := blade.Part().Port(1, mapped.Port)
			up := port.PhysState() == mad.PhysLinkUp
			if up != (mapped.Status == chassis.PortOK) || up && port.Peer() != mapped.Module.Part().Port(1, mapped.ModulePort) {
				t.Errorf("%s: %+v, and the port is %s", blade.Name(), mapped, port.PhysState())
			}
			linked[mapped.Bay]++
		}
	}
	if linked[3] == 0 || linked[5] == 0 || linked[7] == 0 {
		t.Errorf("the ports by bay are %v", linked)
	}
}

func TestAProfileThatIsLikeTheEnclosureKeepsItsOwnSlots(t *testing.T) {
	for _, card := range []string{"", "      - {name: oa, kind: management, accepts: [OA-c7000]}"} {
		catalog, err := hwprofiles.Builtin().Load("mine.yaml", []byte(`format: 1
chassis:
  - model: mine
    like: c7000-ddr
    slots:
      - {name: module, kind: line, accepts: [HP-4X-DDR]}
      - {name: blade, count: 16, kind: server, accepts: [BL-DDR]}
`+card))
		if err != nil {
			t.Fatal(err)
		}
		room := labtest.Preset(t, "mine", lab.Options{Catalog: catalog})
		b := bench{room, t, room.AllChassis()[0]}
		b.Must(b.Power("h3", lab.PowerCycle))
		b.Settle()
		b.wantActive(24)
		b.wantAlarm("")
	}
}

func TestTheBladeCluster(t *testing.T) {
	b := newBench(t, "blade-cluster")
	b.wantActive(64)
	for _, c := range b.AllChassis()[1:] {
		if c.Health() != chassis.HealthOK || len(c.Alarms()) > 0 || c.Standby() == nil {
			t.Errorf("%s is %s, with the alarms %v", c.Name(), c.Health(), c.Alarms())
		}
	}
}

// BenchmarkStart100Enclosures builds and boots them under one SM. The target is 1 s and 200 MiB.
func BenchmarkStart100Enclosures(b *testing.B) {
	spec := lab.Spec{Chassis: []lab.ChassisSpec{{Name: "sw1", Model: "isr9288-ddr"}}}
	for number := range 100 {
		name := fmt.Sprint("enc", number+1)
		spec.Chassis = append(spec.Chassis, lab.ChassisSpec{Name: name, Model: "c7000-ddr"})
		spec.Cables = append(spec.Cables, lab.CableSpec{From: fmt.Sprintf("sw1/line%d/%d", number/24+1, number%24+1), To: name + "/module/1"})
	}
	b.ReportAllocs()
	for b.Loop() {
		if active := labtest.New(b, spec, lab.Options{}).ActiveHosts(); active != 1600 {
			b.Fatalf("%d hosts are Active", active)
		}
	}
}

func TestPowerSavingsLeavesTheLoadToTheSuppliesThatTheModeWants(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	want := func(carrying string) {
		t.Helper()
		var got string
		var total float64
		for _, slot := range b.sw.Slots(hwprofiles.PSU) {
			total += slot.Watts()
			if slot.Watts() > 0 {
				got += fmt.Sprint(slot.Bay())
			}
		}
		if load := b.sw.Power().LoadWatts; got != carrying || math.Abs(total-load) > 0.01 {
			t.Errorf("supplies %s deliver %.0f W, want %s and %.0f W", got, total, carrying, load)
		}
	}
	want("123456")
	b.ok(b.sw.Configure(func(config *chassis.Config) error { config.Enclosure.PowerSavings = true; return nil }))
	want("124") // 5,885 W are allotted, and a supply gives 2,250
	b.setPower(chassis.SupplyRedundant, 0)
	want("1245")
	b.Must(b.Pull("sw1/psu1"))
	want("2345")
	b.setPower(chassis.ACRedundant, 0)
	want("23456")
	b.wantActive(24)
}

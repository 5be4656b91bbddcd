package hwprofiles_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/sensors"
)

func formatOne(t *testing.T) *hwprofiles.Catalog {
	t.Helper()
	content, err := os.ReadFile("testdata/format1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := hwprofiles.Builtin().Load("format1.yaml", content)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestAProfileOfFormatOneStillMakesTheSameSwitch(t *testing.T) {
	catalog := formatOne(t)
	if room := labtest.Preset(t, "acme-1u", lab.Options{Catalog: catalog}); room.ActiveHosts() != 2 {
		t.Errorf("the 1U switch has %d Active hosts", room.ActiveHosts())
	}
	room := labtest.Preset(t, "acme", lab.Options{Catalog: catalog})
	room.Clock.RunFor(time.Hour)
	sw := room.AllChassis()[0]
	if err := labtest.Unreachable(room.Lab); err != nil || room.ActiveHosts() != 5 || len(sw.Alarms()) > 0 {
		t.Errorf("%d Active hosts, %v, alarms %v", room.ActiveHosts(), err, sw.Alarms())
	}
	if description := room.Target("h2").Chip.Identity.Description; description != "h2" {
		t.Errorf("a host whose adapter has no description is %q", description)
	}
	socket := room.Target("sw1/line1/2")
	if chip := socket.Chip.Identity; chip.NodeGUID != 0xabcdef000020000a || chip.DeviceID != 0x11 || socket.Port.Number() != 7 || socket.Port.Speed() != mad.DDR {
		t.Errorf("sw1/line1/2 is port %d of %+v, at %s", socket.Port.Number(), chip, socket.Port.Speed())
	}
	if far := room.Target("sw1/line2/chip1/1").Port.Peer(); far != room.Target("sw1/fabric/chip1/3").Port {
		t.Error("the wiring rule gives other links")
	}
	// 22 °C + 50 W / (0.5 + 4/2) W/K.
	if got := sw.Slot("line1").Sensors()[0].Reading; got != (sensors.Reading{Value: 42, Unit: sensors.Celsius, State: sensors.OK}) {
		t.Errorf("line1 reads %v", got)
	}
	var lights []string
	for _, led := range sw.Slot("control").LEDs() {
		lights = append(lights, strings.TrimPrefix(led.Name, "sw1/control/")+"="+string(led.State))
	}
	if got := strings.Join(lights, " "); got != "master=on eth/link=on eth/activity=off hot=off fans=off sys=on ps=on" {
		t.Errorf("the control board shows %s", got)
	}
}

func TestFacesOfFormatOneStillLieWhereTheyDid(t *testing.T) {
	faces := formatOne(t).Faces("acme")
	want := hwprofiles.Mark{Draw: hwprofiles.SlotShape, Name: "line2", Label: "L2", Box: [4]float64{65, 5, 40, 160}, Upright: true}
	if len(faces) != 1 || faces[0].Side != "rear" || faces[0].Marks[1].Expand()[1] != want {
		t.Errorf("got %+v", faces)
	}
}

// Users' profiles and lab files name the built-in models.
func TestNoReleasedModelIsGone(t *testing.T) {
	const chassis = `isr9288 isr9288-ddr isr9096 isr9096-ddr isr9024 isr9024-m isr9024-12x isr9024-12x-m
		isr9024s isr9024s-m isr9024d isr9024d-m c7000-ddr c7000-qdr`
	const boards = `HCA-400 Topspin-PCIX Topspin-PCIe Mellanox-PCIX Mellanox-PCIe Mellanox-PCIe-DDR Mellanox-MemFree Mellanox-MemFree-DDR
		ConnectX-QDR sLB-24 sLB-24D sLB-8 sFB-12 sFB-12D sFB-4 sFB-4D sMB sMB-hi-mem sCTRL sPSU sFU-8 sFU-8-9096 sFU-4 sRBD IPR FCR
		base-9024 base-9024-M base-9024-12X base-9024-12X-M base-9024S base-9024S-M base-9024D base-9024D-M card-9024 PSU-9024 FAN-9024
		HP-4X-DDR HP-QLogic-QDR BL-DDR BL-QDR PSU-c7000 FAN-c7000`
	for model := range strings.FieldsSeq(chassis) {
		if _, err := hwprofiles.Builtin().Chassis(model); err != nil {
			t.Error(err)
		}
	}
	for model := range strings.FieldsSeq(boards) {
		if _, err := hwprofiles.Builtin().Board(model); err != nil {
			t.Error(err)
		}
	}
}

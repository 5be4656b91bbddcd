package web

import (
	"path"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// checkDrawn wants every part, port, button, jack and LED drawn, and nothing drawn that is not there.
func checkDrawn(t *testing.T, room labtest.Room) {
	t.Helper()
	c := room.AllChassis()[0]
	faces := drawChassis(room.Catalog(), c)
	if len(faces) != 2 {
		t.Fatalf("%d faces, want front and rear", len(faces))
	}
	drawn, exists := drawnNames(faces...), map[string]bool{"": true, c.Name(): true}
	drawn[c.Name()] = true
	for item := range c.Items {
		exists[item.Name] = true
		if item.Kind != chassis.ChipItem && item.Kind != chassis.PinItem && !item.IsInner() && !drawn[item.Name] {
			t.Errorf("the %s %s is not drawn", item.Kind, item.Name)
		}
	}
	for _, led := range c.LEDs() {
		exists[led.Name] = true
		if owner, err := room.Socket(path.Dir(led.Name)); (err != nil || !drawn[owner.Name()]) && !drawn[led.Name] {
			t.Errorf("the LED %s is not drawn", led.Name)
		}
	}
	for name := range drawn {
		if !exists[name] {
			t.Errorf("%s is drawn but does not exist", name)
		}
	}
}

func TestEveryModelIsDrawnWhole(t *testing.T) {
	for _, model := range hwprofiles.Builtin().AllChassis() {
		t.Run(model.Model, func(t *testing.T) {
			checkDrawn(t, labtest.New(t, lab.Spec{Chassis: []lab.ChassisSpec{{Name: "sw1", Model: model.Model}}}, lab.Options{WithoutSM: true}))
		})
	}
}

func TestOptionalBoardsAreDrawnWhole(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{WithoutSM: true})
	room.Must(room.Pull("sw1/line1"))
	room.Must(room.Pull("sw1/line2"))
	for _, fit := range [][2]string{{"line1", "sLB-8"}, {"line2", "sRBD"}, {"line2/blade1", "IPR"}, {"line2/blade2", "FCR"}} {
		room.Must(room.Insert("sw1/"+fit[0], lab.Insertion{Model: fit[1]}))
	}
	checkDrawn(t, room)
}

func TestAUsersModelGetsItsOwnFaceOrAPlainOne(t *testing.T) {
	const models = `format: 1
boards:
  - {model: small, like: base-9024, panel: {ports: [[1, 1], [1, 2]]}}
chassis:
  - {model: box, title: Box, product: Box, adapter: HCA-400, slots: [{kind: base, accepts: [small], fixed: true}]}
`
	const geometry = `faces:
  - {models: [box], side: rear, size: [100, 40], marks: [{draw: port, name: "#", box: [5, 5, 30, 14], count: 2, step: [40, 0]}]}
`
	for profile, width := range map[string]float64{models: plainWidth + 2*rackEar, models + geometry: 100} {
		catalog, err := hwprofiles.Builtin().Load("box.yaml", []byte(profile))
		if err != nil {
			t.Fatal(err)
		}
		room := labtest.New(t, lab.Spec{Chassis: []lab.ChassisSpec{{Name: "sw1", Model: "box"}}}, lab.Options{Catalog: catalog})
		if faces := drawChassis(catalog, room.AllChassis()[0]); len(faces) != 1 || faces[0].Size[0] != width || !drawnNames(faces...)["sw1/2"] {
			t.Errorf("want one face %v wide with both ports, got %v", width, faces)
		}
	}
	_, err := hwprofiles.Builtin().Load("box.yaml", []byte(models+strings.Replace(geometry, "port", "pot", 1)))
	if err == nil || !strings.Contains(err.Error(), "box.yaml:7:") {
		t.Errorf("an unknown shape: %v", err)
	}
}

func TestToolsGetNothingThatNamesAFile(t *testing.T) {
	for line, allowed := range map[string]bool{
		"ibnetdiscover -g -y 0x1234": true, "smpquery -D portinfo 0,1,13 4": true, "ibportstate 3 19 width 1": true,
		"mstlink -d lid-5 -p 3/2 -c": true, "mstlink -p 1": false, "mstlink -d 03:00.0": false, "mstlink -d lid-5 -d 1": false,
		"bash": false, "/usr/sbin/ibstat": false, "ibnetdiscover out.topo": false, "ibnetdiscover 123": false, "ibswitches 1": false,
		"ibnetdiscover --cache 1": false, "ibnetdiscover -y": false, "ibnetdiscover -y -g": false, "iblinkinfo --load-cache=/etc/passwd": false,
		"perfquery -z 1": false, "perfquery 1/../x": false, "perfquery 1;id": false, "ibdiagnet -o 1": false, "ibdiagnet -wt 1": false,
	} {
		words := strings.Fields(line)
		if err := (toolRequest{Tool: words[0], Arguments: words[1:]}).check(); (err == nil) != allowed {
			t.Errorf("%s: %v", line, err)
		}
	}
}

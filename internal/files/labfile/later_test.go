package labfile

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestCablesKeepTheirSerialNumbersThroughASave(t *testing.T) {
	identities := func(room labtest.Room) map[string]fabric.Cable {
		all, serials := map[string]fabric.Cable{}, map[string]bool{}
		for _, cable := range room.Cables() {
			identity, _ := cable.Link.Cable()
			if serials[identity.Serial] {
				t.Errorf("two cables have the serial number %s", identity.Serial)
			}
			all[cable.Ends[0].Name()], serials[identity.Serial] = identity, true
		}
		return all
	}
	room := labtest.New(t, must(Open(nil, "testdata/format-1-cables.yaml")), lab.Options{})
	if got := identities(room)["sw1/1"]; got != (fabric.Cable{Serial: "MT2104FT01234", Kind: fabric.Optical, Meters: 30, Vendor: "Acme", Part: "AOC-30"}) {
		t.Errorf("the file's cable is %+v", got)
	}
	room.Must(room.Replace("sw1/1"))
	room.Must(room.Replace("sw1/5"))
	again := labtest.New(t, must(Parse(nil, "saved.yaml", must(Capture(room.Lab).YAML()))), lab.Options{})
	if got, want := fmt.Sprint(identities(again)), fmt.Sprint(identities(room)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if celsius, _ := again.AllChassis()[0].Slot("").Part().Celsius(); celsius < 61 || celsius > 62.5 {
		t.Errorf("the board is at %g °C, and should be 40 K above the room", celsius)
	}
	again.Must(again.Replace("sw1/6"))
	if fresh := identities(again); fresh["sw1/1"].Kind != fabric.Optical {
		t.Errorf("an optical cable was replaced by %+v", fresh["sw1/1"])
	}
}

func TestWhatWasStoredKeepsTheSwitchesOfItsDump(t *testing.T) {
	dump := topofile.Capture(labtest.Preset(t, "isr2004", lab.Options{}).Lab).Write(topofile.Ibnetdiscover)
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "site.topo"), dump, 0o644); err != nil {
		t.Fatal(err)
	}
	for more, want := range map[string][2]int{"": {12, 1}, "regroup: true": {1, 0}} {
		spec := must(Parse(nil, filepath.Join(folder, "lab.yaml"), []byte("format: 1\nbase: site.topo\n"+more)))
		if got := [2]int{len(spec.Chassis), len(spec.Warnings)}; got != want {
			t.Errorf("with %q: %d chassis, and the warnings %q", more, got[0], spec.Warnings)
		}
	}
	if spec := must(must(LoadProfiles(nil, nil)).OpenKeepingNames(nil, filepath.Join(folder, "site.topo"))); len(spec.Chassis) != 12 {
		t.Errorf("an exercise's lab has %d chassis", len(spec.Chassis))
	}
	// Twice, since the first resume adds to the files that a recording carries.
	recorded := &text.Files{Content: map[string][]byte{"site.topo": dump}, Closed: true}
	for range 2 {
		if spec := must(must(LoadProfiles(recorded, nil)).Open(recorded, "site.topo")); len(spec.Chassis) != 12 {
			t.Errorf("a release's recording has %d chassis", len(spec.Chassis))
		}
	}
}

func TestAUsersModelMayHaveTheNameOfALaterOne(t *testing.T) {
	spec := must(Parse(nil, "lab.yaml", []byte("format: 1\nprofiles: [{format: 1, chassis: [{model: QM8790, like: isr9024}]}]\nbase: qm8790")))
	if len(spec.Hosts) != 24 {
		t.Errorf("the preset has %d hosts", len(spec.Hosts))
	}
}

func TestLabelsLastThroughASave(t *testing.T) {
	room := labtest.New(t, must(Open(nil, "testdata/format-1-labels.yaml")), lab.Options{})
	saved := must(Capture(room.Lab).YAML())
	again := labtest.New(t, must(Parse(nil, "saved.yaml", saved)), lab.Options{})
	chip := again.Target("sw1/1").Chip
	plate := chip.Platform.Nameplate()
	got := fmt.Sprintln(plate.Part, plate.Product, chip.Identity.PSID, again.Target("h1/1").Chip.Identity.PSID)
	if want := "920-9B210-00FN-0M0 Gorilla MT_0000000577 MT_0000000838\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

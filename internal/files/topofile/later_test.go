package topofile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func modelsIn(t *testing.T, catalog *hwprofiles.Catalog, dump string) (models []string) {
	t.Helper()
	graph, err := parseOutput("f", dump)
	if err != nil {
		t.Fatal(err)
	}
	spec, err := graph.Spec(catalog)
	if err != nil {
		t.Fatal(err)
	}
	if room := labtest.New(t, spec, lab.Options{}); room.ActiveHosts() != len(spec.Hosts) {
		t.Errorf("%d of %d hosts are Active", room.ActiveHosts(), len(spec.Hosts))
	}
	for _, c := range spec.Chassis {
		models = append(models, c.Model)
	}
	return models
}

func TestLaterModelsAreRecognisedExceptInWhatWasStoredBefore(t *testing.T) {
	stored := hwprofiles.BuiltinWith(hwprofiles.EarlyText())
	for _, preset := range []string{"isr2004", "gd4036", "sb7790", "sb7890", "qm8790", "qm8790-split", "qm9790"} {
		dump := string(Capture(labtest.Preset(t, preset, lab.Options{}).Lab).Write(Ibnetdiscover))
		if got := modelsIn(t, hwprofiles.Builtin(), dump); len(got) != 1 || got[0] != preset {
			t.Errorf("a dump of the %s becomes %v", preset, got)
		}
		if got := modelsIn(t, stored, dump); !strings.HasPrefix(got[0], "switch-") {
			t.Errorf("a stored dump of the %s becomes %v", preset, got)
		}
	}
}

func TestChipsWithOneSystemGUIDAreOneDirector(t *testing.T) {
	dump := func(spinePorts int) string {
		chip := "vendid=0x2c9\ndevid=0xcb20\nsysimgguid=0x%x\nSwitch\t%d \"S-%016x\"\t# %q\n%s\n\n"
		return fmt.Sprintf(chip, 0x10, spinePorts, 0x11, "MF0;core:CS7520/S01/U1", `[1] "S-0000000000000012"[36] # 4xEDR`) +
			fmt.Sprintf(chip, 0x10, 36, 0x12, "MF0;core:CS7520/L01/U1", `[1] "S-0000000000000020"[36] # 4xEDR`) +
			fmt.Sprintf(chip, 0x20, 36, 0x20, "edge", `[1] "H-0000000000000030"[1] # 4xEDR`) +
			"Ca\t1 \"H-0000000000000030\"\t# \"n1\"\n"
	}
	for _, c := range []struct {
		catalog *hwprofiles.Catalog
		ports   int
		want    string
	}{
		{hwprofiles.Builtin(), 36, "[director-2-36-edr sb7790]"},
		{hwprofiles.Builtin(), 37, "[switch-37-edr switch-36-edr sb7790]"},
		{hwprofiles.Builtin().Early(), 36, "[switch-36-edr switch-36-edr switch-36-edr]"},
	} {
		if got := fmt.Sprint(modelsIn(t, c.catalog, dump(c.ports))); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

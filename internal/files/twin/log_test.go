package twin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// asSwitch returns the sample topology with another model of switch.
func asSwitch(t testing.TB, vendor, device string) string {
	t.Helper()
	return strings.NewReplacer("vendid=0x2c9\ndevid=0xb924", "vendid="+vendor+"\ndevid="+device, "Switch\t4", "Switch\t24", "base port", "enhanced port").Replace(sampleFile(t, "topology.txt"))
}

func TestASwitchsLogGivesItsFaultsAndTheSettingsThatAreSound(t *testing.T) {
	seen := files{"t": asSwitch(t, "0x8f1", "0x5a31"), "log": sampleFile(t, "voltaire.log")}
	expectSaid(t, seen.said(), "log:8: a PSU has failed: psu-failure sw1/psu1", "log:14: this setting is passed over")
	config := seen.start(t, false).AllChassis()[0].Config()
	if got := fmt.Sprintln(config.Name, config.Contact, config.SM.Priority, config.SM.SweepSeconds, config.SNMP.Communities); got != "core Room 7 9 15 [public]\n" {
		t.Errorf("the settings are %s", got)
	}
	expectSaid(t, samples(t, "topology.txt", "voltaire.log").said(), "no chassis of topology.txt is known to be this one")
}

func TestAnOAsLogPutsItsSwitchAndHostsInAnEnclosure(t *testing.T) {
	seen := files{"t": asSwitch(t, "0x2c9", "0xb924"), "log": sampleFile(t, "oa.log")}
	room := seen.start(t, false)
	enclosure := room.AllChassis()[0]
	got := fmt.Sprintln(enclosure.Model().Model, room.HostIn(enclosure.Slot("blade2")).Name, room.Target("n2/1").Port.Speed(), room.Target("n3").Host.Active(),
		enclosure.Slot("blade1").Part().Serial, enclosure.Slot("psu1").Condition(), enclosure.Slot("psu2").Condition(), room.JoinedHosts())
	if got != "c7000-ddr n2 SDR false CZ0001 failed empty 2\n" {
		t.Errorf("got %s", got)
	}
}

func TestTheSecretsInALogAreNotPacked(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "log"), []byte(sampleFile(t, "voltaire.log")), 0o600); err != nil {
		t.Fatal(err)
	}
	packed, err := Pack(folder)
	var held string
	if err != nil || eachFile("", packed, func(f file) { held += string(f.content) }) != nil || strings.Contains(held, "hush") || !strings.Contains(held, "Room 7") {
		t.Errorf("%v: the archive holds %s", err, held)
	}
}

// FuzzLogs has a fabric with a switch that each kind of log can be of.
func FuzzLogs(f *testing.F) {
	f.Add(sampleFile(f, "voltaire.log"), true)
	f.Add(sampleFile(f, "oa.log"), false)
	topologies := map[bool]string{true: asSwitch(f, "0x8f1", "0x5a31"), false: asSwitch(f, "0x2c9", "0xb924")}
	f.Fuzz(func(t *testing.T, log string, voltaire bool) {
		expectToBuild(t, files{"t": topologies[voltaire], "x": log}, false)
	})
}

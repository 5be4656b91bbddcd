package twin

import (
	"cmp"
	"errors"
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

func TestTheSettingsAsCommandsAreRead(t *testing.T) {
	seen := files{"t": asSwitch(t, "0x8f1", "0x5a31"), "log": sampleFile(t, "voltaire-commands.log")}
	config := seen.start(t, false).AllChassis()[0].Config()
	got := fmt.Sprintln(config.Name, config.Location, config.Network.Address, config.Telnet, config.Ports["3"].Disabled, config.PortDescriptions["3"],
		config.SM.Priority, config.SM.Performance.Thresholds[:2], config.SNMP.Communities, config.SNMP.Traps)
	if want := `core Community "Hall" 10.1.2.3/24 false true to the tape 9 [7 10] [public] []`; got != want+"\n" {
		t.Errorf("the settings are %s%s", got, seen.said())
	}
	if key := seen.start(t, false).Target("n1/1").Port.PKey(1); key != 0x8010 {
		t.Errorf("n1 has the key %#x", key)
	}
	expectSaid(t, files{"t": seen["t"], "log": strings.Replace(seen["log"], "c90300000101", "c903\n00000101", 1)}.said(), "log:27: this member is cut short")
	seen["log"], _, _ = strings.Cut(seen["log"], "  partition member")
	expectSaid(t, seen.said(), "log:2: these commands are cut short")
	if partitions := seen.start(t, false).AllChassis()[0].Config().SM.Partitions; len(partitions) != 1 {
		t.Errorf("the partitions are %v", partitions)
	}
}

func TestARecordingGetsTheSameTwinAndNoSecret(t *testing.T) {
	topology := asSwitch(t, "0x8f1", "0x5a31")
	for name, content := range map[string]string{
		"settings": sampleFile(t, "voltaire.log"), "commands": sampleFile(t, "voltaire-commands.log"),
		"a long log":    sampleFile(t, "voltaire.log") + strings.Repeat("\n", 2<<20),
		"opensm.conf":   "$ cat opensm.conf\nm_key hush\nsm_priority 3\n",
		"a command":     "root@n1:~# saquery --smkey hush -s\n" + sampleFile(t, "tables.txt"),
		"typed":         "core(config-ftp)# password hush\n",
		"an OA":         sampleFile(t, "oa.log") + "OA-1> show config\nSET SNMP USER x hush\n",
		"a database":    "$ cat db\n" + sampleFile(t, "ibdiagnet2.db_csv") + "START_X\nNodeGUID,Sm_Key,MKey\n--m_key hush,hush,hush\nEND_X\n",
		"a warning":     "$ smpquery -K portinfo 1\nibwarn: [7] mad_rpc: retry\nMkey:....hush\n",
		"a root prompt": "# saquery --smkey hush\n" + sampleFile(t, "tables.txt"),
		"a diary":       "$ cat diary\nhush\n",
	} {
		seen, folder := files{"t": topology, "x": content}, t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "x"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		alone := PublicText(topology + content)
		archive, errArchive := Repack("x", seen.tar())
		packed, errPacked := Pack(folder)
		held, public := alone, files{}
		hold := func(f file) { held, public[f.name] = held+string(f.content), cmp.Or(string(f.content), "?") }
		if err := errors.Join(errArchive, errPacked, eachFile("", packed, hold), eachFile("", archive, hold)); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(held, "hush") || public.said() != seen.said() {
			t.Errorf("%s: the recording holds %.3000s\nand gives %s\nwant %s", name, held, public.said(), seen.said())
		}
	}
}

// FuzzLogs has a fabric with a switch that each kind of log can be of.
func FuzzLogs(f *testing.F) {
	f.Add(sampleFile(f, "voltaire.log"), true)
	f.Add(sampleFile(f, "voltaire-commands.log"), true)
	f.Add(sampleFile(f, "oa.log"), false)
	topologies := map[bool]string{true: asSwitch(f, "0x8f1", "0x5a31"), false: asSwitch(f, "0x2c9", "0xb924")}
	f.Fuzz(func(t *testing.T, log string, voltaire bool) {
		expectToBuild(t, files{"t": topologies[voltaire], "x": log}, false)
	})
}

package twin

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func decode[T any](t *testing.T, printed string, into *T) {
	t.Helper()
	if err := json.Unmarshal([]byte(printed), into); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
}

// programs writes shell scripts into a folder, and returns it.
func programs(t *testing.T, scripts map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

const bladeSite = `format: 1
ambient: 27
chassis:
  sw1: {model: isr9096-ddr, slots: {psu4: empty}}
  enc: {model: c7000-ddr, slots: {"blade[7-16]": empty, psu6: empty, psu2: {unplugged: true}}, config: {enclosure: {rack: secret-rack, power_mode: power-supply-redundant}}}
hosts:
  secret[1-2]: {switch: sw1/line1}
  secret3: {bay: enc/blade3}
cables:
  enc/module/[1-2]: sw1/line2/[1-2]
faults:
  - {kind: psu-failure, target: sw1/psu1}
  - {kind: fan-stall, target: sw1/sfu8/fan3}
  - {kind: corrupt-eeprom, target: sw1/line2}
  - {kind: board-failure, target: sw1/line4}
  - {kind: psu-failure, target: enc/psu3}
  - {kind: fan-stall, target: enc/fan2}
  - {kind: board-failure, target: enc/blade4}
  - {kind: dead-lanes, target: secret3}
`

var alarmTime = regexp.MustCompile(`\d{4}-\d\d-\d\d [\d:]{8}`)

func TestATwinHasTheChassisOfItsSwitchesLogsAndNoSecret(t *testing.T) {
	t.Parallel()
	receiver, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer receiver.Close()
	_, port, _ := net.SplitHostPort(receiver.LocalAddr().String())
	original := up(t, write(t, "site.yaml", bladeSite))
	original.Run("cli", "sw1", `port description set line1/1 "secret db"`, "port disable line1/5", "config",
		"names", "system-name set secret-core", `contact set "secret person"`, "exit", "snmp", "community add hush-1", "trap add 127.0.0.1:"+port, "exit",
		"sm", "sm-info priority set 9", "sm-info sm-key set 0x48757368", "partition add secretstore 5 ipoib", "partition others set secretstore limited")
	original.Run("power", "off", "enc-blade5")
	original.Run("advance", "1m")
	tools := programs(t, map[string]string{
		"ssh":     "exec " + testenv.Program(t, "ssh") + ` -F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "$@"`,
		"askpass": "case $1 in Admin*) echo password;; *) echo voltaire;; esac",
	})
	chassis := original.Status().Chassis
	gather := func(flags string) string {
		folder := filepath.Join(t.TempDir(), "seen")
		original.Shell(fmt.Sprintf("PATH=%[1]s:$PATH SSH_ASKPASS=%[1]s/askpass SSH_ASKPASS_REQUIRE=force isrsim exec -- isrsim collect %s --interval 1s --switch enable@%s --switch Administrator@%s %s",
			tools, folder, chassis[0].SSH, chassis[1].SSH, flags))
		return folder
	}
	folder := gather("")
	if all := original.Shell("cat " + folder + "/switch*"); strings.Contains(all, "hush") || strings.Contains(all, "48757368") {
		t.Errorf("the logs have a secret:\n%s", all)
	}
	original.Run("validate", "--strict", folder)
	// The settings as commands, which a twin has to know all of to tell a garbled one.
	commands := original.Run("cli", "sw1", "running-config show commands secrets")
	original.Run("validate", "--strict", write(t, "site.txt", original.Shell("cat "+folder+"/topology.txt")+"\n$ cat settings\n"+commands))
	twin := up(t, folder)
	twin.Run("advance", "1m")
	for _, c := range [][3]string{
		{"sw1", "sw1", "alarms show"}, {"sw1", "sw1", "partition show"}, {"sw1", "sw1", "inventory show | exclude line4"}, {"sw1", "sw1", "temperature show | include inlet"},
		{"sw1", "sw1", "running-config show | exclude ^snmp|key"}, {"enc", "sw2", "show server names"}, {"enc", "sw2", "show rack name"}, {"enc", "sw2", "show enclosure powersupply all"},
		{"enc", "sw2", "show enclosure status"},
	} {
		want, got := alarmTime.ReplaceAllString(original.Run("cli", c[0], c[2]), ""), alarmTime.ReplaceAllString(twin.Run("cli", c[1], c[2]), "")
		if got != want {
			t.Errorf("%s gives\n%s\nand in the twin\n%s", c[2], want, got)
		}
	}

	// A log that is saved by hand has the receivers too.
	original.Shell("isrsim cli sw1 'running-config show' 'system show' > " + folder + "/by-hand")
	harness.Contains(t, original.Shell("cat "+folder+"/by-hand"), port)
	if settings := up(t, folder).Run("cli", "sw1", "running-config show"); strings.Contains(settings, "127.0.0.1") || strings.Contains(settings, "hush") {
		t.Errorf("the twin has a receiver or a community:\n%s", settings)
	}

	anonymous := gather("--anonymize")
	if found := regexp.MustCompile(`(?i).*(?:secret|VLT0|127\.0|192\.168|OA-|00:02:c9:02|0008f104).*`).FindAllString(original.Shell("cat "+anonymous+"/*"), -1); found != nil {
		t.Errorf("the anonymous files have %q", found)
	}
	got, want := harness.JSON[subcommand.Validation](original, "validate", anonymous), harness.JSON[subcommand.Validation](original, "validate", folder)
	if got.Faults != want.Faults || got.Hosts != want.Hosts || got.Models["c7000-ddr"] != 1 || len(got.Warnings) > 0 {
		t.Errorf("the anonymous files give %+v", got)
	}
}

// TestCollectUsesWhatOldToolsOffer puts in front of today's tools scripts that take only the options of OFED 1.5, which has no dump_fts.
func TestCollectUsesWhatOldToolsOffer(t *testing.T) {
	t.Parallel()
	original, folder := up(t, write(t, "tree.yaml", smallTree)), filepath.Join(t.TempDir(), "seen")
	original.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
	old := func(tool, options string) string {
		return fmt.Sprintf(`case "$*" in -h) echo --data; exit;; *--skip-sl*|*--counters*|*cache*) exit 2;; esac; exec %s %s "$@"`, testenv.Program(t, tool), options)
	}
	tools := programs(t, map[string]string{"ibqueryerrors": old("ibqueryerrors", "--skip-sl"), "ibnetdiscover": old("ibnetdiscover", "")})
	original.Shell(fmt.Sprintf("isrsim collect --script --interval 1s | sed 's/has dump_fts/has no_dump_fts/' > %[1]s.sh; PATH=%s:$PATH isrsim exec -- sh %[1]s.sh %[1]s", folder, tools))
	harness.Contains(t, original.Run("validate", folder), "tables.txt: forwarding tables: 4 tables", "multicast tables: 4 tables", "errors-2.txt: ibqueryerrors", "9 P_Key tables", "no SM answered")
}

func TestTheScriptFailsWithoutATopology(t *testing.T) {
	t.Parallel()
	const failing = `echo "$0: no port" >&2; exit 1`
	tools := programs(t, map[string]string{"ibnetdiscover": failing, "iblinkinfo": failing, "sminfo": failing, "saquery": failing, "ibqueryerrors": failing, "dump_fts": failing})
	folder := filepath.Join(t.TempDir(), "seen")
	printed := harness.New(t).Shell(fmt.Sprintf("isrsim collect --script > %[1]s.sh; PATH=%s:$PATH sh %[1]s.sh %[1]s || echo status $?; cat %[1]s/notes.txt", folder, tools))
	harness.Contains(t, printed, "status 1", "there is no topology", "\nlinks: iblinkinfo failed (exit status 1)", "\ntopology: ibnetdiscover failed")
}

func TestByDefaultTheSMAnswersAndMendsNothingUntilItSweeps(t *testing.T) {
	t.Parallel()
	for start, mend := range map[string][]string{"--sm=auto": {"sweep start"}, "--sm=none": {"config", "sm", "sm-info mode set enable"}} {
		original, folder := up(t, write(t, "tree.yaml", smallTree)), t.TempDir()
		original.Run("fault", "add", "lost-table", "leaf2/chip1")
		original.Shell("PATH=$PATH:/usr/sbin; cd " + folder + "; isrsim exec -- sh -c 'ibnetdiscover; dump_fts; dump_fts -M; sminfo; saquery -g' > all")
		twin := up(t, folder, start)
		twin.Run("advance", "1h")
		harness.Contains(t, twin.Try("reach", "h1", "h5").Stdout, "no entry in the forwarding table")
		if start == "--sm=auto" {
			for _, tool := range []string{"dump_fts", "dump_fts -M", "saquery -g", "saquery -s", "saquery NR", "saquery -p --src-to-dst 2:13"} {
				if got, want := view(twin, tool), view(original, tool); strings.Join(got, "\n") != strings.Join(want, "\n") {
					t.Errorf("%s gives %q, and in the twin %q", tool, want, got)
				}
			}
		}
		for _, c := range twin.Status().Chassis {
			if c.SSH != "" {
				twin.Run(append([]string{"cli", c.Name}, mend...)...)
			}
		}
		twin.Run("wait")
		twin.Run("reach")
	}
}

package oa

import (
	"reflect"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/clitest"
)

func TestBladesPower(t *testing.T) {
	b := newBench(t)
	b.pull("blade4")
	b.prints("poweroff server 3-5,9", "Blade 3 is powering down.\nBay 4: The blade is not present.\nBlade 5 is powering down.\nBlade 9 is powering down.\n")
	b.prints("show server status 3", "Power: On") // while its operating system stops
	b.Settle()
	b.prints("show server list", "Totals: 15 server blades installed, 12 powered on.")
	b.prints("show syslog server 3", "OA: Blade 3: shutting down\n", "OA: Blade 3: powered off\n")
	b.refuses("poweron server 4", "bay 4: The blade is not present")
	for _, wrong := range []string{"0", "17", "5-3", "1,", "1-99999999999", "active"} {
		b.refuses("poweron server "+wrong, "expected bays from 1 to 16")
	}

	// The limit has room for one more blade.
	b.prints("show enclosure power_summary", "  =  4685\n\nDevice Bay Power Summary:\n", "  =  3600\n", "Power Allocated:             4685 Watts")
	b.Run("set power limit 5000")
	b.refuses("poweron server 3,5", "Powering on blade 3.\nError: Blade 5 is denied power")
	b.prints("show server status 5", "\tPower: Off\n", "\t\tPower"+strings.Repeat(" ", 36)+"Failed\n", "allowed by the power limit")
	b.Run("set power limit off")
	b.Settle()
	b.prints("show server status 5", "\tPower: On\n", "\tHealth: OK\n")
	b.prints("show server status 9", "\tPower: Off\n")
}

func TestABladeBootsFromWhatWasChosen(t *testing.T) {
	b := newBench(t)
	wantByNetwork := func(want int, lines ...string) {
		t.Helper()
		b.Run(lines...)
		b.Settle()
		if got := strings.Count(b.Run("show syslog server 3"), "booting from the network"); got != want {
			t.Errorf("after %q it has booted from the network %d times, want %d", lines, got, want)
		}
	}
	wantByNetwork(0, "set server boot once pxe 3")
	b.prints("show server boot 3", "One time boot from: PXE NIC 1\n")
	wantByNetwork(1, "reboot server 3")
	wantByNetwork(1, "reboot server 3 force")
	wantByNetwork(2, "reboot server 3 force", "set server boot once pxe 3") // in bmclib's order
	wantByNetwork(3, "poweroff server 3 force", "poweron server 3 pxe")
	wantByNetwork(3, "set server boot once pxe 3", "reboot server 3 force normal")
	wantByNetwork(4, "set server boot first hdd 3", "set server boot first pxe 3", "reboot server 3 force cd")
	wantByNetwork(4, "reboot server 3 force hdd")
	b.pull("blade3")
	b.byHand(func() (string, error) { return b.Room.Insert("sw1/blade3", room.Insertion{}) })
	b.prints("show server boot 3", "from: None\n\tIPL Devices (Boot Order):\n\t\tPXE NIC 1\n\t\tHard Drive\n\t\tCD-ROM\n")
	b.prints("show server boot 4", "Order):\n\t\tCD-ROM\n")
	b.Run("reset ilo 3")
	b.prints("show syslog server 3", "Blade 3: iLO reset\n")
}

func TestModulesAndLEDs(t *testing.T) {
	b := newBench(t)
	b.prints("show server port map 7", "   2 InfiniBand    1    OK         Bay 5 Port 7    00:02:c9:")
	b.refuses("poweroff interconnect 6", "subsumed by the module in bay 5")
	b.Run("poweroff interconnect all", "set interconnect uid 5 on", "set server uid 2 on", "set oa uid standby on", "set enclosure uid on")
	b.prints("show interconnect status 5", "\tPower: Off\n\tUID: On\n")
	b.refuses("restart interconnect 5", "Interconnect module 5 cannot be reset")
	b.prints("show server status 2", "Unit Identification LED: On")
	b.prints("show oa status all", "Active\n\tUID:    Off", "Standby\n\tUID:    On")
	b.prints("show enclosure status", "Unit Identification LED: On")
	b.Run("poweron interconnect 5")
	b.Settle()
	if active, _ := loop.Get(b.World, func() (int, error) { return b.Room.ActiveHosts(), nil }); active != 24 {
		t.Errorf("%d hosts are back", active)
	}
}

func TestTakeoverChangesThePrompt(t *testing.T) {
	b := newBench(t)
	b.Run("set oa name 1 left", "set oa name standby right", "force takeover")
	b.refuses("force takeover", "no standby Onboard Administrator is ready")
	b.Settle()
	session, err := b.CLI.Open("Administrator", "test", &clitest.Typist{})
	b.Check(err)
	if session.Prompt() != "right> " {
		t.Errorf("the prompt is %q", session.Prompt())
	}
	b.prints("show oa network", "#2 Network Information:\n\tName: right\n", "IPv4 Address: 192.168.1.2\n")
	b.pull("oa1")
	b.refuses("restart oa standby", "bay 1: The Onboard Administrator is not present")
	redundancy := "\n\t\tRedundancy" + strings.Repeat(" ", 31)
	b.prints("show enclosure status", "Enclosure:\n\tStatus: Degraded\n", redundancy+"Failed\n")
	b.Run("acknowledge oa 1")
	b.prints("show enclosure status", "Enclosure:\n\tStatus: OK\n", redundancy+"OK\n")
	if alarms, _ := loop.Get(b.World, func() ([]chassis.Alarm, error) { return b.Chassis.Alarms(), nil }); len(alarms) > 0 {
		t.Errorf("the alarms are %v", alarms)
	}
	b.prints("show config", "\nACKNOWLEDGE OA 1\n")
}

func TestAccountsAndLevels(t *testing.T) {
	b := newBench(t)
	b.Run(`ADD USER "Ops" "open sesame"`, "ASSIGN SERVER ALL Ops", "ADD USER Ops")
	b.Check(b.CLI.Authenticate(t.Context(), "Ops", "open sesame", "test"))
	b.refuses("add user Ops another-one", "already an account Ops")
	b.refuses("remove user Administrator", "must stay")
	b.refuses("set password password", "factory password")
	for level, allowed := range map[string]int{"user": 1, "operator": 3, "administrator": 5} {
		b.Run("set user access Ops " + level)
		for index, line := range []string{"show server list", "set server uid 1 on", "show snmp", "show config", "set session timeout 5"} {
			if out, err := b.Try("Ops", line); (err == nil) != (index < allowed) {
				t.Errorf("as %s, %s gives %v:\n%s", level, line, err, out)
			}
		}
	}
	if all := b.Run("show all"); strings.Contains(all, "sesame") || strings.Contains(all, "$2") || !strings.Contains(all, "add user Ops (hidden)") {
		t.Errorf("a password shows, or its change does not:\n%s", all)
	}
}

var everySetting = []string{
	`set enclosure name "row \"B\" #1"`, "set enclosure asset tag A-17", `set rack name "a;b|c?"`, "set oa name 1 left", "set oa name 2 right",
	"set power mode powersupply", "set power limit 9000", "set power savings on",
	"set ipconfig static 10.1.0.2 255.255.0.0 10.1.0.1", "set ipconfig static 2 10.1.0.3 16", "set ntp primary 10.1.0.9", "enable ntp",
	"set securesh server kex dhg1 enable", "set remote syslog server 127.0.0.1", "set remote syslog port 5514", "enable syslog remote",
	"set snmp contact noc@example.org", `set snmp location "hall 2"`, `set snmp community read red "dark blue"`,
	"add snmp trapreceiver 127.0.0.1:1162 red", "add snmp trapreceiver v2c 127.0.0.1:1163", "disable snmp",
	"add user Ops", "set user access Ops operator", "set session timeout 7", "disable telnet",
}

func TestShowConfigCanBePastedBack(t *testing.T) {
	b, other := newBench(t), newBench(t)
	b.Run(everySetting...)
	paste := func(into *bench) {
		t.Helper()
		into.Run(strings.Split(b.Run("show config"), "\n")...)
	}
	paste(other)
	want, got := b.Config(), other.Config()
	got.Access.Accounts[1].Password = want.Access.Accounts[1].Password // the one thing that the script leaves out
	if !reflect.DeepEqual(got, want) {
		t.Errorf("another enclosure gets\n%+v\nin place of\n%+v", got, want)
	}

	// On the same enclosure the secrets stay, and so does a syslog server that is switched off.
	b.Run("add snmp user noc sha1 secret-one aes128 secret-two", "add snmp trapreceiver v3 127.0.0.1:1164 noc", "disable syslog remote")
	want = b.Config()
	paste(b)
	if got := b.Config(); !reflect.DeepEqual(got, want) || strings.Contains(b.Run("show config"), "secret-") {
		t.Errorf("the settings become\n%+v\nin place of\n%+v", got, want)
	}
	b.prints("show syslog settings", "Disabled\n\tAddress: 127.0.0.1\n\tPort: 5514\n")
	b.Run("set factory")
	b.Settle()
	b.prints("show rack name", "UnnamedRack")
}

func TestTheManagersNeverShareAnAddress(t *testing.T) {
	b := newBench(t)
	before := b.Config()
	b.refuses("set ipconfig static all 10.1.0.2 16", "name one bay")
	b.refuses("set ipconfig static 1-2 10.1.0.2 16", "name one bay")
	b.refuses("set ipconfig static standby 192.168.1.2 16", "has that address")
	if !reflect.DeepEqual(b.Config(), before) {
		t.Errorf("the settings have become %+v", b.Config())
	}
	// A script that exchanges the two addresses has to get past the moment between its lines.
	b.Run("set ipconfig static active 192.168.1.3 24")
	b.prints("show oa network standby", "IPv4 Address: 0.0.0.0\n")
	b.Run(strings.Split(b.Run("show config"), "\n")...)
	b.Run("set ipconfig static standby 192.168.1.2 24")
	b.prints("show oa network standby", "IPv4 Address: 192.168.1.2\n")
}

package voltaire

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
)

func TestFilters(t *testing.T) {
	o := newOperator(t, "isr9288")
	for line, want := range map[string]string{
		"port show line3 | include line3/1[0-2] | count":     "3\n",
		"port show line3|grep line3/(7|9) Active |c":         "2\n",
		"port show line3 | exclude Active | count":           "2\n",
		`version show | include "ISR 9288 version"`:          "ISR 9288 version: 3.4.5\n",
		"neighbors show line3/1-4 | include HCA | count":     "4\n",
		"event-log show match nothing-like-it | include xyz": "",
	} {
		if got := o.Run(line); got != want {
			t.Errorf("%s printed %q, want %q", line, got, want)
		}
	}
	o.refused("only a show command", "port disable line3/1 | count")
	o.refused("unknown filter", "port show | more")
	o.refused("wrong PATTERN", "port show | include (")
	o.refused("expected PATTERN", "port show | include")
	o.refused("count comes last", "port show | count | include x")
	o.shows("exclude PATTERN", "port show | ?")
	o.shows("contact = a|b", "config", "names", "contact set a|b", "system-name show")
}

func TestBorrowedCommandsTakeNoAbbreviationAway(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("288 Active", "config", "sm", "port show")
	o.shows("communities = public", "config", "snmp show")
	o.shows("telnetd = enabled", "config", "se", "t sh")
	o.shows("system name = x", "config", "names", "system set x", "system show")
	o.shows("disabled", "port di line1/1", "port show line1/1")
	o.refused("type version show", "show version")
	o.refused("type port show line3", "sh port line3")
}

func TestWaysOut(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	for _, lines := range [][]string{{"config", "sm", "logout"}, {"utilities", "quit"}, {"disable", "exit"}} {
		session, _ := o.login("enable")
		for _, line := range lines {
			if err := session.Execute(t.Context(), line); err != nil || line == "disable" && !strings.HasSuffix(session.Prompt(), "> ") {
				t.Fatalf("%s: %v at %q", line, err, session.Prompt())
			}
		}
		if session.Context().Err() == nil {
			t.Errorf("%q left the session open", lines)
		}
	}
}

var everySetting = strings.Split(`port disable line1/[1-2]
port width set line2/3 1x
port speed set line2/3 sdr
slot restore line4 empty
port description set line2/3 "to \"rack\" 7?"
config
names
system-name set core
contact set "a | b; c"
location set hall
node-description set name
exit
interface
ip-address set 10.1.2.3 16
exit
route
default-gw fast set 10.1.0.1
exit
ntp
clock offset set -70
ntp server set 10.1.0.9
exit
ftp
server 10.1.0.8
username ftp
password secret-ftp
exit
snmp
community delete public
community add noc-ro
user add noc sha secret-auth aes secret-priv
trap add 127.0.0.1:9 v1 noc-traps
trap add 127.0.0.2:9 v3 noc
snmp mode set disable
exit
syslog
facility set local3
console-alarms set enable
server add 127.0.0.1:9 critical
exit
security
user delete guest
user add ops admin
secret-ops
secret-ops
ssh-key add ops ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA ops key
idle-timeout set 60
telnetd set disable
sshd legacy set enable
exit
sm
partition add storage 0x12 ipoib
partition others set storage full
partition member set storage limited h[3-9]
partition member set storage none h10
partition others set storage none
partition ipoib set storage enable rate 2.5 mtu 1024
partition sl set default 2
sm-info priority set 9
sm-info sm-key set 5ec4e7
sm-info sa-key set 5ec4e8
m-key set 5ec4e9 protection 1 lease 9
sm-info algorithm set up-down
sm-info sweep-interval set 20
sm-info lmc set 1
sm-info subnet-prefix set fec0000000000001
sm-info verbosity set quiet
sm-info bad-ports-mode set isolate
sm-info pm-mode set disable
pm interval set 7
pm threshold set SymbolErrors 3
sm-info mode set disable
exit
ntp
ntp mode set enable`, "\n")

// unchanged lists the settings that two configurations have in common.
func unchanged(path string, a, b reflect.Value) (paths []string) {
	if _, isText := a.Interface().(interface{ IsValid() bool }); a.Kind() != reflect.Struct || isText {
		if reflect.DeepEqual(a.Interface(), b.Interface()) {
			return []string{path}
		}
		return nil
	}
	for index := range a.NumField() {
		paths = append(paths, unchanged(path+"."+a.Type().Field(index).Name, a.Field(index), b.Field(index))...)
	}
	return paths
}

func TestSettingsAsCommandsGiveTheSameSettings(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.Run(everySetting...)
	want, _ := json.Marshal(o.Config())
	left := unchanged("", reflect.ValueOf(o.Config()), reflect.ValueOf(o.Chassis.FactoryConfig()))
	left = slices.DeleteFunc(left, func(path string) bool { return strings.HasPrefix(path, ".Enclosure.") })
	if len(left) > 0 {
		t.Fatalf("this test does not change %q", left)
	}
	same := func(how string, o *operator) {
		t.Helper()
		if got, _ := json.Marshal(o.Config()); string(got) != string(want) {
			t.Errorf("%s gives\n%s\nwant\n%s", how, got, want)
		}
	}
	whole, shown := o.Run("running-config show commands secrets"), o.Run("running-config show commands")
	if all := shown + o.Run("running-config show"); strings.Contains(all, "secret-") || strings.Contains(all, "5ec4e") || strings.Contains(all, "$2a$") {
		t.Errorf("a secret is shown:\n%s", all)
	}
	o.Run("port enable all", "config", "syslog", "server add 127.0.0.9")
	o.Run(strings.Split(shown, "\n")...)
	same("pasting without secrets on the same switch", o)

	other := newOperator(t, "isr9288")
	other.InRoom(func(l *lab.Lab) error { _, err := l.Pull("sw1/line2"); return err })
	other.refused("does not have the FTP password", strings.Split(shown, "\n")...)
	other.Run(strings.Split(whole, "\n")...)
	same("pasting on another switch", other)

	other = newOperator(t, "isr9288")
	files := other.Chassis.Files()
	if err := errors.Join(files.Write("all", []byte(strings.ReplaceAll(whole, "\n", "\r\n"))), files.Write("cut", []byte(whole[:strings.Index(whole, "snmp\n")])),
		files.Write("acts", []byte(draft.Begin+"\nreload\n"+draft.Commit))); err != nil {
		t.Fatal(err)
	}
	other.refused("cut short", "running-config import cut", "y")
	other.refused("line 2: a draft takes only settings", "running-config import acts", "y")
	other.Run("running-config import all", "y")
	same("importing", other)
}

func TestADraftWithAFailedLineChangesNothing(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	session, _ := o.login("enable")
	var err error
	for _, line := range []string{draft.Begin, "config", "names", "system-name set drafted", "contakt set x", "end", draft.Commit} {
		err = session.Execute(t.Context(), line)
	}
	if err == nil || o.Config().Name == "drafted" {
		t.Errorf("commit gave %v, and the name is %s", err, o.Config().Name)
	}
}

func TestNamesInTheFabric(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.Run("port description set line1/2 storage-a", "config", "names", "system-name set core", "node-description set name")
	o.Settle()
	o.shows("storage-a", "port show line1/2")
	o.shows("core line2/chip1", "utilities", "netdiscover nodes")
	byLID := o.Run("utilities", "route-trace "+decimal(o.Room.Target("h2/1").Port.LID())+" "+decimal(o.Room.Target("h30/1").Port.LID()))
	for _, ends := range []string{"h2 H30", "storage-a line2/6", o.Room.Target("h2").Chip.Identity.NodeGUID.String() + ` "h30 HCA-1"`} {
		if got := o.Run("utilities", "route-trace "+ends); got != byLID {
			t.Errorf("route-trace %s printed\n%s\nwant\n%s", ends, got, byLID)
		}
	}
	o.refused("nodes go by that name", "utilities", "route-trace core h1")
	o.Run("slot reset line2", "y")
	o.Settle()
	o.shows("core line2/chip1", "utilities", "netdiscover nodes")
	o.Run("config", "names", "node-description set factory")
	if out := o.Run("utilities", "netdiscover nodes"); strings.Contains(out, "core") {
		t.Errorf("the name is still there:\n%s", out)
	}
}

func TestPortsGoByRangeGUIDAndLID(t *testing.T) {
	o := newOperator(t, "isr9096")
	host, port := o.Room.Target("h30/1"), o.Room.Target("sw1/line2/6").Port
	o.shows("4 ports", "port show line[1-2]/[3,5]")
	for _, name := range []string{host.Chip.PortGUID(host.Port).String(), "lid:" + decimal(host.Port.LID()), "lid:" + decimal(port.EndPort().LID()) + "/" + decimal(port.Number())} {
		o.shows("line2/6 Active", "port show "+name)
	}
}

func TestPingFollowsTheManagementNetwork(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.shows("4 packets sent, 4 answered", "ping 192.168.1.9")
	o.refused("does not answer", "ping 10.0.0.1 count 1")
	o.shows("1 answered", "config", "route", "default-gw fast set 192.168.1.1", "exit", "ping 10.0.0.1 count 1")
	o.InRoom(func(l *lab.Lab) error { _, err := l.Unplug("sw1/card/eth"); return err })
	o.refused("does not answer", "ping 192.168.1.9 count 1")
}

func TestMessagesLeadSomewhere(t *testing.T) {
	o := newOperator(t, "isr9096")
	host := o.Room.Target("h3/1")
	o.refused("use "+host.Chip.PortGUID(host.Port).String(), "config", "sm", "partition member set default limited "+host.Chip.Identity.NodeGUID.String())
	o.shows("Warning: without the default partition", "config", "sm", "partition delete default")
	o.shows("default partition is missing", "alarms show")
	o.shows("No alarms", "config", "sm", "partition default restore", "alarms show")
	o.InRoom(func(l *lab.Lab) error {
		for _, name := range []string{"sw1/line1/1", "sw1/line2/1"} {
			if _, err := l.Unplug(name); err != nil {
				return err
			}
		}
		_, err := l.Plug("sw1/line1/1", "sw1/line2/1")
		return err
	})
	o.Run("config", "sm", "sm-info algorithm set fat-tree")
	o.Settle()
	if out := o.Run("sm-info show | include joins"); slices.ContainsFunc([]string{"line1/1", "line2/1"}, func(end string) bool { return !strings.Contains(out, end) }) {
		t.Errorf("the link is not named: %q", out)
	}
}

func TestNoSettingIsTakenForAPlaceThatTheModelLacks(t *testing.T) {
	newOperator(t, "isr9096").refused(`has no slot "line9"`, "slot restore line9 empty")
	newOperator(t, "isr9024d-m").refused("no place for the port line1/1", "port restore line1/1 disabled")
}

func TestALargePartitionFitsAFileOfCommands(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.InRoom(func(*lab.Lab) error {
		return o.Chassis.Configure(func(config *chassis.Config) error {
			for guid := range mad.GUID(4000) {
				config.SM.Partitions[0].Members = append(config.SM.Partitions[0].Members, sm.Member{Port: 1 + guid, Membership: sm.LimitedMember})
			}
			return nil
		})
	})
	want, commands := o.Config().SM.Partitions, o.Run("running-config show commands")
	if lines := strings.Count(commands, "\n"); lines > 100 {
		t.Errorf("it takes %d lines", lines)
	}
	o.Run("config", "sm", "partition default restore")
	o.Run(strings.Split(commands, "\n")...)
	if !reflect.DeepEqual(o.Config().SM.Partitions, want) {
		t.Error("the partition has changed")
	}
}

// shared returns the paths of the lists and tables that two values have in common.
func shared(path string, a, b reflect.Value) (paths []string) {
	switch a.Kind() {
	case reflect.Slice, reflect.Map:
		if a.Len() == 0 || a.Pointer() == b.Pointer() {
			return []string{path}
		}
		if a.Kind() == reflect.Slice {
			last := a.Len() - 1
			return shared(path, a.Index(last), b.Index(last))
		}
	case reflect.Struct:
		for index := range a.NumField() {
			paths = append(paths, shared(path+"."+a.Type().Field(index).Name, a.Field(index), b.Field(index))...)
		}
	}
	return paths
}

func TestACloneOfTheSettingsSharesNothing(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.Run(everySetting...)
	config := o.Config().Clone()
	config.Access.Accounts = append(config.Access.Accounts, chassis.Account{Keys: []string{"key"}})
	config.SM.Partitions = append(config.SM.Partitions, sm.Partition{Members: []sm.Member{{}}})
	if paths := shared("", reflect.ValueOf(config), reflect.ValueOf(config.Clone())); len(paths) > 0 {
		t.Errorf("%q are shared, or empty in this test", paths)
	}
}

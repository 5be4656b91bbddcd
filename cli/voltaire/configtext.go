package voltaire

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// A line of GUIDs fits a wide terminal. A large partition gets longer lines, because each line is checked
// against all members, and a file can have only so many.
const fewestInLine, mostInLine, linesOfMembers = 4, 200, 64

// commandText is settings being written as the commands that give them, from the factory's.
type commandText struct {
	lines           []string
	config, factory chassis.Config
}

// asCommands returns lines that can be pasted into privileged mode.
func asCommands(config, factory chassis.Config) []string {
	t := &commandText{config: config, factory: factory}
	t.add("%s", draft.Begin)
	t.ports()
	for _, name := range config.EmptySlots {
		t.add("slot restore %s empty", name)
	}
	t.add("config")
	for _, section := range []struct {
		mode  string
		write func()
	}{
		{"names", t.names}, {"interface", t.address}, {"route", t.route}, {"ntp", t.clock}, {"ftp", t.ftp},
		{"snmp", t.snmp}, {"syslog", t.syslog}, {"security", t.security}, {"sm", t.subnetManager},
	} {
		t.add("%s", section.mode)
		first := len(t.lines)
		section.write()
		if len(t.lines) == first {
			t.lines = t.lines[:first-1]
			continue
		}
		for index := first; index < len(t.lines); index++ {
			t.lines[index] = "  " + t.lines[index]
		}
		t.add("exit")
	}
	return append(t.lines, "exit", draft.Commit)
}

func (t *commandText) add(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

func (t *commandText) addIf(differs bool, format string, args ...any) {
	if differs {
		t.add(format, args...)
	}
}

func keyWord(key uint64) string {
	return either(key == cli.HiddenKey, cli.Hidden, fmt.Sprintf("%#x", key))
}

func (t *commandText) ports() {
	names := slices.AppendSeq(slices.Collect(maps.Keys(t.config.Ports)), maps.Keys(t.config.PortDescriptions))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		setting, description := t.config.Ports[name], t.config.PortDescriptions[name]
		t.add("port restore %s%s%s%s%s", name, either(setting.Disabled, " disabled", ""),
			either(setting.Width != 0, " width "+setting.Width.String(), ""), either(setting.Speed != 0, " speed "+setting.Speed.String(), ""),
			either(description != "", " description "+cli.Quote(description), ""))
	}
}

func (t *commandText) names() {
	t.add("system-name set %s", t.config.Name)
	t.addIf(t.config.NameInFabric, "node-description set name")
	t.addIf(t.config.Contact != "", "contact set %s", cli.Quote(t.config.Contact))
	t.addIf(t.config.Location != "", "location set %s", cli.Quote(t.config.Location))
}

func (t *commandText) address() {
	t.add("ip-address set %s %s", t.config.Network.Address.Addr(), t.config.Network.Mask())
}

func (t *commandText) route() {
	t.addIf(t.config.Network.Gateway.IsValid(), "default-gw fast set %s", t.config.Network.Gateway)
}

func (t *commandText) clock() {
	clock := t.config.Clock
	t.addIf(clock.OffsetSeconds != 0, "clock offset set %d", clock.OffsetSeconds)
	t.addIf(clock.NTPServer.IsValid(), "ntp server set %s", clock.NTPServer)
	t.addIf(clock.NTP, "ntp mode set enable")
}

func (t *commandText) ftp() {
	ftp := t.config.FTP
	t.addIf(ftp.Server.IsValid(), "server %s", ftp.Server)
	t.addIf(ftp.Username != "", "username %s", cli.Quote(ftp.Username))
	t.addIf(ftp.Password != "", "password %s", cli.Quote(ftp.Password))
}

func (t *commandText) snmp() {
	snmp := t.config.SNMP
	t.addIf(!snmp.Enabled, "snmp mode set disable")
	if !slices.Equal(snmp.Communities, t.factory.SNMP.Communities) {
		for _, community := range t.factory.SNMP.Communities {
			t.add("community delete %s", community)
		}
		for _, community := range snmp.Communities {
			t.add("community add %s", cli.Quote(community))
		}
	}
	for _, user := range snmp.Users {
		t.add("user add %s %s %s%s", cli.Quote(user.Name), user.Auth, cli.Quote(user.AuthPassphrase),
			either(user.Privacy == "", "", " "+user.Privacy+" "+cli.Quote(user.PrivacyPassphrase)))
	}
	for _, receiver := range snmp.Traps {
		t.add("trap add %s %s %s", receiver.Address, receiver.Version, cli.Quote(receiver.Principal))
	}
}

func (t *commandText) syslog() {
	t.addIf(t.config.Syslog.Facility != t.factory.Syslog.Facility, "facility set %s", t.config.Syslog.Facility)
	t.addIf(t.config.Syslog.ConsoleAlarms, "console-alarms set enable")
	for _, receiver := range t.config.Syslog.Receivers {
		t.add("server add %s %s", receiver.Address, receiver.Severity)
	}
}

func (t *commandText) security() {
	access := t.config.Access
	// A factory account that was deleted and made again comes after the others.
	kept := 0
	for _, usual := range t.factory.Access.Accounts {
		if kept < len(access.Accounts) && access.Accounts[kept].Name == usual.Name {
			kept++
		} else if usual.Name != enableAccount {
			t.add("user delete %s", usual.Name)
		}
	}
	for index, account := range access.Accounts {
		usual, _ := t.factory.Access.Account(account.Name)
		t.addIf(index >= kept || account.Level != usual.Level || account.Password != usual.Password,
			"user restore %s %s %s", account.Name, account.Level, cli.Quote(account.Password))
		for _, key := range account.Keys {
			t.add("ssh-key add %s %s", account.Name, cli.Quote(key))
		}
	}
	t.addIf(access.IdleSeconds != t.factory.Access.IdleSeconds, "idle-timeout set %d", access.IdleSeconds)
	t.addIf(!t.config.Telnet, "telnetd set disable")
	t.addIf(access.LegacySSH, "sshd legacy set enable")
}

func (t *commandText) subnetManager() {
	own, usual := t.config.SM, t.factory.SM
	t.addIf(!own.Enabled, "sm-info mode set disable")
	t.addIf(own.Priority != usual.Priority, "sm-info priority set %d", own.Priority)
	t.addIf(own.Key != usual.Key, "sm-info sm-key set %s", keyWord(own.Key))
	t.addIf(own.SAKey != usual.SAKey, "sm-info sa-key set %s", keyWord(own.SAKey))
	t.addIf(own.MKey != usual.MKey || own.MKeyProtection != usual.MKeyProtection || own.MKeyLeaseSeconds != usual.MKeyLeaseSeconds,
		"m-key set %s protection %d lease %d", keyWord(own.MKey), own.MKeyProtection, own.MKeyLeaseSeconds)
	t.addIf(own.Routing != usual.Routing, "sm-info algorithm set %s", own.Routing)
	t.addIf(own.SweepSeconds != usual.SweepSeconds, "sm-info sweep-interval set %d", own.SweepSeconds)
	t.addIf(own.LMC != usual.LMC, "sm-info lmc set %d", own.LMC)
	t.addIf(own.SubnetPrefix != usual.SubnetPrefix, "sm-info subnet-prefix set %#x", own.SubnetPrefix)
	t.addIf(own.Verbosity != usual.Verbosity, "sm-info verbosity set %s", own.Verbosity)
	t.addIf(own.BadPorts != usual.BadPorts, "sm-info bad-ports-mode set %s", own.BadPorts)
	t.addIf(!own.Performance.Enabled, "sm-info pm-mode set disable")
	t.addIf(own.Performance.PollSeconds != usual.Performance.PollSeconds, "pm interval set %d", own.Performance.PollSeconds)
	for counter, name := range sm.ErrorCounterNames() {
		threshold := own.Performance.Thresholds[counter]
		t.addIf(threshold != usual.Performance.Thresholds[counter], "pm threshold set %s %d", name, threshold)
	}
	standard, partitions := sm.DefaultPartition(), own.Partitions
	if len(partitions) > 0 && partitions[0].Name == standard.Name && partitions[0].IsDefault() {
		t.partition(partitions[0], standard)
		partitions = partitions[1:]
	} else {
		t.add("partition delete %s", standard.Name)
	}
	for _, p := range partitions {
		t.add("partition add %s 0x%04x", p.Name, p.PKey)
		t.partition(p, sm.NewPartition(p.Name, p.PKey))
	}
}

// partition writes what makes a partition of the one that it starts as.
func (t *commandText) partition(p, start sm.Partition) {
	// A port can be named as no member only while the others are members.
	if start.Others == sm.NoMember && slices.ContainsFunc(p.Members, func(m sm.Member) bool { return m.Membership == sm.NoMember }) {
		start.Others = sm.LimitedMember
		t.add("partition others set %s %s", p.Name, start.Others)
	}
	inLine := min(max(len(p.Members)/linesOfMembers, fewestInLine), mostInLine)
	for members := p.Members; len(members) > 0; {
		line, count := fmt.Sprintf("partition member set %s %s", p.Name, members[0].Membership), 0
		for ; count < min(len(members), inLine) && members[count].Membership == members[0].Membership; count++ {
			line += " " + members[count].Port.String()
		}
		t.add("%s", line)
		members = members[count:]
	}
	t.addIf(p.Others != start.Others, "partition others set %s %s", p.Name, p.Others)
	t.addIf(p.IPoIB != start.IPoIB || p.RateGbps != start.RateGbps || p.MTUBytes != start.MTUBytes,
		"partition ipoib set %s %s rate %g mtu %d", p.Name, enabledWord(p.IPoIB), p.RateGbps, p.MTUBytes)
	t.addIf(p.SL != start.SL, "partition sl set %s %d", p.Name, p.SL)
}

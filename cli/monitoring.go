package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/event"
)

var (
	snmpMode   = &mode{label: "config-snmp", parent: configMode}
	syslogMode = &mode{label: "config-syslog", parent: configMode}
)

func receiverParam(usualPort uint16) *param[netip.AddrPort] {
	help := fmt.Sprintf("A real IPv4 address, with :PORT unless that is %d", usualPort)
	return &param[netip.AddrPort]{name: "receiver", help: help, parse: func(_ *chassis.Chassis, word string) (netip.AddrPort, error) {
		if !strings.Contains(word, ":") {
			word = fmt.Sprint(word, ":", usualPort)
		}
		address, err := netip.ParseAddrPort(word)
		if err != nil {
			return address, errors.New("expected an address such as 127.0.0.1 or 127.0.0.1:1162")
		}
		return address, nil
	}}
}

// deleting returns the do of a command that takes one item out of a list in the settings.
func deleting[T any](what string, list func(*chassis.Config) *[]T, chosen func(*call, T) bool) func(*call, *chassis.Chassis) error {
	return func(c *call, _ *chassis.Chassis) error {
		return c.configure(func(config *chassis.Config) error {
			items := list(config)
			at := slices.IndexFunc(*items, func(item T) bool { return chosen(c, item) })
			if at < 0 {
				return fmt.Errorf("there is no such %s; this mode's show command lists them", what)
			}
			*items = slices.Delete(*items, at, at+1)
			return nil
		})
	}
}

func routeState(sw *chassis.Chassis, to netip.AddrPort) string {
	if err := sw.CheckRoute(to.Addr()); err != nil {
		return err.Error()
	}
	return "in reach"
}

func snmpCommands() []command {
	enabled := toggle("mode", "Whether the agent answers and sends traps", "enable", "disable")
	community, user := secretPhrase("community", "A community"), phrase("user", "A v3 user's name", 32)
	auth, authPhrase := choice("auth", "Authentication", "md5", "sha", "sha256", "sha512"), secretPhrase("passphrase", "At least 8 characters")
	privacy, privacyPhrase := choice("privacy", "Encryption", "des", "aes"), secretPhrase("privacy-passphrase", "At least 8 characters")
	receiver, version := receiverParam(162), choice("version", "The traps' version", "v1", "v2c", "v3")
	principal := secretPhrase("principal", "A community (public if left out), or for v3 a user")
	return []command{
		{mode: configMode, syntax: "snmp", help: "Configure SNMP and traps", basis: known, enters: snmpMode},
		{mode: snmpMode, syntax: "snmp show", help: "Show the agent's settings", basis: known, do: showSNMP},
		{
			mode: snmpMode, syntax: "snmp mode set <mode>", params: params{enabled}, help: "Start or stop the agent",
			do: setting(func(c *call, config *chassis.Config) { config.SNMP.Enabled = enabled.of(c) }),
		},
		{
			mode: snmpMode, syntax: "community add <community>", params: params{community}, help: "Let a community read by v1 and v2c",
			do: setting(func(c *call, config *chassis.Config) {
				config.SNMP.Communities = append(config.SNMP.Communities, community.of(c))
			}),
		},
		{
			mode: snmpMode, syntax: "community delete <community>", params: params{community}, help: "Delete a community",
			do: deleting("community", func(config *chassis.Config) *[]string { return &config.SNMP.Communities },
				func(c *call, name string) bool { return name == community.of(c) }),
		},
		{
			mode: snmpMode, syntax: "user add <user> <auth> <passphrase> [<privacy>] [<privacy-passphrase>]",
			params: params{user, auth, authPhrase, privacy, privacyPhrase}, help: "Let a user read by v3",
			do: setting(func(c *call, config *chassis.Config) {
				config.SNMP.Users = append(config.SNMP.Users, chassis.SNMPUser{
					Name: user.of(c), Auth: auth.of(c), AuthPassphrase: authPhrase.of(c), Privacy: privacy.of(c), PrivacyPassphrase: privacyPhrase.of(c),
				})
			}),
		},
		{
			mode: snmpMode, syntax: "user delete <user>", params: params{user}, help: "Delete a v3 user",
			do: deleting("user", func(config *chassis.Config) *[]chassis.SNMPUser { return &config.SNMP.Users },
				func(c *call, u chassis.SNMPUser) bool { return u.Name == user.of(c) }),
		},
		{
			mode: snmpMode, syntax: "trap add <receiver> [<version>] [<principal>]", params: params{receiver, version, principal}, help: "Send traps to a receiver, by v2c unless told otherwise",
			do: setting(func(c *call, config *chassis.Config) {
				config.SNMP.Traps = append(config.SNMP.Traps, chassis.TrapReceiver{Address: receiver.of(c), Version: version.or(c, "v2c"), Principal: principal.or(c, "public")})
			}),
		},
		{
			mode: snmpMode, syntax: "trap delete <receiver>", params: params{receiver}, help: "Stop sending traps to a receiver",
			do: deleting("receiver", func(config *chassis.Config) *[]chassis.TrapReceiver { return &config.SNMP.Traps },
				func(c *call, r chassis.TrapReceiver) bool { return r.Address == receiver.of(c) }),
		},
	}
}

func showSNMP(c *call, sw *chassis.Chassis) error {
	config, list := sw.Config(), c.table()
	list.field("mode", either(config.SNMP.Enabled, "enable", "disable"))
	list.field("engine id", fmt.Sprintf("%#x", sw.SNMPEngineID()))
	list.field("communities", cmp.Or(strings.Join(config.SNMP.Communities, " "), "none"))
	users := c.table("User", "Authentication", "Privacy")
	for _, user := range config.SNMP.Users {
		users.row(user.Name, user.Auth, cmp.Or(user.Privacy, "none"))
	}
	users.orElse("No v3 users.")
	receivers := c.table("Trap receiver", "Version", "Sent as", "Route")
	for _, receiver := range config.SNMP.Traps {
		receivers.row(receiver.Address, receiver.Version, receiver.Principal, routeState(sw, receiver.Address))
	}
	receivers.orElse("No trap receivers.")
	return nil
}

func syslogCommands() []command {
	receiver, severity := receiverParam(514), choice("severity", "The least that is sent", event.Info, event.Warning, event.Critical)
	facility := choice("facility", "The messages' facility", "local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7")
	return []command{
		{mode: configMode, syntax: "syslog", help: "Configure remote syslog", enters: syslogMode},
		{mode: syslogMode, syntax: "syslog show", help: "Show the syslog receivers", do: func(c *call, sw *chassis.Chassis) error {
			config := sw.Config()
			c.table().field("facility", config.Syslog.Facility)
			receivers := c.table("Receiver", "Severity", "Route")
			for _, r := range config.Syslog.Receivers {
				receivers.row(r.Address, r.Severity, routeState(sw, r.Address))
			}
			receivers.orElse("No syslog receivers.")
			return nil
		}},
		{
			mode: syslogMode, syntax: "server add <receiver> [<severity>]", params: params{receiver, severity}, help: "Send the event log to a receiver",
			do: setting(func(c *call, config *chassis.Config) {
				config.Syslog.Receivers = append(config.Syslog.Receivers, chassis.SyslogReceiver{Address: receiver.of(c), Severity: severity.or(c, event.Info)})
			}),
		},
		{
			mode: syslogMode, syntax: "server delete <receiver>", params: params{receiver}, help: "Stop sending to a receiver",
			do: deleting("receiver", func(config *chassis.Config) *[]chassis.SyslogReceiver { return &config.Syslog.Receivers },
				func(c *call, r chassis.SyslogReceiver) bool { return r.Address == receiver.of(c) }),
		},
		{
			mode: syslogMode, syntax: "facility set <facility>", params: params{facility}, help: "Set the messages' facility",
			do: setting(func(c *call, config *chassis.Config) { config.Syslog.Facility = facility.of(c) }),
		},
	}
}

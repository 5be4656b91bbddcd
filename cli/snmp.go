package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var snmpMode = &mode{label: "config-snmp", parent: configMode}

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
			mode: snmpMode, syntax: "trap test", help: "Send a test trap to every receiver", added: true, drafting: forbidden,
			do: func(c *call, sw *chassis.Chassis) error {
				if !sw.Config().SNMP.Enabled {
					return errors.New("the agent is disabled, and sends no traps; first type snmp mode set enable")
				}
				var receivers []netip.AddrPort
				for _, receiver := range sw.Config().SNMP.Traps {
					receivers = append(receivers, receiver.Address)
				}
				return sendTest(c, sw, event.TestTrap, receivers)
			},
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
		receivers.row(receiver.Address.String(), receiver.Version, receiver.Principal, routeState(sw, receiver.Address))
	}
	receivers.orElse("No trap receivers.")
	return nil
}

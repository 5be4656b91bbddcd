package voltaire

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var snmpMode = submode("config-snmp", configMode)

func snmpCommands() []cli.Command {
	enabled := cli.Toggle("mode", "Whether the agent answers and sends traps", "enable", "disable")
	community, user := cli.SecretPhrase("community", "A community", cli.Unlogged), cli.Phrase("user", "A v3 user's name", 32)
	auth, authPhrase := cli.Choice("auth", "Authentication", "md5", "sha", "sha256", "sha512"), cli.SecretPhrase("passphrase", "At least 8 characters", cli.Password)
	privacy, privacyPhrase := cli.Choice("privacy", "Encryption", "des", "aes"), cli.SecretPhrase("privacy-passphrase", "At least 8 characters", cli.Password)
	receiver, version := cli.ReceiverParam(162), cli.Choice("version", "The traps' version", "v1", "v2c", "v3")
	principal := cli.SecretPhrase("principal", "A community (public if left out), or for v3 a user", cli.Unlogged)
	return []cli.Command{
		{Mode: configMode, Syntax: "snmp", Help: "Configure SNMP and traps", Basis: cli.Known, Enters: snmpMode},
		{Mode: snmpMode, Syntax: "snmp show", Help: "Show the agent's settings", Basis: cli.Known, Show: showSNMP},
		setting(snmpMode, "snmp mode set", "Start or stop the agent", enabled, func(s *settings) *bool { return &s.SNMP.Enabled }),
		{
			Mode: snmpMode, Syntax: "community add <community>", Params: cli.Params{community}, Help: "Let a community read by v1 and v2c",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				config.SNMP.Communities = append(config.SNMP.Communities, community.Of(c))
			}),
		},
		{
			Mode: snmpMode, Syntax: "community delete <community>", Params: cli.Params{community}, Help: "Delete a community",
			Do: cli.Deleting("community", func(config *chassis.Config) *[]string { return &config.SNMP.Communities },
				func(c *cli.Call, name string) bool { return name == community.Of(c) }),
		},
		{
			Mode: snmpMode, Syntax: "user add <user> <auth> <passphrase> [<privacy>] [<privacy-passphrase>]",
			Params: cli.Params{user, auth, authPhrase, privacy, privacyPhrase}, Help: "Let a user read by v3",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				config.SNMP.Users = append(config.SNMP.Users, chassis.SNMPUser{
					Name: user.Of(c), Auth: auth.Of(c), AuthPassphrase: authPhrase.Of(c), Privacy: privacy.Of(c), PrivacyPassphrase: privacyPhrase.Of(c),
				})
			}),
		},
		{
			Mode: snmpMode, Syntax: "user delete <user>", Params: cli.Params{user}, Help: "Delete a v3 user",
			Do: cli.Deleting("user", func(config *chassis.Config) *[]chassis.SNMPUser { return &config.SNMP.Users },
				func(c *cli.Call, u chassis.SNMPUser) bool { return u.Name == user.Of(c) }),
		},
		{
			Mode: snmpMode, Syntax: "trap add <receiver> [<version>] [<principal>]", Params: cli.Params{receiver, version, principal}, Help: "Send traps to a receiver, by v2c unless told otherwise",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				config.SNMP.Traps = append(config.SNMP.Traps, chassis.TrapReceiver{Address: receiver.Of(c), Version: version.Or(c, "v2c"), Principal: principal.Or(c, "public")})
			}),
		},
		{
			Mode: snmpMode, Syntax: "trap test", Help: "Send a test trap to every receiver", Drafting: cli.Forbidden,
			Do: cli.TestTraps("the agent is disabled, and sends no traps; first type snmp mode set enable"),
		},
		{
			Mode: snmpMode, Syntax: "trap delete <receiver>", Params: cli.Params{receiver}, Help: "Stop sending traps to a receiver",
			Do: cli.Deleting("receiver", func(config *chassis.Config) *[]chassis.TrapReceiver { return &config.SNMP.Traps },
				func(c *cli.Call, r chassis.TrapReceiver) bool { return r.Address == receiver.Of(c) }),
		},
	}
}

func showSNMP(c *cli.Call, sw *chassis.Chassis) {
	config, list := sw.Config(), c.Table()
	list.Field("mode", enabledWord(config.SNMP.Enabled))
	list.Field("engine id", fmt.Sprintf("%#x", sw.SNMPEngineID()))
	list.Field("communities", cmp.Or(strings.Join(config.SNMP.Communities, " "), "none"))
	users := c.Table("User", "Authentication", "Privacy")
	for _, user := range config.SNMP.Users {
		users.Row(user.Name, user.Auth, cmp.Or(user.Privacy, "none"))
	}
	users.OrElse("No v3 users.")
	receivers := c.Table("Trap receiver", "Version", "Sent as", "Route")
	for _, receiver := range config.SNMP.Traps {
		receivers.Row(receiver.Address.String(), receiver.Version, receiver.Principal, c.RouteState(receiver.Address))
	}
	receivers.OrElse("No trap receivers.")
}

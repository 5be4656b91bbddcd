package oa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

// protocolWords are HP's names of SNMPv3's protocols, where the settings have others.
var protocolWords = map[string]string{"sha": "sha1", "aes": "aes128"}

func protocolNamed(word string) string { return cmp.Or(keyOf(protocolWords, word), word) }

func protocolWord(protocol string) string {
	return strings.ToUpper(cmp.Or(protocolWords[protocol], protocol))
}

func snmpCommands() []cli.Command {
	words, community := cli.Phrase("text", "Any text, in double quotes if it has spaces", 255), cli.SecretPhrase("community", "A community", cli.Unlogged)
	receiver, name := cli.ReceiverParam(162), cli.Phrase("v3-user", "An SNMPv3 user's name", 32)
	auth, authPhrase := cli.Choice("auth", "Authentication", "md5", "sha1", "sha256", "sha512"), cli.SecretPhrase("passphrase", "At least 8 characters", cli.Password)
	privacy, privacyPhrase := cli.Choice("privacy", "Encryption", "des", "aes128"), cli.SecretPhrase("privacy-passphrase", "At least 8 characters", cli.Password)
	// A receiver or a user that exists is replaced, so that the lines of show config can be given twice.
	addReceiver := func(version string) func(*cli.Call, *chassis.Config) string {
		return func(c *cli.Call, config *chassis.Config) string {
			added := chassis.TrapReceiver{Address: receiver.Of(c), Version: version, Principal: cmp.Or(name.Of(c), community.Or(c, "public"))}
			config.SNMP.Traps = replaceOrAdd(config.SNMP.Traps, added, func(r chassis.TrapReceiver) bool { return r.Address == added.Address })
			return "Trap receiver " + added.Address.String() + " added."
		}
	}
	removal := func(syntax, help string, do cli.Action) cli.Command {
		reporting := func(c *cli.Call, sw *chassis.Chassis) error { return report(c, do(c, sw), "Removed.") }
		return action("remove snmp "+syntax, help, operator, reporting, receiver, name)
	}
	v2c := setting("add snmp trapreceiver v2c <receiver> [<community>]", "Send v2c traps to a receiver", operator, addReceiver("v2c"), receiver, community)
	v2c.Basis = cli.Designed
	return slices.Concat([]cli.Command{
		{Mode: top, Syntax: "show snmp", Help: "Show the agent's settings", Basis: cli.Assumed, Level: operator, Show: showSNMP},
		setting("set snmp contact <text>", "Set sysContact", operator, func(c *cli.Call, config *chassis.Config) string {
			config.Contact = words.Of(c)
			return "SNMP contact changed."
		}, words),
		setting("set snmp location <text>", "Set sysLocation", operator, func(c *cli.Call, config *chassis.Config) string {
			config.Location = words.Of(c)
			return "SNMP location changed."
		}, words),
		setting("set snmp community read <community>...", `Replace the communities that may read; "" leaves none`, operator, func(c *cli.Call, config *chassis.Config) string {
			config.SNMP.Communities = slices.DeleteFunc(community.All(c), func(word string) bool { return word == "" })
			return "SNMP read community changed."
		}, community),
		setting("add snmp trapreceiver <receiver> [<community>]", "Send v1 traps to a receiver", operator, addReceiver("v1"), receiver, community),
		v2c,
		setting("add snmp trapreceiver v3 <receiver> <v3-user>", "Send v3 traps to a receiver", operator, addReceiver("v3"), receiver, name),
		removal("trapreceiver <receiver>", "Stop sending traps to a receiver",
			cli.Deleting("receiver", func(config *chassis.Config) *[]chassis.TrapReceiver { return &config.SNMP.Traps },
				func(c *cli.Call, r chassis.TrapReceiver) bool { return r.Address == receiver.Of(c) })),
		removal("trapreceiver all", "Stop sending traps", cli.Setting(func(_ *cli.Call, config *chassis.Config) { config.SNMP.Traps = nil })),
		setting("add snmp user <v3-user> <auth> <passphrase> [<privacy>] [<privacy-passphrase>]", "Let a user read by v3", administrator, func(c *cli.Call, config *chassis.Config) string {
			added := chassis.SNMPUser{
				Name: name.Of(c), Auth: protocolNamed(auth.Of(c)), AuthPassphrase: authPhrase.Of(c),
				Privacy: protocolNamed(privacy.Of(c)), PrivacyPassphrase: privacyPhrase.Of(c),
			}
			config.SNMP.Users = replaceOrAdd(config.SNMP.Users, added, func(u chassis.SNMPUser) bool { return u.Name == added.Name })
			return "SNMP user " + added.Name + " added."
		}, name, auth, authPhrase, privacy, privacyPhrase),
		removal("user <v3-user>", "Delete a v3 user",
			cli.Deleting("user", func(config *chassis.Config) *[]chassis.SNMPUser { return &config.SNMP.Users },
				func(c *cli.Call, u chassis.SNMPUser) bool { return u.Name == name.Of(c) })),
		action("test snmp", "Send a test trap to every receiver", operator, cli.TestTraps("SNMP is disabled, and sends no traps; first type ENABLE SNMP")),
	}, service("snmp", "SNMP", operator, func(config *chassis.Config) *bool { return &config.SNMP.Enabled }))
}

func replaceOrAdd[T any](items []T, item T, same func(T) bool) []T {
	if index := slices.IndexFunc(items, same); index >= 0 {
		items[index] = item
		return items
	}
	return append(items, item)
}

func showSNMP(c *cli.Call, sw *chassis.Chassis) {
	config := sw.Config()
	c.Linef("SNMP Configuration:")
	field(c, "Status", enabled(config.SNMP.Enabled))
	field(c, "System Name", sw.SystemName())
	field(c, "System Location", orNotSet(config.Location))
	field(c, "System Contact", orNotSet(config.Contact))
	field(c, "Read Community Name", orNotSet(strings.Join(config.SNMP.Communities, " ")))
	c.Indentf(1, "Engine ID: %#x", sw.SNMPEngineID())
	for _, u := range config.SNMP.Users {
		c.Indentf(1, "User: %s %s %s", u.Name, protocolWord(u.Auth), protocolWord(u.Privacy))
	}
	for _, r := range config.SNMP.Traps {
		c.Indentf(1, "Trap Receiver: %s %s %s (%s)", r.Address, r.Version, r.Principal, c.RouteState(r.Address))
	}
}

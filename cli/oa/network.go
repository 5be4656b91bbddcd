package oa

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

func networkCommands() []cli.Command {
	address, gateway := cli.AddressParam("address", "An IPv4 address"), cli.AddressParam("gateway", "An IPv4 address; 0.0.0.0 is none")
	setGateway := func(c *cli.Call, config *chassis.Config) string {
		config.Network.Gateway = noneIfZero(gateway.Or(c, config.Network.Gateway))
		return "Network settings updated."
	}
	// An address goes with a role, and the two managers share the mask and the gateway.
	setAddress := func(c *cli.Call, sw *chassis.Chassis) error {
		chosen, active, standby := managers.chosen(c), sw.Master().CardAddress(), sw.Config().Enclosure.StandbyAddress
		switch {
		case len(chosen) != 1:
			return errors.New("each Onboard Administrator needs an address of its own; name one bay")
		case chosen[0].Active:
			active = address.Of(c)
		case address.Of(c) == active:
			return errors.New("the active Onboard Administrator has that address; give the standby another")
		default:
			standby = noneIfZero(address.Of(c))
		}
		return changing(func(c *cli.Call, config *chassis.Config) string {
			config.Network.Address, config.Enclosure.StandbyAddress = netip.PrefixFrom(active, cli.MaskParam.Of(c)), standby
			return setGateway(c, config)
		})(c, sw)
	}
	legacy := cli.Toggle("state", "Whether they are offered", "enable", "disable")
	return slices.Concat([]cli.Command{
		view("oa network [<oa>]", "a manager's addresses", cli.Known, managers.showParts(describeNetwork), managers),
		view("network", "the addresses, the protocols and the time server", cli.Assumed, showNetwork),
		view("vlan", "that there are no VLANs", cli.Assumed, func(c *cli.Call, _ *chassis.Chassis) { c.Linef("VLAN is disabled.") }),
		view("date", "the manager's clock", cli.Assumed, showDate),
		action("set ipconfig static <address> <mask> [<gateway>]", "Set the active manager's address on the modelled network", operator, setAddress, address, cli.MaskParam, gateway),
		action("set ipconfig static <oa> <address> <mask> [<gateway>]", "Set a manager's address; the mask and the gateway hold for both", operator, setAddress, managers, address, cli.MaskParam, gateway),
		setting("set oa gateway <gateway>", "Set the default gateway", operator, setGateway, gateway),
		setting("set oa gateway <oa> <gateway>", "Set the default gateway, which holds for both managers", operator, setGateway, managers, gateway),
		setting("set ntp primary <address>", "Set the time server; 0.0.0.0 is none", operator, func(c *cli.Call, config *chassis.Config) string {
			config.Clock.NTPServer = noneIfZero(address.Of(c))
			return "Primary NTP server set to " + address.Of(c).String() + "."
		}, address),
		setting("set securesh server kex dhg1 <state>", "Offer the weak algorithms that old SSH clients need", administrator, func(c *cli.Call, config *chassis.Config) string {
			config.Access.LegacySSH = legacy.Of(c)
			return "The algorithms for old SSH clients are " + strings.ToLower(enabled(legacy.Of(c))) + "."
		}, legacy),
	},
		service("ntp", "NTP", operator, func(config *chassis.Config) *bool { return &config.Clock.NTP }),
		service("telnet", "Telnet", operator, func(config *chassis.Config) *bool { return &config.Telnet }),
	)
}

func noneIfZero(address netip.Addr) netip.Addr {
	if address.IsUnspecified() {
		return netip.Addr{}
	}
	return address
}

func describeNetwork(c *cli.Call, b bay) {
	network := b.Chassis.Config().Network
	c.Linef("Onboard Administrator #%d Network Information:", b.Number)
	field(c, "Name", b.Name)
	c.Linef("")
	c.Indentf(1, "- - - - - IPv4 Information - - - - -")
	field(c, "DHCP", "Disabled")
	field(c, "IPv4 Address", dotted(b.Slot.CardAddress()))
	field(c, "Netmask", network.Mask().String())
	field(c, "Gateway Address", dotted(network.Gateway))
	c.Linef("")
	c.Indentf(1, "- - - - - General Information - - - - -")
	c.Indentf(1, "Active DNS Addresses:")
	for _, rank := range []string{"Primary:", "Secondary:", "Tertiary:"} {
		c.Indentf(2, "%-16s Not Set", rank)
	}
	c.Linef("")
	field(c, "MAC Address", b.MAC())
	field(c, "Link Settings", "Auto-Negotiation, 1000 Mbps, Full Duplex")
	linked := slices.ContainsFunc(b.Model().Jacks, func(jack hwprofiles.Jack) bool { return jack.Management && b.Slot.Patched(jack.Name) })
	field(c, "Link Status", either(linked && b.Running, "Active", "Inactive"))
	// This is HP's name for an address that stays with the active manager.
	field(c, "Enclosure IP Mode", "Enabled")
}

func showNetwork(c *cli.Call, sw *chassis.Chassis) {
	config := sw.Config()
	managers.ifPresent(describeNetwork).each(c, managers.all(sw))
	c.Linef("Protocols:")
	field(c, "Telnet", enabled(config.Telnet))
	field(c, "SNMP", enabled(config.SNMP.Enabled))
	field(c, "Secure Shell for old clients", enabled(config.Access.LegacySSH))
	field(c, "NTP", enabled(config.Clock.NTP))
	field(c, "Primary NTP server", dotted(config.Clock.NTPServer))
}

func showDate(c *cli.Call, sw *chassis.Chassis) {
	c.Linef("Date: %s", sw.Date().Format(time.RFC3339))
	c.Linef("Time Zone: UTC")
}

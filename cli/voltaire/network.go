package voltaire

import (
	"net"
	"net/netip"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var (
	interfaceMode = submode("config-if", configMode)
	fastMode      = submode("config-if-fast", configMode)
	routeMode     = submode("config-route", configMode)
)

func orNone(address netip.Addr) string { return either(address.IsValid(), address.String(), "none") }

func networkCommands() []cli.Command {
	address := cli.AddressParam("address", "An IPv4 address")
	setAddress := cli.Setting(func(c *cli.Call, config *chassis.Config) {
		config.Network.Address = netip.PrefixFrom(address.Of(c), cli.MaskParam.Of(c))
	})
	return []cli.Command{
		{Mode: configMode, Syntax: "interface", Help: "Configure the management port", Basis: cli.Known, Enters: interfaceMode},
		{Mode: interfaceMode, Also: []*cli.Mode{topMode}, Syntax: "ip-address show", Help: "Show the management port's addresses", Basis: cli.Known, Do: showAddress},
		{Mode: interfaceMode, Syntax: "ip-address set <address> <mask>", Params: cli.Params{address, cli.MaskParam}, Help: "Set the management port's address", Do: setAddress},
		{Mode: configMode, Syntax: "interface fast", Help: "Configure the Fast Ethernet management port", Basis: cli.Assumed, Enters: fastMode},
		{Mode: fastMode, Syntax: "ip-address-fast show", Help: "Show the management port's addresses", Basis: cli.Assumed, Do: showAddress},
		{Mode: fastMode, Syntax: "ip-address-fast set <address> <mask>", Params: cli.Params{address, cli.MaskParam}, Help: "Set the management port's address", Basis: cli.Assumed, Do: setAddress},
		{Mode: configMode, Syntax: "route", Help: "Configure the default gateway", Basis: cli.Assumed, Enters: routeMode},
		{Mode: routeMode, Syntax: "default-gw show", Help: "Show the default gateway", Do: showAddress},
		{
			Mode: routeMode, Syntax: "default-gw fast set <address>", Params: cli.Params{address}, Help: "Set the default gateway", Basis: cli.Assumed,
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Network.Gateway = address.Of(c) }),
		},
		{
			Mode: routeMode, Syntax: "default-gw fast delete", Help: "Do without a default gateway",
			Do: cli.Setting(func(_ *cli.Call, config *chassis.Config) { config.Network.Gateway = netip.Addr{} }),
		},
	}
}

func showAddress(c *cli.Call, sw *chassis.Chassis) error {
	network, mac, list := sw.Config().Network, sw.MAC(), c.Table()
	list.Field("ip address", network.Address.Addr().String())
	list.Field("netmask", network.Mask().String())
	list.Field("broadcast", network.Broadcast().String())
	list.Field("mac address", net.HardwareAddr(mac[:]).String())
	unusable := network.Gateway.IsValid() && !network.Address.Contains(network.Gateway)
	list.Field("default gateway", orNone(network.Gateway)+either(unusable, " (outside the subnet, so not in use)", ""))
	return nil
}

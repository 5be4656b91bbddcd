package voltaire

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim"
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
		{Mode: interfaceMode, Also: []*cli.Mode{topMode}, Syntax: "ip-address show", Help: "Show the management port's addresses", Basis: cli.Known, Show: showAddress},
		{Mode: interfaceMode, Syntax: "ip-address set <address> <mask>", Params: cli.Params{address, cli.MaskParam}, Help: "Set the management port's address", Do: setAddress},
		{Mode: configMode, Syntax: "interface fast", Help: "Configure the Fast Ethernet management port", Basis: cli.Assumed, Enters: fastMode},
		{Mode: fastMode, Syntax: "ip-address-fast show", Help: "Show the management port's addresses", Basis: cli.Assumed, Show: showAddress},
		{Mode: fastMode, Syntax: "ip-address-fast set <address> <mask>", Params: cli.Params{address, cli.MaskParam}, Help: "Set the management port's address", Basis: cli.Assumed, Do: setAddress},
		{Mode: configMode, Syntax: "route", Help: "Configure the default gateway", Basis: cli.Assumed, Enters: routeMode},
		{Mode: routeMode, Syntax: "default-gw show", Help: "Show the default gateway", Show: showAddress},
		assumed(setting(routeMode, "default-gw fast set", "Set the default gateway", address, func(s *settings) *netip.Addr { return &s.Network.Gateway })),
		{
			Mode: routeMode, Syntax: "default-gw fast delete", Help: "Do without a default gateway",
			Do: cli.Setting(func(_ *cli.Call, config *chassis.Config) { config.Network.Gateway = netip.Addr{} }),
		},
	}
}

func showAddress(c *cli.Call, sw *chassis.Chassis) {
	network, mac, list := sw.Config().Network, sw.MAC(), c.Table()
	list.Field("ip address", network.Address.Addr().String())
	list.Field("netmask", network.Mask().String())
	list.Field("broadcast", network.Broadcast().String())
	list.Field("mac address", net.HardwareAddr(mac[:]).String())
	unusable := network.Gateway.IsValid() && !network.Address.Contains(network.Gateway)
	list.Field("default gateway", orNone(network.Gateway)+either(unusable, " (outside the subnet, so not in use)", ""))
}

const (
	usualPings = 4
	// hopTime is the round trip over one Ethernet segment (assumed).
	hopTime = 200 * time.Microsecond
)

func pingCommands() []cli.Command {
	address, count := cli.AddressParam("address", "An IPv4 address"), cli.Number("count", "How many to send; 4 if left out", 1, 1000)
	return []cli.Command{{
		Mode: topMode, Also: []*cli.Mode{configMode, utilitiesMode}, Syntax: "ping <address> [count <count>]", Params: cli.Params{address, count},
		Help: "Check the way to an address on the modelled management network",
		Task: func(c *cli.Call, task *sim.Task, sw *chassis.Chassis) error {
			return ping(c, task, sw, address.Of(c), count.Or(c, usualPings))
		},
	}}
}

// ping sends no real packet. As for NTP and FTP, any host's address to which the switch has a route answers.
func ping(c *cli.Call, task *sim.Task, sw *chassis.Chassis, to netip.Addr, count int) error {
	answered := 0
	for sequence := 1; sequence <= count; sequence++ {
		if sequence > 1 {
			task.Sleep(time.Second)
		}
		segments, err := segmentsTo(sw, to)
		if err != nil {
			c.Linef("seq %d: %v", sequence, err)
			continue
		}
		roundTrip := time.Duration(segments) * hopTime
		if segments > 0 {
			sw.NoteEthernetTraffic()
		}
		task.Sleep(roundTrip)
		answered++
		c.Linef("seq %d: answer from %s in %.1f ms", sequence, to, roundTrip.Seconds()*1000)
	}
	c.Linef("%s sent, %d answered, %d%% lost", text.Count(count, "packet"), answered, 100*(count-answered)/count)
	if answered == 0 {
		return errors.New(to.String() + " does not answer; ip-address show has the switch's side")
	}
	return nil
}

// segmentsTo counts the Ethernet segments between the switch and an address.
func segmentsTo(sw *chassis.Chassis, to netip.Addr) (int, error) {
	switch network := sw.Config().Network; {
	case to == network.Address.Addr():
		return 0, nil
	case !to.IsGlobalUnicast() && !to.IsLoopback(), to == network.Broadcast(), to == network.Address.Masked().Addr():
		return 0, errors.New("that is no host's address")
	case to.IsLoopback() || network.Address.Contains(to):
		return 1, sw.CheckRoute(to)
	default:
		return 2, sw.CheckRoute(to)
	}
}

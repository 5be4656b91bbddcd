package cli

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
)

var (
	interfaceMode = &mode{label: "config-if", parent: configMode}
	fastMode      = &mode{label: "config-if-fast", parent: configMode}
	routeMode     = &mode{label: "config-route", parent: configMode}
)

func ipParam(name, help string) *param[netip.Addr] {
	return &param[netip.Addr]{name: name, help: help, parse: func(_ *chassis.Chassis, word string) (netip.Addr, error) {
		address, err := netip.ParseAddr(word)
		if err != nil || !address.Is4() {
			return address, errors.New("expected an IPv4 address such as 192.168.1.10")
		}
		return address, nil
	}}
}

var maskParam = &param[int]{name: "mask", help: "A netmask such as 255.255.255.0, or its length", parse: func(_ *chassis.Chassis, word string) (int, error) {
	if length, err := strconv.ParseUint(strings.TrimPrefix(word, "/"), 10, 5); err == nil {
		return int(length), nil
	}
	mask, _ := netip.ParseAddr(word)
	if length, bits := net.IPMask(mask.AsSlice()).Size(); bits == 32 {
		return length, nil
	}
	return 0, errors.New("expected a netmask such as 255.255.255.0")
}}

func orNone(address netip.Addr) string { return either(address.IsValid(), address.String(), "none") }

func networkCommands() []command {
	address := ipParam("address", "An IPv4 address")
	setAddress := setting(func(c *call, config *chassis.Config) {
		config.Network.Address = netip.PrefixFrom(address.of(c), maskParam.of(c))
	})
	return []command{
		{mode: configMode, syntax: "interface", help: "Configure the management port", basis: known, enters: interfaceMode},
		{mode: interfaceMode, also: []*mode{topMode}, syntax: "ip-address show", help: "Show the management port's addresses", basis: known, do: showAddress},
		{mode: interfaceMode, syntax: "ip-address set <address> <mask>", params: params{address, maskParam}, help: "Set the management port's address", do: setAddress},
		{mode: configMode, syntax: "interface fast", help: "Configure the Fast Ethernet management port", basis: assumed, enters: fastMode},
		{mode: fastMode, syntax: "ip-address-fast show", help: "Show the management port's addresses", basis: assumed, do: showAddress},
		{mode: fastMode, syntax: "ip-address-fast set <address> <mask>", params: params{address, maskParam}, help: "Set the management port's address", basis: assumed, do: setAddress},
		{mode: configMode, syntax: "route", help: "Configure the default gateway", basis: assumed, enters: routeMode},
		{mode: routeMode, syntax: "default-gw show", help: "Show the default gateway", do: showAddress},
		{
			mode: routeMode, syntax: "default-gw fast set <address>", params: params{address}, help: "Set the default gateway", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.Network.Gateway = address.of(c) }),
		},
		{
			mode: routeMode, syntax: "default-gw fast delete", help: "Do without a default gateway",
			do: setting(func(_ *call, config *chassis.Config) { config.Network.Gateway = netip.Addr{} }),
		},
	}
}

func showAddress(c *call, sw *chassis.Chassis) error {
	network, mac, list := sw.Config().Network, sw.MAC(), c.table()
	list.field("ip address", network.Address.Addr().String())
	list.field("netmask", network.Mask().String())
	list.field("broadcast", network.Broadcast().String())
	list.field("mac address", net.HardwareAddr(mac[:]).String())
	unusable := network.Gateway.IsValid() && !network.Address.Contains(network.Gateway)
	list.field("default gateway", orNone(network.Gateway)+either(unusable, " (outside the subnet, so not in use)", ""))
	return nil
}

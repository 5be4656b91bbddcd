package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
)

var (
	namesMode     = &mode{label: "config-names", parent: configMode}
	interfaceMode = &mode{label: "config-if", parent: configMode}
	fastMode      = &mode{label: "config-if-fast", parent: configMode}
	routeMode     = &mode{label: "config-route", parent: configMode}
	ntpMode       = &mode{label: "config-ntp", parent: configMode}
	ftpMode       = &mode{label: "config-ftp", parent: configMode}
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

func secretPhrase(name, help string) *param[string] {
	p := phrase(name, help, 64)
	p.secret = true
	return p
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

func timeParam(name, help, layout string) *param[time.Time] {
	return &param[time.Time]{name: name, help: help, parse: func(_ *chassis.Chassis, word string) (time.Time, error) {
		parsed, err := time.Parse(layout, word)
		if err != nil {
			return parsed, errors.New("expected a " + name + " such as " + layout)
		}
		return parsed, nil
	}}
}

func orNone(address netip.Addr) string { return either(address.IsValid(), address.String(), "none") }

func nameCommands() []command {
	name, words := phrase("name", "Letters, digits, dots, dashes and underscores", 63), phrase("text", "Any text, in double quotes if it has spaces", 255)
	return []command{
		{mode: configMode, syntax: "names", help: "Configure the switch's name, contact and location", basis: assumed, enters: namesMode},
		{mode: namesMode, syntax: "system-name show", help: "Show the name, contact and location", do: func(c *call, sw *chassis.Chassis) error {
			config, list := sw.Config(), c.table()
			list.field("system name", config.Name)
			list.field("contact", cmp.Or(config.Contact, "none"))
			list.field("location", cmp.Or(config.Location, "none"))
			return nil
		}},
		{
			mode: namesMode, syntax: "system-name set <name>", params: params{name}, help: "Set the name in the prompt, SNMP and syslog", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.Name = name.of(c) }),
		},
		{
			mode: namesMode, syntax: "contact set <text>", params: params{words}, help: "Set SNMP's sysContact",
			do: setting(func(c *call, config *chassis.Config) { config.Contact = words.of(c) }),
		},
		{
			mode: namesMode, syntax: "location set <text>", params: params{words}, help: "Set SNMP's sysLocation",
			do: setting(func(c *call, config *chassis.Config) { config.Location = words.of(c) }),
		},
	}
}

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
	list.field("ip address", network.Address.Addr())
	list.field("netmask", network.Mask())
	list.field("broadcast", network.Broadcast())
	list.field("mac address", net.HardwareAddr(mac[:]))
	unusable := network.Gateway.IsValid() && !network.Address.Contains(network.Gateway)
	list.field("default gateway", orNone(network.Gateway)+either(unusable, " (outside the subnet, so not in use)", ""))
	return nil
}

func clockCommands() []command {
	date, hour := timeParam("date", "Year, month and day, as 2008-01-24", time.DateOnly), timeParam("time", "The time in UTC, as 09:00:00", time.TimeOnly)
	server, enabled := ipParam("address", "The NTP server's address"), toggle("mode", "Whether NTP sets the clock", "enable", "disable")
	return []command{
		{mode: configMode, syntax: "ntp", help: "Configure the clock and NTP", basis: known, enters: ntpMode},
		{mode: ntpMode, also: []*mode{topMode}, syntax: "clock show", help: "Show the switch's clock", basis: known, do: func(c *call, sw *chassis.Chassis) error {
			c.linef("%s", sw.Date().Format(time.UnixDate))
			return nil
		}},
		{
			mode: privilegedMode, also: []*mode{ntpMode}, syntax: "clock set <date> <time>", params: params{date, hour}, help: "Set the switch's clock", basis: assumed,
			do: func(c *call, sw *chassis.Chassis) error {
				return c.configure(func(config *chassis.Config) error {
					if sw.NTPObstacle() == nil {
						return errors.New("NTP keeps the clock; disable it first with: ntp mode set disable")
					}
					h, m, s := hour.of(c).Clock()
					config.Clock.OffsetSeconds = date.of(c).Unix() + int64(3600*h+60*m+s) - sw.Clock().Date().Unix()
					return nil
				})
			},
		},
		{mode: ntpMode, syntax: "ntp show", help: "Show NTP's settings and state", basis: known, do: showNTP},
		{
			mode: ntpMode, syntax: "ntp server set <address>", params: params{server}, help: "Set the NTP server",
			do: setting(func(c *call, config *chassis.Config) { config.Clock.NTPServer = server.of(c) }),
		},
		{
			mode: ntpMode, syntax: "ntp mode set <mode>", params: params{enabled}, help: "Start or stop NTP",
			do: setting(func(c *call, config *chassis.Config) { config.Clock.NTP = enabled.of(c) }),
		},
	}
}

func showNTP(c *call, sw *chassis.Chassis) error {
	config, list := sw.Config(), c.table()
	state := either(config.Clock.OffsetSeconds == 0, "synchronized", "synchronizing")
	if obstacle := sw.NTPObstacle(); obstacle != nil {
		state = fmt.Sprintf("not synchronized (%v)", obstacle)
	}
	list.field("mode", either(config.Clock.NTP, "enable", "disable"))
	list.field("server", orNone(config.Clock.NTPServer))
	list.field("state", state)
	return nil
}

func ftpCommands() []command {
	server, user, password := ipParam("address", "The FTP server's address"), phrase("name", "The user's name", 64), secretPhrase("password", "The user's password")
	return []command{
		{mode: configMode, syntax: "ftp", help: "Configure the FTP server that updates come from", basis: assumed, enters: ftpMode},
		{mode: ftpMode, syntax: "ftp show", help: "Show the FTP settings", basis: assumed, do: showFTP},
		{mode: topMode, syntax: "remote show", help: "Show the server that updates come from", basis: known, do: showFTP},
		{
			mode: ftpMode, syntax: "server [<address>]", params: params{server}, help: "Set the FTP server, or with no address do without one", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.FTP.Server = server.of(c) }),
		},
		{
			mode: ftpMode, syntax: "username <name>", params: params{user}, help: "Set the FTP user", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.FTP.Username = user.of(c) }),
		},
		{
			mode: ftpMode, syntax: "password <password>", params: params{password}, help: "Set the FTP password", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.FTP.Password = password.of(c) }),
		},
	}
}

func showFTP(c *call, sw *chassis.Chassis) error {
	ftp, list := sw.Config().FTP, c.table()
	list.field("protocol", "ftp")
	list.field("server", orNone(ftp.Server))
	list.field("username", cmp.Or(ftp.Username, "none"))
	list.field("password", either(ftp.Password == "", "none", "(hidden)"))
	return nil
}

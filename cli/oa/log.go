package oa

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// usualLogLines is how much of the log is shown unless its history is asked for (assumed).
	usualLogLines = 400
	syslogPort    = 514
)

func logCommands() []cli.Command {
	count := cli.Number("count", "Only the newest so many; 0 is all", 0, 100_000)
	address, port := cli.AddressParam("address", "An IPv4 address"), cli.Number[uint16]("port", "A UDP port", 1, 65535)
	switching := func(verb, help string, on bool) cli.Command {
		return action(verb+" syslog remote", help, operator, func(c *cli.Call, _ *chassis.Chassis) error {
			err := c.Configure(func(config *chassis.Config) error { return switchRemoteSyslog(config, on) })
			return report(c, err, "Remote system logging is %sd.", verb)
		})
	}
	return []cli.Command{
		view("syslog oa [<oa>]", "the newest 400 lines of the log, which the managers share", cli.Assumed, showLog, managers),
		view("syslog history [<count>]", "the whole log", cli.Assumed, func(c *cli.Call, sw *chassis.Chassis) {
			printLog(c, sw, sw.Log().After(0), count.Of(c))
		}, count),
		view("syslog server <blades>", "the lines about a blade", cli.Assumed, showServerLog, blades),
		view("syslog settings", "where the log is sent", cli.Assumed, showSyslogSettings),
		setting("set remote syslog server <address>", "Set the real host that gets the log", operator, func(c *cli.Call, config *chassis.Config) string {
			setSyslogReceiver(config, netip.AddrPortFrom(address.Of(c), syslogReceiver(*config).Port()))
			return "Remote system log server set to " + address.Of(c).String() + "."
		}, address),
		setting("set remote syslog port <port>", "Set that host's port", operator, func(c *cli.Call, config *chassis.Config) string {
			setSyslogReceiver(config, netip.AddrPortFrom(syslogReceiver(*config).Addr(), port.Of(c)))
			return fmt.Sprintf("Remote system log port set to %d.", port.Of(c))
		}, port),
		switching("enable", "Send the log to that host", true),
		switching("disable", "Stop sending the log", false),
		action("test syslog", "Send a test line", operator, func(c *cli.Call, sw *chassis.Chassis) error {
			if len(sw.Config().Syslog.Receivers) == 0 {
				return errors.New("remote system logging is disabled; first type ENABLE SYSLOG REMOTE")
			}
			return cli.TestSyslog(c, sw)
		}),
	}
}

// printLog prints the newest so many events, or with 0 all.
func printLog(c *cli.Call, sw *chassis.Chassis, events []event.Event, newest int) {
	if newest > 0 {
		events = events[max(len(events)-newest, 0):]
	}
	for _, e := range events {
		c.Linef("%s  OA: %s", e.Time.Format(time.Stamp), sw.LogLine(e))
	}
}

func showLog(c *cli.Call, sw *chassis.Chassis) {
	c.Linef("Retrieving Onboard Administrator #%d syslog ...", sw.Master().Bay())
	c.Linef("")
	printLog(c, sw, sw.Log().After(0), usualLogLines)
}

func showServerLog(c *cli.Call, sw *chassis.Chassis) {
	chosen := blades.chosen(c)
	events := slices.DeleteFunc(sw.Log().After(0), func(e event.Event) bool {
		return !slices.ContainsFunc(chosen, func(b bay) bool { return text.Within(e.Source, b.Slot.Name()) })
	})
	if len(events) == 0 {
		c.Linef("The log has no entries for this blade.")
	}
	printLog(c, sw, events, 0)
}

// syslogReceiver returns the one receiver that this firmware knows of, whether or not logging to it is on.
func syslogReceiver(config chassis.Config) netip.AddrPort {
	if len(config.Syslog.Receivers) > 0 {
		return config.Syslog.Receivers[0].Address
	}
	return netip.AddrPortFrom(config.Enclosure.SyslogServer, cmp.Or(config.Enclosure.SyslogPort, syslogPort))
}

func setSyslogReceiver(config *chassis.Config, to netip.AddrPort) {
	if len(config.Syslog.Receivers) > 0 {
		config.Syslog.Receivers[0].Address = to
		return
	}
	config.Enclosure.SyslogServer, config.Enclosure.SyslogPort = to.Addr(), to.Port()
	if to.Port() == syslogPort {
		config.Enclosure.SyslogPort = 0
	}
}

func switchRemoteSyslog(config *chassis.Config, on bool) error {
	receiver := syslogReceiver(*config)
	switch {
	case !on:
		config.Syslog.Receivers = nil
		setSyslogReceiver(config, receiver)
	case !receiver.Addr().IsValid():
		return errors.New("no server is set; first type SET REMOTE SYSLOG SERVER and its address")
	case len(config.Syslog.Receivers) == 0:
		config.Syslog.Receivers = []chassis.SyslogReceiver{{Address: receiver, Severity: event.Info}}
		config.Enclosure.SyslogServer, config.Enclosure.SyslogPort = netip.Addr{}, 0
	}
	return nil
}

func showSyslogSettings(c *cli.Call, sw *chassis.Chassis) {
	receiver := syslogReceiver(sw.Config())
	c.Linef("Remote System Logging:")
	field(c, "Remote log", enabled(len(sw.Config().Syslog.Receivers) > 0))
	field(c, "Address", either(receiver.Addr().IsValid(), receiver.Addr().String(), "Not Set"))
	c.Indentf(1, "Port: %d", receiver.Port())
}

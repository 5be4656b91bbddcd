package cli

import (
	"net/netip"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var syslogMode = &mode{label: "config-syslog", parent: configMode}

func syslogCommands() []command {
	receiver, severity := receiverParam(514), choice("severity", "The least that is sent", event.Info, event.Warning, event.Critical)
	facility := choice("facility", "The messages' facility", "local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7")
	enabled := toggle("state", "Whether they print", "enable", "disable")
	return []command{
		{mode: configMode, syntax: "syslog", help: "Configure remote syslog", enters: syslogMode},
		{mode: syslogMode, syntax: "syslog show", help: "Show the syslog receivers", do: func(c *call, sw *chassis.Chassis) error {
			config := sw.Config()
			c.table().field("facility", config.Syslog.Facility)
			receivers := c.table("Receiver", "Severity", "Route")
			for _, r := range config.Syslog.Receivers {
				receivers.row(r.Address.String(), string(r.Severity), routeState(sw, r.Address))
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
			mode: syslogMode, syntax: "syslog test", help: "Send a test line to every receiver, whatever its severity", added: true, drafting: forbidden,
			do: func(c *call, sw *chassis.Chassis) error {
				var receivers []netip.AddrPort
				for _, receiver := range sw.Config().Syslog.Receivers {
					receivers = append(receivers, receiver.Address)
				}
				return sendTest(c, sw, event.TestSyslog, receivers)
			},
		},
		{
			mode: syslogMode, syntax: "console-alarms show", help: "Show whether alarms print on the serial console", added: true,
			do: func(c *call, sw *chassis.Chassis) error {
				c.table().field("console alarms", either(sw.Config().Syslog.ConsoleAlarms, "enabled", "disabled"))
				return nil
			},
		},
		{
			mode: syslogMode, syntax: "console-alarms set <state>", params: params{enabled}, help: "Print alarms on the serial console as they come and go", added: true,
			do: setting(func(c *call, config *chassis.Config) { config.Syslog.ConsoleAlarms = enabled.of(c) }),
		},
		{
			mode: syslogMode, syntax: "facility set <facility>", params: params{facility}, help: "Set the messages' facility",
			do: setting(func(c *call, config *chassis.Config) { config.Syslog.Facility = facility.of(c) }),
		},
	}
}

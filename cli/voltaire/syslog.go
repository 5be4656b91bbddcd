package voltaire

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var syslogMode = submode("config-syslog", configMode)

func syslogCommands() []cli.Command {
	receiver, severity := cli.ReceiverParam(514), cli.Choice("severity", "The least that is sent", event.Info, event.Warning, event.Critical)
	facility := cli.Choice("facility", "The messages' facility", chassis.SyslogFacilities...)
	enabled := cli.Toggle("state", "Whether they print", "enable", "disable")
	return []cli.Command{
		{Mode: configMode, Syntax: "syslog", Help: "Configure remote syslog", Enters: syslogMode},
		{Mode: syslogMode, Syntax: "syslog show", Help: "Show the syslog receivers", Show: func(c *cli.Call, sw *chassis.Chassis) {
			config := sw.Config()
			c.Table().Field("facility", config.Syslog.Facility)
			receivers := c.Table("Receiver", "Severity", "Route")
			for _, r := range config.Syslog.Receivers {
				receivers.Row(r.Address.String(), string(r.Severity), c.RouteState(r.Address))
			}
			receivers.OrElse("No syslog receivers.")
		}},
		{
			Mode: syslogMode, Syntax: "server add <receiver> [<severity>]", Params: cli.Params{receiver, severity}, Help: "Send the event log to a receiver",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				config.Syslog.Receivers = append(config.Syslog.Receivers, chassis.SyslogReceiver{Address: receiver.Of(c), Severity: severity.Or(c, event.Info)})
			}),
		},
		{
			Mode: syslogMode, Syntax: "server delete <receiver>", Params: cli.Params{receiver}, Help: "Stop sending to a receiver",
			Do: cli.Deleting("receiver", func(config *chassis.Config) *[]chassis.SyslogReceiver { return &config.Syslog.Receivers },
				func(c *cli.Call, r chassis.SyslogReceiver) bool { return r.Address == receiver.Of(c) }),
		},
		{
			Mode: syslogMode, Syntax: "syslog test", Help: "Send a test line to every receiver, whatever its severity", Drafting: cli.Forbidden,
			Do: cli.TestSyslog,
		},
		{
			Mode: syslogMode, Syntax: "console-alarms show", Help: "Show whether alarms print on the serial console",
			Show: func(c *cli.Call, sw *chassis.Chassis) {
				c.Table().Field("console alarms", enabledState(sw.Config().Syslog.ConsoleAlarms))
			},
		},
		setting(syslogMode, "console-alarms set", "Print alarms on the serial console as they come and go",
			enabled, func(s *settings) *bool { return &s.Syslog.ConsoleAlarms }),
		setting(syslogMode, "facility set", "Set the messages' facility", facility, func(s *settings) *string { return &s.Syslog.Facility }),
	}
}

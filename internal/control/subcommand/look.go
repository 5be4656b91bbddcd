package subcommand

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

func (e *Env) ledsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "leds [CHASSIS|PART|PORT|HOST|LED]", Short: "List LEDs",
		ValidArgsFunction: Arguments(e.completeNames(lab.ChassisItem, chassis.PartItem, lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return Report(cmd, e, api.LEDs, api.LookRequest{Target: Optional(args, 0)}, func(leds map[string]boards.LED) {
				rows := e.Table("LED", "COLOR", "STATE")
				for _, name := range sortedNames(leds) {
					rows.Row(name, string(leds[name].Color), string(leds[name].State))
				}
				rows.Flush()
			})
		},
	}
}

func (e *Env) sensorsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "sensors [CHASSIS|PART|SENSOR]", Short: "List temperatures, fan speeds and power",
		ValidArgsFunction: Arguments(e.completeNames(lab.ChassisItem, chassis.PartItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return Report(cmd, e, api.Sensors, api.LookRequest{Target: Optional(args, 0)}, func(readings map[string]sensors.Reading) {
				rows := e.Table("SENSOR", "VALUE", "STATE")
				for _, name := range sortedNames(readings) {
					reading := readings[name]
					rows.Row(name, strconv.FormatFloat(reading.Value, 'f', -1, 64)+" "+string(reading.Unit), string(reading.State))
				}
				rows.Flush()
			})
		},
	}
}

func (e *Env) eventsCommand() *cobra.Command {
	var follow bool
	var request api.EventsRequest
	command := &cobra.Command{
		Use: "events", Short: "List what has happened in the lab",
		Long: "List what has happened in the lab. With --json the result is an array; with --follow too, one object a line.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !follow {
				return Report(cmd, e, api.Events, request, func(events []event.Event) {
					for _, happened := range events {
						_ = e.showEvent(happened)
					}
				})
			}
			client, err := e.client()
			if err != nil {
				return err
			}
			return client.Follow(cmd.Context(), request.After, e.showEvent)
		},
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new events")
	command.Flags().Uint64Var(&request.After, "after", 0, "only events after this `number`")
	return command
}

func (e *Env) showEvent(happened event.Event) error {
	if e.JSON {
		return json.NewEncoder(e.Out).Encode(happened)
	}
	_, err := fmt.Fprintf(e.Out, "%5d %s %-8s %-20s %s\n", happened.Sequence, happened.Time.Format("Jan 02 15:04:05.000"),
		happened.Severity, text.Printable(happened.Source), text.Printable(happened.Text))
	return err
}

func (e *Env) outletsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "outlets [TARGET]", Short: "Show which chassis, PSUs and hosts are switched on",
		Example:           "  isrsim outlets\n  isrsim outlets 'sw1/psu[1-2]'",
		ValidArgsFunction: Arguments(e.completeNames(lab.ChassisItem, lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return Report(cmd, e, api.Outlets, api.OutletsRequest{Target: Optional(args, 0)}, func(outlets []lab.Outlet) {
				rows := e.Table("OUTLET", "KIND", "STATE")
				for _, outlet := range outlets {
					state := lab.PowerOff
					if outlet.On {
						state = lab.PowerOn
					}
					rows.Row(outlet.Name, string(outlet.Kind), string(state))
				}
				rows.Flush()
			})
		},
	}
}

func (e *Env) portCommand() *cobra.Command {
	return &cobra.Command{
		Use: "port PORT", Short: "Describe a port: its state, peer and counters",
		ValidArgsFunction: Arguments(e.completeNames(chassis.SocketItem, chassis.PinItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return Report(cmd, e, api.Port, api.PortRequest{Target: args[0]}, func(ports api.PortViews) { showEach(e, e.showPort, ports.PortView, ports.Others) })
		},
	}
}

func (e *Env) showPort(port api.PortView) {
	rows := e.Table("Port", fmt.Sprintf("%s (%s port %d)", port.Name, port.Chip, port.ChipPort))
	rows.Row("State", port.State+", "+port.PhysState)
	if port.Peer != "" {
		rows.Row("Link", port.Width+" "+port.Speed+" to "+port.Peer)
	} else if port.Plugged {
		rows.Row("Link", "none; the cable leads to "+cmp.Or(port.CableTo, "nowhere"))
	}
	if cable := port.Cable; cable != nil {
		rows.Row("Cable", strings.Join(strings.Fields(fmt.Sprintf("%s %s %g m %s, serial %s", cable.Vendor, cable.Part, cable.Meters, cable.Kind, cable.Serial)), " "))
	}
	lid := "no LID"
	if port.LID != 0 {
		lid = fmt.Sprint("LID ", port.LID)
	}
	rows.Row("Address", lid+", GUID "+port.GUID)
	for counter := range mad.CounterCount {
		rows.Row(counter.String(), strconv.FormatUint(port.Counters[counter.String()], 10))
	}
	rows.Flush()
}

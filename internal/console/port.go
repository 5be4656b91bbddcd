package console

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/mad"
)

func (e *env) portCommand() *cobra.Command {
	return &cobra.Command{
		Use: "port PORT", Short: "Describe a port: its state, peer and counters",
		ValidArgsFunction: arguments(e.names(chassis.SocketItem, chassis.PinItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return report(cmd, e, api.Port, api.PortRequest{Target: args[0]}, e.showPort)
		},
	}
}

func (e *env) showPort(port api.PortView) {
	rows := e.table("Port", fmt.Sprintf("%s (%s port %d)", port.Name, port.Chip, port.ChipPort))
	rows.row("State", port.State+", "+port.PhysState)
	if port.Peer != "" {
		rows.row("Link", port.Width+" "+port.Speed+" to "+port.Peer)
	} else if port.Plugged {
		rows.row("Link", "none; the cable leads to "+cmp.Or(port.CableTo, "nowhere"))
	}
	rows.row("Address", fmt.Sprintf("LID %d, GUID %s", port.LID, port.GUID))
	for counter := range mad.CounterCount {
		rows.row(counter.String(), strconv.FormatUint(port.Counters[counter.String()], 10))
	}
	rows.flush()
}

package subcommand

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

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

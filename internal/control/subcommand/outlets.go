package subcommand

import (
	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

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

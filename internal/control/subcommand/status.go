package subcommand

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
)

const (
	// maxChassisShown keeps the status of a large lab on one screen; --json has all.
	maxChassisShown = 8
	// UsualAnswer is how long a lab takes at most to answer, unless it is starting or busy.
	UsualAnswer = 3 * time.Second
)

func (e *Env) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Describe the lab, and how to log in",
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer e.SayIfKeptWaiting().Stop()
			status, err := Call(cmd, e, api.Status, api.None{})
			if err != nil {
				return err
			}
			return Present(e, status, e.ShowStatus)
		},
	}
}

// SayIfKeptWaiting is for commands that a lab answers at once, unless it is starting or busy.
func (e *Env) SayIfKeptWaiting() *time.Timer {
	return time.AfterFunc(UsualAnswer, func() {
		if dir, err := e.Folder(); err == nil && !e.Nested {
			fmt.Fprintf(e.Err, "waiting for the lab in %s (process %d), which may still be starting; Ctrl-C gives up\n", dir, dir.Process())
		}
	})
}

// addWaysIn adds a row for each service of a chassis that has a CLI, with the command that reaches it.
func addWaysIn(lines *Table, access api.Access, login *api.Login) {
	const disabled = "disabled in the switch's settings"
	if host, port, err := net.SplitHostPort(access.SSH); err == nil {
		ssh := "ssh -p " + port + " " + login.User + "@" + host
		if password := login.FactoryPasswords[login.User]; password != "" {
			ssh += "    (factory password " + password + ")"
		}
		lines.Row("  SSH", ssh)
	}
	switch host, port, err := net.SplitHostPort(access.Telnet); {
	case err != nil:
	case !login.Telnet:
		lines.Row("  telnet", disabled)
	default:
		lines.Row("  telnet", "telnet "+host+" "+port)
	}
	switch {
	case access.SerialProtocol != "":
		lines.Row("  serial", access.SerialProtocol+" on "+access.Serial+", at "+access.SerialLine)
	case access.SerialLine != "":
		lines.Row("  serial", "a terminal on the far end of "+access.Serial+", at "+access.SerialLine)
	case access.Serial != "":
		lines.Row("  serial", "picocom -b "+strconv.Itoa(login.Baud)+" "+shellquote.Join(access.Serial))
	}
	switch {
	case access.SNMP == "":
	case !login.SNMP:
		lines.Row("  SNMP", disabled)
	case login.Communities == 0:
		lines.Row("  SNMP", access.SNMP+"    (v3 only: the switch has no community)")
	default:
		lines.Row("  SNMP", "snmpwalk -v2c -c "+cmp.Or(login.Community, "COMMUNITY")+" "+access.SNMP)
	}
	if access.HTTPS != "" {
		lines.Row("  HTTPS", "curl -k 'https://"+access.HTTPS+"/xmldata?item=all'")
	}
}

// ShowStatus prints what `status` does.
func (e *Env) ShowStatus(status api.LabStatus) {
	fmt.Fprintf(e.Out, "Lab %s: ", text.Printable(status.Lab))
	e.showProgress(status)
	lines := e.Table()
	lines.width = 0 // its commands are to be copied whole
	for _, c := range status.Chassis[:min(len(status.Chassis), maxChassisShown)] {
		title := c.Model
		if c.Alarms > 0 {
			title += ", alarms: " + strconv.Itoa(c.Alarms)
		}
		lines.Row(c.Name, title)
		if c.Login != nil {
			addWaysIn(lines, c.Access, c.Login)
		}
	}
	if more := len(status.Chassis) - maxChassisShown; more > 0 {
		lines.Row("...", fmt.Sprintf("%d more chassis; `isrsim status --json` lists all", more))
	}
	if status.Rig != "" {
		lines.Row("Rig", status.Rig)
	}
	for _, lost := range status.Lost {
		lines.Row("Lost", lost.Name+" on "+lost.Place+"; waiting for it to return")
	}
	lines.Row("Panel", status.Web)
	lines.Flush()
}

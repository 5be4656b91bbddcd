package console

import (
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/text"
)

const (
	// mostChassisShown keeps the status of a large lab on one screen; --json has all.
	mostChassisShown = 8
	stopTimeout      = 30 * time.Second
)

func (e *env) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Describe the lab, and how to log in",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return report(cmd, e, api.Status, api.None{}, e.showStatus)
		},
	}
}

func (e *env) showStatus(status api.LabStatus) {
	fmt.Fprintf(e.Out, "Lab %s: ", text.Printable(status.Lab))
	e.showProgress(status)
	lines := e.table()
	for _, c := range status.Chassis[:min(len(status.Chassis), mostChassisShown)] {
		title := c.Model
		if c.Alarms > 0 {
			title += ", alarms: " + strconv.Itoa(c.Alarms)
		}
		lines.row(c.Name, title)
		if host, port, err := net.SplitHostPort(c.SSH); err == nil {
			lines.row("  SSH", "ssh -p "+port+" admin@"+host+"    (factory password 123456)")
		}
		if host, port, err := net.SplitHostPort(c.Telnet); err == nil {
			lines.row("  telnet", "telnet "+host+" "+port)
		}
		if c.SerialLine != "" {
			lines.row("  serial", "a terminal on the far end of "+c.Serial+", at "+c.SerialLine)
		} else if c.Serial != "" {
			lines.row("  serial", "picocom -b 38400 "+shellquote.Join(c.Serial))
		}
		if c.SNMP != "" {
			lines.row("  SNMP", "snmpwalk -v2c -c public "+c.SNMP)
		}
	}
	if more := len(status.Chassis) - mostChassisShown; more > 0 {
		lines.row("...", fmt.Sprintf("%d more chassis; `isrsim status --json` lists all", more))
	}
	if status.Rig != "" {
		lines.row("Rig", status.Rig)
	}
	lines.row("Panel", status.Web)
	lines.flush()
}

func (e *env) downCommand() *cobra.Command {
	return &cobra.Command{
		Use: "down", Short: "Stop the lab",
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := e.lab()
			if err != nil {
				return err
			}
			if e.owner.keeps(dir) {
				e.owner.end()
				return nil
			}
			// Elsewhere in the lab's own process the lab may be waiting for this command.
			if _, err := call(cmd, e, api.Down, api.None{}); err != nil || e.nested {
				return err
			}
			// The lab has ended once its folder can be locked.
			for deadline := time.Now().Add(stopTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
				if unlock, err := dir.Lock(); err == nil {
					unlock()
					return e.say("the lab has stopped")
				}
			}
			return fmt.Errorf("the lab in %s has not stopped in %v", dir, stopTimeout)
		},
	}
}

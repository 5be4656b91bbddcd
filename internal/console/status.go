package console

import (
	"cmp"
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
	usualAnswer      = 3 * time.Second
)

func (e *env) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Describe the lab, and how to log in",
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer e.sayIfKeptWaiting().Stop()
			return report(cmd, e, api.Status, api.None{}, e.showStatus)
		},
	}
}

// sayIfKeptWaiting is for commands that a lab answers at once, unless it is starting or busy.
func (e *env) sayIfKeptWaiting() *time.Timer {
	return time.AfterFunc(usualAnswer, func() {
		if dir, err := e.lab(); err == nil && !e.nested {
			fmt.Fprintf(e.Err, "waiting for the lab in %s (process %d), which may still be starting; Ctrl-C gives up\n", dir, dir.Process())
		}
	})
}

func loginHints(c api.ChassisStatus) (ssh, telnet, snmp string) {
	login := cmp.Or(c.Login, &api.Login{User: "admin", FactoryPassword: true, Telnet: true, SNMP: true, Community: "public"})
	if host, port, err := net.SplitHostPort(c.SSH); err == nil {
		ssh = "ssh -p " + port + " " + login.User + "@" + host
		if login.FactoryPassword && login.User == "admin" {
			ssh += "    (factory password 123456)"
		}
	}
	if host, port, err := net.SplitHostPort(c.Telnet); err == nil {
		if telnet = "telnet " + host + " " + port; !login.Telnet {
			telnet = "disabled in the switch's settings"
		}
	}
	switch {
	case c.SNMP == "":
	case !login.SNMP:
		snmp = "disabled in the switch's settings"
	case login.Communities == 0 && login.Community == "":
		snmp = c.SNMP + "    (v3 only: the switch has no community)"
	default:
		snmp = "snmpwalk -v2c -c " + cmp.Or(login.Community, "COMMUNITY") + " " + c.SNMP
	}
	return ssh, telnet, snmp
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
		ssh, telnet, snmp := loginHints(c)
		if ssh != "" {
			lines.row("  SSH", ssh)
			lines.row("  telnet", telnet)
		}
		if c.SerialLine != "" {
			lines.row("  serial", "a terminal on the far end of "+c.Serial+", at "+c.SerialLine)
		} else if c.Serial != "" {
			lines.row("  serial", "picocom -b 38400 "+shellquote.Join(c.Serial))
		}
		if snmp != "" {
			lines.row("  SNMP", snmp)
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
			defer e.sayIfKeptWaiting().Stop()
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

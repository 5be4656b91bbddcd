package observe

import (
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Only a receiver on loopback can be the tool. One elsewhere is the site's own, as in a twin.

func sendsTrapsToTool(config chassis.Config) bool {
	return slices.ContainsFunc(config.SNMP.Traps, func(to chassis.TrapReceiver) bool { return to.Address.Addr().IsLoopback() })
}

func sendsLogToTool(config chassis.Config, severity event.Severity) bool {
	return slices.ContainsFunc(config.Syslog.Receivers, func(to chassis.SyslogReceiver) bool {
		return to.Address.Addr().IsLoopback() && severity.AtLeast(to.Severity)
	})
}

// readSent gives add what a card has sent to the tool. That a card is out of reach is no sign here, since a receiver asks nothing.
func (r *Reader) readSent(server *api.Server, c *chassis.Chassis, add func(Source, func() sheet)) {
	if !c.Reachable() {
		return
	}
	config := c.Config()
	if config.SNMP.Enabled && sendsTrapsToTool(config) {
		add(Source{Interface: Traps, At: c.Name()}, func() sheet {
			traps := values{firmware.Traps, firmware.Count, c.Name() + " ", map[string]string{}}
			for name, count := range server.Agents[c].Raised() {
				traps.byName[name] = strconv.Itoa(count)
			}
			return traps
		})
	}
	if sendsLogToTool(config, event.Critical) {
		add(Source{Interface: Syslog, At: c.Name()}, func() sheet {
			log := rows{firmware.Log, c.Name(), nil, r.compiled(firmware.Of(c).Health.Restless)}
			for _, e := range c.Log().After(0) {
				if e.Severity.AtLeast(event.Warning) && sendsLogToTool(config, e.Severity) {
					log.lines = append(log.lines, string(e.Severity)+"  "+e.Source+"  "+e.Text)
				}
			}
			return log
		})
	}
}

package app

import (
	"fmt"
	"log"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/outbox"
	"github.com/isrsim/isrsim/internal/snmp"
	"github.com/isrsim/isrsim/internal/syslog"
)

func (a *App) managedChassis() []*chassis.Chassis {
	return slices.DeleteFunc(slices.Clone(a.lab.AllChassis()), func(c *chassis.Chassis) bool { return !c.Managed() })
}

// serveManagement gives each managed chassis SNMP and syslog.
func (a *App) serveManagement() error {
	for _, problem := range a.lab.FlashProblems() {
		log.Print(problem)
	}
	out := outbox.New()
	a.onClose(out.Close)
	for nth, c := range a.managedChassis() {
		asked, err := askedAddress(a.askedAccess(c).SNMP)
		if err != nil {
			return fmt.Errorf("SNMP of %s: %w", c.Name(), err)
		}
		socket, err := a.listenUDP(snmpService, nth, asked)
		if err != nil {
			return err
		}
		var agent *snmp.Agent
		if err := a.loop.Do(func() {
			agent = snmp.Attach(a.loop, c, out)
			syslog.Forward(c, out)
			known := a.access[c.Name()]
			known.SNMP = reachable(socket.LocalAddr())
			a.access[c.Name()] = known
		}); err != nil {
			return err
		}
		a.afterBoot(func() { agent.Serve(socket) })
	}
	return nil
}

package app

import (
	"fmt"
	"log"
	"slices"

	"github.com/isrsim/isrsim/chassis"
)

func (r *run) managedChassis() []*chassis.Chassis {
	return slices.DeleteFunc(slices.Clone(r.lab.AllChassis()), func(c *chassis.Chassis) bool { return !c.Managed() })
}

// serveManagement gives each managed chassis SNMP, and HTTPS if it has that.
func (r *run) serveManagement() error {
	for _, problem := range r.lab.FlashProblems() {
		if r.from == nil { // or else it was told when it was new
			log.Print(problem)
		}
	}
	if r.options.Seat.isSet() {
		return nil
	}
	for nth, c := range r.managedChassis() {
		asked, err := askedAddress(r.askedAccess(c).SNMP)
		if err != nil {
			return fmt.Errorf("SNMP of %s: %w", c.Name(), err)
		}
		socket, err := r.listenUDP(snmpService, nth, asked)
		if err != nil {
			return err
		}

		if err := r.loop.Do(func() {

			known := r.access[c.Name()]
			known.SNMP = reachable(socket.LocalAddr())
			r.access[c.Name()] = known
		}); err != nil {
			return err
		}
		r.afterBoot(func() { r.agents[c].Serve(socket) })
	}
	return r.serveHTTPS()
}

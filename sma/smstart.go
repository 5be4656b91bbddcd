package sma

import "github.com/isrsim/isrsim/internal/ib/fabric"

// SMStart returns 0 if no subnet manager runs on a port, and otherwise a number that is new with each start of one.
func (a *Agent) SMStart(port *fabric.Port) uint32 {
	for _, c := range a.channels {
		if c.isSM && c.port == port {
			return c.id
		}
	}
	return 0
}

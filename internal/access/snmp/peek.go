package snmp

import (
	"fmt"
	"iter"
	"maps"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
)

// What a trial needs to know of an agent. All of it is called on the model's goroutine, and changes nothing.

// Peek yields each instance of a scalar or a column, with its value as text.
func (a *Agent) Peek(name OID) iter.Seq2[OID, string] {
	return func(yield func(OID, string) bool) {
		rest := a.view().from(name)
		if len(rest) == 0 || !name.under(rest[0].name) {
			return
		}
		for row, instance := range rest[0].instances {
			format, value := "%v", rest[0].read(row).Value
			if _, isOctets := value.([]byte); isOctets {
				format = "%#x"
			}
			if !yield(instance, fmt.Sprintf(format, value)) {
				return
			}
		}
	}
}

// Raised counts the traps that the agent has had receivers for, by name.
func (a *Agent) Raised() map[string]int { return maps.Clone(a.raised) }

// announce tells the chassis's watchers which names a request has. A walk's answers run past its subtree, and its names do not.
func (a *Agent) announce(request *gosnmp.SnmpPacket) {
	for _, variable := range request.Variables {
		a.sw.Queried.Emit(chassis.Query{Interface: chassis.SNMP, What: variable.Name})
	}
}

package snmp

import (
	"slices"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
)

var genericTraps = modules.With(1, 1, 5)

// The traps that need no MIB of a vendor. The agent itself sends coldStart.
var coldStart, LinkDown, LinkUp = genericTraps.With(1), genericTraps.With(3), genericTraps.With(4)

// Notify sends a trap to each receiver in reach. It calls read for the trap's bindings only if a receiver is set.
// A trap that a MIB defines in the manner of v1 is named by its enterprise, 0 and its specific number.
func (a *Agent) Notify(trap OID, read func() []Binding) {
	now := a.state.Load()
	if !now.config.SNMP.Enabled || len(now.config.SNMP.Traps) == 0 {
		return
	}
	a.raised[trap.String()]++
	uptime, values := a.sw.Uptime(), read()
	for _, receiver := range now.config.SNMP.Traps {
		if a.sw.CheckRoute(receiver.Address.Addr()) == nil {
			a.out.Post(receiver.Address, func() ([]byte, error) { return a.compose(now, receiver, trap, uptime, values) })
		}
	}
}

func (a *Agent) compose(now *state, receiver chassis.TrapReceiver, trap OID, uptime time.Duration, values []Binding) ([]byte, error) {
	own, serial := now.config.Network.Address.Addr(), a.trapsSent.Add(1)
	if receiver.Version == "v1" {
		// The translation is that of RFC 3584, 3.2.
		last := int(trap[len(trap)-1])
		header := gosnmp.SnmpTrap{Enterprise: a.objectID.String(), AgentAddress: own.String(), GenericTrap: last - 1, Timestamp: uint(hundredths(uptime))}
		if !trap.under(genericTraps) {
			header.Enterprise, header.GenericTrap, header.SpecificTrap = trap[:len(trap)-2].String(), 6, last
		}
		return (&gosnmp.SnmpPacket{Version: gosnmp.Version1, Community: receiver.Principal, PDUType: gosnmp.Trap, SnmpTrap: header, Variables: values}).MarshalMsg()
	}
	packet := &gosnmp.SnmpPacket{Version: gosnmp.Version2c, Community: receiver.Principal, PDUType: gosnmp.SNMPv2Trap, RequestID: serial, MsgID: serial}
	packet.Variables = slices.Concat(
		[]Binding{Named(sysUpTime.With(0), Ticks(uptime)), Named(modules.With(1, 1, 4, 1, 0), Pointer(trap))},
		values,
		[]Binding{Named(modules.With(18, 1, 3, 0), ipAddress(own))}, // snmpTrapAddress
	)
	if receiver.Version == "v3" {
		keys := a.engine.keysOf(now, receiver.Principal)
		return a.engine.marshalV3(now, packet, keys, levelOf(keys))
	}
	return packet.MarshalMsg()
}

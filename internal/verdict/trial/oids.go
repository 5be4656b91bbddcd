package trial

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
)

// columns are those of a switch's SNMP tables that tell of its health.
var columns = map[string]string{
	"ifSpeed": ".1.3.6.1.2.1.2.2.1.5", "ifOperStatus": ".1.3.6.1.2.1.2.2.1.8", "ifInErrors": ".1.3.6.1.2.1.2.2.1.14",
	"ifOutDiscards": ".1.3.6.1.2.1.2.2.1.19", "ifHighSpeed": ".1.3.6.1.2.1.31.1.1.1.15", "entPhySensorOperStatus": ".1.3.6.1.2.1.99.1.1.1.5",
	"entStateOper": ".1.3.6.1.2.1.131.1.1.1.3", "entStateAlarm": ".1.3.6.1.2.1.131.1.1.1.5", "entStateStandby": ".1.3.6.1.2.1.131.1.1.1.6",
}

const (
	// maxAgents is how many switches' agents are walked, in the lab's order.
	maxAgents   = 16
	snmpTimeout = 5 * time.Second
	bulkRows    = 120
)

// agent is a switch's SNMP agent. One that would not answer has no community.
type agent struct {
	chassis, community string
	address            netip.AddrPort
}

// agentsOf runs inside the world.
func agentsOf(server *api.Server) (agents []agent) {
	for _, c := range server.Lab.AllChassis() {
		if address, err := netip.ParseAddrPort(server.Access(c.Name()).SNMP); err == nil && len(agents) < maxAgents {
			agents = append(agents, agent{c.Name(), communityOf(c), address})
		}
	}
	return agents
}

func communityOf(c *chassis.Chassis) string {
	if snmp := c.Config().SNMP; c.Reachable() && snmp.Enabled && len(snmp.Communities) > 0 {
		return snmp.Communities[0]
	}
	return ""
}

// walk adds the agent's health columns to a view.
func (a agent) walk(ctx context.Context, into view) error {
	if a.community == "" {
		return nil
	}
	client := gosnmp.GoSNMP{
		Context: ctx, Target: a.address.Addr().String(), Port: a.address.Port(), Community: a.community,
		Version: gosnmp.Version2c, Timeout: snmpTimeout, Retries: 1, MaxRepetitions: bulkRows,
	}
	if err := client.Connect(); err != nil {
		return err
	}
	defer client.Close()
	for name, column := range columns {
		if err := client.BulkWalk(column, func(found gosnmp.SnmpPDU) error {
			value := fmt.Sprint(found.Value)
			if octets, is := found.Value.([]byte); is {
				value = fmt.Sprintf("%#x", octets)
			}
			into[place{OIDSurface, a.chassis + " " + name + strings.TrimPrefix(found.Name, column)}] = value
			return nil
		}); err != nil {
			return fmt.Errorf("cannot walk the SNMP agent of %s: %w", a.chassis, err)
		}
	}
	return nil
}

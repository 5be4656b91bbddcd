package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli/internal/probe"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// dottedWidth is the column at which madstat's values start. Pollers need two dots after every name, and ten after the first.
const dottedWidth = 32

var (
	lidParam      = number[mad.LID]("lid", "The node's LID", 1, mad.LastUnicastLID)
	chipPortParam = number[uint8]("port", "The port's number on its chip", 0, 254)
)

// utility returns the run of a command that works by MADs from the switch's own port.
func utility(body func(*call, *chassis.Chassis, *probe.Prober) error) func(*call) error {
	return func(c *call) error {
		return c.task(func(task *sim.Task, sw *chassis.Chassis) error {
			chip := sw.ManagementChip()
			if chip == nil {
				return errNoManagementChip
			}
			prober := probe.Open(chip.Endpoint(chip.Node().Port(0)), task, sw.Config().SM.MKey)
			defer prober.Close()
			return body(c, sw, prober)
		})
	}
}

func madstatCommands() []command {
	smp := func(letter, help string, attribute mad.Attribute, show func(dotted, []byte)) command {
		return command{
			mode: utilitiesMode, syntax: "madstat " + letter + " <lid>", params: params{lidParam, chipPortParam}, help: help,
			run: utility(func(c *call, _ *chassis.Chassis, prober *probe.Prober) error {
				data, err := prober.Routed(lidParam.of(c), attribute, uint32(chipPortParam.of(c)))
				if err == nil {
					show(dotted{c}, data)
				}
				return madFailure(c, err)
			}),
		}
	}
	portInfo := smp("P", "Read a port's PortInfo", mad.AttrPortInfo, showPortInfo)
	portInfo.syntax, portInfo.basis = portInfo.syntax+" <port>", known
	return []command{
		portInfo,
		smp("N", "Read a node's NodeInfo", mad.AttrNodeInfo, showNodeInfo),
		smp("D", "Read a node's description", mad.AttrNodeDescription, func(out dotted, data []byte) {
			out.field("description", mad.NodeDescription(data))
		}),
		smp("S", "Read a switch chip's SwitchInfo", mad.AttrSwitchInfo, showSwitchInfo),
		smp("M", "Read a subnet manager's SMInfo", mad.AttrSMInfo, func(out dotted, data []byte) {
			info := mad.SMInfo(data)
			out.field("guid", info.GUID())
			out.field("activitycount", info.ActivityCount())
			out.field("priority", info.Priority())
			out.field("smstate", info.State())
		}),
		{
			mode: utilitiesMode, syntax: "madstat C <lid> <port>", params: params{lidParam, chipPortParam}, help: "Read a port's counters",
			run: utility(func(c *call, _ *chassis.Chassis, prober *probe.Prober) error {
				counters, err := prober.Counters(lidParam.of(c), chipPortParam.of(c), false)
				for counter := mad.Counter(0); err == nil && counter < mad.CounterCount; counter++ {
					dotted{c}.field(strings.ToLower(counter.String()), counters.Value(counter))
				}
				return madFailure(c, err)
			}),
		},
	}
}

func madFailure(c *call, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, probe.StatusError(mad.StatusInvalidField)) && chipPortParam.given(c):
		return fmt.Errorf("LID %d has no port %d (%w)", lidParam.of(c), chipPortParam.of(c), err)
	default:
		return fmt.Errorf("the request to LID %d failed: %w", lidParam.of(c), err)
	}
}

// dotted prints fields as name:......value.
type dotted struct{ *call }

func (d dotted) field(name string, value any) {
	d.linef("%s:%s%v", name, strings.Repeat(".", dottedWidth-len(name)), value)
}

// Of these names only physstate is known.
func showPortInfo(out dotted, data []byte) {
	info := mad.PortInfo(data)
	out.field("lid", info.LID())
	out.field("lmc", info.LMC())
	out.field("smlid", info.SMLID())
	out.field("gidprefix", fmt.Sprintf("0x%016x", info.SubnetPrefix()))
	out.field("capmask", fmt.Sprintf("0x%08x", uint32(info.Capabilities())))
	out.field("localport", info.LocalPort())
	out.field("state", info.State())
	out.field("physstate", info.PhysState())
	out.field("linkdowndefault", info.LinkDownDefault())
	out.field("linkwidthsupported", info.WidthSupported())
	out.field("linkwidthenabled", info.WidthEnabled())
	out.field("linkwidthactive", info.WidthActive())
	out.field("linkspeedsupported", info.SpeedSupported())
	out.field("linkspeedenabled", info.SpeedEnabled())
	out.field("linkspeedactive", info.Speed())
	out.field("neighbormtu", info.NeighborMTU().Bytes())
	out.field("mtucap", info.MTUCap().Bytes())
	out.field("vlcap", info.VLCap())
	out.field("operationalvls", info.OperationalVLs())
	out.field("hoqlife", info.HOQLife())
	out.field("mkeyviolations", info.MKeyViolations())
	out.field("pkeyviolations", info.PKeyViolations())
	out.field("qkeyviolations", info.QKeyViolations())
	out.field("subnettimeout", info.SubnetTimeout())
}

func showNodeInfo(out dotted, data []byte) {
	info := mad.NodeInfo(data)
	out.field("nodetype", info.NodeType())
	out.field("numports", info.NumPorts())
	out.field("systemguid", info.SystemImageGUID())
	out.field("nodeguid", info.NodeGUID())
	out.field("portguid", info.PortGUID())
	out.field("partitioncap", info.PartitionCap())
	out.field("vendorid", fmt.Sprintf("0x%06x", info.VendorID()))
	out.field("deviceid", fmt.Sprintf("0x%04x", info.DeviceID()))
	out.field("revision", fmt.Sprintf("0x%08x", info.Revision()))
	out.field("localport", info.LocalPort())
}

func showSwitchInfo(out dotted, data []byte) {
	info := mad.SwitchInfo(data)
	out.field("linearfdbcap", info.LinearCap())
	out.field("linearfdbtop", info.LinearTop())
	out.field("multicastfdbcap", info.MulticastCap())
	out.field("lifetime", info.LifeTime())
	out.field("portstatechange", info.PortStateChange())
	out.field("partitionenforcementcap", info.PartitionEnforcementCap())
	out.field("enhancedport0", info.EnhancedPort0())
}

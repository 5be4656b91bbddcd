package voltaire

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/cli/voltaire/internal/probe"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// dottedWidth is the column at which madstat's values start. Pollers need two dots after every name, and ten after the first.
const dottedWidth = 32

var (
	lidParam      = cli.Number[mad.LID]("lid", "The node's LID", 1, mad.LastUnicastLID)
	chipPortParam = cli.Number[uint8]("port", "The port's number on its chip", 0, 254)
)

// utility returns the Task of a command that works by MADs from the switch's own port.
func utility(body func(*cli.Call, *chassis.Chassis, *probe.Prober) error) cli.TaskBody {
	return func(c *cli.Call, task *sim.Task, sw *chassis.Chassis) error {
		chip := sw.ManagementChip()
		if chip == nil {
			return errNoManagementChip
		}
		busy := func(sent uint32) { c.Progress("Still asking the fabric; %d MADs so far", sent) }
		prober := probe.Open(chip.Endpoint(chip.Node().Port(0)), task, sw.Config().SM.MKey, busy)
		defer prober.Close()
		return body(c, sw, prober)
	}
}

func madstatCommands() []cli.Command {
	smp := func(letter, help string, attribute mad.Attribute, show func(dotted, []byte)) cli.Command {
		return cli.Command{
			Mode: utilitiesMode, Syntax: "madstat " + letter + " <lid>", Params: cli.Params{lidParam, chipPortParam}, Help: help,
			Task: utility(func(c *cli.Call, _ *chassis.Chassis, prober *probe.Prober) error {
				data, err := prober.Routed(lidParam.Of(c), attribute, uint32(chipPortParam.Of(c)))
				if err == nil {
					show(dotted{c}, data)
				}
				return madFailure(c, err)
			}),
		}
	}
	portInfo := smp("P", "Read a port's PortInfo", mad.AttrPortInfo, showPortInfo)
	portInfo.Syntax, portInfo.Basis = portInfo.Syntax+" <port>", cli.Known
	return []cli.Command{
		portInfo,
		smp("N", "Read a node's NodeInfo", mad.AttrNodeInfo, showNodeInfo),
		smp("D", "Read a node's description", mad.AttrNodeDescription, func(out dotted, data []byte) {
			out.named("description", mad.NodeDescription(data))
		}),
		smp("S", "Read a switch chip's SwitchInfo", mad.AttrSwitchInfo, showSwitchInfo),
		smp("M", "Read a subnet manager's SMInfo", mad.AttrSMInfo, func(out dotted, data []byte) {
			info := mad.SMInfo(data)
			out.named("guid", info.GUID())
			out.text("activitycount", decimal(info.ActivityCount()))
			out.text("priority", decimal(info.Priority()))
			out.named("smstate", info.State())
		}),
		{
			Mode: utilitiesMode, Syntax: "madstat C <lid> <port>", Params: cli.Params{lidParam, chipPortParam}, Help: "Read a port's counters",
			Task: utility(func(c *cli.Call, _ *chassis.Chassis, prober *probe.Prober) error {
				counters, err := prober.Counters(lidParam.Of(c), chipPortParam.Of(c), false)
				for counter := mad.Counter(0); err == nil && counter < mad.CounterCount; counter++ {
					dotted{c}.text(strings.ToLower(counter.String()), decimal(counters.Value(counter)))
				}
				return madFailure(c, err)
			}),
		},
	}
}

func madFailure(c *cli.Call, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, probe.StatusError(mad.StatusInvalidField)) && chipPortParam.Given(c):
		return fmt.Errorf("LID %d has no port %d (%w)", lidParam.Of(c), chipPortParam.Of(c), err)
	case errors.Is(err, probe.StatusError(mad.StatusUnsupportedAttribute)):
		return fmt.Errorf("the node at LID %d has no such attribute (%w); madstat N tells what kind it is", lidParam.Of(c), err)
	default:
		return fmt.Errorf("the request to LID %d failed: %w", lidParam.Of(c), err)
	}
}

// dotted prints fields as name:......value.
type dotted struct{ *cli.Call }

func (d dotted) text(name, value string) {
	d.Linef("%s:%s%s", name, strings.Repeat(".", dottedWidth-len(name)), value)
}

func (d dotted) named(name string, value fmt.Stringer) { d.text(name, value.String()) }

// Of these names only physstate is known.
func showPortInfo(out dotted, data []byte) {
	info := mad.PortInfo(data)
	out.text("lid", decimal(info.LID()))
	out.text("lmc", decimal(info.LMC()))
	out.text("smlid", decimal(info.SMLID()))
	out.text("gidprefix", fmt.Sprintf("0x%016x", info.SubnetPrefix()))
	out.text("capmask", fmt.Sprintf("0x%08x", uint32(info.Capabilities())))
	out.text("localport", decimal(info.LocalPort()))
	out.named("state", info.State())
	out.named("physstate", info.PhysState())
	out.named("linkdowndefault", info.LinkDownDefault())
	out.named("linkwidthsupported", info.WidthSupported())
	out.named("linkwidthenabled", info.WidthEnabled())
	out.named("linkwidthactive", info.WidthActive())
	out.named("linkspeedsupported", info.SpeedSupported())
	out.named("linkspeedenabled", info.SpeedEnabled())
	out.named("linkspeedactive", info.Speed())
	out.text("neighbormtu", decimal(info.NeighborMTU().Bytes()))
	out.text("mtucap", decimal(info.MTUCap().Bytes()))
	out.text("vlcap", decimal(info.VLCap()))
	out.text("operationalvls", decimal(info.OperationalVLs()))
	out.text("hoqlife", decimal(info.HOQLife()))
	out.text("mkeyviolations", decimal(info.MKeyViolations()))
	out.text("pkeyviolations", decimal(info.PKeyViolations()))
	out.text("qkeyviolations", decimal(info.QKeyViolations()))
	out.text("subnettimeout", decimal(info.SubnetTimeout()))
}

func showNodeInfo(out dotted, data []byte) {
	info := mad.NodeInfo(data)
	out.named("nodetype", info.NodeType())
	out.text("numports", decimal(info.NumPorts()))
	out.named("systemguid", info.SystemImageGUID())
	out.named("nodeguid", info.NodeGUID())
	out.named("portguid", info.PortGUID())
	out.text("partitioncap", decimal(info.PartitionCap()))
	out.text("vendorid", fmt.Sprintf("0x%06x", info.VendorID()))
	out.text("deviceid", fmt.Sprintf("0x%04x", info.DeviceID()))
	out.text("revision", fmt.Sprintf("0x%08x", info.Revision()))
	out.text("localport", decimal(info.LocalPort()))
}

func showSwitchInfo(out dotted, data []byte) {
	info := mad.SwitchInfo(data)
	out.text("linearfdbcap", decimal(info.LinearCap()))
	out.text("linearfdbtop", decimal(info.LinearTop()))
	out.text("multicastfdbcap", decimal(info.MulticastCap()))
	out.text("lifetime", decimal(info.LifeTime()))
	out.text("portstatechange", strconv.FormatBool(info.PortStateChange()))
	out.text("partitionenforcementcap", decimal(info.PartitionEnforcementCap()))
	out.text("enhancedport0", strconv.FormatBool(info.EnhancedPort0()))
}

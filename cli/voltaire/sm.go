package voltaire

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
)

var smMode = submode("config-sm", configMode)

func smCommands() []cli.Command {
	enabled := cli.Toggle("mode", "Whether the subnet manager runs", "enable", "disable")
	mkey := hex64("key", "The key that guards the ports' settings, or 0 for none", cli.Unlogged)
	protection := cli.Number[uint8]("level", "1 hides the key, 2 and 3 guard reading too", 0, sm.MaxMKeyProtection)
	lease := cli.Number[uint16]("seconds", "How long a port holds out after a wrong key; 0 is for ever", 0, math.MaxUint16)
	inSM := []*cli.Mode{smMode}
	return []cli.Command{
		{Mode: configMode, Syntax: "sm", Help: "Configure the subnet manager", Basis: cli.Known, Enters: smMode},
		{Mode: topMode, Also: inSM, Syntax: "sm-info show", Help: "Show the subnet manager's settings and state", Basis: cli.Known, Show: showSMInfo},
		{Mode: topMode, Also: inSM, Syntax: "sm-list show", Help: "List the subnet managers that this one has heard from", Do: with(runningSM, showSMList)},
		{Mode: topMode, Also: inSM, Syntax: "sm-statistics show", Help: "Count sweeps, traps and MADs", Do: with(runningSM, showSMStatistics)},
		{
			Mode: smMode, Syntax: "sm-info mode set <mode>", Params: cli.Params{enabled}, Help: "Start or stop the subnet manager", Basis: cli.Known,
			Do: func(c *cli.Call, sw *chassis.Chassis) error {
				err := c.Set(func(config *chassis.Config) { config.SM.Enabled = enabled.Of(c) })
				if err == nil && enabled.Of(c) {
					sw.AllowSM()
				}
				return err
			},
		},
		setting(smMode, "sm-info priority set", "Set the rank in the election",
			cli.Number[uint8]("priority", "The highest becomes master", 0, sm.MaxPriority), func(s *settings) *uint8 { return &s.SM.Priority }),
		setting(smMode, "sm-info sm-key set", "Set the key by which subnet managers recognise each other",
			hex64("key", "The SM_Key; 0 accepts any", cli.Unlogged), func(s *settings) *uint64 { return &s.SM.Key }),
		{
			Mode: smMode, Syntax: "m-key set <key> [protection <level>] [lease <seconds>]", Params: cli.Params{mkey, protection, lease},
			Help: "Set the M_Key of every port",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				config.SM.MKey = mkey.Of(c)
				config.SM.MKeyProtection = protection.Or(c, config.SM.MKeyProtection)
				config.SM.MKeyLeaseSeconds = lease.Or(c, config.SM.MKeyLeaseSeconds)
			}),
		},
		setting(smMode, "sm-info algorithm set", "Choose how routes are computed",
			cli.Choice("algorithm", "The routing engine", routing.Engines...), func(s *settings) *routing.Engine { return &s.SM.Routing }),
		setting(smMode, "sm-info sweep-interval set", "Set the time between light sweeps",
			cli.Number("seconds", "The interval", 1, sm.MaxSeconds), func(s *settings) *int { return &s.SM.SweepSeconds }),
		setting(smMode, "sm-info lmc set", "Give each adapter port several LIDs, with different routes",
			cli.Number[uint8]("lmc", "2 to this power is their number", 0, sm.MaxLMC), func(s *settings) *uint8 { return &s.SM.LMC }),
		setting(smMode, "sm-info subnet-prefix set", "Set the upper half of every GID",
			hex64("prefix", "The subnet prefix", cli.Public), func(s *settings) *uint64 { return &s.SM.SubnetPrefix }),
		setting(smMode, "sm-info verbosity set", "Choose how much the subnet manager logs",
			cli.Choice("verbosity", "Warnings only, also sweeps and traps, or also nodes that come and go", sm.Quiet, sm.Normal, sm.Verbose),
			func(s *settings) *sm.Verbosity { return &s.SM.Verbosity }),
		{
			Mode: smMode, Also: []*cli.Mode{privilegedMode}, Syntax: "sweep start",
			Help: "Discover the subnet and send all its tables anew", Drafting: cli.Forbidden, Do: with(masterSM, startSweep),
		},
	}
}

func hex64(name, help string, secret cli.Secrecy) *cli.Param[uint64] {
	p := cli.Parsed(name, help+" (up to 16 hex digits)", "up to 16 hex digits", func(word string) (uint64, bool) {
		if secret != cli.Public && word == cli.Hidden {
			return cli.HiddenKey, true
		}
		value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(word), "0x"), 16, 64)
		return value, err == nil
	})
	p.Secret = secret
	return p
}

func runningSM(sw *chassis.Chassis) (*sm.Manager, error) {
	switch {
	case sw.SM() != nil:
		return sw.SM(), nil
	case !sw.Config().SM.Enabled:
		return nil, errors.New("the subnet manager is disabled; start it with sm-info mode set enable, under config and sm")
	default:
		return nil, errors.New("the subnet manager is not running: it has no switch chip to work through, or the lab was started without one; sm-info mode set enable starts it then")
	}
}

func masterSM(sw *chassis.Chassis) (*sm.Manager, error) {
	manager, err := runningSM(sw)
	if err == nil && manager.Status().State != mad.SMMaster {
		return nil, fmt.Errorf("the subnet manager is %v, not master; sm-list show tells which one is", manager.Status().State)
	}
	return manager, err
}

func showSMInfo(c *cli.Call, sw *chassis.Chassis) {
	config, status := sw.Config().SM, sm.Status{}
	state, guid, topology, algorithm := "not running", "none", "not known", string(config.Routing)
	if manager := sw.SM(); manager != nil {
		status = manager.Status()
		state, guid = status.State.String(), status.PortGUID.String()
	}
	if status.Engine != "" {
		topology = text.Count(status.Switches, "switch chip") + ", " + text.Count(status.Adapters, "adapter")
	}
	if config.Routing == routing.FatTree && status.Engine == routing.UpDown {
		algorithm += " (not a fat tree: up-down in use)"
	}
	c.Linef("subnet manager info is:")
	list := c.Table()
	list.Field("  name", sw.Config().Name)
	list.Field("  port guid", guid)
	list.Field("  topology", topology)
	list.Field("  algorithm", algorithm)
	list.Field("  sm key", either(config.Key != 0 && !isPrivileged(c), cli.Hidden, fmt.Sprintf("0x%016x", config.Key)))
	list.Field("  priority", decimal(config.Priority))
	list.Field("  sweep interval", decimal(config.SweepSeconds))
	list.Field("  verbosity", string(config.Verbosity))
	list.Field("  state", state)
	list.Field("  mode", enabledWord(config.Enabled))
	list.Field("  lmc", decimal(config.LMC))
	list.Field("  subnet prefix", fmt.Sprintf("0x%016x", config.SubnetPrefix))
	list.Field("  bad ports mode", string(config.BadPorts))
	list.Field("  pm mode", enabledWord(config.Performance.Enabled))
	list.Field("  m key", either(config.MKey == 0, "none",
		fmt.Sprintf("set, protection %d, lease %d", config.MKeyProtection, config.MKeyLeaseSeconds)))
	if status.NotATree != "" && config.Routing == routing.FatTree {
		list.Field("  not a fat tree", status.NotATree)
	}
	if status.Trouble != "" {
		list.Field("  last sweep", status.Trouble)
	}
}

func showSMList(c *cli.Call, manager *sm.Manager) {
	list := c.Table("Port GUID", "LID", "Priority", "State", "Node", "Remark")
	for index, peer := range manager.Managers() {
		list.Row(peer.GUID.String(), decimal(peer.LID), decimal(peer.Priority), peer.State.String(), peer.Name,
			either(index == 0, "this one", either(peer.Foreign, "other SM key, ignored", "")))
	}
}

func showSMStatistics(c *cli.Call, manager *sm.Manager) {
	status, list := manager.Status(), c.Table()
	list.Field("heavy sweeps", decimal(status.HeavySweeps))
	list.Field("light sweeps", decimal(status.LightSweeps))
	list.Field("traps received", decimal(status.Traps))
	list.Field("table blocks sent", decimal(status.BlocksSent))
	list.Field("MADs sent", decimal(status.MADsSent))
	list.Field("MADs sent again", decimal(status.MADsRepeated))
}

func startSweep(c *cli.Call, manager *sm.Manager) {
	c.Record()
	manager.Sweep()
	c.Linef("Sweep started.")
}

package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
)

var smMode = &mode{label: "config-sm", parent: configMode}

func smCommands() []command {
	enabled := toggle("mode", "Whether the subnet manager runs", "enable", "disable")
	mkey := hex64("key", "The key that guards the ports' settings, or 0 for none", true)
	protection := number[uint8]("level", "1 hides the key, 2 and 3 guard reading too", 0, sm.MaxMKeyProtection)
	lease := number[uint16]("seconds", "How long a port holds out after a wrong key; 0 is for ever", 0, math.MaxUint16)
	inSM := []*mode{smMode}
	return slices.Concat([]command{
		{mode: configMode, syntax: "sm", help: "Configure the subnet manager", basis: known, enters: smMode},
		{mode: topMode, also: inSM, syntax: "sm-info show", help: "Show the subnet manager's settings and state", basis: known, do: showSMInfo},
		{mode: topMode, also: inSM, syntax: "sm-list show", help: "List the subnet managers that this one has heard from", do: showSMList},
		{mode: topMode, also: inSM, syntax: "sm-statistics show", help: "Count sweeps, traps and MADs", do: showSMStatistics},
		{
			mode: smMode, syntax: "sm-info mode set <mode>", params: params{enabled}, help: "Start or stop the subnet manager", basis: known,
			do: setting(func(c *call, config *chassis.Config) { config.SM.Enabled = enabled.of(c) }),
		},
		smSetting("sm-info priority set", "Set the rank in the election",
			number[uint8]("priority", "The highest becomes master", 0, sm.MaxPriority), func(c *sm.Config) *uint8 { return &c.Priority }),
		smSetting("sm-info sm-key set", "Set the key by which subnet managers recognise each other",
			hex64("key", "The SM_Key; 0 accepts any", true), func(c *sm.Config) *uint64 { return &c.Key }),
		{
			mode: smMode, syntax: "m-key set <key> [protection <level>] [lease <seconds>]", params: params{mkey, protection, lease},
			help: "Set the M_Key of every port",
			do: setting(func(c *call, config *chassis.Config) {
				config.SM.MKey = mkey.of(c)
				config.SM.MKeyProtection = protection.or(c, config.SM.MKeyProtection)
				config.SM.MKeyLeaseSeconds = lease.or(c, config.SM.MKeyLeaseSeconds)
			}),
		},
		smSetting("sm-info algorithm set", "Choose how routes are computed",
			choice("algorithm", "The routing engine", routing.Engines...), func(c *sm.Config) *routing.Engine { return &c.Routing }),
		smSetting("sm-info sweep-interval set", "Set the time between light sweeps",
			number("seconds", "The interval", 1, sm.MaxSeconds), func(c *sm.Config) *int { return &c.SweepSeconds }),
		smSetting("sm-info lmc set", "Give each adapter port several LIDs, with different routes",
			number[uint8]("lmc", "2 to this power is their number", 0, sm.MaxLMC), func(c *sm.Config) *uint8 { return &c.LMC }),
		smSetting("sm-info subnet-prefix set", "Set the upper half of every GID",
			hex64("prefix", "The subnet prefix", false), func(c *sm.Config) *uint64 { return &c.SubnetPrefix }),
		smSetting("sm-info verbosity set", "Choose how much the subnet manager logs",
			choice("verbosity", "Warnings only, also sweeps and traps, or also nodes that come and go", sm.Quiet, sm.Normal, sm.Verbose),
			func(c *sm.Config) *sm.Verbosity { return &c.Verbosity }),
		{mode: smMode, also: []*mode{privilegedMode}, syntax: "sweep start", help: "Discover the subnet and send all its tables anew", drafting: forbidden, do: startSweep},
	}, performanceCommands())
}

// smSetting is the command that sets one field of the subnet manager's configuration.
func smSetting[T any](keywords, help string, value *param[T], field func(*sm.Config) *T) command {
	return command{
		mode: smMode, syntax: keywords + " <" + value.name + ">", params: params{value}, help: help,
		do: setting(func(c *call, config *chassis.Config) { *field(&config.SM) = value.of(c) }),
	}
}

func hex64(name, help string, secret bool) *param[uint64] {
	return &param[uint64]{name: name, help: help + " (up to 16 hex digits)", secret: secret, parse: func(_ *chassis.Chassis, word string) (uint64, error) {
		if secret && word == hidden {
			return hiddenKey, nil
		}
		value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(word), "0x"), 16, 64)
		if err != nil {
			return 0, errors.New("expected up to 16 hex digits")
		}
		return value, nil
	}}
}

func runningSM(sw *chassis.Chassis) (*sm.Manager, error) {
	switch {
	case sw.SM() != nil:
		return sw.SM(), nil
	case !sw.Config().SM.Enabled:
		return nil, errors.New("the subnet manager is disabled; start it with sm-info mode set enable, under config and sm")
	default:
		return nil, errors.New("the subnet manager is not running: it has no switch chip to work through, or the lab was started without one")
	}
}

func masterSM(sw *chassis.Chassis) (*sm.Manager, error) {
	manager, err := runningSM(sw)
	if err == nil && manager.Status().State != mad.SMMaster {
		return nil, fmt.Errorf("the subnet manager is %v, not master; sm-list show tells which one is", manager.Status().State)
	}
	return manager, err
}

func showSMInfo(c *call, sw *chassis.Chassis) error {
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
	c.linef("subnet manager info is:")
	list := c.table()
	list.field("  name", sw.Config().Name)
	list.field("  port guid", guid)
	list.field("  topology", topology)
	list.field("  algorithm", algorithm)
	list.field("  sm key", fmt.Sprintf("0x%016x", config.Key))
	list.field("  priority", decimal(config.Priority))
	list.field("  sweep interval", decimal(config.SweepSeconds))
	list.field("  verbosity", string(config.Verbosity))
	list.field("  state", state)
	list.field("  mode", either(config.Enabled, "enable", "disable"))
	list.field("  lmc", decimal(config.LMC))
	list.field("  subnet prefix", fmt.Sprintf("0x%016x", config.SubnetPrefix))
	list.field("  bad ports mode", string(config.BadPorts))
	list.field("  pm mode", either(config.Performance.Enabled, "enable", "disable"))
	list.field("  m key", either(config.MKey == 0, "none",
		fmt.Sprintf("set, protection %d, lease %d", config.MKeyProtection, config.MKeyLeaseSeconds)))
	if status.NotATree != "" && config.Routing == routing.FatTree {
		list.field("  not a fat tree", status.NotATree)
	}
	if status.Trouble != "" {
		list.field("  last sweep", status.Trouble)
	}
	return nil
}

func showSMList(c *call, sw *chassis.Chassis) error {
	manager, err := runningSM(sw)
	if err != nil {
		return err
	}
	list := c.table("Port GUID", "LID", "Priority", "State", "Node", "Remark")
	for index, peer := range manager.Managers() {
		list.row(peer.GUID.String(), decimal(peer.LID), decimal(peer.Priority), peer.State.String(), peer.Name,
			either(index == 0, "this one", either(peer.Foreign, "other SM key, ignored", "")))
	}
	return nil
}

func showSMStatistics(c *call, sw *chassis.Chassis) error {
	manager, err := runningSM(sw)
	if err != nil {
		return err
	}
	status, list := manager.Status(), c.table()
	list.field("heavy sweeps", decimal(status.HeavySweeps))
	list.field("light sweeps", decimal(status.LightSweeps))
	list.field("traps received", decimal(status.Traps))
	list.field("table blocks sent", decimal(status.BlocksSent))
	list.field("MADs sent", decimal(status.MADsSent))
	list.field("MADs sent again", decimal(status.MADsRepeated))
	return nil
}

func startSweep(c *call, sw *chassis.Chassis) error {
	manager, err := masterSM(sw)
	if err == nil {
		c.record()
		manager.Sweep()
		c.linef("Sweep started.")
	}
	return err
}

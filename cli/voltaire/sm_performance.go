package voltaire

import (
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim"
)

// pollCheck is how often a command looks whether its poll has ended.
const pollCheck = 10 * time.Millisecond

func performanceCommands() []cli.Command {
	names := sm.ErrorCounterNames()
	counter := cli.Choice("counter", "An error counter", names...)
	threshold := cli.Number[uint16]("count", "How far it may grow; 0 is no limit", 0, math.MaxUint16)
	inSM, privileged := []*cli.Mode{smMode}, []*cli.Mode{privilegedMode}
	return []cli.Command{
		setting(smMode, "sm-info pm-mode set", "Start or stop the regular polls of error counters",
			cli.Toggle("mode", "Whether the performance manager polls", "enable", "disable"), func(s *settings) *bool { return &s.SM.Performance.Enabled }),
		setting(smMode, "pm interval set", "Set the time between polls",
			cli.Number("seconds", "The interval", 1, sm.MaxSeconds), func(s *settings) *int { return &s.SM.Performance.PollSeconds }),
		{
			Mode: smMode, Syntax: "pm threshold set <counter> <count>", Params: cli.Params{counter, threshold}, Help: "Set when a counter raises an event",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				config.SM.Performance.Thresholds[slices.Index(names, counter.Of(c))] = threshold.Of(c)
			}),
		},
		{Mode: topMode, Also: inSM, Syntax: "pm show", Help: "Show the performance manager's settings and thresholds", Show: showPM},
		{Mode: topMode, Also: inSM, Syntax: "pm errors show", Help: "List the error counters that were not 0 at the last poll", Do: with(masterSM, showPortErrors)},
		{Mode: smMode, Also: privileged, Syntax: "pm poll", Help: "Read the counters now and list the errors", Task: pollWith((*sm.Manager).Poll), Acts: true},
		{
			Mode: smMode, Also: privileged, Syntax: "pm errors clear", Help: "Reset the error counters of every port in the subnet",
			Task: pollWith((*sm.Manager).ClearCounters), Acts: true,
		},
		setting(smMode, "sm-info bad-ports-mode set", "Choose what is done about bad ports",
			cli.Choice("mode", "List them, keep no list, or also disable those that babble", sm.BadPortsList, sm.BadPortsOff, sm.BadPortsIsolate),
			func(s *settings) *sm.BadPortsMode { return &s.SM.BadPorts }),
		{Mode: topMode, Also: inSM, Syntax: "bad-ports show", Help: "List the bad ports", Do: with(runningSM, showBadPorts)},
		{
			Mode: smMode, Also: privileged, Syntax: "bad-ports clear",
			Help: "Empty the list, enable the ports that it disabled, and sweep", Drafting: cli.Forbidden, Do: with(runningSM, clearBadPorts),
		},
	}
}

func showPM(c *cli.Call, sw *chassis.Chassis) {
	config, list := sw.Config().SM.Performance, c.Table()
	list.Field("pm mode", enabledWord(config.Enabled))
	list.Field("poll interval", decimal(config.PollSeconds))
	c.Linef("")
	thresholds := c.Table("Counter", "Threshold", "Stops at")
	for counter := range sm.ErrorCounters {
		thresholds.Row(counter.String(), decimal(config.Thresholds[counter]), decimal(counter.Max()))
	}
}

func showPortErrors(c *cli.Call, manager *sm.Manager) {
	poll := manager.Performance()
	if poll.Polls == 0 {
		c.Linef("The counters have not been read yet; pm poll reads them now.")
		return
	}
	c.Linef("Read %s %v ago; %s did not answer.", text.Count(poll.Ports, "port"), poll.Age.Round(time.Second), text.Count(poll.SilentNodes, "node"))
	list := c.Table("Counter", "Value", "Growth", "Alarm", "Port")
	for _, e := range manager.PortErrors() {
		list.Row(e.Counter.String(), decimal(e.Value), decimal(e.Growth), either(e.Alarm, "yes", "no"), e.Name)
	}
	list.OrElse("No errors.")
}

func pollWith(start func(*sm.Manager)) cli.TaskBody {
	return func(c *cli.Call, task *sim.Task, sw *chassis.Chassis) error {
		manager, err := masterSM(sw)
		if err != nil {
			return err
		}
		c.Record()
		start(manager)
		for sw.SM() == manager && manager.Polling() {
			task.Sleep(pollCheck)
		}
		return with(masterSM, showPortErrors)(c, sw)
	}
}

func showBadPorts(c *cli.Call, manager *sm.Manager) {
	list := c.Table("Port", "Reason", "State", "Age", "Detail")
	for _, port := range manager.BadPorts() {
		list.Row(port.Name, string(port.Reason), either(port.Disabled, "disabled", either(port.Current, "current", "past")),
			port.Age.Round(time.Second).String(), port.Detail)
	}
	list.OrElse(either(c.Chassis().Config().SM.BadPorts == sm.BadPortsOff, "No list is kept; sm-info bad-ports-mode set enable starts one.", "No bad ports."))
}

func clearBadPorts(c *cli.Call, manager *sm.Manager) {
	c.Record()
	manager.ClearBadPorts()
}

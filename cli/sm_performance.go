package cli

import (
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim"
)

// pollCheck is how often a command looks whether its poll has ended.
const pollCheck = 10 * time.Millisecond

func performanceCommands() []command {
	names := sm.ErrorCounterNames()
	counter := choice("counter", "An error counter", names...)
	threshold := number[uint16]("count", "How far it may grow; 0 is no limit", 0, math.MaxUint16)
	inSM, privileged := []*mode{smMode}, []*mode{privilegedMode}
	return []command{
		smSetting("sm-info pm-mode set", "Start or stop the regular polls of error counters",
			toggle("mode", "Whether the performance manager polls", "enable", "disable"), func(c *sm.Config) *bool { return &c.Performance.Enabled }),
		smSetting("pm interval set", "Set the time between polls",
			number("seconds", "The interval", 1, sm.MaxSeconds), func(c *sm.Config) *int { return &c.Performance.PollSeconds }),
		{
			mode: smMode, syntax: "pm threshold set <counter> <count>", params: params{counter, threshold}, help: "Set when a counter raises an event",
			do: setting(func(c *call, config *chassis.Config) {
				config.SM.Performance.Thresholds[slices.Index(names, counter.of(c))] = threshold.of(c)
			}),
		},
		{mode: topMode, also: inSM, syntax: "pm show", help: "Show the performance manager's settings and thresholds", do: showPM},
		{mode: topMode, also: inSM, syntax: "pm errors show", help: "List the error counters that were not 0 at the last poll", do: showPortErrors},
		{mode: smMode, also: privileged, syntax: "pm poll", help: "Read the counters now and list the errors", task: pollWith((*sm.Manager).Poll), acts: true},
		{
			mode: smMode, also: privileged, syntax: "pm errors clear", help: "Reset the error counters of every port in the subnet",
			task: pollWith((*sm.Manager).ClearCounters), acts: true,
		},
		smSetting("sm-info bad-ports-mode set", "Choose what is done about bad ports",
			choice("mode", "List them, keep no list, or also disable those that babble", sm.BadPortsList, sm.BadPortsOff, sm.BadPortsIsolate),
			func(c *sm.Config) *sm.BadPortsMode { return &c.BadPorts }),
		{mode: topMode, also: inSM, syntax: "bad-ports show", help: "List the bad ports", do: showBadPorts},
		{mode: smMode, also: privileged, syntax: "bad-ports clear", help: "Empty the list, enable the ports that it disabled, and sweep", drafting: forbidden, do: clearBadPorts},
	}
}

func showPM(c *call, sw *chassis.Chassis) error {
	config, list := sw.Config().SM.Performance, c.table()
	list.field("pm mode", either(config.Enabled, "enable", "disable"))
	list.field("poll interval", decimal(config.PollSeconds))
	c.linef("")
	thresholds := c.table("Counter", "Threshold", "Stops at")
	for counter := range sm.ErrorCounters {
		thresholds.row(counter.String(), decimal(config.Thresholds[counter]), decimal(counter.Max()))
	}
	return nil
}

func showPortErrors(c *call, sw *chassis.Chassis) error {
	manager, err := masterSM(sw)
	if err != nil {
		return err
	}
	poll := manager.Performance()
	if poll.Polls == 0 {
		c.linef("The counters have not been read yet; pm poll reads them now.")
		return nil
	}
	c.linef("Read %s %v ago; %s did not answer.", text.Count(poll.Ports, "port"), poll.Age.Round(time.Second), text.Count(poll.SilentNodes, "node"))
	list := c.table("Counter", "Value", "Growth", "Alarm", "Port")
	for _, e := range manager.PortErrors() {
		list.row(e.Counter.String(), decimal(e.Value), decimal(e.Growth), either(e.Alarm, "yes", "no"), e.Name)
	}
	list.orElse("No errors.")
	return nil
}

func pollWith(start func(*sm.Manager)) taskBody {
	return func(c *call, task *sim.Task, sw *chassis.Chassis) error {
		manager, err := masterSM(sw)
		if err != nil {
			return err
		}
		c.record()
		start(manager)
		for sw.SM() == manager && manager.Polling() {
			task.Sleep(pollCheck)
		}
		return showPortErrors(c, sw)
	}
}

func showBadPorts(c *call, sw *chassis.Chassis) error {
	manager, err := runningSM(sw)
	if err != nil {
		return err
	}
	list := c.table("Port", "Reason", "State", "Age", "Detail")
	for _, port := range manager.BadPorts() {
		list.row(port.Name, string(port.Reason), either(port.Disabled, "disabled", either(port.Current, "current", "past")),
			port.Age.Round(time.Second).String(), port.Detail)
	}
	list.orElse(either(sw.Config().SM.BadPorts == sm.BadPortsOff, "No list is kept; sm-info bad-ports-mode set enable starts one.", "No bad ports."))
	return nil
}

func clearBadPorts(c *call, sw *chassis.Chassis) error {
	manager, err := runningSM(sw)
	if err == nil {
		c.record()
		manager.ClearBadPorts()
	}
	return err
}

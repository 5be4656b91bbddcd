package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/chassis"
)

var ntpMode = &mode{label: "config-ntp", parent: configMode}

func timeParam(name, help, layout string) *param[time.Time] {
	return &param[time.Time]{name: name, help: help, parse: func(_ *chassis.Chassis, word string) (time.Time, error) {
		moment, err := time.Parse(layout, word)
		if err != nil {
			return moment, errors.New("expected a " + name + " such as " + layout)
		}
		return moment, nil
	}}
}

var offsetParam = &param[int64]{name: "seconds", help: "Negative for a clock that is behind", parse: func(_ *chassis.Chassis, word string) (int64, error) {
	seconds, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		return 0, errors.New("expected a whole number of seconds")
	}
	return seconds, nil
}}

func clockCommands() []command {
	date, hour := timeParam("date", "Year, month and day, as 2008-01-24", time.DateOnly), timeParam("time", "The time in UTC, as 09:00:00", time.TimeOnly)
	server, enabled := ipParam("address", "The NTP server's address"), toggle("mode", "Whether NTP sets the clock", "enable", "disable")
	return []command{
		{mode: configMode, syntax: "ntp", help: "Configure the clock and NTP", basis: known, enters: ntpMode},
		{mode: ntpMode, also: []*mode{topMode}, syntax: "clock show", help: "Show the switch's clock", basis: known, do: func(c *call, sw *chassis.Chassis) error {
			c.linef("%s", sw.Date().Format(time.UnixDate))
			return nil
		}},
		{
			mode: privilegedMode, also: []*mode{ntpMode}, syntax: "clock set <date> <time>", params: params{date, hour}, help: "Set the switch's clock", basis: assumed,
			do: func(c *call, sw *chassis.Chassis) error {
				return c.configure(func(config *chassis.Config) error {
					if sw.NTPObstacle() == nil {
						return errors.New("NTP keeps the clock; disable it first with: ntp mode set disable")
					}
					h, m, s := hour.of(c).Clock()
					config.Clock.OffsetSeconds = date.of(c).Unix() + int64(3600*h+60*m+s) - sw.Clock().Date().Unix()
					return nil
				})
			},
		},
		{
			mode: ntpMode, syntax: "clock offset set <seconds>", params: params{offsetParam}, added: true, help: "Set how far the clock is ahead of true time",
			do: setting(func(c *call, config *chassis.Config) { config.Clock.OffsetSeconds = offsetParam.of(c) }),
		},
		{mode: ntpMode, syntax: "ntp show", help: "Show NTP's settings and state", basis: known, do: showNTP},
		{
			mode: ntpMode, syntax: "ntp server set <address>", params: params{server}, help: "Set the NTP server",
			do: setting(func(c *call, config *chassis.Config) { config.Clock.NTPServer = server.of(c) }),
		},
		{
			mode: ntpMode, syntax: "ntp mode set <mode>", params: params{enabled}, help: "Start or stop NTP",
			do: setting(func(c *call, config *chassis.Config) { config.Clock.NTP = enabled.of(c) }),
		},
	}
}

func showNTP(c *call, sw *chassis.Chassis) error {
	config, list := sw.Config(), c.table()
	state := either(config.Clock.OffsetSeconds == 0, "synchronized", "synchronizing")
	if obstacle := sw.NTPObstacle(); obstacle != nil {
		state = fmt.Sprintf("not synchronized (%v)", obstacle)
	}
	list.field("mode", either(config.Clock.NTP, "enable", "disable"))
	list.field("server", orNone(config.Clock.NTPServer))
	list.field("state", state)
	return nil
}

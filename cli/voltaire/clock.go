package voltaire

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var ntpMode = submode("config-ntp", configMode)

func timeParam(name, help, layout string) *cli.Param[time.Time] {
	return &cli.Param[time.Time]{Name: name, Help: help, Parse: func(_ *chassis.Chassis, word string) (time.Time, error) {
		moment, err := time.Parse(layout, word)
		if err != nil {
			return moment, errors.New("expected a " + name + " such as " + layout)
		}
		return moment, nil
	}}
}

var offsetParam = &cli.Param[int64]{Name: "seconds", Help: "Negative for a clock that is behind", Parse: func(_ *chassis.Chassis, word string) (int64, error) {
	seconds, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		return 0, errors.New("expected a whole number of seconds")
	}
	return seconds, nil
}}

func clockCommands() []cli.Command {
	date, hour := timeParam("date", "Year, month and day, as 2008-01-24", time.DateOnly), timeParam("time", "The time in UTC, as 09:00:00", time.TimeOnly)
	server, enabled := cli.AddressParam("address", "The NTP server's address"), cli.Toggle("mode", "Whether NTP sets the clock", "enable", "disable")
	return []cli.Command{
		{Mode: configMode, Syntax: "ntp", Help: "Configure the clock and NTP", Basis: cli.Known, Enters: ntpMode},
		{Mode: ntpMode, Also: []*cli.Mode{topMode}, Syntax: "clock show", Help: "Show the switch's clock", Basis: cli.Known, Do: func(c *cli.Call, sw *chassis.Chassis) error {
			c.Linef("%s", sw.Date().Format(time.UnixDate))
			return nil
		}},
		{
			Mode: privilegedMode, Also: []*cli.Mode{ntpMode}, Syntax: "clock set <date> <time>", Params: cli.Params{date, hour}, Help: "Set the switch's clock", Basis: cli.Assumed,
			Do: func(c *cli.Call, sw *chassis.Chassis) error {
				return c.Configure(func(config *chassis.Config) error {
					if sw.NTPObstacle() == nil {
						return errors.New("NTP keeps the clock; disable it first with: ntp mode set disable")
					}
					h, m, s := hour.Of(c).Clock()
					config.Clock.OffsetSeconds = date.Of(c).Unix() + int64(3600*h+60*m+s) - sw.Clock().Date().Unix()
					return nil
				})
			},
		},
		{
			Mode: ntpMode, Syntax: "clock offset set <seconds>", Params: cli.Params{offsetParam}, Help: "Set how far the clock is ahead of true time",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Clock.OffsetSeconds = offsetParam.Of(c) }),
		},
		{Mode: ntpMode, Syntax: "ntp show", Help: "Show NTP's settings and state", Basis: cli.Known, Do: showNTP},
		{
			Mode: ntpMode, Syntax: "ntp server set <address>", Params: cli.Params{server}, Help: "Set the NTP server",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Clock.NTPServer = server.Of(c) }),
		},
		{
			Mode: ntpMode, Syntax: "ntp mode set <mode>", Params: cli.Params{enabled}, Help: "Start or stop NTP",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Clock.NTP = enabled.Of(c) }),
		},
	}
}

func showNTP(c *cli.Call, sw *chassis.Chassis) error {
	config, list := sw.Config(), c.Table()
	state := either(config.Clock.OffsetSeconds == 0, "synchronized", "synchronizing")
	if obstacle := sw.NTPObstacle(); obstacle != nil {
		state = fmt.Sprintf("not synchronized (%v)", obstacle)
	}
	list.Field("mode", either(config.Clock.NTP, "enable", "disable"))
	list.Field("server", orNone(config.Clock.NTPServer))
	list.Field("state", state)
	return nil
}

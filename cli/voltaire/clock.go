package voltaire

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var ntpMode = submode("config-ntp", configMode)

func timeParam(name, help, layout string) *cli.Param[time.Time] {
	return cli.Parsed(name, help, "a "+name+" such as "+layout, func(word string) (time.Time, bool) {
		moment, err := time.Parse(layout, word)
		return moment, err == nil
	})
}

var offsetParam = cli.Parsed("seconds", "Negative for a clock that is behind", "a whole number of seconds", func(word string) (int64, bool) {
	seconds, err := strconv.ParseInt(word, 10, 64)
	return seconds, err == nil
})

func clockCommands() []cli.Command {
	date, hour := timeParam("date", "Year, month and day, as 2008-01-24", time.DateOnly), timeParam("time", "The time in UTC, as 09:00:00", time.TimeOnly)
	server, enabled := cli.AddressParam("address", "The NTP server's address"), cli.Toggle("mode", "Whether NTP sets the clock", "enable", "disable")
	return []cli.Command{
		{Mode: configMode, Syntax: "ntp", Help: "Configure the clock and NTP", Basis: cli.Known, Enters: ntpMode},
		{Mode: ntpMode, Also: []*cli.Mode{topMode}, Syntax: "clock show", Help: "Show the switch's clock", Basis: cli.Known, Show: func(c *cli.Call, sw *chassis.Chassis) {
			c.Linef("%s", sw.Date().Format(time.UnixDate))
		}},
		{
			Mode: privilegedMode, Also: []*cli.Mode{ntpMode}, Syntax: "clock set <date> <time>", Params: cli.Params{date, hour}, Help: "Set the switch's clock", Basis: cli.Assumed,
			Do: func(c *cli.Call, sw *chassis.Chassis) error {
				if sw.NTPObstacle() == nil {
					return errors.New("NTP keeps the clock; disable it first with: ntp mode set disable")
				}
				h, m, s := hour.Of(c).Clock()
				offset := date.Of(c).Unix() + int64(3600*h+60*m+s) - sw.Clock().Date().Unix()
				return c.Set(func(config *chassis.Config) { config.Clock.OffsetSeconds = offset })
			},
		},
		setting(ntpMode, "clock offset set", "Set how far the clock is ahead of true time",
			offsetParam, func(s *settings) *int64 { return &s.Clock.OffsetSeconds }),
		{Mode: ntpMode, Syntax: "ntp show", Help: "Show NTP's settings and state", Basis: cli.Known, Show: showNTP},
		setting(ntpMode, "ntp server set", "Set the NTP server", server, func(s *settings) *netip.Addr { return &s.Clock.NTPServer }),
		setting(ntpMode, "ntp mode set", "Start or stop NTP", enabled, func(s *settings) *bool { return &s.Clock.NTP }),
	}
}

func showNTP(c *cli.Call, sw *chassis.Chassis) {
	config, list := sw.Config(), c.Table()
	state := either(config.Clock.OffsetSeconds == 0, "synchronized", "synchronizing")
	if obstacle := sw.NTPObstacle(); obstacle != nil {
		state = fmt.Sprintf("not synchronized (%v)", obstacle)
	}
	list.Field("mode", enabledWord(config.Clock.NTP))
	list.Field("server", orNone(config.Clock.NTPServer))
	list.Field("state", state)
}

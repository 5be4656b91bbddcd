package chassis

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// ntpExchangeTime is how long the NTP client takes to step the clock (assumed).
	ntpExchangeTime = 4 * time.Second
	// maxClockOffsetSeconds is a century.
	maxClockOffsetSeconds = 100 * 365 * 24 * 3600
)

// ClockConfig sets the switch's own clock, which keeps UTC.
type ClockConfig struct {
	// OffsetSeconds is how far the clock is ahead of the lab's.
	OffsetSeconds int64      `json:"offset_seconds"`
	NTP           bool       `json:"ntp"`
	NTPServer     netip.Addr `json:"ntp_server"`
}

func (c ClockConfig) validate() error {
	var tooFar error
	if c.OffsetSeconds < -maxClockOffsetSeconds || c.OffsetSeconds > maxClockOffsetSeconds {
		tooFar = errors.New("the clock must be within 100 years of the lab's time")
	}
	return cmp.Or(tooFar, checkOptionalHost("the NTP server", c.NTPServer))
}

// Date reads the switch's own clock.
func (c *Chassis) Date() time.Time {
	return c.clock.Date().Add(time.Duration(c.config.Clock.OffsetSeconds) * time.Second).UTC()
}

// NTPObstacle says why NTP cannot keep the clock right, or returns nil. Any server in reach tells the lab's time.
func (c *Chassis) NTPObstacle() error {
	settings := c.config.Clock
	switch {
	case !settings.NTP:
		return errors.New("NTP is disabled")
	case !settings.NTPServer.IsValid():
		return errors.New("no NTP server is set")
	}
	return c.CheckRoute(settings.NTPServer)
}

func (c *Chassis) startNTP() {
	exchange := c.clock.NewTimer(c.stepClock)
	c.ntpExchange = exchange
	review := func() {
		if c.master == nil || c.config.Clock.OffsetSeconds == 0 || c.NTPObstacle() != nil {
			exchange.Stop()
		} else if !exchange.Pending() {
			exchange.Start(sim.Work, ntpExchangeTime)
		}
	}
	c.Configured.Watch(func(Config) { review() })
	c.MasterChanged.Watch(func(bool) { review() })
	// The management port's link comes and goes with an event.
	c.Happened.Watch(func(e event.Event) {
		// Not at a setting that could not be saved, or a full disk would be tried for ever.
		if e.Kind != event.Config {
			review()
		}
	})
}

func (c *Chassis) stepClock() {
	before := c.config.Clock
	err := c.Configure(func(config *Config) error {
		config.Clock.OffsetSeconds = 0
		return nil
	})
	if err != nil {
		c.Record(event.Warning, event.Config, c.name, "NTP cannot set the clock: "+err.Error())
		return
	}
	c.Record(event.Info, event.Config, c.name, fmt.Sprintf("NTP server %s stepped the clock by %+d s", before.NTPServer, -before.OffsetSeconds))
}

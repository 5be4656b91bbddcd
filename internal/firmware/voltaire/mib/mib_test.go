package mib

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestLastChangeFollowsDormantToUp(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	sw := room.AllChassis()[0]
	agent := snmp.Attach(nil, sw, nil, New)
	runSM := func(enabled bool) {
		if err := sw.Configure(func(config *chassis.Config) error { config.SM.Enabled = enabled; return nil }); err != nil {
			t.Fatal(err)
		}
		room.Settle()
	}
	runSM(false)
	room.Must(room.Power("h1", lab.PowerCycle))
	room.Clock.RunFor(time.Hour)
	dormantUntil := sw.Uptime()
	runSM(true)
	ticks, _ := agent.Get(ifEntry.With(9, slotSpan+1))[0].Value.(uint32)
	if changed := time.Duration(ticks) * 10 * time.Millisecond; changed < dormantUntil {
		t.Errorf("ifLastChange is %v, and the port came up after %v", changed, dormantUntil)
	}
}

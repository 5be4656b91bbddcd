package lab_test

import (
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestEveryModelComesUpHealthy(t *testing.T) {
	for _, want := range []struct {
		preset  string
		hosts   int
		link    string
		managed bool
	}{
		{"isr9288", 288, "4X SDR", true}, {"isr9288-ddr", 288, "4X DDR", true},
		{"isr9096", 96, "4X SDR", true}, {"isr9096-ddr", 96, "4X DDR", true},
		{"isr9024", 24, "4X SDR", false}, {"isr9024-m", 24, "4X SDR", true},
		{"isr9024-12x", 8, "4X SDR", false}, {"isr9024-12x-m", 8, "4X SDR", true},
		{"isr9024s", 24, "4X SDR", false}, {"isr9024s-m", 24, "4X SDR", true},
		{"isr9024d", 24, "4X DDR", false}, {"isr9024d-m", 24, "4X DDR", true},
		{"c7000-ddr", 24, "4X DDR", true}, {"c7000-qdr", 32, "4X QDR", true},
	} {
		t.Run(want.preset, func(t *testing.T) {
			room := labtest.Preset(t, want.preset, lab.Options{})
			wantRouted(t, room, want.hosts)
			c, port := room.AllChassis()[0], room.Target("h1/1").Port
			if link := port.Width().String() + " " + port.Speed().String(); link != want.link {
				t.Errorf("h1 runs at %s, want %s", link, want.link)
			}
			if managed := c.Master() != nil; managed != want.managed {
				t.Errorf("managed is %v", managed)
			}
			if alarms := c.Alarms(); len(alarms) > 0 || !c.Power().Redundant {
				t.Errorf("alarms %v, power %+v", alarms, c.Power())
			}
		})
	}
}

package web

import (
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sensors"
)

// An hour of virtual time is kept, so that an advance of the clock draws a curve and not a jump.
const (
	sampleInterval = 10 * time.Second
	samplesKept    = 360
)

// trend is the recent readings of one chassis.
type trend struct {
	Times  []time.Time `json:"times"`
	Charts [2]chart    `json:"charts"`
}

type chart struct {
	Title  string   `json:"title"`
	Unit   string   `json:"unit"`
	Series []series `json:"series"`
}

type series struct {
	Name string `json:"name"`
	// Values has one entry for each time; nil where there was no reading.
	Values []*float64 `json:"values"`
}

// watch starts to sample a chassis, once. Those that nobody looks at cost nothing.
func (p *panel) watch(c *chassis.Chassis) *trend {
	if p.trends[c] == nil {
		t := &trend{Charts: [2]chart{{Title: "Temperature of the room and of the hottest part of each kind", Unit: "°C"}, {Title: "Power", Unit: "W"}}}
		var timer *sim.Timer
		timer = c.Clock().NewTimer(func() {
			t.sample(c)
			timer.Start(sim.Background, sampleInterval)
		})
		timer.Start(sim.Background, sampleInterval)
		t.sample(c)
		p.trends[c] = t
	}
	return p.trends[c]
}

// trend returns a copy.
func (p *panel) trend(c *chassis.Chassis) trend {
	copied := *p.watch(c)
	copied.Times = slices.Clone(copied.Times)
	for index := range copied.Charts {
		lines := slices.Clone(copied.Charts[index].Series)
		for line := range lines {
			lines[line].Values = slices.Clone(lines[line].Values)
		}
		copied.Charts[index].Series = lines
	}
	return copied
}

func (t *trend) sample(c *chassis.Chassis) {
	dropped := max(len(t.Times)+1-samplesKept, 0)
	t.Times = append(t.Times[dropped:], c.Clock().Date())
	for index := range t.Charts {
		for line := range t.Charts[index].Series {
			values := &t.Charts[index].Series[line].Values
			*values = append((*values)[dropped:], nil)
		}
	}
	heat, power, count := &t.Charts[0], &t.Charts[1], len(t.Times)
	for _, sensor := range c.Sensors() {
		if sensor.Name == c.Name()+"/inlet" {
			heat.raise("room", sensor.Value, count)
		}
	}
	for _, slot := range c.Slots() {
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.Celsius && sensor.State != sensors.Failed {
				heat.raise(string(slot.Spec().Kind), sensor.Value, count)
			}
		}
	}
	supply := c.Power()
	power.raise("load", math.Round(supply.LoadWatts), count)
	if supply.Supplies > 0 {
		power.raise("PSUs can give", supply.CapacityWatts, count)
	}
}

// raise makes the newest of a series's count values at least value.
func (c *chart) raise(name string, value float64, count int) {
	index := slices.IndexFunc(c.Series, func(s series) bool { return s.Name == name })
	if index < 0 {
		index, c.Series = len(c.Series), append(c.Series, series{name, make([]*float64, count)})
	}
	if newest := &c.Series[index].Values[count-1]; *newest == nil || **newest < value {
		*newest = &value
	}
}

package web

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

// Readings move fastest just after something has happened, so the time between
// samples grows while nothing happens, and a month of virtual time costs little.
const (
	minInterval     = 10 * time.Second
	maxInterval     = 30 * time.Minute
	idlePerInterval = 8
	shownSpan       = time.Hour
	// maxSampled is how many chassis are sampled while nobody looks at them.
	maxSampled = 40
)

// quantity is one of the charts.
type quantity int

const (
	heat quantity = iota
	airflow
	power
	quantities
)

var headings = [quantities]struct{ title, unit string }{
	heat: {"The room, and the hottest part of each kind", "°C"}, airflow: {"The slowest fan of each kind of part", "RPM"}, power: {"Power", "W"},
}

const roomSeries = "room"

type sample struct {
	at     time.Time
	values [quantities]map[string]float64
}

// trend is the samples of one chassis's last hour, and the one before it.
type trend struct{ samples []sample }

// trends is what the page draws.
type trends struct {
	Times  []time.Time `json:"times"`
	Charts []chart     `json:"charts"`
	Marks  []happening `json:"marks"`
}

type chart struct {
	Title  string   `json:"title"`
	Unit   string   `json:"unit"`
	Series []series `json:"series"`
	Limits []limit  `json:"limits,omitempty"`
}

type series struct {
	Name string `json:"name"`
	// Values has one entry for each time; nil where there was no reading.
	Values []*float64 `json:"values"`
}

type limit struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// keepTrends samples from now on. Its timer follows from the journal alone, and so is the same in a replay.
func (p *Panel) keepTrends() {
	all, clock := p.Lab.AllChassis(), p.Lab.Clock
	sampled := all[:min(len(all), maxSampled)]
	for _, c := range all {
		p.trends[c] = &trend{}
	}
	var timer *sim.Timer
	lastChange, atFullRate := clock.Now(), true
	timer = clock.NewObserverTimer(func() {
		for _, c := range sampled {
			p.trends[c].add(measure(c, clock.Date()))
		}
		interval := min(max(clock.Now().Sub(lastChange)/idlePerInterval, minInterval), maxInterval)
		atFullRate = interval == minInterval
		timer.Start(sim.Background, interval)
	})
	timer.Start(sim.Background, time.Second)
	p.Lab.Journal.Added.Watch(func(e event.Event) {
		if e.Kind != event.Action && e.Kind != event.AlarmRaised && e.Kind != event.AlarmCleared && e.Kind != event.Power {
			return
		}
		lastChange = clock.Now()
		if atFullRate {
			return
		}
		atFullRate = true
		for _, c := range sampled {
			p.trends[c].hold(clock.Date())
		}
		timer.Start(sim.Background, time.Second)
	})
}

func (t *trend) add(s sample) {
	t.samples = append(t.samples, s)
	for len(t.samples) > 1 && s.at.Sub(t.samples[1].at) >= shownSpan {
		t.samples = t.samples[1:]
	}
}

// hold repeats the last sample, so that a step after a calm is not drawn as a slope.
func (t *trend) hold(now time.Time) {
	if len(t.samples) > 0 {
		t.add(sample{now, t.samples[len(t.samples)-1].values})
	}
}

func measure(c *chassis.Chassis, now time.Time) sample {
	s := sample{now, [quantities]map[string]float64{{}, {}, {}}}
	keep := func(q quantity, name string, value float64, pick func(a, b float64) float64) {
		if other, has := s.values[q][name]; has {
			value = pick(value, other)
		}
		s.values[q][name] = value
	}
	for _, sensor := range c.Sensors() {
		if sensor.Name == c.Name()+"/inlet" {
			s.values[heat][roomSeries] = sensor.Value
			break
		}
	}
	for _, slot := range c.Slots() {
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.Celsius && sensor.State != sensors.Failed {
				keep(heat, string(slot.Spec().Kind), sensor.Value, math.Max)
			} else if sensor.Unit == sensors.RPM {
				keep(airflow, slot.Part().Model.Model, math.Round(sensor.Value), math.Min)
			}
		}
	}
	supply := c.Power()
	s.values[power]["load"] = math.Round(supply.LoadWatts)
	if supply.Supplies > 0 {
		s.values[power]["PSUs can give"] = supply.CapacityWatts
	}
	return s
}

// lastHour draws up to the present. During an exercise it has only the room's thermometer.
func (p *Panel) lastHour(c *chassis.Chassis, concealed bool) trends {
	kept, now := p.trends[c], measure(c, p.Lab.Clock.Date())
	if count := len(kept.samples); count == 0 || now.at.Sub(kept.samples[count-1].at) >= minInterval {
		kept.add(now)
	}
	samples, drawn := append(slices.Clone(kept.samples), now), trends{}
	for _, s := range samples {
		drawn.Times = append(drawn.Times, s.at)
	}
	drawn.Marks = p.happenings(c, now.at.Add(-shownSpan), concealed)
	if concealed {
		drawn.Charts = []chart{{Title: "The room", Unit: headings[heat].unit, Series: []series{seriesOf(samples, heat, roomSeries)}}}
		return drawn
	}
	for q := range quantities {
		one := chart{Title: headings[q].title, Unit: headings[q].unit}
		for _, name := range seriesNames(samples, q) {
			one.Series = append(one.Series, seriesOf(samples, q, name))
		}
		if q == heat {
			one.Limits = heatLimits(c)
		}
		if one.Series != nil {
			drawn.Charts = append(drawn.Charts, one)
		}
	}
	return drawn
}

func seriesNames(samples []sample, q quantity) []string {
	known := map[string]float64{}
	for _, s := range samples {
		maps.Copy(known, s.values[q])
	}
	return slices.Sorted(maps.Keys(known))
}

func seriesOf(samples []sample, q quantity, name string) series {
	line := series{name, make([]*float64, len(samples))}
	for index, s := range samples {
		if value, has := s.values[q][name]; has {
			line.Values[index] = &value
		}
	}
	return line
}

// heatLimits are the lowest that any of the chassis's parts has.
func heatLimits(c *chassis.Chassis) (lowest []limit) {
	for _, slot := range c.Slots() {
		if slot.Part() == nil || slot.Part().Model.Heat == nil {
			continue
		}
		rated := slot.Part().Model.Heat
		own := []limit{{"warning", rated.WarningCelsius}, {"alarm", rated.AlarmCelsius}, {"shutdown", rated.ShutdownCelsius}}
		for index, other := range lowest {
			own[index].Value = min(own[index].Value, other.Value)
		}
		lowest = own
	}
	return lowest
}

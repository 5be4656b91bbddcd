package web

import (
	"math"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/state"
)

const (
	// Charts are stored in whole thousandths, and noValue stands where a sample lacks a series.
	thousandths = 1000
	noValue     = math.MinInt32
	// maxStored bounds the samples and the series of a chart that is loaded.
	maxStored = 4096
)

// Persist holds the charts' last hour, so that a rewind or a resume does not wipe them.
func (p *Panel) Persist(a *state.Archive) {
	state.Row(a, "trends", p.Lab.AllChassis(), func(c **chassis.Chassis) { p.trends[*c].persist(a) })
}

func (t *trend) persist(a *state.Archive) {
	var times []int64
	for _, s := range t.samples {
		times = append(times, s.at.UnixMilli())
	}
	state.Ints(a, "times", &times)
	if a.Loading() {
		a.Require(len(times) <= maxStored, "a chart is too long")
		t.samples = nil
		for _, at := range times {
			t.samples = append(t.samples, sample{time.UnixMilli(at).UTC(), [quantities]map[string]float64{{}, {}, {}}})
		}
	}
	for q, name := range [quantities]string{heat: "heat", airflow: "airflow", power: "power"} {
		series := seriesNames(t.samples, quantity(q))
		state.List(a, name, &series, maxStored, func(name *string) { t.persistSeries(a, quantity(q), name) })
	}
}

func (t *trend) persistSeries(a *state.Archive, q quantity, name *string) {
	state.String(a, "name", name)
	var values []int64
	for _, s := range t.samples {
		stored := int64(noValue)
		if value, has := s.values[q][*name]; has {
			stored = int64(math.Round(value * thousandths))
		}
		values = append(values, stored)
	}
	state.Ints(a, "values", &values)
	if !a.Loading() {
		return
	}
	for index, value := range values[:min(len(values), len(t.samples))] {
		if value != noValue {
			t.samples[index].values[q][*name] = float64(value) / thousandths
		}
	}
}

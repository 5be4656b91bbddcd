package api

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

var _ = raw(http.MethodGet, "/metrics", "The lab's true state, for Prometheus", "text/plain", serveMetrics)

func serveMetrics(s *Server, w http.ResponseWriter, r *http.Request) {
	var taken snapshot
	if err := taken.take(s); err != nil {
		Refuse(w, err)
		return
	}
	promhttp.HandlerFor(prometheus.GathererFunc(taken.gather), promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// snapshot is the truth, whatever the agents would answer and whoever has reset their counters.
type snapshot struct {
	status  LabStatus
	elapsed time.Duration
	slots   []slotSample
	sensors []chassis.Sensor
	ports   []*portSample
}

type slotSample struct {
	name      string
	condition chassis.Condition
}

type portSample struct {
	name   string
	state  mad.PortState
	gbps   float64
	totals [mad.CounterCount]uint64
}

// hostsAtOnce is how many hosts are read in one visit to the model.
const hostsAtOnce = 2048

// take visits one chassis or some hosts at a time, so that a large lab is not held up.
func (t *snapshot) take(s *Server) error {
	var all []*chassis.Chassis
	var hosts []*lab.Host
	err := s.Loop.Do(func() {
		t.status, t.elapsed, all, hosts = s.status(), time.Duration(s.Lab.Clock.Now()), s.Lab.AllChassis(), slices.Clone(s.Lab.Hosts())
	})
	for some := range slices.Chunk(hosts, hostsAtOnce) {
		err = cmp.Or(err, s.Loop.Do(func() { t.addHosts(some) }))
	}
	for index := 0; err == nil && index < len(all); index++ {
		err = s.Loop.Do(func() { t.addChassis(all[index]) })
	}
	return err
}

func (t *snapshot) addHosts(hosts []*lab.Host) {
	for _, host := range hosts {
		if host.Adapter() == nil {
			continue
		}
		for port := range host.Chip().Node().Ports {
			t.addPort(lab.Socket{Host: host, Label: int(port.Number())}.Name(), port)
		}
	}
}

func (t *snapshot) addChassis(c *chassis.Chassis) {
	t.sensors = append(t.sensors, c.Sensors()...)
	for item := range c.Items {
		if item.Kind == chassis.PartItem {
			t.slots = append(t.slots, slotSample{item.Name, item.Slot.Condition()})
		} else if item.Port != nil {
			t.addPort(item.Name, item.Port)
		}
	}
}

func (t *snapshot) addPort(name string, port *fabric.Port) {
	sample := portSample{name: name, state: port.State(), totals: port.Totals()}
	if port.Peer() != nil {
		sample.gbps = port.Speed().Gbps(port.Width())
	}

	t.ports = append(t.ports, &sample)
}

// family is a metric and its samples.
type family struct{ dto.MetricFamily }

func (f *family) add(value float64, labels ...*dto.LabelPair) {
	sample := &dto.Metric{Label: labels}
	if f.GetType() == dto.MetricType_COUNTER {
		sample.Counter = &dto.Counter{Value: &value}
	} else {
		sample.Gauge = &dto.Gauge{Value: &value}
	}
	f.Metric = append(f.Metric, sample)
}

func label(name, value string) *dto.LabelPair { return &dto.LabelPair{Name: &name, Value: &value} }

// gather turns the snapshot into metrics. A registry would check and sort them, which takes most of the time in a large lab.
func (t *snapshot) gather() ([]*dto.MetricFamily, error) {
	var all []*dto.MetricFamily
	metric := func(name, help string) *family {
		f := &family{dto.MetricFamily{Name: new("isrsim_" + name), Help: &help, Type: dto.MetricType_GAUGE.Enum()}}
		if strings.HasSuffix(name, "_total") {
			f.Type = dto.MetricType_COUNTER.Enum()
		}
		all = append(all, &f.MetricFamily)
		return f
	}
	metric("virtual_seconds_total", "Virtual time since the lab was switched on.").add(t.elapsed.Seconds())
	metric("settled", "1 if no boot, link training or sweep is under way.").add(oneIf(t.status.Settled))
	metric("hosts", "Hosts in the lab.").add(float64(t.status.Hosts))
	metric("active_hosts", "Hosts with a port in the Active state.").add(float64(t.status.ActiveHosts))
	alarms := metric("alarms", "Standing alarms.")
	for _, c := range t.status.Chassis {
		alarms.add(float64(c.Alarms), label("chassis", c.Name))
	}
	running := metric("part_running", "1 if the slot's part runs; condition says why not.")
	for _, slot := range t.slots {
		running.add(oneIf(slot.condition == chassis.Condition(boards.Running)), label("condition", string(slot.condition)), label("part", slot.name))
	}
	readings := map[sensors.Unit]*family{
		sensors.Celsius: metric("temperature_celsius", "Temperatures."),
		sensors.RPM:     metric("fan_rpm", "Fan speeds."),
		sensors.Watts:   metric("power_watts", "Power drawn or delivered."),
	}
	for _, sensor := range t.sensors {
		if reading := readings[sensor.Unit]; reading != nil {
			reading.add(sensor.Value, label("sensor", sensor.Name))
		}
	}
	state := metric("port_state", "1 Down, 2 Init, 3 Armed, 4 Active.")
	rate := metric("port_rate_bits_per_second", "The link's nominal rate; 0 without a link.")
	counted := metric("port_counter_total", "Counts since power-on, which never saturate; those at 0 are left out. Data is in 4-byte words.")
	var counters [mad.CounterCount]*dto.LabelPair
	for counter := range mad.CounterCount {
		counters[counter] = label("counter", counter.String())
	}
	for _, port := range t.ports {
		name := label("port", port.name)
		state.add(float64(port.state), name)
		rate.add(port.gbps*1e9, name)
		for counter, total := range port.totals {
			if total > 0 {
				counted.add(float64(total), counters[counter], name)
			}
		}
	}
	slices.SortFunc(all, func(a, b *dto.MetricFamily) int { return strings.Compare(a.GetName(), b.GetName()) })
	return slices.DeleteFunc(all, func(f *dto.MetricFamily) bool { return len(f.Metric) == 0 }), nil
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

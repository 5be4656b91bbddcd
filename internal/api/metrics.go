package api

import (
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/sensors"
)

var _ = raw(http.MethodGet, "/metrics", "The lab's true state, for Prometheus", "text/plain", serveMetrics)

func serveMetrics(s *Server, w http.ResponseWriter, r *http.Request) {
	var taken snapshot
	if err := taken.take(s); err != nil {
		Refuse(w, err)
		return
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(&taken)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// snapshot is the truth, whatever the agents would answer and whoever has reset their counters.
type snapshot struct {
	status  LabStatus
	elapsed time.Duration
	slots   []slotSample
	sensors []chassis.Sensor
	ports   []portSample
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

// take visits one chassis at a time, so that a large lab is not held up.
func (t *snapshot) take(s *Server) error {
	var all []*chassis.Chassis
	err := s.Loop.Do(func() {
		t.status, t.elapsed, all = s.status(), time.Duration(s.Lab.Clock.Now()), s.Lab.AllChassis()
		for _, host := range s.Lab.Hosts() {
			if host.Adapter() == nil {
				continue
			}
			for port := range host.Chip().Node().Ports {
				t.addPort(lab.Socket{Host: host, Label: int(port.Number())}.Name(), port)
			}
		}
	})
	for index := 0; err == nil && index < len(all); index++ {
		err = s.Loop.Do(func() { t.addChassis(all[index]) })
	}
	return err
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
	sample := portSample{name: name, state: port.State()}
	if port.Peer() != nil {
		sample.gbps = port.Speed().Gbps(port.Width())
	}
	for counter := range mad.CounterCount {
		sample.totals[counter] = port.Total(counter)
	}
	t.ports = append(t.ports, sample)
}

// Describe sends nothing, which makes this an unchecked collector.
func (*snapshot) Describe(chan<- *prometheus.Desc) {}

// Collect turns the snapshot into metrics.
func (t *snapshot) Collect(out chan<- prometheus.Metric) {
	family := func(name, help string, labels ...string) func(float64, ...string) {
		description, kind := prometheus.NewDesc("isrsim_"+name, help, labels, nil), prometheus.GaugeValue
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		return func(value float64, values ...string) {
			out <- prometheus.MustNewConstMetric(description, kind, value, values...)
		}
	}
	family("virtual_seconds_total", "Virtual time since the lab was switched on.")(t.elapsed.Seconds())
	family("settled", "1 if no boot, link training or sweep is under way.")(oneIf(t.status.Settled))
	family("hosts", "Hosts in the lab.")(float64(t.status.Hosts))
	family("active_hosts", "Hosts with a port in the Active state.")(float64(t.status.ActiveHosts))
	alarms := family("alarms", "Standing alarms.", "chassis")
	for _, c := range t.status.Chassis {
		alarms(float64(c.Alarms), c.Name)
	}
	running := family("part_running", "1 if the slot's part runs; condition says why not.", "part", "condition")
	for _, slot := range t.slots {
		running(oneIf(slot.condition == chassis.Condition(boards.Running)), slot.name, string(slot.condition))
	}
	readings := map[sensors.Unit]func(float64, ...string){
		sensors.Celsius: family("temperature_celsius", "Temperatures.", "sensor"),
		sensors.RPM:     family("fan_rpm", "Fan speeds.", "sensor"),
		sensors.Watts:   family("power_watts", "Power drawn or delivered.", "sensor"),
	}
	for _, sensor := range t.sensors {
		if add := readings[sensor.Unit]; add != nil {
			add(sensor.Value, sensor.Name)
		}
	}
	state := family("port_state", "1 Down, 2 Init, 3 Armed, 4 Active.", "port")
	rate := family("port_rate_bits_per_second", "The link's nominal rate; 0 without a link.", "port")
	counted := family("port_counter_total", "Counts since power-on, which never saturate; those at 0 are left out. Data is in 4-byte words.", "port", "counter")
	for _, port := range t.ports {
		state(float64(port.state), port.name)
		rate(port.gbps*1e9, port.name)
		for counter, total := range port.totals {
			if total > 0 {
				counted(float64(total), port.name, mad.Counter(counter).String())
			}
		}
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

package api

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

var _ = raw(http.MethodGet, "/metrics", "The lab's true state, for Prometheus", "text/plain", func(s *Server, w http.ResponseWriter, r *http.Request) {
	gzhttp.GzipHandler(http.HandlerFunc(s.serveMetrics))(w, r)
})

// hostsAtOnce is how many hosts are read in one visit to the model.
const hostsAtOnce = 2048

// serveMetrics visits one chassis or some hosts at a time, so that a large lab is not held up.
func (s *Server) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	m := newMetrics()
	var all []*chassis.Chassis
	var hosts []*lab.Host
	err := s.Loop.Do(func() {
		m.addLab(s.Lab)
		all, hosts = s.Lab.AllChassis(), slices.Clone(s.Lab.Hosts())
	})
	for some := range slices.Chunk(hosts, hostsAtOnce) {
		err = cmp.Or(err, s.Loop.Do(func() { m.addHosts(some) }))
	}
	for _, c := range all {
		err = cmp.Or(err, s.Loop.Do(func() { m.addChassis(c) }))
	}
	if err != nil {
		Refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	for _, family := range m.all {
		family.writeTo(w)
	}
}

// metrics is the truth, whatever the agents would answer and whoever has reset their counters.
type metrics struct {
	all                                   []*family
	alarms, running, state, rate, counted *family
	readings                              map[sensors.Unit]*family
	counterLabels                         [mad.CounterCount]string
}

func newMetrics() *metrics {
	m := &metrics{}
	m.alarms = m.family("alarms", "Standing alarms.")
	m.running = m.family("part_running", "1 if the slot's part runs; condition says why not.")
	m.readings = map[sensors.Unit]*family{
		sensors.Celsius: m.family("temperature_celsius", "Temperatures."),
		sensors.RPM:     m.family("fan_rpm", "Fan speeds."),
		sensors.Watts:   m.family("power_watts", "Power drawn or delivered."),
	}
	m.state = m.family("port_state", "1 Down, 2 Init, 3 Armed, 4 Active.")
	m.rate = m.family("port_rate_bits_per_second", "The link's nominal rate; 0 without a link.")
	m.counted = m.family("port_counter_total", "Counts since power-on, which never saturate; those at 0 are left out. Data is in 4-byte words.")
	for counter := range mad.CounterCount {
		m.counterLabels[counter] = label("counter", counter.String())
	}
	return m
}

func (m *metrics) family(name, help string) *family {
	added := &family{name: "isrsim_" + name, help: help}
	m.all = append(m.all, added)
	return added
}

func (m *metrics) addLab(l *lab.Lab) {
	m.family("virtual_seconds_total", "Virtual time since the lab was switched on.").add(time.Duration(l.Clock.Now()).Seconds())
	m.family("settled", "1 if no boot, link training or sweep is under way.").add(oneIf(l.Clock.Settled()))
	m.family("hosts", "Hosts in the lab.").add(float64(len(l.Hosts())))
	m.family("active_hosts", "Hosts with a port in the Active state.").add(float64(l.ActiveHosts()))
}

func (m *metrics) addHosts(hosts []*lab.Host) {
	for _, host := range hosts {
		if host.Adapter() == nil {
			continue
		}
		for port := range host.Chip().Node().Ports {
			m.addPort(lab.Socket{Host: host, Label: int(port.Number())}.Name(), port)
		}
	}
}

func (m *metrics) addChassis(c *chassis.Chassis) {
	m.alarms.add(float64(len(c.Alarms())), label("chassis", c.Name()))
	for _, sensor := range c.Sensors() {
		if reading := m.readings[sensor.Unit]; reading != nil {
			reading.add(sensor.Value, label("sensor", sensor.Name))
		}
	}
	for item := range c.Items {
		if item.Kind == chassis.PartItem {
			condition := item.Slot.Condition()
			m.running.add(oneIf(condition == chassis.Condition(boards.Running)), label("condition", string(condition)), label("part", item.Name))
		} else if item.Port != nil {
			m.addPort(item.Name, item.Port)
		}
	}
}

func (m *metrics) addPort(name string, port *fabric.Port) {
	named, gbps := label("port", name), 0.0
	if port.Peer() != nil {
		gbps = port.Speed().Gbps(port.Width())
	}
	m.state.add(float64(port.State()), named)
	m.rate.add(gbps*1e9, named)
	for counter, total := range port.Totals() {
		if total > 0 {
			m.counted.add(float64(total), m.counterLabels[counter], named)
		}
	}
}

// family is a metric with its samples, in Prometheus's text format.
// The client library makes several objects of each sample, which takes most of the time in a large lab.
type family struct {
	name, help string
	samples    bytes.Buffer
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string { return name + `="` + labelEscapes.Replace(value) + `"` }

func (f *family) add(value float64, labels ...string) {
	line := append(f.samples.AvailableBuffer(), f.name...)
	separator := byte('{')
	for _, label := range labels {
		line = append(append(line, separator), label...)
		separator = ','
	}
	if len(labels) > 0 {
		line = append(line, '}')
	}
	line = strconv.AppendFloat(append(line, ' '), value, 'g', -1, 64)
	f.samples.Write(append(line, '\n'))
}

func (f *family) writeTo(w io.Writer) {
	kind := "gauge"
	if strings.HasSuffix(f.name, "_total") {
		kind = "counter"
	}
	if f.samples.Len() > 0 {
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, kind)
		_, _ = f.samples.WriteTo(w) // a reader that has gone cannot be told
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

package observe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Reader reads a lab as a tool on one host could, and keeps track of what that tool does read. It outlasts rewinds.
type Reader struct {
	host      string
	portNames map[portKey]string
	patterns  map[string]*regexp.Regexp
	// used has the sources that programs have read. For a card that has been asked anything, it has one without What.
	used map[Source]bool
	// sentBefore is what the hosts had sent when Follow was called.
	sentBefore map[string]hostport.Tally
	// logged is what the subnet managers that run as programs have been sent since then, by host.
	logged map[string]map[string]string
}

// NewReader is given the healthy lab, and the tool's host.
func NewReader(l *lab.Lab, host *lab.Host) *Reader {
	return &Reader{host: host.Name, portNames: portNames(l), patterns: map[string]*regexp.Regexp{}, used: map[Source]bool{}}
}

// visit is one reading of a lab.
type visit struct {
	*Reader
	server *api.Server
	wanted func(Source) bool
	view   View
}

func (r *Reader) Read(server *api.Server, wanted func(Source) bool) View {
	v := visit{r, server, wanted, View{}}
	v.addMADs()
	for _, host := range server.Lab.Hosts() {
		v.addHost(host)
	}
	for _, c := range server.Lab.AllChassis() {
		// Like a receiver, the bus takes wiring that only its own tool has.
		if bus := (Source{Interface: chassis.I2C, At: c.Name()}); r.used[bus] {
			v.add(bus, func() sheet { return readBus(c) })
		}
		if c.Managed() {
			v.addCard(c)
			v.addSent(c)
		}
	}
	return v.view
}

func (v visit) add(source Source, read func() sheet) {
	if v.wanted(source) {
		v.view[source] = read()
	}
}

func (v visit) addMADs() {
	l := v.server.Lab
	nodes := sync.OnceValue(func() []found { return discover(l, l.HostNamed(v.host)) })
	v.add(SubnetMADs, func() sheet { return v.readSubnet(l, nodes()) })
	v.add(PerformanceMADs, func() sheet { return v.readPerformance(nodes()) })
	for _, register := range healthRegisters {
		v.add(Source{Interface: MAD, What: register.name}, func() sheet { return v.readRegister(register, nodes()) })
	}
}

func (v visit) addHost(host *lab.Host) {
	if host.Name == v.host || v.used[Source{Interface: Sysfs, At: host.Name, What: adapterState}] {
		for _, part := range []string{adapterState, adapterCounters} {
			v.add(Source{Interface: Sysfs, At: host.Name, What: part}, func() sheet { return v.readAdapter(host, part) })
		}
	}
	if RunsSM(host) {
		v.add(Source{Interface: SMLog, At: host.Name}, func() sheet {
			return values{firmware.Log, firmware.State, "", maps.Clone(v.logged[host.Name])}
		})
	}
}

func (v visit) addCard(c *chassis.Chassis) {
	health := firmware.Of(c).Health
	offer := func(source Source, serving bool, read func() sheet) {
		source.At = c.Name()
		if !serving || !c.Reachable() {
			read = func() sheet { return nil }
		}
		v.add(source, read)
	}
	for _, report := range health.Reports {
		offer(Source{Interface: chassis.CLI, What: report.Command}, true, func() sheet {
			lines, _ := v.server.Terminals[c].CLI().Peek(report.Command)
			return rows{report.Subject, c.Name(), lines, v.compiled(report.Restless, health.Restless)}
		})
	}
	hasSNMP := c.Config().SNMP.Enabled
	for _, object := range health.Objects {
		offer(Source{Interface: chassis.SNMP, What: object.Name, OID: object.OID.String()}, hasSNMP, func() sheet {
			column := values{OIDSurface, object.Kind, c.Name() + " " + object.Name, map[string]string{}}
			for instance, value := range v.server.Agents[c].Peek(object.OID) {
				column.byName[instance.String()] = value
			}
			return column
		})
	}
	if health.Page != "" {
		offer(Source{Interface: chassis.HTTPS, What: health.Page}, true, func() sheet {
			return rows{firmware.Parts, c.Name(), health.ReadPage(c), v.compiled()}
		})
	}
}

// addSent adds what a card has sent to the tool. That a card is out of reach is no sign here, since a receiver asks nothing.
func (v visit) addSent(c *chassis.Chassis) {
	if !c.Reachable() {
		return
	}
	config := c.Config()
	if config.SNMP.Enabled && sendsTrapsToTool(config) {
		v.add(Source{Interface: Traps, At: c.Name()}, func() sheet {
			traps := values{firmware.Traps, firmware.Count, c.Name() + " ", map[string]string{}}
			for name, count := range v.server.Agents[c].Raised() {
				traps.byName[name] = strconv.Itoa(count)
			}
			return traps
		})
	}
	if sendsLogToTool(config, event.Critical) {
		v.add(Source{Interface: Syslog, At: c.Name()}, func() sheet {
			log := rows{firmware.Log, c.Name(), nil, v.compiled(firmware.Of(c).Health.Restless)}
			for _, e := range c.Log().After(0) {
				if e.Severity.AtLeast(event.Warning) && sendsLogToTool(config, e.Severity) {
					log.lines = append(log.lines, string(e.Severity)+"  "+e.Source+"  "+e.Text)
				}
			}
			return log
		})
	}
}

// Only a receiver on loopback can be the tool. One elsewhere is the site's own, as in a twin.

func sendsTrapsToTool(config chassis.Config) bool {
	return slices.ContainsFunc(config.SNMP.Traps, func(to chassis.TrapReceiver) bool { return to.Address.Addr().IsLoopback() })
}

func sendsLogToTool(config chassis.Config, severity event.Severity) bool {
	return slices.ContainsFunc(config.Syslog.Receivers, func(to chassis.SyslogReceiver) bool {
		return to.Address.Addr().IsLoopback() && severity.AtLeast(to.Severity)
	})
}

// readBus is what the chips on a chassis's I²C service bus show.
func readBus(c *chassis.Chassis) sheet {
	if !c.Live() || c.CheckBus() != nil {
		return nil
	}
	read := values{firmware.Sensors, firmware.State, "", map[string]string{}}
	for _, sensor := range c.Sensors() {
		read.byName[sensor.Name] = string(sensor.State)
	}
	for _, slot := range c.Slots() {
		if part := slot.Connected(); part != nil {
			read.byName[slot.Name()] = fmt.Sprintf("present, checksum right: %t", !part.EEPROMCorrupt)
		}
	}
	return read
}

// compiled returns an expression that matches any of some patterns, or nothing.
func (r *Reader) compiled(patterns ...string) *regexp.Regexp {
	pattern := strings.Join(append(slices.DeleteFunc(patterns, func(p string) bool { return p == "" }), `^$`), "|")
	if r.patterns[pattern] == nil {
		r.patterns[pattern] = regexp.MustCompile(pattern)
	}
	return r.patterns[pattern]
}

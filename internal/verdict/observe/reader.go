package observe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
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
}

// NewReader is given the healthy lab, and the tool's host.
func NewReader(l *lab.Lab, host *lab.Host) *Reader {
	return &Reader{host: host.Name, portNames: portNames(l), patterns: map[string]*regexp.Regexp{}, used: map[Source]bool{}}
}

// Read returns the sources that wanted picks.
func (r *Reader) Read(server *api.Server, wanted func(Source) bool) View {
	l, view := server.Lab, View{}
	add := func(source Source, read func() sheet) {
		if wanted(source) {
			view[source] = read()
		}
	}
	host, err := l.Host(r.host)
	wantsRegister := slices.ContainsFunc(healthRegisters, func(register healthRegister) bool { return wanted(Source{Interface: MAD, What: register.name}) })
	if err == nil && (wanted(SubnetMADs) || wanted(PerformanceMADs) || wantsRegister) {
		nodes := discover(l, host)
		add(SubnetMADs, func() sheet { return r.readSubnet(l, nodes) })
		add(PerformanceMADs, func() sheet { return r.readPerformance(nodes) })
		for _, register := range healthRegisters {
			add(Source{Interface: MAD, What: register.name}, func() sheet { return r.readRegister(register, nodes) })
		}
	}
	for _, host := range l.Hosts() {
		if host.Name == r.host || r.used[Source{Interface: Sysfs, At: host.Name, What: adapterState}] {
			for _, part := range []string{adapterState, adapterCounters} {
				add(Source{Interface: Sysfs, At: host.Name, What: part}, func() sheet { return r.readAdapter(host, part) })
			}
		}
	}
	for c := range server.Terminals {
		r.readCard(server, c, add)
		r.readSent(server, c, add)
	}
	return view
}

// readCard gives add each source of a management card, with the means to read it.
func (r *Reader) readCard(server *api.Server, c *chassis.Chassis, add func(Source, func() sheet)) {
	health, config, agent := firmware.Of(c).Health, c.Config(), server.Agents[c]
	offer := func(source Source, serving bool, read func() sheet) {
		source.At = c.Name()
		if !serving || !c.Reachable() {
			read = func() sheet { return nil }
		}
		add(source, read)
	}
	for _, report := range health.Reports {
		offer(Source{Interface: chassis.CLI, What: report.Command}, true, func() sheet {
			lines, _ := server.Terminals[c].CLI().Peek(report.Command)
			return rows{report.Subject, c.Name(), lines, r.compiled(report.Restless, health.Restless)}
		})
	}
	for _, object := range health.Objects {
		offer(Source{Interface: chassis.SNMP, What: object.Name, OID: object.OID.String()}, config.SNMP.Enabled, func() sheet {
			column := values{OIDSurface, object.Kind, c.Name() + " " + object.Name, map[string]string{}}
			for instance, value := range agent.Peek(object.OID) {
				column.byName[instance.String()] = value
			}
			return column
		})
	}
	if health.Page != "" {
		offer(Source{Interface: chassis.HTTPS, What: health.Page}, true, func() sheet {
			return rows{firmware.Parts, c.Name(), health.ReadPage(c), r.compiled()}
		})
	}
}

// compiled returns an expression that matches any of some patterns, or nothing.
func (r *Reader) compiled(patterns ...string) *regexp.Regexp {
	pattern := strings.Join(append(slices.DeleteFunc(patterns, func(p string) bool { return p == "" }), `^$`), "|")
	if r.patterns[pattern] == nil {
		r.patterns[pattern] = regexp.MustCompile(pattern)
	}
	return r.patterns[pattern]
}

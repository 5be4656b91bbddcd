package observe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var madSources = map[mad.Class]Source{mad.ClassSubnet: SubnetMADs, mad.ClassPerformance: PerformanceMADs}

// Follow begins to note what programs read of a lab. It is called again for the lab that a rewind has made.
func (r *Reader) Follow(l *lab.Lab) {
	r.sentBefore = map[string]hostport.Tally{}
	for _, name := range r.hostsInUse() {
		if host, err := l.Host(name); err == nil {
			r.sentBefore[name] = l.Programs.Tally(host)
		}
	}
	for _, c := range l.AllChassis() {
		if c.Managed() {
			c.Queried.Watch(func(query chassis.Query) { r.noteQuery(c, query) })
		}
	}
}

func (r *Reader) noteQuery(c *chassis.Chassis, query chassis.Query) {
	health, source := firmware.Of(c).Health, Source{Interface: query.Interface, At: c.Name()}
	r.used[source] = true
	switch query.Interface {
	case chassis.CLI:
		for _, report := range health.Reports {
			if strings.HasPrefix(report.Command+" ", query.What+" ") {
				r.used[Source{chassis.CLI, c.Name(), report.Command, ""}] = true
			}
		}
		for _, class := range health.Utilities[query.What] {
			r.used[madSources[class]] = true
		}
	case chassis.SNMP:
		// A request names an instance, or the subtree that a walk is to cover.
		for _, object := range health.Objects {
			oid := object.OID.String()
			if strings.HasPrefix(query.What, oid+".") || strings.HasPrefix(oid+".", query.What+".") {
				r.used[Source{chassis.SNMP, c.Name(), object.Name, oid}] = true
			}
		}
	case chassis.HTTPS:
		r.used[Source{chassis.HTTPS, c.Name(), health.Page, ""}] = true
	}
}

// Collect notes what the programs on hosts have read since Follow, and returns all that has been read so far.
// readers has the hosts on which they have looked at the adapter, and whether through the files of /sys.
func (r *Reader) Collect(l *lab.Lab, readers map[string]bool) Uses {
	for name, files := range readers {
		// A subnet manager that the setup has started reads everything, and is not on trial.
		if host, err := l.Host(name); err == nil && (name == r.host || !RunsSM(host)) {
			r.used[Source{Interface: Sysfs, At: name, What: adapterState}] = true
			if files {
				r.used[Source{Interface: Sysfs, At: name, What: adapterCounters}] = true
			}
		}
	}
	for _, name := range r.hostsInUse() {
		host, err := l.Host(name)
		if err != nil {
			continue
		}
		sent := l.Programs.Tally(host).Since(r.sentBefore[name])
		for register := range sent.Registers {
			r.used[Source{Interface: MAD, What: register}] = true
		}
		for class, methods := range sent.ByClass {
			// A Set reads nothing, and the trial itself clears counters.
			if len(methods) > 1 || methods["Set"] == 0 {
				r.used[Source{Interface: MAD, What: strings.TrimSuffix(class, "-directed")}] = true
			}
		}
	}
	for _, c := range l.AllChassis() {
		if !c.Managed() {
			continue
		}
		if sendsTrapsToTool(c.Config()) {
			r.used[Source{Interface: Traps, At: c.Name()}] = true
		}
		if sendsLogToTool(c.Config(), event.Critical) {
			r.used[Source{Interface: Syslog, At: c.Name()}] = true
		}
	}
	return maps.Clone(r.used)
}

func (r *Reader) hostsInUse() []string {
	hosts := []string{r.host}
	for source := range r.used {
		if source.What == adapterState && source.At != r.host {
			hosts = append(hosts, source.At)
		}
	}
	return hosts
}

// Uses is the sources that a tool has read.
type Uses map[Source]bool

// Covers reports whether some sign of a source could be within the tool's reach.
func (u Uses) Covers(source Source) bool {
	return u[source] || source == SubnetMADs && u[SAMADs]
}

// Reaches reports whether a sign is in a source that the tool has read. The SA has what the subnet manager has seen of ports and of itself.
func (u Uses) Reaches(sign Sign) bool {
	if sign.Source == SubnetMADs && !u[SubnetMADs] {
		return u[SAMADs] && (sign.Surface == firmware.Ports || sign.Surface == firmware.SM)
	}
	return u.Covers(sign.Source)
}

// Asks reports whether the tool has read anything of a chassis's management card, or with "" of any.
func (u Uses) Asks(name string) bool {
	for source := range u {
		if source.Interface != MAD && source.Interface != Sysfs && (name == "" || source.At == name) {
			return true
		}
	}
	return false
}

// List returns the sources in order. One without What stands only where nothing more is known.
func (u Uses) List() []Source {
	sorted := slices.SortedFunc(maps.Keys(u), func(a, b Source) int { return cmp.Compare(a.String(), b.String()) })
	list := []Source{}
	for index, source := range sorted {
		if next := index + 1; source.What != "" || next == len(sorted) || !strings.HasPrefix(sorted[next].String(), source.String()+" ") {
			list = append(list, source)
		}
	}
	return list
}

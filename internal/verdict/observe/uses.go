package observe

import (
	"cmp"
	"fmt"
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
	r.sentBefore, r.logged = map[string]hostport.Tally{}, map[string]map[string]string{}
	for _, host := range r.hostsInUse(l) {
		r.sentBefore[host.Name] = l.Programs.Tally(host)
	}
	for _, c := range l.AllChassis() {
		c.Queried.Watch(func(query chassis.Query) { r.noteQuery(c, query) })
	}
	l.Programs.Passing.Watch(r.noteDelivery)
}

// noteDelivery stands for the log of a subnet manager that runs as a program. The file itself
// would not do: the program writes it some time later by the wall clock, and no rewind takes it back.
func (r *Reader) noteDelivery(passage hostport.Passage) {
	var what string
	switch packet := passage.Delivered; {
	case packet == nil:
		return
	case packet.MAD.Class().Subnet() && packet.MAD.Method() == mad.MethodTrap:
		what = fmt.Sprintf("trap %d from LID %d", mad.Notice(mad.SMP(packet.MAD).Data()).Trap(), packet.SLID)
	case packet.MAD.Class() == mad.ClassSA && packet.MAD.Method() == mad.MethodSet && packet.MAD.Attribute() == mad.AttrMCMemberRecord:
		what = fmt.Sprintf("multicast join from LID %d", packet.SLID)
	default:
		return
	}
	host := passage.Channel.Host().Name
	if r.logged[host] == nil {
		r.logged[host] = map[string]string{}
	}
	r.logged[host][what] = "received"
}

func (r *Reader) noteQuery(c *chassis.Chassis, query chassis.Query) {
	r.used[Source{Interface: query.Interface, At: c.Name()}] = true
	if !c.Managed() {
		return
	}
	health := firmware.Of(c).Health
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
		if host := l.HostNamed(name); host != nil && (name == r.host || !RunsSM(host)) {
			r.used[Source{Interface: Sysfs, At: name, What: adapterState}] = true
			if files {
				r.used[Source{Interface: Sysfs, At: name, What: adapterCounters}] = true
			}
		}
	}
	for _, host := range r.hostsInUse(l) {
		sent := l.Programs.Tally(host).Since(r.sentBefore[host.Name])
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
		if c.Managed() && sendsTrapsToTool(c.Config()) {
			r.used[Source{Interface: Traps, At: c.Name()}] = true
		}
		if c.Managed() && sendsLogToTool(c.Config(), event.Critical) {
			r.used[Source{Interface: Syslog, At: c.Name()}] = true
		}
	}
	return maps.Clone(r.used)
}

func (r *Reader) hostsInUse(l *lab.Lab) []*lab.Host {
	hosts := []*lab.Host{l.HostNamed(r.host)}
	for source := range r.used {
		if host := l.HostNamed(source.At); source.What == adapterState && host != nil && host != hosts[0] {
			hosts = append(hosts, host)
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
	return u[sign.Source]
}

// AsksCard reports whether the tool has read anything of a management card.
func (u Uses) AsksCard() bool {
	for source := range u {
		if source.Interface != MAD && source.Interface != Sysfs && source.Interface != chassis.I2C {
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

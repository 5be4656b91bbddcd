package labfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// warn notes what is allowed but unlikely to be meant. Line 0 is the whole file.
func (r *reader) warn(line int, format string, args ...any) {
	where := r.path
	if line != 0 {
		where = fmt.Sprintf("%s:%d", r.path, line)
	}
	r.spec.Warnings = append(r.spec.Warnings, where+": "+fmt.Sprintf(format, args...))
}

func (r *reader) warnOfIdleSM() {
	if reason := r.spec.IdleSMHost(); reason != "" {
		first := r.spec.Hosts[0]
		r.warn(first.Line, "with no managed chassis the SM runs on the first host, and %s %s; until that changes, the subnet needs another SM", first.Name, reason)
	}
}

func (r *reader) warnOfTooFewLIDs() {
	if hosts := len(r.spec.Hosts); hosts<<r.spec.LMC > int(mad.LastUnicastLID) {
		r.warn(0, "with LMC %d, %d hosts need more than the %d LIDs of a subnet, so some will stay in Init; lower lmc", r.spec.LMC, hosts, mad.LastUnicastLID)
	}
}

// warnOfStrayHosts finds an entry that was meant to change a host of the base, and made a new one.
func (r *reader) warnOfStrayHosts() {
	if len(r.bareHosts) == 0 {
		return
	}
	cabled := map[string]bool{}
	for _, cable := range r.spec.Cables {
		for _, port := range []string{cable.From, cable.To} {
			owner, _, _ := strings.Cut(strings.ToLower(port), "/")
			cabled[owner] = true
		}
	}
	for _, index := range r.bareHosts {
		if host := r.spec.Hosts[index]; host.Bay == "" && !cabled[strings.ToLower(host.Name)] {
			r.warn(host.Line, "the base has no host %s, so this adds one, with no cable; mend the name, or give its adapter", host.Name)
			return
		}
	}
}

func (r *reader) warnOfSharedListeners() {
	type listener struct{ network, endpoint string }
	owners := map[listener]string{{"TCP", r.spec.Listen.Web}: "the panel"}
	shared := func(c lab.ChassisSpec, service string, l listener) bool {
		if l.endpoint == "" || strings.HasSuffix(l.endpoint, ":0") {
			return false
		}
		other := owners[l]
		owners[l] = c.Name + "'s " + service
		if other != "" {
			r.warn(c.Line, "%s and %s both ask for %s, and only one can listen there", other, owners[l], l.endpoint)
		}
		return other != ""
	}
	for _, c := range r.spec.Chassis {
		if shared(c, "ssh", listener{"TCP", c.Listen.SSH}) || shared(c, "telnet", listener{"TCP", c.Listen.Telnet}) || shared(c, "snmp", listener{"UDP", c.Listen.SNMP}) ||
			shared(c, "https", listener{"TCP", c.Listen.HTTPS}) {
			return
		}
	}
}

// warnOfNoCables notices a lab that was cut short after a release without the closing line had saved it.
// Only saving writes the room's temperature and every chassis's serial number.
func (r *reader) warnOfNoCables(f *file) {
	saved := f.Ambient != nil && len(f.Chassis) > 0 && f.Chassis[0].Value.Serial != ""
	if saved && len(r.spec.Cables) == 0 && !slices.ContainsFunc(r.spec.Hosts, func(host lab.HostSpec) bool { return host.Bay != "" }) {
		r.warn(f.Chassis[0].Line, "this saved lab has no cables; if it had any, the file was cut short")
	}
}

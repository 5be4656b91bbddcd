package exercises

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// What the judge and the players know of a lab comes from infiniband-diags and the CLIs, and from nothing that the grader uses.

// end is one end of a link, as iblinkinfo tells it.
type end struct {
	guid        uint64
	description string
	lid, port   string
}

func (e end) isHost() bool { return strings.Contains(e.description, "HCA") }
func (e end) host() string { return strings.Fields(e.description)[0] }
func (e end) name() string { return "lid:" + e.lid + "/" + e.port }

// link has a switch at its near end. Its far end is zero if nothing answers there.
type link struct {
	near, far end
	state     string
}

var linkLine = regexp.MustCompile(`(?m)^(0x\w+) "([^"]*)" +(\d+) +(\d+)\[ *\d*\] ==\((.*)\)==> +(?:(0x\w+) +(\d+) +(\d+))?(?:\[ *\d*\] )?"([^"]*)"`)

func number(text string) uint64 {
	value, _ := strconv.ParseUint(text, 0, 64) // an end that is not there has none
	return value
}

func (r room) tool(line string) string {
	r.t.Helper()
	testenv.Program(r.t, "cc")
	testenv.Program(r.t, strings.Fields(line)[0])
	output := r.try("exec -- " + line)
	return output.Stdout + output.Stderr
}

// links lists each link once.
func (r room) links() (all []link) {
	for _, m := range linkLine.FindAllStringSubmatch(r.tool("iblinkinfo -l -t 300"), -1) {
		l := link{end{number(m[1]), m[2], m[3], m[4]}, end{number(m[6]), m[9], m[7], m[8]}, m[5]}
		if !l.near.isHost() && (l.far.guid == 0 || l.far.isHost() || l.near.guid < l.far.guid) {
			all = append(all, l)
		}
	}
	return all
}

var errorLine = regexp.MustCompile(`(?m)GUID (0x\w+) port (\d+): (.*)$`)

// newErrors clears the counters, waits, and returns what has been counted at each link that has any.
func (r room) newErrors(links []link) map[link]string {
	r.tool("ibqueryerrors --switch -k -t 300")
	r.do("advance 2m", "wait")
	counted := map[link]string{}
	for _, m := range errorLine.FindAllStringSubmatch(r.tool("ibqueryerrors --switch -t 300"), -1) {
		for _, l := range links {
			if l.near.guid == number(m[1]) && l.near.port == m[2] || l.far.guid == number(m[1]) && l.far.port == m[2] {
				counted[l] += m[3]
			}
		}
	}
	return counted
}

func isNoisy(counted string) bool { return strings.Contains(counted, "SymbolErrorCounter") }

func flaps(counted string) bool {
	return regexp.MustCompile(`LinkDownedCounter == ([2-9]|\d\d)`).MatchString(counted)
}

func isEnclosure(c api.ChassisStatus) bool { return strings.HasPrefix(c.Model, "c7000") }

var (
	switchAlarm    = regexp.MustCompile(`(?m)(?:warning|critical) +(\S+) +(.*)$`)
	enclosureAlarm = regexp.MustCompile(`(?m)^(Blade|Power supply|Fan) (\d+) +(Degraded|Failed)`)
)

// alarms returns what the CLIs say is wrong, by the part that they name.
func (r room) alarms() map[string]string {
	all := map[string]string{}
	for _, c := range report[api.LabStatus](r, "status").Chassis {
		switch {
		case c.Login == nil:
		case isEnclosure(c):
			for _, m := range enclosureAlarm.FindAllStringSubmatch(r.do("cli "+c.Name+" 'show health'"), -1) {
				all[c.Name+"/"+map[string]string{"Blade": "blade", "Power supply": "psu", "Fan": "fan"}[m[1]]+m[2]] = m[3]
			}
		default:
			for _, m := range switchAlarm.FindAllStringSubmatch(r.do("cli "+c.Name+" 'alarms show'"), -1) {
				part, _, _ := strings.Cut(strings.TrimPrefix(m[1], c.Name+"/"), "/")
				all[c.Name+"/"+part] += m[2]
			}
		}
	}
	return all
}

package observe

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/firmware"
)

// The interfaces beside those by which a chassis is asked.
const (
	MAD    chassis.Interface = "mad"
	Sysfs  chassis.Interface = "sys"
	Traps  chassis.Interface = "snmp-traps"
	Syslog chassis.Interface = "syslog"
	SMLog  chassis.Interface = "sm-log"
)

// Source is one thing that a program can read.
type Source struct {
	Interface chassis.Interface `json:"interface"`
	// At is a chassis or a host. MADs have none, since they reach the whole fabric.
	At string `json:"at,omitempty"`
	// What is a class of MADs, an access register, a folder of /sys, a command, an object's name or a page.
	What string `json:"what,omitempty"`
	OID  string `json:"oid,omitempty"`
}

func (s Source) String() string {
	return strings.Join(strings.Fields(string(s.Interface)+" "+s.At+" "+s.What), " ")
}

// Surface is the sort of thing that a sign is about. A firmware's reports bring more.
type Surface = firmware.Subject

// The surfaces that no report has.
const (
	AnswerSurface Surface = "answer"
	GUIDSurface   Surface = "guid"
	TableSurface  Surface = "table"
	OIDSurface    Surface = "oid"
)

// Sign is one thing that a program would read otherwise than in a healthy lab.
type Sign struct {
	Surface Surface `json:"surface"`
	Name    string  `json:"name"`
	// Was is empty for what has appeared, and Is for what has gone.
	Was    string `json:"was,omitempty"`
	Is     string `json:"is,omitempty"`
	Source Source `json:"source"`
	// exact says that the digits of Is are a state, and no count or address.
	exact bool
}

func (s Sign) String() string {
	if s.Was == "" {
		return s.Name + ": " + s.Is
	}
	return fmt.Sprintf("%s: %s, was %s", s.Name, cmp.Or(s.Is, "gone"), s.Was)
}

var digits = text.Pattern(`\d+`)

// Gist is the same for the same symptom at two times, however far a counter has got.
func (s Sign) Gist() Sign {
	s.Was = ""
	if !s.exact {
		s.Is = digits().ReplaceAllString(s.Is, "0")
	}
	return s
}

// IsEvent reports a sign that tells of a moment. It is still there when its cause has long gone.
func (s Sign) IsEvent() bool {
	return s.Surface == firmware.Log || s.Surface == firmware.Traps || s.Surface == OIDSurface && !s.exact
}

// IsChance reports a sign that a program may or may not meet.
func (s Sign) IsChance() bool { return s.Surface == AnswerSurface && strings.HasPrefix(s.Is, losing) }

// View is what some sources show at one moment.
type View map[Source]sheet

// sheet is what one source shows. One of a card that does not answer is nil.
type sheet interface {
	// since lists the differences from the same source's sheet at another time.
	since(earlier sheet) []Sign
}

// Since lists what differs from another view, in the sources that both have.
func (v View) Since(earlier View) (signs []Sign) {
	for source, now := range v {
		before, known := earlier[source]
		var found []Sign
		switch {
		case !known || before == nil:
		case now == nil:
			found = []Sign{{Surface: AnswerSurface, Name: source.At, Was: answering, Is: silent}}
		default:
			found = now.since(before)
		}
		for _, sign := range found {
			sign.Source = source
			signs = append(signs, sign)
		}
	}
	return signs
}

// changes calls note for each key whose values differ. A value that is missing is the zero one.
func changes[K, V comparable](earlier, now map[K]V, note func(key K, was, is V)) {
	for key, is := range now {
		if was := earlier[key]; was != is {
			note(key, was, is)
		}
	}
	for key, was := range earlier {
		if _, stays := now[key]; !stays {
			note(key, was, now[key])
		}
	}
}

// values is a sheet of named values, such as the instances of an SNMP object.
type values struct {
	surface Surface
	kind    firmware.ObjectKind
	prefix  string
	byName  map[string]string
}

func (v values) since(earlier sheet) (signs []Sign) {
	before, _ := earlier.(values)
	changes(before.byName, v.byName, func(name, was, is string) {
		if v.kind != firmware.Measurement || isFar(was, is) {
			signs = append(signs, Sign{Surface: v.surface, Name: v.prefix + name, Was: was, Is: is, exact: v.kind == firmware.State})
		}
	})
	return signs
}

// isFar reports a measurement that has come, gone or moved by half. Less is what load and weather do too.
func isFar(was, is string) bool {
	before, wrongBefore := strconv.ParseFloat(was, 64)
	now, wrongNow := strconv.ParseFloat(is, 64)
	return wrongBefore != nil || wrongNow != nil || math.Abs(now-before) > math.Abs(before)/2
}

// rows is a sheet of lines, such as a command prints. The first cell of a row names what it is about.
type rows struct {
	surface  Surface
	chassis  string
	lines    []string
	restless *regexp.Regexp
}

func (r rows) since(earlier sheet) (signs []Sign) {
	before, _ := earlier.(rows)
	// Few lines differ, and only those are worth a regular expression.
	surplus := map[string]int{}
	for _, line := range r.lines {
		surplus[line]++
	}
	for _, line := range before.lines {
		surplus[line]--
	}
	calm := map[string]int{}
	for line, count := range surplus {
		if count != 0 {
			calm[r.calmed(line)] += count
		}
	}
	delete(calm, "")
	// A row that has gone and one that has come are the same row, if no other change has their name.
	gone, come := map[string][]string{}, map[string][]string{}
	for line, count := range calm {
		name, _ := r.split(line)
		if count > 0 {
			come[name] = append(come[name], line)
		} else if count < 0 && r.surface != firmware.Log && r.surface != firmware.Traps {
			gone[name] = append(gone[name], line)
		}
	}
	for name, lines := range come {
		if _, is := r.split(lines[0]); len(lines) == 1 && len(gone[name]) == 1 && is != "" {
			_, was := r.split(gone[name][0])
			signs = append(signs, Sign{Surface: r.surface, Name: name, Was: was, Is: is})
			delete(gone, name)
			continue
		}
		for _, line := range lines {
			signs = append(signs, Sign{Surface: r.surface, Name: r.chassis, Is: line})
		}
	}
	for _, lines := range gone {
		for _, line := range lines {
			signs = append(signs, Sign{Surface: r.surface, Name: r.chassis, Was: line})
		}
	}
	return signs
}

var gap = text.Pattern(`\s{2,}`)

func (r rows) calmed(line string) string {
	return gap().ReplaceAllString(strings.TrimSpace(r.restless.ReplaceAllString(line, "  ")), "  ")
}

func (r rows) split(line string) (name, rest string) {
	first, rest, _ := strings.Cut(line, "  ")
	return r.chassis + "/" + first, strings.TrimPrefix(rest, "= ")
}

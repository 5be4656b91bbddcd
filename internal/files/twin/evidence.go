// Package twin builds a lab from the output of InfiniBand tools: a copy of a real fabric as it was seen.
// What the files show is kept as it is. What only follows from them is listed as inferred.
package twin

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// maxWarningsPerFile keeps one bad file from hiding the others.
const maxWarningsPerFile = 10

// section is the output of one command: a file, or in a terminal's log the lines between two prompts.
type section struct {
	file string
	// before is the number of the file's lines above it.
	before  int
	content string
	// taken is when it was made. If dated is false, that is only when the file was last changed.
	taken time.Time
	dated bool

	kind, gave string
	warnings   int
	// refusal says why nothing of it is used.
	refusal error
}

// place is a line of a file.
type place struct {
	*section
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", p, fmt.Sprintf(format, args...))
}

// lines yields the lines that are not blank, without the space around them.
func (s *section) lines() iter.Seq2[place, string] {
	return func(yield func(place, string) bool) {
		at := place{s, s.before}
		for line := range strings.Lines(s.content) {
			at.line++
			line = strings.TrimSpace(line)
			if line != "" && !yield(at, line) {
				return
			}
		}
	}
}

// padded returns the content with the line numbers that it has in its file.
func (s *section) padded() string { return strings.Repeat("\n", s.before) + s.content }

// evidence is all that the files say, before any of it is laid against the topology.
type evidence struct {
	sections    []*section
	warnings    []string
	topologies  []topology
	counterRuns []*counterRun
	tables      []*table
	timeouts    []timeout
	pkeys       []pkeyTable
	names       []nodeName
	addresses   []address
	masters     []address
	partitions  *partitionFile
}

func (e *evidence) warn(at place, format string, args ...any) {
	at.warnings++
	if at.warnings <= maxWarningsPerFile {
		e.warnings = append(e.warnings, at.errorf(format, args...).Error())
	} else if at.warnings == maxWarningsPerFile+1 {
		e.warnings = append(e.warnings, at.file+": further warnings are left out")
	}
}

// refuse names a section that is not used.
func (e *evidence) refuse(s *section, why error) {
	if s.refusal == nil {
		s.refusal, s.gave = why, "not used"
		e.warnings = append(e.warnings, why.Error()+" (the file is not used)")
	}
}

// OfArchive builds a lab from the files of an archive, such as Pack makes of a folder.
func OfArchive(catalog *hwprofiles.Catalog, path string, data []byte) (spec.Lab, error) {
	var e evidence
	if err := eachFile(path, data, e.read); err != nil {
		return spec.Lab{}, fmt.Errorf("%s: %w", path, err)
	}
	return e.build(catalog, path)
}

// OfFile builds a lab from one file.
func OfFile(catalog *hwprofiles.Catalog, path string, data []byte) (spec.Lab, error) {
	var e evidence
	e.read(file{name: path, content: data})
	return e.build(catalog, path)
}

func (e *evidence) read(f file) {
	var content string
	f.unread = cmp.Or(f.unread, whyUnread(f.content[:min(len(f.content), headBytes)]))
	if f.unread == "" {
		var err error
		content, err = text.OfFile(f.content)
		if err != nil {
			f.unread = unknownFile
		}
	}
	found := len(e.sections)
	for s := range split(f, content) {
		k := kindOf(s.content)
		if k == nil {
			continue
		}
		s.kind, s.gave, e.sections = k.name, "not used: a twin takes nothing from it", append(e.sections, s)
		if k.read != nil {
			s.gave = "nothing"
			if err := k.read(e, s); err != nil {
				e.refuse(s, err)
			} else {
				e.readTimeouts(s)
			}
		}
		s.content = "" // the tables of a large fabric are too much to hold
	}
	if len(e.sections) == found {
		e.sections = append(e.sections, &section{file: f.name, kind: cmp.Or(f.unread, unknownFile), gave: "not used"})
	}
}

var (
	// stamp is the first line of each sample that isrsim collect takes.
	stamp      = regexp.MustCompile(`^# isrsim collect \d+: taken (\S+)$`)
	dateStart  = regexp.MustCompile(`^(?:[A-Z][a-z]{2} [A-Z\d][\w ]{8,30}:\d\d|\d{4}-\d\d-\d\d[T ]\d\d:)`)
	dateLayout = []string{time.UnixDate, time.RFC3339, time.DateTime, "Mon 02 Jan 2006 03:04:05 PM MST", "Mon Jan _2 03:04:05 PM MST 2006", "Mon _2 Jan 15:04:05 MST 2006"}
)

// dateOf reads a line that collect or date(1) has written.
func dateOf(line string) (time.Time, bool) {
	if parts := stamp.FindStringSubmatch(line); parts != nil {
		line = parts[1]
	}
	if len(line) < 40 && dateStart.MatchString(line) {
		for _, layout := range dateLayout {
			if date, err := time.ParseInLocation(layout, line, time.UTC); err == nil {
				return date, true
			}
		}
	}
	return time.Time{}, false
}

// split cuts a file at each prompt and each date. A date holds for all that follows it.
func split(f file, content string) iter.Seq[*section] {
	return func(yield func(*section) bool) {
		current := section{file: f.name, taken: f.modified}
		start, offset, number := 0, 0, 0
		for line := range strings.Lines(content) {
			offset, number = offset+len(line), number+1
			if len(line) < 2 || line[0] == ' ' || line[0] == '0' || line[0] == '[' && line[1] <= '9' || strings.Contains(line, ":...") {
				continue
			}
			date, isDate := dateOf(strings.TrimSpace(line))
			if !isDate && (!strings.ContainsAny(line, "$#%>") || !text.IsPrompt(line)) {
				continue
			}
			done := current
			done.content = content[start : offset-len(line)]
			if !yield(&done) {
				return
			}
			start, current.before = offset, number
			if isDate {
				current.taken, current.dated = date, true
			}
		}
		current.content = content[start:]
		yield(&current)
	}
}

// The topology with the highest rank gives the lab its shape, since it says the most of each node.
const (
	rankPortRows = iota
	rankLinkInfo
	rankLinkList
	rankDump
)

type topology struct {
	*section
	graph *topofile.Graph
	rank  int
}

func rankOfDump(content string) int {
	if strings.Contains(content, " ( '") && !strings.Contains(content, "guid=0x") {
		return rankPortRows
	}
	return rankDump
}

func topologyReader(parse func(source, content string) (*topofile.Graph, error), rank func(string) int) func(*evidence, *section) error {
	return func(e *evidence, s *section) error {
		graph, err := parse(s.file, strings.Clone(s.padded()))
		if err == nil {
			e.topologies = append(e.topologies, topology{s, graph, rank(s.content)})
		}
		return err
	}
}

// noTopology says why no lab can be made.
func (e *evidence) noTopology(path string) error {
	var found []string
	for _, s := range e.sections {
		if s.refusal != nil && (s.kind == ibnetdiscover || s.kind == "iblinkinfo" || strings.HasPrefix(s.kind, "link list")) {
			return s.refusal
		}
		if !slices.Contains(found, s.kind) {
			found = append(found, s.kind)
		}
	}
	const needed = "a lab needs the output of ibnetdiscover or iblinkinfo, or an .lst file"
	switch {
	case len(found) == 0:
		return errors.New(path + ": there are no files; " + needed)
	case len(e.sections) == 1 && e.sections[0].file == path:
		what := found[0]
		if strings.HasPrefix(what, "ib") && !strings.Contains(what, "'") || strings.HasSuffix(what, "query") {
			what = "output of " + what
		}
		return fmt.Errorf("%s: this is %s; %s. Put them in one folder, and give that", path, what, needed)
	}
	return fmt.Errorf("%s: there is no topology among the files (found: %s); %s", path, strings.Join(found, "; "), needed)
}

// number reads decimal digits, or hex after 0x. A pattern has matched them, and too many give the largest value.
func number(digits string) uint64 {
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = hex, 16
	}
	value, _ := strconv.ParseUint(digits, base, 64)
	return value
}

// lidOf gives 0 for what is no unicast LID.
func lidOf(digits string) mad.LID {
	if value := number(digits); value <= uint64(mad.LastUnicastLID) {
		return mad.LID(value)
	}
	return 0
}

// portOf gives mad.AllPorts for what is no port's number.
func portOf(digits string) int { return int(min(number(digits), mad.AllPorts)) }

// isRemark reports a line that any tool's output can have in between.
func isRemark(line string) bool {
	return line[0] == '#' || strings.HasPrefix(line, "ibwarn: ") || strings.Contains(line, ".c:") || strings.HasPrefix(line, "Script ")
}

const wrappedAdvice = "if it was wrapped or cut short, get it as the tool wrote it"

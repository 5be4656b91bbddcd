// Package twin builds a lab from the output of InfiniBand tools: a copy of a real fabric as it was seen.
// What the files show is kept as it is. What only follows from them is listed as inferred.
package twin

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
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
	taken   moment
	// device is the name in a switch's prompt, or "". continues says that an earlier section is of the same login.
	device    string
	continues bool

	kind, gave string
	// used says that it is of a kind that a twin takes something from.
	used     bool
	warnings int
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

// start returns the section's first line.
func (s *section) start() place { return place{s, s.before + 1} }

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

// gives adds to what the user is told that the section gave.
func (s *section) gives(what string) {
	if s.gave != "" {
		what = s.gave + "; " + what
	}
	s.gave = what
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
	pkeys       []*pkeyTable
	names       []nodeName
	addresses   []address
	partitions  *partitionFile

	multicastTables []*multicastTable
	groups          []group
	// failedBlocks has the blocks of forwarding tables that a tool says it could not read.
	failedBlocks map[tableBlock]bool
	managers     []manager
	// noSM is where a tool has asked for the SM in vain.
	noSM    place
	logs    []*chassisLog
	details map[mad.GUID]*details
	plugs   []plug
}

func newEvidence() *evidence {
	return &evidence{failedBlocks: map[tableBlock]bool{}, details: map[mad.GUID]*details{}}
}

// entryOf returns a map's entry, which it adds if need be.
func entryOf[K comparable, V any](entries map[K]*V, key K) *V {
	if entries[key] == nil {
		entries[key] = new(V)
	}
	return entries[key]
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
	e := newEvidence()
	if err := eachFile(path, data, e.read); err != nil {
		return spec.Lab{}, fmt.Errorf("%s: %w", path, err)
	}
	return e.build(catalog, path)
}

// OfText builds a lab from one file that has been decoded. A dump that comes with nothing else, not even a time-out, only describes a fabric, and makes no twin.
func OfText(catalog *hwprofiles.Catalog, path, content string) (spec.Lab, error) {
	e := newEvidence()
	e.readText(file{name: path}, content)
	others := slices.ContainsFunc(e.sections, func(s *section) bool { return s.kind != ibnetdiscover && s.used })
	if len(e.topologies) == 1 && !others && len(e.timeouts) == 0 && e.warnings == nil {
		return e.topologies[0].graph.Spec(catalog)
	}
	return e.build(catalog, path)
}

func (e *evidence) read(f file) {
	var content string
	if f.unread == "" {
		content, f.unread = textOf(f.content)
	}
	if f.unread == tooLarge {
		e.warnings = append(e.warnings, f.name+": this is "+tooLarge+", so it is not read; if it has tables, dump_fts -n writes much smaller ones")
	}
	e.readText(f, content)
}

func (e *evidence) readText(f file, content string) {
	found := len(e.sections)
	for s := range split(f, content) {
		e.readSection(s)
		s.content = "" // the tables of a large fabric are too much to hold
	}
	if len(e.sections) == found {
		name := unknownFile
		if k := kindOf(content); k != nil {
			name = k.name
		}
		e.sections = append(e.sections, &section{file: f.name, kind: cmp.Or(f.unread, name), gave: "not used"})
	}
}

// identify returns nil for text that is not worth naming.
func identify(mixed string) (k *kind, output string, messages []topofile.Message) {
	output, messages = topofile.SeparateStreams(mixed)
	k = kindOf(output)
	if k == nil && messages != nil {
		k = kindOf(mixed)
	}
	if k != nil && k.name == otherDiagnetFile {
		k = nil
	}
	return k, output, messages
}

func (e *evidence) readSection(s *section) {
	k, output, messages := identify(s.content)
	if k == nil {
		return
	}
	s.content, s.kind, s.used, e.sections = output, k.name, k.read != nil && k.name != toolWarnings, append(e.sections, s)
	if k.read == nil {
		s.gave = "not used: a twin takes nothing from it"
	} else if err := k.read(e, s); err != nil {
		e.refuse(s, err)
		return
	}
	e.readMessages(s, messages)
}

// The topology with the highest rank gives the lab its shape, since it says the most of each node.
const (
	rankPortRows = iota
	rankLinkInfo
	rankNetDump
	rankLinkList
	rankDump
	rankDatabase
)

type topology struct {
	*section
	graph *topofile.Graph
	rank  int
	// identified counts the nodes whose GUIDs it has.
	identified int
}

func topologyReader(parse func(source, content string) (*topofile.Graph, error), rank int) func(*evidence, *section) error {
	return func(e *evidence, s *section) error {
		graph, err := parse(s.file, strings.Clone(s.padded()))
		if err != nil {
			return err
		}
		t := topology{section: s, graph: graph, rank: rank}
		if rank == rankDump && !strings.Contains(s.content, "guid=0x") && strings.Contains(s.content, " ( '") {
			t.rank = rankPortRows
		}
		e.topologies = append(e.topologies, t)
		return nil
	}
}

// noTopology says why no lab can be made.
func (e *evidence) noTopology(path string) error {
	var found []string
	for _, s := range e.sections {
		if s.refusal != nil && (s.kind == ibnetdiscover || s.kind == "iblinkinfo" || s.kind == database || s.kind == netDump || strings.HasPrefix(s.kind, "link list")) {
			return s.refusal
		}
		if !slices.Contains(found, s.kind) {
			found = append(found, s.kind)
		}
	}
	const needed = "a lab needs the output of ibnetdiscover or iblinkinfo, or an .lst, db_csv or net_dump file"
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

package topofile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

const maxLine = 4096

// lineKind is what a line is, judged by how it starts.
type lineKind uint8

const (
	unknownLine lineKind = iota
	blankLine
	commentLine
	// noiseLine is known to say nothing of the fabric.
	noiseLine
	fieldData
	recordData
	linkData
	rowData
	ibsimData
)

func (k lineKind) isData() bool { return k >= fieldData }

// dumpLine is one line as the tool printed it. A mailer or a terminal may have wrapped it into several pieces.
type dumpLine struct {
	number int
	kind   lineKind
	pieces []string
}

var (
	// noise is the progress reports and headings of ibnetdiscover, and what script(1) and shells add.
	noise     = text.Pattern(`^(?:DR path |ibnetdiscover: |Chassis \d+\b|Hostname: |Non-Chassis Nodes$|Script (?:started|done) |(?:exit|logout)$)`)
	guidName  = text.Pattern(wholeNode)
	strayData = text.Pattern(wholeNode + `|\d 0x[0-9a-f]{16} +\d+x |\blid \d+ (?:lmc \d|\d+x[A-Z])`)
	// lineSubject occurs once in a record, a link or a row, and never in a description.
	lineSubject = text.Pattern(`[SHR]-[0-9a-f]{16}"\s*[\[#]| \( '`)
	// dataComment starts like the comments in which ibnetdiscover gives descriptions, LIDs and rates.
	dataComment = text.Pattern(`^#\s*$|"|\blid\b|^#\s*l?i?$`)
)

// These match a line of ibnetdiscover from its first word to its last, with every space in its place.
const (
	wholeEnd  = `\[\d+\](?:\[ext \d+\])?(?:\([\w/]+\)){0,2}`
	wholeNode = `"[SHR]-[0-9a-f]{16}"`
	wholePort = `(?:CA|SW|RT) +\d+ +\d+ 0x[0-9a-f]{16}`
	wholeRate = `(?:\d+x|\?+) +(?:[A-Z]+\d*|\?+)`
)

var wholeLine = map[lineKind]func() *regexp.Regexp{
	fieldData: text.Pattern(`^\w+=0x[0-9a-f]+(?:\([0-9a-f]+\))?\s*(?:#.*)?$`),
	recordData: text.Pattern(`^(?:Switch\s*\d+ ` + wholeNode + `\s*# ".*" (?:base|enhanced) port 0 lid \d+ lmc \d|` +
		`(?:Ca|Rt)\s*\d+ ` + wholeNode + `\s*# ".*"(?: \(scp\))?)$`),
	linkData: text.Pattern(`^` + wholeEnd + `\s*` + wholeNode + wholeEnd + `\s*# (?:lid \d+ lmc \d )?".*" lid \d+ ` +
		`\d+x(?:[A-Z]{3}\d*|\?+)(?: [swve]=\d+| slot \d+| \(scp\))*$`),
	rowData: text.Pattern(`^` + wholePort + ` +` + wholeRate + ` +(?:- ` + wholePort + ` \( '.*' - '.*' \)|'.*')$`),
}

func classify(line string) lineKind {
	switch {
	case line == "":
		return blankLine
	case line[0] == '#':
		return commentLine
	case startsLink(line):
		return linkData
	}
	if _, isID := splitID(line); isID {
		return fieldData
	}
	if _, isRecord := splitRecord(line); isRecord {
		return recordData
	}
	switch {
	case startsRow(line):
		return rowData
	case ibsimDefault().MatchString(line), ibsimOrder().MatchString(line):
		return ibsimData
	case noise().MatchString(line), text.IsPrompt(line):
		return noiseLine
	default:
		return unknownLine
	}
}

func (l *dumpLine) join(glue string) string { return strings.TrimSpace(strings.Join(l.pieces, glue)) }

func (l *dumpLine) wrapped() bool { return len(l.pieces) > 1 }

// isWhole reports whether the pieces, joined by glue, are a line from which nothing is missing.
func (l *dumpLine) isWhole(glue string) bool {
	pattern, line := wholeLine[l.kind], l.join(glue)
	if l.kind == fieldData && strayData().MatchString(line) {
		return false // its comment has swallowed the next line
	}
	if l.wrapped() && l.kind != fieldData && len(lineSubject().FindAllString(line, 2)) > 1 {
		return false // so has its description
	}
	return pattern != nil && pattern().MatchString(line)
}

// endsBefore reports that the line is whole, and that unknown text after it cannot be its rest.
func (l *dumpLine) endsBefore(piece string) bool {
	longer := dumpLine{kind: l.kind, pieces: append(slices.Clone(l.pieces), piece)}
	return !l.wrapped() && l.isWhole("") && !longer.isWhole("") && !longer.isWhole(" ") && !strings.Contains(piece, `"`)
}

// continuesWith reports whether a piece that could be a line of its own is rather the rest of this one.
func (l *dumpLine) continuesWith(kind lineKind, piece string) bool {
	switch {
	case kind == rowData:
		return l.kind == rowData && strings.HasSuffix(l.join(""), "-")
	case kind != commentLine && kind != noiseLine || l.kind != recordData && l.kind != linkData:
		return false
	}
	line := l.join("")
	if !guidName().MatchString(line) {
		return false // a net file's comments are only comments
	}
	insideDescription := strings.Count(line, `"`)%2 == 1
	return (insideDescription || kind == commentLine && dataComment().MatchString(piece)) && !l.isWhole("") && !l.isWhole(" ")
}

// splitLines cuts a dump into lines, and puts each piece of a wrapped line with the line that it came from.
func (g *Graph) splitLines(dump string) ([]dumpLine, error) {
	pieces := strings.Split(dump, "\n")
	lines := make([]dumpLine, 0, len(pieces))
	afterBlank := false
	for index, piece := range pieces {
		if len(piece) > maxLine {
			return nil, g.garbledAt(index+1, "the line is longer than %d bytes", maxLine)
		}
		trimmed := strings.TrimSpace(piece)
		kind, last := classify(trimmed), len(lines)-1
		if kind == blankLine {
			afterBlank = afterBlank || piece == ""
			continue
		}
		continues := last >= 0 && (kind == unknownLine && !afterBlank && !lines[last].endsBefore(piece) || lines[last].continuesWith(kind, trimmed))
		afterBlank = false
		if !continues {
			lines = append(lines, dumpLine{index + 1, kind, slices.Clip(pieces[index : index+1])})
			continue
		}
		lines[last].pieces = append(lines[last].pieces, piece)
		if len(lines[last].pieces) > maxLine/8 && lines[last].kind.isData() {
			return nil, g.errorAt(lines[last].number+1, "%s", notOfADump)
		}
	}
	return lines, nil
}

const notOfADump = "this is no line of a dump, and not for certain the rest of the line above. " +
	"If the dump was wrapped, join its lines or get it as an attachment; otherwise mend the line, or put # in front"

func (g *Graph) refuseStray(number int, pieces []string) error {
	if guidName().MatchString(pieces[0]) || strings.Contains(pieces[0], " 0x") {
		return g.garbledAt(number, "this looks like a line of the dump with a garbled start; mend it, or put # in front")
	}
	return g.garbledAt(number, "%s", notOfADump)
}

// gluesFor returns what may have stood at the breaks of the wrapped lines: nothing where a terminal
// or fold made them, or a space where a mailer did. One program wrapped them all, so one glue must suit all.
func (g *Graph) gluesFor(lines []dumpLine) (glues []string, wrapped bool, err error) {
	fitsNothing, fitsSpace := true, true
	for _, line := range lines {
		if !line.kind.isData() || !line.wrapped() {
			continue
		}
		wrapped = true
		for _, piece := range line.pieces[:len(line.pieces)-1] {
			fitsSpace = fitsSpace && strings.TrimRight(piece, " \t") == piece
		}
		fitsNothing, fitsSpace = fitsNothing && line.isWhole(""), fitsSpace && line.isWhole(" ")
		if !fitsNothing && !fitsSpace {
			return nil, true, g.refuseStray(line.number+1, line.pieces[1:])
		}
	}
	if fitsNothing {
		glues = append(glues, "")
	}
	if fitsSpace && wrapped {
		glues = append(glues, " ")
	}
	return glues, wrapped, nil
}

// standsAlone reports stray text that is no damaged part of a dump: it has no quote or equals sign, and the data next to it is whole.
func standsAlone(lines []dumpLine, index int) bool {
	isSound := func(line dumpLine) bool { return !line.kind.isData() || line.isWhole("") }
	return !strings.ContainsAny(lines[index].join(""), `"=`) && isSound(lines[index-1]) && isSound(lines[index+1])
}

// checkStrayText refuses unknown text that may be a damaged part of a dump, and warns of any other, such as the rest of a mail.
func (g *Graph) checkStrayText(lines []dumpLine, wrapped bool) error {
	first, last := len(lines), -1
	for index, line := range lines {
		if line.kind.isData() {
			first, last = min(first, index), index
		}
	}
	for index, line := range lines {
		stray, number := line.pieces, line.number
		if line.kind != unknownLine {
			stray, number = stray[1:], number+1
		}
		switch {
		case line.kind.isData() || len(stray) == 0:
		case strayData().MatchString(strings.Join(stray, "")):
			return g.refuseStray(number, stray)
		case wrapped && line.kind != unknownLine: // the rest of a comment or of a progress report
		case index >= first && index < last && (wrapped || !standsAlone(lines, index)):
			return g.garbledAt(number, "%s", notOfADump)
		default:
			g.warn(number, "the text that starts with %.30q is no part of the dump, and is passed over", strings.TrimSpace(stray[0]))
		}
	}
	return nil
}

package twin

import (
	"iter"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

// openings are lines by which a tool's output is known to begin, so that several can follow each other in a file.
var openings = []struct{ prefix, tool string }{
	{"Errors for ", "ibqueryerrors"}, {"Data Counters for ", "ibqueryerrors"}, {"## Summary: ", "ibqueryerrors"},
	{"# Port counters", "perfquery"}, {"# Port extended counters", "perfquery"}, {"Unicast lids [", "unicast"}, {"Multicast mlids [", "multicast"},
	{"# Topology file", ibnetdiscover}, {"vendid=", ibnetdiscover}, {"Switch: 0x", "iblinkinfo"}, {"CA: ", "iblinkinfo"},
	{"sminfo: sm lid", "sminfo"}, {"MCMemberRecord ", "groups"}, {"IsSM ports", "managers"}, {"PKeyTableRecord ", "keys"},
}

func toolOpenedBy(line string) string {
	if strings.HasPrefix(line, "0x") && strings.Contains(line, "] ==(") {
		return "iblinkinfo"
	}
	for _, opening := range openings {
		if strings.HasPrefix(line, opening.prefix) {
			return opening.tool
		}
	}
	return ""
}

// isBareEntry reports a line of dump_fts -n. A large fabric has millions, so they are set aside first.
func isBareEntry(line string) bool {
	return len(line) <= len("0x0001 001 \n") && strings.HasPrefix(line, "0x")
}

// switchPrompt is that of a Voltaire switch or an Onboard Administrator, and the command that was typed at it.
var switchPrompt = text.Pattern(`^([A-Za-z0-9][\w.-]*)(?:\([\w-]+\)| \[SCRIPT MODE\])?[>#](?: +(.*))?$`)

var switchCommand = text.Pattern(`(?i)^(?:(?:[\w-]+ +){0,2}sh(?:ow?)?\b|enable$|set script mode)`)

// split cuts a file at each prompt, each date and each change of tool. A date holds for all that follows it.
func split(f file, content string) iter.Seq[*section] {
	return func(yield func(*section) bool) {
		current := section{file: f.name, taken: moment{time: f.modified}}
		start, offset, number := 0, 0, 0
		// tool is the one that the current section has been opened by, and ended says that its last line has passed.
		tool, ended := "", false
		cut := func(end, resume, linesAbove int) bool {
			done := current
			done.content = content[start:end]
			start, current.before, tool, ended = resume, linesAbove, "", false
			return yield(&done)
		}
		for line := range strings.Lines(content) {
			begin := offset
			offset, number = offset+len(line), number+1
			if len(line) < 2 || line[0] == ' ' || line[0] == '[' && line[1] <= '9' || isBareEntry(line) {
				continue
			}
			if opened := toolOpenedBy(line); opened != "" {
				again := ended || tool == ibnetdiscover && line[0] == '#'
				if tool != "" && (opened != tool || again) && !cut(begin, begin, number-1) {
					return
				}
				tool, ended = opened, strings.HasPrefix(line, "## Summary: ")
				continue
			}
			if line[0] == '0' || strings.HasPrefix(line, "Ca\t") || strings.HasPrefix(line, "Switch\t") || strings.Contains(line, ":...") {
				continue
			}
			next, isBreak := afterBreak(current, strings.TrimSpace(line))
			if !isBreak {
				continue
			}
			if !cut(begin, offset, number) {
				return
			}
			current.taken, current.device = next.taken, next.device
		}
		cut(len(content), 0, 0)
	}
}

// afterBreak reports whether a line is a date or a prompt, and returns what that says of the section after it.
func afterBreak(current section, line string) (section, bool) {
	if date, isDate := dateOf(line); isDate {
		current.taken = date
		return current, true
	}
	if !strings.ContainsAny(line, "$#%>") {
		return current, false
	}
	if text.IsPrompt(line) {
		current.device = ""
		return current, true
	}
	parts := switchPrompt().FindStringSubmatch(line)
	// Much else looks like a prompt, so the first has to be followed by a switch's command.
	if parts == nil || parts[1] != current.device && !switchCommand().MatchString(parts[2]) {
		return current, false
	}
	current.device = strings.Clone(parts[1])
	return current, true
}

package topofile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var linkGrammar = regexp.MustCompile(`^\[(\d+)\]\s*(?:\[ext \d+\])?\s*(?:\(([\w/]+)\)(?:\((\w+)\))?)?\s*"([^"]+)"\s*\[(\d+)\]\s*(?:\[ext \d+\])?(?:\((\w+)\))?([^#]*)(?:#\s*(.*))?$`)

func FuzzLinkLine(f *testing.F) {
	const line = "[13][ext 6](1/2)(8f1040396) \t\"S-0008f1#0400\" [1] [ext 2](a_B) w=4\t# lid 3 \"a # b\" 4xSDR"
	for cut := range len(line) {
		f.Add(line[:cut])
		f.Add(line[:cut] + line[cut+1:])
	}
	f.Fuzz(func(t *testing.T, line string) {
		line, _, _ = strings.Cut(line, "\n")
		got, ok := splitLink(line)
		parts := linkGrammar.FindStringSubmatch(line)
		if ok != (parts != nil) || ok && got != (linkFields{parts[1], cmp.Or(parts[3], parts[2]), parts[4], parts[5], parts[6], parts[7], parts[8]}) {
			t.Errorf("%q gives %q, %v; the grammar gives %q", line, got, ok, parts)
		}
	})
}

var (
	linkStartGrammar   = regexp.MustCompile(`^\[\d+\]\s*(?:[("]|\[ext|$)`)
	recordStartGrammar = regexp.MustCompile(`^(?i:Switch|Ca|Hca|Rt)\s*\d+\s+"`)
	recordGrammar      = regexp.MustCompile(`^([A-Za-z]+)\s*(\d+)\s+"([^"]+)"\s*(?:#\s*(.*))?$`)
	idGrammar          = regexp.MustCompile(`^(vendid|devid|sysimgguid|(?:switch|h?ca|rt)guids?)\s*=\s*(\w*)(?:\((\w+)\))?(.*)`)
	addressGrammar     = regexp.MustCompile(`^lid\s+(\d+)\s+lmc\s+([0-7])(.*)`)
	guidNameGrammar    = regexp.MustCompile(`^[SHR]-[0-9a-fA-F]{16}$`)
	usableGrammar      = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)
)

func FuzzOtherLines(f *testing.F) {
	for _, line := range []string{
		"[13] [ext 6]", "[1] (2)", "Switch\t24 \"S-01\" \t# \"a\" lid", `hca 1 "x"`, "switchguids = 0x10(2a) # c", "lid 12 lmc 78 x", "S-0008F10400400005a", "a1._-/" + strings.Repeat("b", 59),
	} {
		for cut := range len(line) {
			f.Add(line[:cut])
			f.Add(line[:cut] + line[cut+1:])
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		// Patterns fold some letters beyond ASCII, and read no line end.
		line = strings.Map(func(r rune) rune { return min(r, '~') }, strings.ReplaceAll(line, "\n", ""))
		expect := func(grammar *regexp.Regexp, matches bool, parts ...string) {
			t.Helper()
			found := grammar.FindStringSubmatch(line)
			if matches != (found != nil) || matches && !slices.Equal(parts, found[1:]) {
				t.Errorf("%q gives %q, %v; %s gives %q", line, parts, matches, grammar, found)
			}
		}
		expect(linkStartGrammar, startsLink(line))
		expect(guidNameGrammar, isGUIDName(line))
		expect(usableGrammar, IsUsableName(line))
		record, starts := splitRecord(line)
		expect(recordStartGrammar, starts)
		if starts {
			expect(recordGrammar, record.name != "", record.kind, record.ports, record.name, record.comment)
		}
		id, isID := splitID(line)
		expect(idGrammar, isID, id.key, id.value, id.bracketed, id.rest)
		lid, lmc, after := cutOwnAddress(line)
		expect(addressGrammar, lid != "", lid, lmc, after)
	})
}

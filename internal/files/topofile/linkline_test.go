package topofile

import (
	"cmp"
	"regexp"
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

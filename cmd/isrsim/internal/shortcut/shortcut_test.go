package shortcut

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAPlainExecTakesTheShortcut(t *testing.T) {
	for line, want := range map[string]string{
		"exec -- ibstat -p":                   "  [ibstat -p]",
		"--dir d exec --host=h2 ibstat --dir": "d h2 [ibstat --dir]",
		"exec --host h2 --dir d -- sh":        "d h2 [sh]",
		"exec --help":                         "  []",
		"exec --json -- sh":                   "  []",
		"--host h2 exec sh":                   "  []",
		"status exec sh":                      "  []",
		"exec":                                "  []",
		"":                                    "  []",
	} {
		folder, host, command := parse(strings.Fields(line))
		if got := fmt.Sprint(folder, " ", host, " ", command); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

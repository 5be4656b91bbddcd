package launcher

import (
	"fmt"
	"testing"
)

func TestTheConsoleTakesLinesAsTheManualWritesThem(t *testing.T) {
	for line, want := range map[string]string{
		"isrsim press a/latch; isrsim wait;pull a;": `[["press" "a/latch"] ["wait"] ["pull" "a"]]`,
		"exec -- ibstat -l   # it's; a comment":     `[["exec" "--" "ibstat" "-l"]]`,
		`cli '' 'a; b' "c \" #d" e\;f g#h isrsim`:   `[["cli" "" "a; b" "c \" #d" "e;f" "g#h" "isrsim"]]`,
		"exec -- sh -c 'ibhosts | wc >n'":           `[["exec" "--" "sh" "-c" "ibhosts | wc >n"]]`,
		" ; isrsim # nothing":                       `[]`,
	} {
		if commands, err := splitLine(line); err != nil || fmt.Sprintf("%q", commands) != want {
			t.Errorf("%s: got %q, %v", line, commands, err)
		}
	}
	for _, line := range []string{"wait; pull 'a", `pull a"b`, `pull a\`, "exec -- ibhosts | wc", "events>file"} {
		if commands, err := splitLine(line); err == nil {
			t.Errorf("%s: got %q", line, commands)
		}
	}
}

package termserver

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
)

// typeIn returns the lines that keys make, and all that was echoed.
func typeIn(t *testing.T, keys io.Reader, secret bool) (lines []string, echo string) {
	var out strings.Builder
	e := &editor{keys: newKeyboard(t.Context(), keys), screen: &screen{out: &out, lineEnd: "\r\n"}}
	q := question{prompt: "> ", secret: secret}
	if !secret {
		q.help = func(line string) { e.screen.print("help for " + line + "\n") }
		q.complete = func(line string) (int, []string) {
			start := strings.LastIndexByte(line, ' ') + 1
			return start, slices.DeleteFunc([]string{"show", "shutdown", "version"}, func(word string) bool {
				return !strings.HasPrefix(word, strings.ToLower(line[start:]))
			})
		}
	}
	for {
		line, err := e.readLine(t.Context(), q)
		if errors.Is(err, errHungUp) {
			return lines, out.String()
		} else if err != nil {
			line = "(" + err.Error() + ")"
		}
		lines = append(lines, line)
	}
}

// shownLast plays output as a printing terminal would, and returns its last finished line.
func shownLast(echo string) string {
	lines := strings.Split(echo, "\r\n")
	var cells []rune
	at := 0
	for _, r := range lines[len(lines)-2] {
		if r == '\b' {
			at--
			continue
		}
		cells = slices.Replace(cells, at, min(at+1, len(cells)), r)
		at++
	}
	return strings.TrimRight(string(cells), " ")
}

func TestEditing(t *testing.T) {
	for keys, want := range map[string][]string{
		"a\rb\nc\r\nd\r\x00e\n\n":           {"a", "b", "c", "d", "e", ""},
		"shox\bw\x7f\x7f\x7f\x7f\x7fno\r":   {"no"},
		"bd\x1b[Dc\x01a\x1bOFe\r":           {"abcde"},
		"abcdef\x02\x02\x02\x1b[3~\x04\r":   {"abcf"},
		"one two  \x17three\r":              {"one three"},
		"one two\x02\x02\x02\x15x\x0b\r":    {"x"},
		"first\rsecond one\r\x1b[A\x10\r":   {"first", "second one", "first"},
		"first\rdraft\x1b[A\x1b[A\x1b[B\r":  {"first", "draft"},
		"VE\tsho\tx\r":                      {"version show x"},
		"s\t\tu\t\r":                        {"shutdown "},
		"port ?show\r":                      {"port show"},
		`match "why?"` + "\r":               {`match "why?"`},
		"gone\x03kept\r":                    {"(" + errAbandoned.Error() + ")", "kept"},
		"é\xff\xc3ü\x00\x07\x1b[200~\x1b\r": {"éü"},
	} {
		for _, source := range []io.Reader{strings.NewReader(keys), iotest.OneByteReader(strings.NewReader(keys))} {
			lines, echo := typeIn(t, source, false)
			if !slices.Equal(lines, want) {
				t.Errorf("%q made %q, want %q", keys, lines, want)
			}
			if shown := shownLast(echo); shown != strings.TrimSpace("> "+want[len(want)-1]) {
				t.Errorf("%q left %q on the screen", keys, shown)
			}
		}
	}
}

func TestEchoIsPlain(t *testing.T) {
	if _, echo := typeIn(t, strings.NewReader("enx\x7fd\r\n"), false); echo != "> enx\b \bd\r\n> " {
		t.Errorf("echoed %q", echo)
	}
	if lines, echo := typeIn(t, strings.NewReader("why?x\b\r\x10\r"), true); echo != "> \r\n> \r\n> " || !slices.Equal(lines, []string{"why?", ""}) {
		t.Errorf("a secret made %q and echoed %q", lines, echo)
	}
}

func TestALongLineIsDroppedWhole(t *testing.T) {
	lines, _ := typeIn(t, strings.NewReader("reload"+strings.Repeat(" ", 2*maxTypeAhead)+"never\rnext\r"), false)
	if want := []string{"(" + errTooLong.Error() + ")", "next"}; !slices.Equal(lines, want) {
		t.Errorf("got %.100q", lines)
	}
}

func TestSplitCommands(t *testing.T) {
	if got, want := cli.SplitCommands("a b; c \"d;\\\";\"\r\n\ne"), []string{"a b", `c "d;\";"`, "", "e"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzEditor(f *testing.F) {
	f.Add("sh\t?\x1b[D\x17é日\x01\x0b\r\x10\x0e\r")
	f.Add("\x1b[1;5C\xf0\x9f\r\x00\"\\\"?\r")
	f.Fuzz(func(t *testing.T, keys string) {
		lines, echo := typeIn(t, strings.NewReader(keys), false)
		for _, line := range lines {
			if len(line) > cli.MaxLine || text.Printable(line) != line {
				t.Errorf("made the line %q", line)
			}
		}
		if plain := strings.NewReplacer("\b", "", "\r\n", "").Replace(echo); !utf8.ValidString(plain) || text.Printable(plain) != plain {
			t.Errorf("echoed %q", echo)
		}
	})
}

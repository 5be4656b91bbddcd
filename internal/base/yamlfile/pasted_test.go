package yamlfile

import (
	"slices"
	"strings"
	"testing"
)

// In these files ~ stands for a no-break space.
func lines(t *testing.T, content string) []string {
	t.Helper()
	var got sample
	if _, err := Decode("f", []byte(strings.ReplaceAll(content, "~", "\u00a0")), &got); err != nil {
		t.Errorf("%q: %v", content, err)
	}
	for i, line := range got.Lines {
		got.Lines[i] = strings.ReplaceAll(line, "\u00a0", "~")
	}
	return got.Lines
}

func TestValuesStayAsWritten(t *testing.T) {
	const file = "lines:\n  - rack~7\n  - \"~a~\"\n  - |\n    ~b~c\n    ```sh\n  - 'd\n```go\n    e'\n"
	want := []string{"rack~7", "~a~", "~b~c\n```sh\n", "d ```go e"}
	for how, content := range map[string]string{
		"as it is":   file,
		"CRLF":       "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
		"fenced":     "```yaml\n" + file + "```\n",
		"a terminal": "\x1b[32mme@pc:/$\x1b[0m cat f\n" + file + "me@pc:/$ ",
	} {
		if got := lines(t, content); !slices.Equal(got, want) {
			t.Errorf("%s: %q", how, got)
		}
	}
}

func TestNoBreakSpacesThatCopyingPutThereAreSpaces(t *testing.T) {
	for _, content := range []string{
		"lines:\n~~-~a~b\n",
		"lines:\n~ - a b\n",
		"lines: ~a b\n",
		"lines: a b~\n",
		"lines: a b~# a comment\n",
		"lines: [~a b]\n",
		"lines: ~'a b'\n",
		"lines: a b\n~\n",
		"lines~: a b\n",
		"```yaml\nlines:~a~b\n```",
		"# a comment\n```yaml\nlines: a b\n```\n",
		"me@pc~/tmp$~cat f\nlines: a b\n",
		"name: 1~2~3~4\nlines: a b\n", // with them it would be over its 8 bytes
	} {
		if got := lines(t, content); !slices.Equal(got, []string{"a b"}) {
			t.Errorf("%q: %q", content, got)
		}
	}
}

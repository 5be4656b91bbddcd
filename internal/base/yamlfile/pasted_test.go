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
	const file = "lines:\n  - rack~7\n  - \"~a~\"\n  - |\n    ~b~c\n    ```sh\n  - it's~here # a ~ comment\n"
	want := []string{"rack~7", "~a~", "~b~c\n```sh\n", "it's~here"}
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
	} {
		if got := lines(t, content); !slices.Equal(got, []string{"a b"}) {
			t.Errorf("%q: %q", content, got)
		}
	}
}

func TestARefusedValueShowsItsNoBreakSpace(t *testing.T) {
	_, err := Decode("f", []byte("na\u00a0me: a\n"), &sample{})
	if err == nil || !strings.Contains(err.Error(), `na\u00a0me`) {
		t.Errorf("got %v", err)
	}
}

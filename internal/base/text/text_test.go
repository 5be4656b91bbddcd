package text

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{
		`Größe "a\b"`: `Größe "a\b"`, "a\x1b[2J\r\n": `a\x1b[2J\r\n`, "\xff\u009b\u202e": `\xff\u009b\u202e`,
	} {
		if got := Printable(in); got != want {
			t.Errorf("%q: got %s, want %s", in, got, want)
		}
	}
}

func TestWithin(t *testing.T) {
	for name, want := range map[string]bool{"sw1/line1": true, "SW1/Line1/7": true, "sw1/line10": false, "sw1": false, "sw2/line1/7": false} {
		if got := Within(name, "sw1/line1"); got != want {
			t.Errorf("%s in sw1/line1: %v", name, got)
		}
	}
}

func TestReadFileStopsAtItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, make([]byte, 2<<10), 0o600); err != nil {
		t.Fatal(err)
	}
	if content, err := ReadFile(path, 2<<10, ""); err != nil || len(content) != 2<<10 {
		t.Errorf("at the limit: %d bytes, %v", len(content), err)
	}
	if _, err := ReadFile("/dev/zero", 1<<20, "split it"); err == nil || err.Error() != "/dev/zero is larger than 1 MiB; split it" {
		t.Errorf("past the limit: %v", err)
	}
}

func TestNoBreakSpacesPartWordsOutsideQuotesOnly(t *testing.T) {
	if got := WithPlainSpacesBetweenWords("cli\u00a0sw1\u00a0'a\u00a0b' \"c\\\"\u00a0d\"\u00a0e"); got != "cli sw1 'a\u00a0b' \"c\\\"\u00a0d\" e" {
		t.Errorf("%+q", got)
	}
}

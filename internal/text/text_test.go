package text

import "testing"

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{
		`Größe "a\b"`: `Größe "a\b"`, "a\x1b[2J\r\n": `a\x1b[2J\r\n`, "\xff\u009b\u202e": `\xff\u009b\u202e`,
	} {
		if got := Printable(in); got != want {
			t.Errorf("%q: got %s, want %s", in, got, want)
		}
	}
}

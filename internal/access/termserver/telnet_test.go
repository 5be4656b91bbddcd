package termserver

import (
	"bytes"
	"github.com/isrsim/isrsim/cli/voltaire"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// overTelnet returns the keys in what a client sent, and the answers after the opening offer.
func overTelnet(t *testing.T, sent io.Reader) (keys, answers string) {
	var out bytes.Buffer
	line, err := newTelnet(struct {
		io.Reader
		io.Writer
	}{sent, &out}, voltaire.CLI.TelnetOpening)
	if err != nil {
		t.Fatal(err)
	}
	out.Reset()
	data, err := io.ReadAll(line)
	if err != nil {
		t.Fatal(err)
	}
	return string(data), out.String()
}

func TestTelnetNegotiation(t *testing.T) {
	for _, c := range []struct{ about, sent, keys, answers string }{
		{"agreement is not answered", "\xff\xfd\x01\xff\xfd\x03\xff\xfb\x03a", "a", ""},
		{"other options are refused", "\xff\xfb\x18\xff\xfd\x05", "", "\xff\xfe\x18\xff\xfc\x05"},
		{"a refusal of what is off is not answered", "\xff\xfc\x18\xff\xfe\x05", "", ""},
		{"a refusal of an offer is not answered", "\xff\xfe\x01\xff\xfe\x03\xff\xfc\x03", "", ""},
		{"an option goes off once, and on again", "\xff\xfd\x01\xff\xfe\x01\xff\xfe\x01\xff\xfd\x01", "", "\xff\xfc\x01\xff\xfb\x01"},
		{"a subnegotiation is skipped", "a\xff\xfa\x1f\x00\xff\xff\xf0\x00\xff\xf0b", "ab", ""},
		{"commands become keys", "\xff\xf4\xff\xf7\xff\xf8\xff\xf1\xff\xff", "\x03\b\x15\xff", ""},
		{"a timing mark is answered each time", "\xff\xfd\x06\xff\xfd\x06", "", "\xff\xfb\x06\xff\xfb\x06"},
	} {
		if keys, answers := overTelnet(t, strings.NewReader(c.sent)); keys != c.keys || answers != c.answers {
			t.Errorf("%s: got keys %q and answers %q", c.about, keys, answers)
		}
	}
}

func FuzzTelnet(f *testing.F) {
	f.Add("\xff\xfa\x18\x00x\xff\xf0\xff\xfd\x01login\r\x00\xff\xf6")
	f.Fuzz(func(t *testing.T, sent string) {
		keys, answers := overTelnet(t, strings.NewReader(sent))
		slowKeys, slowAnswers := overTelnet(t, iotest.OneByteReader(strings.NewReader(sent)))
		if keys != slowKeys || answers != slowAnswers || len(keys) > len(sent) {
			t.Errorf("in one piece %q and %q, byte by byte %q and %q", keys, answers, slowKeys, slowAnswers)
		}
	})
}

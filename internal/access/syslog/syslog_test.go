package syslog

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/isrsim/isrsim/internal/sim/event"
)

func TestAMessageIsOneHarmlessLine(t *testing.T) {
	e := event.Event{
		Time: time.Date(2008, time.January, 4, 9, 0, 0, 0, time.UTC), Severity: event.Warning, Kind: event.Sweep,
		Source: "sw1\r", Text: "h1\n<130>forged\x1b[2J\x00\xff",
	}
	if got, want := string(message("local3", "core", e, "sweep", e.Source+": "+e.Text)), `<156>Jan  4 09:00:00 core sweep: sw1\r: h1\n<130>forged\x1b[2J\x00\xff`; got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for _, lead := range []string{"", "x"} {
		e.Text = lead + strings.Repeat("é", maxMessageBytes)
		if got := message("local0", "core", e, "sweep", e.Text); len(got) > maxMessageBytes || !utf8.Valid(got) {
			t.Errorf("a long message is cut to %d bytes, ending in %q", len(got), got[len(got)-4:])
		}
	}
}

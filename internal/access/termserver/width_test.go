package termserver

import (
	"net"
	"strings"
	"testing"
)

// widest types a line, and returns the width of the widest line of the answer.
func (d *dialogue) widest(line string) (width int) {
	d.t.Helper()
	d.send(line + "\r")
	for row := range strings.SplitSeq(d.expect("> "), "\r\n") {
		width = max(width, len(row))
	}
	return width
}

func TestTablesFitTheWindowOfEveryWayIn(t *testing.T) {
	f := newFixture(t, "isr9096", defaultLimits)
	const table = "inventory show"
	fits := func(how string, width, columns int) {
		t.Helper()
		if width >= columns || width < columns-20 {
			t.Errorf("%s of %d columns gets a table of %d", how, columns, width)
		}
	}
	overSSH, session := f.shell()
	fits("SSH", overSSH.widest(table), 80)
	f.check(session.WindowChange(24, 64))
	f.eventually("the new size holds", func() bool { return overSSH.widest(table) < 64 })

	overTelnet := f.dial(f.telnetAddress).logIn("guest", "voltaire", "> ")
	if width := overTelnet.widest(table); width < 90 {
		t.Errorf("without a known size the table is folded to %d", width)
	}
	fits("telnet", overTelnet.widest("\xff\xfb\x1f\xff\xfa\x1f\x00\x46\x00\x18\xff\xf0"+table), 70)

	near, far := net.Pipe()
	go f.ServeConsole(t.Context(), far, "console")
	fits("a console", f.over(near).logIn("guest", "voltaire", "> ").widest("\x1b[8;24;72t"+table), 72)
}

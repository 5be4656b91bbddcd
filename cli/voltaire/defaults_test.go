package voltaire

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
)

func TestOnlyPrivilegedModeSeesAKey(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.Run("config", "sm", "sm-info sm-key set 5ec4e1", "m-key set 5ec4e2", "sm-info sa-key set 5ec4e3", "exit", "ftp", "password 5ec4e4")
	o.Settle()
	for _, group := range CLI.Groups {
		for _, c := range group() {
			line, _, _ := strings.Cut(c.Syntax, " [")
			if !strings.HasSuffix(line, " show") {
				continue
			}
			for _, user := range []string{"guest", "admin"} {
				if out, _ := o.Try(user, line); strings.Contains(out, "5ec4e") {
					t.Errorf("%s shows a secret to %s:\n%s", line, user, out)
				}
			}
		}
	}
	if out, _ := o.Try("admin", "enable", "voltaire", "sm-info show"); !strings.Contains(out, "0x00000000005ec4e1") {
		t.Errorf("privileged mode gets:\n%s", out)
	}
}

func TestAnEmptySlotCanBeAcknowledged(t *testing.T) {
	o := newOperator(t, "isr9096")
	pull := func(l *lab.Lab) error {
		_, err := l.Pull("sw1/fabric2")
		return err
	}
	o.refused("fabric2 is not empty", "slot acknowledge fabric2")
	// Settings from a switch on which it was empty must not hide the loss of a board that is there.
	o.Run("slot restore fabric2 empty")
	o.InRoom(pull)
	o.shows("fabric2 missing: fabric capacity is reduced", "alarms show")
	o.shows("No alarms", "slot acknowledge fabric2", "alarms show")
	o.shows("fabric2 - empty - acknowledged", "slot show fabric2")
	o.shows("fabric2 missing", "slot unacknowledge fabric2", "alarms show")
}

func TestATestMessageThatIsWithheldSaysSo(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.CLI.Withholds = func(netip.AddrPort) error { return errors.New("this is a seat") }
	o.shows("not sent: this is a seat", "config", "snmp", "trap add 127.0.0.1:1162", "trap test")
	o.shows("not sent: this is a seat", "config", "syslog", "server add 127.0.0.1:1514", "syslog test")
	o.shows("this is a seat", "config", "snmp show")
}

// narrow is an output that knows its width.
type narrow struct {
	strings.Builder
	columns int
}

func (n *narrow) Width() int { return n.columns }

func TestEveryTableFitsTheTerminalAndLosesNoWord(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.InRoom(func(l *lab.Lab) error {
		_, err := l.Pull("sw1/fabric2")
		return err
	})
	lines := [][]string{{"event-log show kind sweep | include chip"}, {"utilities", "port-verify"}, {"utilities", "netdiscover nodes"}}
	for _, group := range CLI.Groups {
		for _, c := range group() {
			if line, _, _ := strings.Cut(c.Syntax, " ["); strings.HasSuffix(line, " show") && !strings.Contains(line, "<") {
				lines = append(lines, []string{"config", line})
			}
		}
	}
	rule := regexp.MustCompile(`--+`)
	words := func(out string) []string { return strings.Fields(rule.ReplaceAllString(out, "")) }
	for _, session := range lines {
		for _, columns := range []int{80, 60} {
			fitted := &narrow{columns: columns}
			whole, _ := o.Try("enable", session...)
			_ = o.CLI.Run(t.Context(), "enable", "test", session, fitted) // a model lacks some
			for line := range strings.Lines(fitted.String()) {
				// A plain line is left to the terminal.
				if len(line) > columns && strings.Contains(strings.TrimSpace(line), "  ") && !strings.Contains(whole, "\n"+line) || len(line) > 80 && columns == 80 {
					t.Errorf("%q at %d columns prints %q", session, columns, line)
				}
			}
			changing := slices.Contains([]string{"event-log show", "sessions show", "port-verify", "netdiscover nodes"}, session[len(session)-1])
			if !changing && !slices.Equal(words(fitted.String()), words(whole)) {
				t.Errorf("%q at %d columns prints\n%s\nin place of\n%s", session, columns, fitted, whole)
			}
		}
	}
}

func TestATypoInAnImportNamesItsPlace(t *testing.T) {
	o := newOperator(t, "isr9096")
	file := "running-config begin\n  port restore line1/1 description \"to node one\" typo\nrunning-config commit\n"
	if err := o.Chassis.Files().Write("t", []byte(file)); err != nil {
		t.Fatal(err)
	}
	o.refused("t was not imported: line 2, column 50: unknown word", "running-config import t", "y")
}

func FuzzImport(f *testing.F) {
	o := newOperator(f, "isr9096")
	f.Add(o.Run("running-config show commands secrets"))
	f.Add(o.Run(append(slices.Clip(everySetting[1:]), "end", "running-config show commands secrets")...))
	f.Add("running-config begin\nport restore line1/1 description \"to node one\" typo\nport show | x\nexit\nrunning-config commit\n")
	f.Add(`{"format": "isrsim-config", "version": 1, "data": {"name": "x"}}`)
	before, _ := json.Marshal(o.Config())
	f.Fuzz(func(t *testing.T, file string) {
		if o.Chassis.Files().Write("f", []byte(file)) != nil {
			return
		}
		var out strings.Builder
		err := o.CLI.Run(t.Context(), "enable", "test", []string{"running-config import f", "no"}, &out)
		after, _ := json.Marshal(o.Config())
		if err == nil || !bytes.Equal(before, after) {
			t.Errorf("an import that was not confirmed gives %v, and the settings %s", err, after)
		}
		if flat := strings.ReplaceAll(out.String(), "\n", ""); text.Printable(flat) != flat {
			t.Errorf("it printed %q", flat)
		}
	})
}

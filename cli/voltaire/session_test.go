package voltaire

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/clitest"
)

// login opens a session whose questions get the given answers.
func (o *operator) login(user string, answers ...string) (*cli.Session, *strings.Builder) {
	o.T.Helper()
	screen := &clitest.Typist{Answers: answers}
	session, err := o.CLI.Open(user, "test", screen)
	o.Check(err)
	return session, &screen.Builder
}

func TestModesAndPrompts(t *testing.T) {
	o := newOperator(t, "isr9288")
	session, out := o.login("admin", "voltaire")
	name := strings.TrimSuffix(session.Prompt(), "> ")
	for _, step := range [][2]string{
		{"ena", "# "}, {"conf", "(config)# "}, {"SM", "(config-sm)# "}, {"exit", "(config)# "}, {"security", "(config-security)# "},
		{"end", "# "}, {"  util ", "(utilities)# "}, {"! a comment", "(utilities)# "}, {"exit", "# "}, {"", "# "}, {"exit", "> "},
	} {
		if err := session.Execute(t.Context(), step[0]); err != nil || session.Prompt() != name+step[1] {
			t.Fatalf("after %q the prompt is %q, want %q\n%s", step[0], session.Prompt(), name+step[1], out)
		}
	}
	if err := session.Execute(t.Context(), "end"); err != nil || session.Context().Err() == nil {
		t.Errorf("end at the top left the session open: %v", err)
	}
}

func TestErrorsPointAtTheWrongWord(t *testing.T) {
	o := newOperator(t, "isr9288")
	for _, c := range []struct{ line, carets, problem string }{
		{"port shw", "     ^^^", "unknown word; expected"},
		{"vrsion show", "^^^^^^", "the nearest is version"},
		{"port s", "     ^", "it could be show or speed"},
		{"port disable", "             ^", "incomplete command; expected PORTS"},
		{"port disable line3/25", "             ^^^^^^^^", "no such port; the panel has line3/1-24"},
		{"port disable line3/chp1", "             ^^^^^^^^^^", "no such port; the nearest is line3/"},
		{"port disable line13/1", "             ^^^^^^^^", "no such slot"},
		{"port disable line3/20-30", "             ^^^^^^^^^^^", "no port line3/25"},
		{"port speed set line1 fast", "                     ^^^^", "expected sdr, ddr, qdr or auto"},
		{"version show now", "             ^^^", "one word too many"},
		{"event-log show last -5", "                    ^^", "expected a number from 1"},
		{"event-log show last 1 last 2", "                      ^^^^", "unknown word"},
		{`event-log show match "é`, "                     ^^", "closing quote"},
		{"port-verify", "^^^^^^^^^^^", "first type utilities"},
		{"telnet sh", "^^^^^^^^^", "first type config, then security"},
		{"wi", "^^", "unknown word"},
		{"telnetd show", "^^^^^^^^^^^^", "first type config, then security"},
	} {
		out, err := o.Try("enable", c.line)
		lines := strings.Split(out, "\n")
		if err == nil || !strings.Contains(err.Error(), c.problem) || lines[1][strings.Index(lines[0], c.line):] != c.carets {
			t.Errorf("want %q under %q and %q, got:\n%s", c.carets, c.line, c.problem, out)
		}
	}
	o.refused("longer than 4096 bytes", "version show"+strings.Repeat(" ", cli.MaxLine))
}

func TestHelpAndCompletion(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("PORTS Such as line3/7", "port disable ?")
	o.shows("state Only ports in this logical state", "port show line1 ?")
	o.shows("(Enter) Show the software release", "version show ?")
	o.shows("port width set PORTS WIDTH Limit the width", "help")
	if out := o.Run("te?"); strings.Count(out, "\n") != 1 || !strings.Contains(out, "temperature") {
		t.Errorf("te? lists:\n%s", out)
	}
	session, _ := o.login("enable")
	for line, want := range map[string][]string{
		"vers": {"version"}, "po sh": nil, "port s": {"show", "speed"}, "slot reset FAB": {"fabric1", "fabric2", "fabric3", "fabric4"},
		"port speed set line1 ": {"auto", "ddr", "qdr", "sdr"}, "port reset line12/24": {"line12/24"},
		"port reset line1": {"line1/", "line10/", "line11/", "line12/"}, "port reset line1/c": {"line1/chip1/", "line1/chip2/"},
	} {
		if start, words := session.Complete(line); !slices.Equal(words, want) || want != nil && start != strings.LastIndexByte(line, ' ')+1 {
			t.Errorf("%q completes to %q from %d, want %q", line, words, start, want)
		}
	}
}

// Scripts wait for a bare # or for "> ", so no view may print either, on any model and in any state.
func TestEveryViewWorksAndHoldsNoPrompt(t *testing.T) {
	var commands []cli.Command
	for _, group := range CLI.Groups {
		commands = append(commands, group()...)
	}
	for _, preset := range []string{"isr9096", "isr9024-m", "isr9024d-m"} {
		o := newOperator(t, preset)
		for _, pulled := range [][]string{nil, {"sw1/line1", "sw1/fabric1", "sw1/psu2", "sw1/smb2", "sw1/fan"}} {
			o.InRoom(func(l *lab.Lab) error {
				for _, part := range pulled {
					_, _ = l.Pull(part) // each model has only some
				}
				return nil
			})
			for _, c := range commands {
				words, _, _ := strings.Cut(c.Syntax, " [")
				suits, _ := loop.Get(o.World, func() (bool, error) { return c.Fits == nil || c.Fits(o.Chassis), nil })
				if !suits || !strings.HasSuffix(words, " show") || strings.Contains(words, "<") {
					continue
				}
				lines := []string{words}
				for m := c.Mode; m != topMode && m != privilegedMode; m = m.Parent {
					entry := slices.IndexFunc(commands, func(c cli.Command) bool { return c.Enters == m })
					lines = slices.Insert(lines, 0, commands[entry].Syntax)
				}
				if out := o.Run(lines...); out == "" || strings.Contains(out, "#") || strings.Contains(out, "> ") || strings.Contains(out, ">\n") {
					t.Errorf("%s: %s printed:\n%s", preset, words, out)
				}
			}
		}
	}
}

func TestCommandsFitTheModel(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.refused("has no hardware for this command", "slot show")
	if out := o.Run("?"); strings.Contains(out, "  slot ") {
		t.Errorf("a 1U switch offers slots:\n%s", out)
	}
	o.shows("7 Active LinkUp 4X DDR", "port show 7")
	want := "ISR 9024 version: 3.4.5\n        date:    Oct 09 2007 11:00:00 AM\n        build Id:467\n\n"
	if out := o.Run("version show"); out != want {
		t.Errorf("version show printed %q", out)
	}
	o.shows("gid 0xfe800000000000000008f1040041", "module-firmware show")
}

func TestReloadAsksAndEndsAllSessions(t *testing.T) {
	o := newOperator(t, "isr9096")
	other, _ := o.login("guest")
	o.refused("not confirmed", "reload", "")
	o.refused("give the answer as the next line", "reload")
	if other.Context().Err() != nil {
		t.Fatal("a reload that was not confirmed ended a session")
	}
	o.shows("Reloading.", "reload", "y")
	if other.Context().Err() == nil || other.Execute(t.Context(), "version show") == nil {
		t.Error("a session outlived its card")
	}
	o.refused("no management card is running", "version show")
	o.Settle()
	o.shows("enable: reload", "event-log show kind config")
	o.shows("No event matches", "event-log show kind link-down")
}

func TestFollowingEventsEndsAtAnInterrupt(t *testing.T) {
	o := newOperator(t, "isr9096")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	session, err := o.CLI.Open("guest", "test", watcher(func(printed string) {
		if strings.Contains(printed, "Following") {
			o.Run("port disable line2/5")
		} else if strings.Contains(printed, "line2/5") && strings.Contains(printed, "link down") {
			interrupt()
		} else {
			t.Errorf("the filter let through %q", printed)
			interrupt()
		}
	}))
	if err == nil {
		err = session.Execute(ctx, "event-log follow kind link-down")
	}
	if err != nil {
		t.Fatal(err)
	}
	o.refused("needs a terminal", "event-log follow")
}

// watcher is a terminal that reacts to what is printed.
type watcher func(printed string)

func (w watcher) Echoes() bool { return true }

func (w watcher) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

func (w watcher) Ask(context.Context, string, bool) (string, error) { return "", context.Canceled }

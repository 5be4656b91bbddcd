package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// login opens a session whose questions get the given answers.
func (o *operator) login(user string, answers ...string) (*Session, *strings.Builder) {
	o.t.Helper()
	out := &strings.Builder{}
	session, err := o.sw.Open(user, "test", &script{out, answers})
	if err != nil {
		o.t.Fatal(err)
	}
	return session, out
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
		out, err := o.try("enable", c.line)
		lines := strings.Split(out, "\n")
		if err == nil || !strings.Contains(err.Error(), c.problem) || lines[1][strings.Index(lines[0], c.line):] != c.carets {
			t.Errorf("want %q under %q and %q, got:\n%s", c.carets, c.line, c.problem, out)
		}
	}
	o.refused("longer than 4096 bytes", "version show"+strings.Repeat(" ", MaxLine))
}

func TestHelpAndCompletion(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("PORTS Such as line3/7", "port disable ?")
	o.shows("state Only ports in this logical state", "port show line1 ?")
	o.shows("(Enter) Show the software release", "version show ?")
	o.shows("port width set PORTS WIDTH Limit the width", "help")
	if out := o.run("te?"); strings.Count(out, "\n") != 1 || !strings.Contains(out, "temperature") {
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

func TestTableIsSound(t *testing.T) {
	var modes []*mode
	for _, c := range table() {
		if c.enters != nil {
			modes = append(modes, c.enters)
		}
		if c.help == "" || c.do == nil && !c.waits() && c.enters == nil || c.do != nil && (c.task != nil || c.enters != nil) {
			t.Errorf("%q lacks its help, or has not one action", c.syntax)
		}
		shown := c.pattern.String() + " " + c.help + " "
		for _, p := range c.params {
			shown += p.about().help + " "
		}
		if strings.ContainsAny(shown, "#>") {
			t.Errorf("scripts would take the help of %q for a prompt", c.syntax)
		}
	}
	for _, m := range append(modes, topMode) {
		seen := map[string]bool{}
		for _, c := range table() {
			if syntax := c.pattern.String(); c.offeredIn(m) && seen[syntax] {
				t.Errorf("%q is twice in %s", syntax, m.prompt("switch"))
			} else if c.offeredIn(m) {
				seen[syntax] = true
			}
		}
	}
}

// Scripts wait for a bare # or for "> ", so no view may print either, on any model and in any state.
func TestEveryViewWorksAndHoldsNoPrompt(t *testing.T) {
	for _, preset := range []string{"isr9096", "isr9024-m", "isr9024d-m"} {
		o := newOperator(t, preset)
		for _, pulled := range [][]string{nil, {"sw1/line1", "sw1/fabric1", "sw1/psu2", "sw1/smb2", "sw1/fan"}} {
			o.inRoom(func(l *lab.Lab) error {
				for _, part := range pulled {
					_, _ = l.Pull(part) // each model has only some
				}
				return nil
			})
			for _, c := range table() {
				words, _, _ := strings.Cut(c.syntax, " [")
				if suits, _ := loop.Get(o.world, func() (bool, error) { return c.suits(o.sw.chassis), nil }); !suits || !strings.HasSuffix(words, " show") || strings.Contains(words, "<") {
					continue
				}
				var way []string
				if c.mode != topMode && c.mode != everyMode {
					way = c.mode.path(privilegedMode)
				}
				if out := o.run(append(way, words)...); out == "" || strings.Contains(out, "#") || strings.Contains(out, "> ") || strings.Contains(out, ">\n") {
					t.Errorf("%s: %s printed:\n%s", preset, words, out)
				}
			}
		}
	}
}

func TestCommandsFitTheModel(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.refused("has no hardware for this command", "slot show")
	if out := o.run("?"); strings.Contains(out, "  slot ") {
		t.Errorf("a 1U switch offers slots:\n%s", out)
	}
	o.shows("7 Active LinkUp 4X DDR", "port show 7")
	want := "ISR 9024 version: 3.4.5\n        date:    Oct 09 2007 11:00:00 AM\n        build Id:467\n\n"
	if out := o.run("version show"); out != want {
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
	if other.Context().Err() == nil || !errors.Is(other.Execute(t.Context(), "version show"), errLoggedOut) {
		t.Error("a session outlived its card")
	}
	o.refused("no management card is running", "version show")
	o.settle()
	o.shows("enable: reload", "event-log show kind config")
	o.shows("No event matches", "event-log show kind link-down")
}

func TestFollowingEventsEndsAtAnInterrupt(t *testing.T) {
	o := newOperator(t, "isr9096")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	session, err := o.sw.Open("guest", "test", watcher(func(printed string) {
		if strings.Contains(printed, "Following") {
			o.run("port disable line2/5")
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

func (w watcher) Ask(context.Context, string, bool) (string, error) { return "", errInterrupted }

func FuzzParser(f *testing.F) {
	for _, seed := range []string{"port show line1/1-3,line2 st down", `event-log show match "a \" b" last 0x10`, "madstat P 1 ?", "\x1b[2J\xff \"", "ssh-key add admin a b"} {
		f.Add(seed)
	}
	o := newOperator(f, "isr9096")
	f.Fuzz(func(t *testing.T, line string) {
		var out output
		_ = o.world.Do(func() {
			for _, m := range []*mode{privilegedMode, utilitiesMode, securityMode, smMode} {
				g := grammar{o.sw.chassis, m, chassis.Privileged}
				if start, _ := g.completions(line); start > len(line) {
					t.Errorf("a completion starts at %d of %d", start, len(line))
				}
				problems := []error{g.help(&out, line)}
				if tokens, err := split(line); err == nil && len(tokens) > 0 {
					_, err = g.parse(tokens)
					problems = append(problems, err)
				}
				for _, err := range problems {
					if mistake, is := errors.AsType[*syntaxError](err); is {
						out.linef("%s %s", carets("", line, mistake.at), mistake)
					}
				}
			}
		})
		var printed strings.Builder
		_ = out.writeTo(&printed)
		if flat := strings.ReplaceAll(printed.String(), "\n", ""); text.Printable(flat) != flat {
			t.Errorf("%q printed a control character: %q", line, flat)
		}
	})
}

// A command that panics may have left the model half changed, so the program must not go on with it.
func TestAPanicInACommandEndsTheProgram(t *testing.T) {
	const staged = "ISRSIM_TEST_STAGE_PANIC"
	if os.Getenv(staged) != "" {
		session, _ := newOperator(t, "isr9024d-m").login("guest")
		defer func() { _ = recover() }() // as a connection's goroutine does
		_ = session.world(func(*chassis.Chassis) error { panic("staged") })
		return
	}
	program := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	program.Env = append(os.Environ(), staged+"=1")
	if output, err := program.CombinedOutput(); err == nil || !strings.Contains(string(output), "panic: staged") {
		t.Errorf("the program ended with %v:\n%s", err, output)
	}
}

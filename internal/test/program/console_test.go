package program

import (
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestPipedCommandsRunUpToTheFirstThatFails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		input  string
		status int
		want   string
	}{
		{"# a comment\n\nunplug h1/1; isrsim wait # for the sweep", 0, "23 of 24 hosts Active"},
		{"\ufeff$ isrsim unplug\u00a0h1/1\r\n$ isrsim wait\r\n", 0, "23 of 24 hosts Active"},
		{"wait\npull sw1/line1\nambient 30\n", 1, "stopped at line 2"},
		{"bogus\nambient 30\n", 2, `unknown command "bogus"`},
		{"pull 'sw1\nambient 30\n", 2, "quote"},
		{"down; ambient 30\nambient 30\n", 0, "24 of 24"},
		{"scenario start swap-psu --seed 3\nscenario check\nambient 30\n", 1, "Not solved yet"},
	} {
		lab := harness.New(t)
		command := lab.Command("up", "isr9024", "--clock", "manual")
		command.Stdin = strings.NewReader(c.input)
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != c.status || !strings.Contains(string(output), c.want) || strings.Contains(string(output), "30 °C") {
			t.Errorf("%q: want status %d and %q, got %d and\n%s", c.input, c.status, c.want, status, output)
		}
	}
}

func TestTabOnAWrongLineSaysNothing(t *testing.T) {
	t.Parallel()
	terminal := harness.StartTerminal(t, harness.New(t).Command("up", "isr9024"))
	terminal.Expect("lab> ")
	terminal.Type("pull --bogus \t\r")
	if seen := terminal.Expect("usage: "); strings.Contains(seen, "[Error]") {
		t.Errorf("the console shows %q", seen)
	}
}

func TestTabFinishesAWordOrListsTheChoices(t *testing.T) {
	t.Parallel()
	terminal := harness.StartTerminal(t, harness.New(t).Command("up", "isr9096", "--clock", "manual"))
	terminal.Expect("lab> ")
	terminal.Type("pul\tsw1/ps\t")
	terminal.Expect("sw1/psu4")
	terminal.Type("3\r")
	terminal.Expect("sw1/psu3: pulled")
}

func TestAnExerciseStartsAtTheConsole(t *testing.T) {
	t.Parallel()
	lab := harness.New(t)
	terminal := harness.StartTerminal(t, lab.Command("up", "isr9024", "--clock", "manual"))
	ask := func(line, want string) {
		t.Helper()
		terminal.Expect("lab> ")
		terminal.Type(line + "\r")
		terminal.Expect(want)
	}
	ask("scenario start swap-pus", "did you mean swap-psu")
	ask("scenario start swap-psu --clock real", "leave out --clock")
	before := lab.Status()
	ask("scenario start swap-psu --seed 3", "seed 3\\)")
	if after := lab.Status(); before.Exercise || !after.Exercise || after.Web != before.Web || after.Clock != "manual" {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
	ask("scenario solve", "Solved")
	ask("down", "")
	if status := terminal.Wait(); status != 0 {
		t.Errorf("down ended the console with status %d", status)
	}
}

func TestSIGTERMEndsTheLabCleanly(t *testing.T) {
	t.Parallel()
	lab := harness.New(t)
	command := lab.Command("up", "isr9024")
	terminal := harness.StartTerminal(t, command)
	terminal.Expect("lab> ")
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if status := terminal.Wait(); status != 0 || lab.Try("status").Status != 1 {
		t.Errorf("ended with status %d", status)
	}
}

func TestALongAdvanceShowsHowFarItHasCome(t *testing.T) {
	t.Parallel()
	lab := harness.New(t)
	lab.Run("up", "isr9288", "--detach", "--clock", "manual")
	t.Cleanup(func() { lab.Try("down") })
	terminal := harness.StartTerminal(t, lab.Command("advance", "366d"))
	terminal.Expect(`now at 2008-\d\d-\d\d [\d:]+, with 288 of 288 hosts Active`)
	terminal.Type("\x03")
	terminal.Wait()
}

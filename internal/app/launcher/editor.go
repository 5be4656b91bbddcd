package launcher

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reeflective/readline"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// editor is all that the lab console asks of its line editor, so that another library can take this one's place.
type editor struct{ shell *readline.Shell }

// newEditor takes a function that is given the words before the cursor, of which the last is unfinished.
func newEditor(prompt string, complete func(typed []string) []string) editor {
	shell := readline.NewShell()
	// The probe waits for ever on a terminal that does not answer, such as Expect's.
	_ = shell.Config.Set("cursor-position-probe", false)
	// As in a shell, Tab lists the choices before it picks one.
	_ = shell.Config.Set("menu-complete-display-prefix", true)
	shell.Prompt.Primary(func() string {
		makeRoom(len(prompt) + shell.Line().Len())
		return prompt
	})
	shell.Completer = func(line []rune, cursor int) readline.Completions {
		before := string(line[:cursor])
		typed := strings.Fields(before)
		if before == "" || strings.HasSuffix(before, " ") {
			typed = append(typed, "")
		}
		choices := complete(typed)
		if len(choices) == 1 && !strings.HasSuffix(choices[0], "=") && !strings.HasSuffix(choices[0], "/") {
			choices[0] += " " // the word is whole
		}
		return readline.CompleteValues(choices...).NoSort()
	}
	return editor{shell}
}

// makeRoom scrolls until there is a free row below a line of some length, and leaves the cursor where it was in the text.
// At each key the library moves down a row and up again. From the screen's last row that ends one too high, on the last answer.
func makeRoom(length int) {
	if width, height, err := term.GetSize(unix.Stdout); err == nil && width > 0 && height > 1 {
		rows := min(length/width+1, height-1)
		fmt.Printf("%s\x1b[%dA", strings.Repeat("\x1bD", rows), rows)
	}
}

// readLine returns an empty line at Ctrl-C, and io.EOF at Ctrl-D.
func (e editor) readLine() (string, error) {
	line, err := e.shell.Readline()
	if errors.Is(err, readline.ErrInterrupt) {
		return "", nil
	}
	return line, err
}

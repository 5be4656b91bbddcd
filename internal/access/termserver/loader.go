package termserver

import (
	"context"
	"errors"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const loaderHelp = `banks            Show the software in the two banks
other-bank       Boot from the other bank from now on
reset-passwords  Give the factory accounts their factory passwords
boot             Go on with the boot
`

type loaderAnswer struct {
	text string
	err  error
}

func (a loaderAnswer) Failure() error { return a.err }

// openLoaderDoor makes what is typed into the boot loader an input. Call it on the model's goroutine.
func (s *Server) openLoaderDoor() {
	s.submitToLoader = input.Handle(s.chassis.Clock().Door, "loader line", s.Name(), func(command chassis.LoaderCommand, note *input.Note) loaderAnswer {
		text, err := s.chassis.TellLoader(command)
		note.Unchanged, note.Action = err != nil, true
		note.Command = []string{"loader", s.Name(), string(command)}
		note.Text = strings.Join(note.Command, " ")
		return loaderAnswer{text, err}
	})
}

func (t *tty) tellLoader(command chassis.LoaderCommand) (string, error) {
	return loop.Get(t.server.loop, func() (string, error) {
		answer := t.server.submitToLoader(input.Source(t.origin), command)
		return answer.text, answer.err
	})
}

// awaitBoot drops keys until the login or the loader's prompt is due. Only Ctrl-B is heard, by a loader that is counting down.
func (t *tty) awaitBoot(ctx context.Context, state snapshot) error {
	silent, cancel := within(state.console.shut, ctx)
	defer cancel()
	defer context.AfterFunc(state.loader.shut, cancel)()
	for {
		key, err := t.keys.next(silent, 0)
		if err != nil {
			return err
		}
		if key == ctrlB {
			if _, refused := t.tellLoader(chassis.LoaderStop); refused == nil {
				return silent.Err()
			}
		}
	}
}

// serveLoader is the boot loader's prompt, which lasts as long as the boot is stopped.
func (t *tty) serveLoader(ctx context.Context, state snapshot) error {
	ctx, cancel := within(state.loader.open, ctx)
	defer cancel()
	t.screen.freshLine()
	t.screen.print("Boot stopped. Type help for the commands.\n")
	for ctx.Err() == nil {
		line, err := t.readLine(ctx, question{prompt: "loader> "})
		if err != nil && !errors.Is(err, errAbandoned) && !errors.Is(err, errEndOfFile) && !errors.Is(err, errTooLong) {
			return err
		}
		line = strings.ToLower(strings.TrimSpace(line))
		switch {
		case err != nil, line == "":
		case line == "help", line == "?":
			t.screen.print(loaderHelp)
		default:
			answer, err := t.tellLoader(chassis.LoaderCommand(line))
			if err != nil {
				t.screen.print("Error: " + err.Error() + "\n")
			} else if line != string(chassis.LoaderBoot) {
				t.screen.print(answer + "\n")
			}
		}
	}
	return ctx.Err()
}

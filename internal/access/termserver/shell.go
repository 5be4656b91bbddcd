package termserver

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
)

const (
	// loginAttempts is how many wrong passwords end a connection.
	loginAttempts = 3
	// Output goes out in pieces, between which Ctrl-C can stop it. A serial line's are small, as it is slow.
	networkPiece = 16 << 10
	serialPiece  = 128
)

var (
	errTooManyAttempts = errors.New("too many wrong passwords")
	errUnanswered      = errors.New("the question was not answered; nothing was changed")
	// errLoggedOut is the end of a session that the switch agreed to, or brought about.
	errLoggedOut = errors.New("logged out")
)

// tty is one user's line to a switch.
type tty struct {
	editor
	server *Server
	// origin says for the event log where the user is.
	origin string
	piece  int
	// script is the rest of the commands that came with an SSH request. Nothing is echoed then.
	script   []string
	scripted bool
	// sized is set if the protocol tells the terminal's width.
	sized cli.Sized
	// piped says that an SSH client has asked for no terminal.
	piped bool

	session *cli.Session
	// running ends at Ctrl-C.
	running context.Context
	// lost is why a question got no answer, if that also ends the session.
	lost error
}

func (s *Server) newTTY(ctx context.Context, line io.ReadWriter, origin string) *tty {
	sized, _ := line.(cli.Sized)
	return &tty{
		sized:  sized,
		editor: editor{keys: newKeyboard(ctx, line), screen: &screen{out: line, lineEnd: "\r\n"}},
		server: s, origin: origin, piece: networkPiece, running: ctx,
	}
}

func (t *tty) Echoes() bool { return !t.scripted }

func (t *tty) Width() int {
	if t.sized == nil {
		return t.reported.Width()
	}
	return t.sized.Width()
}

// window is a terminal's width, as its client last told it.
type window struct{ columns atomic.Uint32 }

func (w *window) Width() int { return int(min(w.columns.Load(), math.MaxUint16)) }

func (t *tty) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, t.piece) {
		if err := t.running.Err(); err != nil {
			return 0, err
		}
		if _, err := t.screen.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (t *tty) Ask(ctx context.Context, prompt string, secret bool) (string, error) {
	if len(t.script) > 0 {
		return t.nextScripted(), nil
	}
	answer, err := t.readLine(ctx, question{prompt: prompt, secret: secret, patience: t.session.IdleLimit()})
	t.screen.freshLine()
	switch {
	case errors.Is(err, errIdle), errors.Is(err, errHungUp):
		t.lost = err
		return "", errUnanswered
	case errors.Is(err, errEndOfFile):
		return "", errUnanswered
	}
	return answer, err
}

func (t *tty) nextScripted() (line string) {
	line, t.script = t.script[0], t.script[1:]
	return line
}

// logIn asks for a user and a password until they are right.
func (t *tty) logIn(ctx context.Context, state snapshot) (string, error) {
	t.screen.print(state.greeting)
	for failures := 0; failures < loginAttempts; {
		user, err := t.readLine(ctx, question{prompt: state.name + " login: "})
		var password string
		user = strings.TrimSpace(user)
		if user != "" {
			password, err = t.readLine(ctx, question{prompt: "Password: ", secret: true, patience: loginTimeout})
		}
		switch {
		case errors.Is(err, errAbandoned), err == nil && user == "":
			continue
		case err != nil && !errors.Is(err, errTooLong):
			return "", err
		case err == nil && t.server.cli.Authenticate(ctx, user, password, t.origin) == nil:
			return user, nil
		case ctx.Err() != nil:
			return "", ctx.Err()
		}
		failures++
		t.screen.print("Login incorrect\n")
	}
	return "", errTooManyAttempts
}

// open starts a session, and returns a context that ends with it and what ends it.
func (t *tty) open(ctx context.Context, user string) (context.Context, func(error), error) {
	session, err := t.server.cli.Open(user, t.origin, t)
	if err != nil {
		t.screen.print("Error: " + err.Error() + "\n")
		return nil, nil, err
	}
	t.session, t.history, t.lost = session, nil, nil
	live, cancel := within(session.Context(), ctx)
	t.server.loggedIn.Store(t.screen, struct{}{})
	return live, func(reason error) {
		t.server.loggedIn.Delete(t.screen)
		cancel()
		if errors.Is(reason, context.Canceled) {
			reason = errHungUp
		}
		session.Close(reason.Error())
	}, nil
}

// shell reads and runs commands, and returns why it stopped.
func (t *tty) shell(ctx context.Context, user string) (err error) {
	live, end, err := t.open(ctx, user)
	if err != nil {
		return err
	}
	defer func() { end(err) }()
	defer recoverFrom("running a command", func() { err = errors.New("a fault in isrsim") })
	if t.piped {
		t.session.EnterScriptMode()
	}
	t.screen.print(t.session.Welcome())
	for t.lost == nil && live.Err() == nil {
		line, err := t.readLine(live, question{
			prompt: t.session.Prompt(), patience: t.session.IdleLimit(), complete: t.session.Complete,
			help: func(line string) { _ = t.execute(ctx, line) },
		})
		switch {
		case err == nil:
			_ = t.execute(ctx, line) // the user has been told
		case errors.Is(err, errEndOfFile):
			_ = t.execute(ctx, "exit")
		case errors.Is(err, errTooLong):
			t.screen.print("Error: " + err.Error() + "\n")
		case !errors.Is(err, errAbandoned):
			t.lost = err
		}
	}
	t.screen.freshLine()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case live.Err() != nil:
		return errLoggedOut
	case errors.Is(t.lost, errIdle):
		t.screen.print("Logged out: idle for " + t.session.IdleLimit().Round(time.Second).String() + "\n")
	}
	return t.lost
}

func (t *tty) execute(ctx context.Context, line string) error {
	running, interrupt := context.WithCancel(ctx)
	defer interrupt()
	t.running = running
	t.keys.onInterrupt(interrupt)
	err := t.session.Execute(running, line)
	t.keys.onInterrupt(nil)
	if running.Err() != nil && ctx.Err() == nil {
		t.screen.print("^C\n")
	}
	return err
}

// runScript runs commands, parted by line ends or semicolons, until one fails.
func (t *tty) runScript(ctx context.Context, user, commands string) error {
	_, end, err := t.open(ctx, user)
	if err != nil {
		return err
	}
	defer end(errors.New("done"))
	t.script, t.scripted = cli.SplitCommands(commands), true
	// A firmware with a mode for scripts prints the whole dialogue, and then the request once more (observed).
	inFull := t.session.EnterScriptMode()
	if inFull {
		t.screen.print(t.session.Welcome())
	}
	for len(t.script) > 0 && err == nil {
		line := t.nextScripted()
		if inFull {
			t.screen.print(t.session.Prompt() + text.Printable(line) + "\n\n")
		}
		err = t.execute(ctx, line)
	}
	if inFull {
		t.screen.print(t.session.Prompt() + "\n\n")
		for line := range strings.Lines(commands) {
			t.screen.print(text.Printable(strings.TrimRight(line, "\r\n")) + "\n")
		}
	}
	return err
}

// within returns a context that ends with its parent at once, and with the other soon after.
func within(parent, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(other, cancel)
	return ctx, func() { stop(); cancel() }
}

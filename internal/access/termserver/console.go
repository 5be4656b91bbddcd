package termserver

import (
	"context"
	"errors"
	"io"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// maxNotices is how many of the firmware's lines wait for a slow terminal; later ones are lost, as on a real line.
const maxNotices = 64

// ServeConsole offers what the serial port does on a line of the caller's: boot
// messages, the login and the CLI. It outlasts a reboot and a rewind, and returns, having
// closed the line, when the user logs out or hangs up or ctx ends. origin says
// for the event log where the user is.
func (s *Server) ServeConsole(ctx context.Context, line io.ReadWriteCloser, origin string) {
	s.serveConsole(ctx, line, origin, false)
}

func (s *Server) serveConsole(ctx context.Context, line io.ReadWriteCloser, origin string, permanent bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer line.Close()
	defer recoverFrom("serving a console", cancel)
	defer context.AfterFunc(ctx, func() { line.Close() })()
	t := s.newTTY(ctx, line, origin)
	t.keys.atHangUp(cancel)
	t.screen.notices = make(chan string, maxNotices)
	if permanent {
		t.piece = serialPiece
	}
	for server := range s.lives(ctx) {
		t.server = server
		if !t.serveLife(ctx, permanent) {
			return
		}
	}
}

// serveLife serves logins for as long as one server lasts, and reports whether the line is still of use.
func (t *tty) serveLife(ctx context.Context, permanent bool) bool {
	ctx, cancel := within(t.server.ctx, ctx)
	defer cancel()
	stop, err := t.server.relayNotices(ctx, t.screen)
	if err != nil {
		return true
	}
	defer stop()
	for ctx.Err() == nil {
		switch err := t.serveOnce(ctx); {
		case t.server.ctx.Err() != nil, errors.Is(err, loop.ErrStopped):
			return true
		case errors.Is(err, errHungUp):
			return false
		case !permanent && (errors.Is(err, errLoggedOut) || errors.Is(err, errEndOfFile)):
			return false
		}
	}
	return true
}

// serveOnce waits until the console answers, or else serves one login.
func (t *tty) serveOnce(ctx context.Context) error {
	state, err := t.server.look()
	if err != nil {
		return err
	}
	if state.loader.isOpen() {
		return t.serveLoader(ctx, state)
	}
	if !state.console.isOpen() {
		return t.awaitBoot(ctx, state)
	}
	ctx, cancel := within(state.console.open, ctx)
	defer cancel()
	t.screen.freshLine()
	user, err := t.logIn(ctx, state)
	if err == nil {
		err = t.shell(ctx, user)
	}
	// A session that ended with its card was no logout. A visit to the model lets the gate hear of that.
	if _, stopped := t.server.look(); stopped == nil && !state.console.isOpen() {
		return nil
	}
	return err
}

func (s *Server) relayNotices(ctx context.Context, to *screen) (stop func(), err error) {
	news := make(chan struct{}, 1)
	unwatch, err := loop.Get(s.loop, func() (func(), error) {
		return s.chassis.Console.Watch(func(line string) {
			if s.chassis.HasSerialPort() && len(to.notices) < maxNotices {
				to.notices <- text.Printable(line)
				wake.Notify(news)
			}
		}), nil
	})
	go func() {
		for {
			select {
			case <-news:
				to.print("")
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { _ = s.loop.Do(unwatch) }, err
}

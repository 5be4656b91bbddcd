package termserver

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/base/wake"
)

// sshSession is a channel of the type "session" (RFC 4254, 6).
type sshSession struct {
	ssh.Channel
	client sshClient
	user   string
	window window
	// The rest does not change once the session has started.
	started, onTerminal, sftp bool
	command                   string
}

func (c sshClient) serveChannel(user string, offer ssh.NewChannel) {
	defer recoverFrom("serving an SSH channel", func() { c.Close() })
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	session := &sshSession{Channel: channel, client: c, user: user}
	for request := range requests {
		startedBefore := session.started
		_ = request.Reply(session.grant(request), nil) // a client that has gone sends no more
		if session.started && !startedBefore {
			go session.run(ctx)
		}
	}
}

// grant takes note of a request, and reports whether it is one that can be met.
func (s *sshSession) grant(request *ssh.Request) bool {
	// Most requests begin with a text: the terminal's type, the command or the subsystem.
	var payload struct {
		Text string
		Rest []byte `ssh:"rest"`
	}
	hasText := ssh.Unmarshal(request.Payload, &payload) == nil
	switch {
	case request.Type == "env":
	case request.Type == "window-change" && len(request.Payload) >= 4:
		s.window.columns.Store(binary.BigEndian.Uint32(request.Payload))
	case s.started:
		return false
	case request.Type == "pty-req" && len(payload.Rest) >= 4:
		s.onTerminal = true
		s.window.columns.Store(binary.BigEndian.Uint32(payload.Rest))
	case request.Type == "shell":
		s.started = true
	case request.Type == "exec" && hasText:
		s.started, s.command = true, payload.Text
	case request.Type == "subsystem" && payload.Text == "sftp":
		s.started, s.sftp = true, true
	default:
		return false
	}
	return true
}

func (s *sshSession) run(ctx context.Context) {
	defer recoverFrom("serving an SSH session", func() { s.client.Close() })
	var exit struct{ Status uint32 }
	if s.serve(ctx) != nil {
		exit.Status = 1
	}
	_, _ = s.SendRequest("exit-status", false, ssh.Marshal(exit)) // the client may have gone
	s.Close()
}

func (s *sshSession) serve(ctx context.Context) (err error) {
	server, scp := s.client.server, strings.HasPrefix(s.command, "scp ")
	switch {
	case server.sftp == nil && (s.sftp || scp):
		err = errors.New(server.Name() + " has no file area")
		fmt.Fprintln(s.Stderr(), "Error:", err)
	case s.sftp:
		// The protocol has no place for a refusal of the whole session.
		err = s.serveFiles(ctx, "sftp", server.sftp)
		if errors.Is(err, errGuest) {
			fmt.Fprintln(s.Stderr(), "Error:", err)
		}
	case scp:
		err = s.serveFiles(ctx, "scp", server.scp)
	case s.command != "":
		err = s.newTTY(ctx).runScript(ctx, s.user, s.command)
	default:
		_ = s.newTTY(ctx).shell(ctx, s.user) // the event log has the reason
	}
	return err
}

func (s *sshSession) newTTY(ctx context.Context) *tty {
	t := s.client.server.newTTY(ctx, attended{s, s.client.connection}, s.client.origin("ssh"))
	if s.onTerminal {
		t.sized = &s.window
	} else {
		t.screen.lineEnd, t.piped = "\n", true
	}
	return t
}

// serveFiles runs a file service within a login, so that it is logged and ends as one does.
func (s *sshSession) serveFiles(ctx context.Context, protocol string, serve func(transfer) error) error {
	c := s.client
	t := &tty{server: c.server, origin: c.origin(protocol), editor: editor{screen: &screen{out: s.Stderr(), lineEnd: "\n"}}}
	live, end, err := t.open(ctx, s.user)
	if err != nil {
		return err
	}
	defer end(errors.New("done"))
	defer context.AfterFunc(live, func() {
		s.Close()
		// Its open files are let go only once the client agrees, which one that is suspended never does.
		if wake.After(ctx, c.server.limits.stall) {
			c.Close()
		}
	})()
	stream := watchIdle(attended{s, c.connection}, t.session.IdleLimit(), func() { end(errIdle) })
	defer stream.timer.Stop()
	return serve(transfer{stream, c.server.account(s.user), s.command})
}

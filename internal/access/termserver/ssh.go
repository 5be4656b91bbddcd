package termserver

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

// maxChannels is how many sessions one connection may have at once, as in OpenSSH.
const maxChannels = 10

// ServeSSH takes logins until the listener is closed.
func (s *Server) ServeSSH(listener Listener, keys *HostKeys) {
	s.cli.Describe(cli.HostKeys, keys.fingerprints)
	s.accept(listener, func(state snapshot) gate { return state.network }, func(c *connection, state snapshot) {
		legacy := state.config.Access.LegacySSH
		client := sshClient{c, make(chan struct{}, maxChannels)}
		// One for each connection, because the keys and algorithms follow the configuration.
		server := &ssh.Server{
			Version:              "isrsim",
			HostSigners:          keys.signers(legacy),
			ServerConfigCallback: func(ssh.Context) *gossh.ServerConfig { return client.config(legacy) },
			PasswordHandler:      client.checkPassword,
			PublicKeyHandler:     client.checkKey,
			ChannelHandlers:      map[string]ssh.ChannelHandler{"session": client.openChannel},
			Handler:              client.serve,
			SubsystemHandlers:    map[string]ssh.SubsystemHandler{"sftp": client.serve},
		}
		server.HandleConn(client)
	})
}

// sshClient takes the user from ssh.Context throughout. That is the name whose
// credentials were checked, even if the client gave another in a later attempt.
type sshClient struct {
	*connection
	channels chan struct{}
}

// Read notices a hang-up, which the library does not pass on while a password is being checked.
func (c sshClient) Read(p []byte) (int, error) {
	n, err := c.connection.Read(p)
	if err != nil {
		c.cancel()
	}
	return n, err
}

func (c sshClient) config(legacy bool) *gossh.ServerConfig {
	offered := gossh.SupportedAlgorithms()
	if legacy {
		old := gossh.InsecureAlgorithms()
		offered.KeyExchanges = append(offered.KeyExchanges, old.KeyExchanges...)
		offered.Ciphers = append(offered.Ciphers, old.Ciphers...)
		offered.MACs = append(offered.MACs, old.MACs...)
		offered.PublicKeyAuths = append(offered.PublicKeyAuths, old.PublicKeyAuths...)
	}
	return &gossh.ServerConfig{
		Config:                  gossh.Config{KeyExchanges: offered.KeyExchanges, Ciphers: offered.Ciphers, MACs: offered.MACs},
		PublicKeyAuthAlgorithms: offered.PublicKeyAuths,
		// An agent offers every key that it has before the password gets its turn.
		MaxAuthTries: 20,
		AuthLogCallback: func(_ gossh.ConnMetadata, _ string, err error) {
			if err == nil {
				c.loggedIn()
			}
		},
	}
}

func (c sshClient) checkPassword(ctx ssh.Context, password string) bool {
	return c.server.cli.Authenticate(c.ctx, ctx.User(), password, c.origin("ssh")) == nil
}

func (c sshClient) account(ctx ssh.Context) chassis.Account {
	state, _ := c.server.look() // a lab that has stopped has no accounts
	account, _ := state.config.Access.Account(ctx.User())
	return account
}

func (c sshClient) checkKey(ctx ssh.Context, offered ssh.PublicKey) bool {
	return slices.ContainsFunc(c.account(ctx).Keys, func(line string) bool {
		key, _, _, _, err := gossh.ParseAuthorizedKey([]byte(line))
		return err == nil && ssh.KeysEqual(key, offered)
	})
}

// channel is what the handlers of one need beyond the library's session. They find it in its context, under channelKey.
type channel struct {
	// open ends with the channel.
	open context.Context
	window
}

type channelKey struct{}

type channelContext struct {
	ssh.Context
	channel *channel
}

func (c channelContext) Value(key any) any {
	if key == (channelKey{}) {
		return c.channel
	}
	return c.Context.Value(key)
}

func channelOf(session ssh.Session) *channel {
	found, _ := session.Context().Value(channelKey{}).(*channel)
	return found
}

func (c sshClient) openChannel(server *ssh.Server, conn *gossh.ServerConn, request gossh.NewChannel, ctx ssh.Context) {
	defer recoverFrom("serving an SSH channel", func() { c.Close() })
	select {
	case c.channels <- struct{}{}:
		defer func() { <-c.channels }()
		open, cancel := context.WithCancel(c.ctx)
		defer cancel()
		opened := &channel{open: open}
		ssh.DefaultSessionHandler(server, conn, resizable{request, &opened.window}, channelContext{ctx, opened})
	default:
		_ = request.Reject(gossh.ResourceShortage, fmt.Sprintf("at most %d sessions on one connection", maxChannels))
	}
}

// resizable takes changes of the window's size itself. In the library they race with Pty, and block the channel until someone reads them.
type resizable struct {
	gossh.NewChannel
	window *window
}

func (w resizable) Accept() (gossh.Channel, <-chan *gossh.Request, error) {
	channel, requests, err := w.NewChannel.Accept()
	if err != nil {
		return nil, nil, err
	}
	kept := make(chan *gossh.Request)
	go func() {
		defer close(kept)
		for request := range requests {
			if request.Type == "window-change" && len(request.Payload) >= 4 {
				w.window.columns.Store(binary.BigEndian.Uint32(request.Payload))
			}
			if request.Type == "window-change" || request.Type == "env" {
				_ = request.Reply(true, nil)
			} else {
				kept <- request
			}
		}
	}()
	return channel, kept, nil
}

func (c sshClient) serve(session ssh.Session) {
	defer recoverFrom("serving an SSH session", func() { c.Close() })
	ctx := channelOf(session).open
	user, command := session.Context().User(), session.RawCommand()
	var err error
	switch {
	case c.server.sftp == nil && (session.Subsystem() != "" || strings.HasPrefix(command, "scp ")):
		err = errors.New(c.server.Name() + " has no file area")
		fmt.Fprintln(session.Stderr(), "Error:", err)
	case session.Subsystem() != "":
		// The protocol has no place for a refusal of the whole session.
		err = c.serveFiles(ctx, session, "sftp", c.server.sftp)
		if errors.Is(err, errGuest) {
			fmt.Fprintln(session.Stderr(), "Error:", err)
		}
	case strings.HasPrefix(command, "scp "):
		err = c.serveFiles(ctx, session, "scp", c.server.scp)
	case command != "":
		err = c.newTTY(ctx, session).runScript(ctx, user, command)
	default:
		_ = c.newTTY(ctx, session).shell(ctx, user) // the event log has the reason
	}
	if err != nil {
		_ = session.Exit(1)
	}
}

func (c sshClient) newTTY(ctx context.Context, session ssh.Session) *tty {
	t := c.server.newTTY(ctx, attended{session, c.connection}, c.origin("ssh"))
	pty, _, onTerminal := session.Pty()
	if !onTerminal {
		t.screen.lineEnd, t.piped = "\n", true
		return t
	}
	window := &channelOf(session).window
	window.columns.CompareAndSwap(0, uint32(pty.Window.Width))
	t.sized = window
	return t
}

// serveFiles runs a file service within a login, so that it is logged and ends as one does.
func (c sshClient) serveFiles(ctx context.Context, session ssh.Session, protocol string, serve func(transfer) error) error {
	t := &tty{server: c.server, origin: c.origin(protocol), editor: editor{screen: &screen{out: session.Stderr(), lineEnd: "\n"}}}
	live, end, err := t.open(ctx, session.Context().User())
	if err != nil {
		return err
	}
	defer end(errors.New("done"))
	defer context.AfterFunc(live, func() {
		session.Close()
		// Its open files are let go only once the client agrees, which one that is suspended never does.
		select {
		case <-ctx.Done():
		case <-time.After(c.server.limits.stall):
			c.Close()
		}
	})()
	stream := watchIdle(attended{session, c.connection}, t.session.IdleLimit(), func() { end(errIdle) })
	defer stream.timer.Stop()
	return serve(transfer{stream, c.account(session.Context()), session.RawCommand()})
}

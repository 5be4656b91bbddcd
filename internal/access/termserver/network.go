package termserver

import (
	"cmp"
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/base/accept"
)

// limits keep clients from using up the machine.
type limits struct {
	// connections counts SSH and telnet together.
	connections int
	login       time.Duration
	// stall is how long a client may refuse output before it is dropped.
	stall time.Duration
}

var defaultLimits = limits{connections: 2048, login: loginTimeout, stall: 2 * time.Minute}

// shutdownGrace is how long last words get to leave before a connection is cut.
const shutdownGrace = 500 * time.Millisecond

// Listener is a socket that takes logins.
type Listener struct {
	net.Listener
	// NeedsOwnPasswords shuts it while any account has its factory password, as after a factory reset.
	NeedsOwnPasswords bool
}

// connection is a client of SSH or telnet.
type connection struct {
	net.Conn
	server *Server
	// state is the switch's when the client came.
	state snapshot
	// ctx ends with the connection, or when the switch stops answering on the way that the client came.
	ctx      context.Context
	cancel   context.CancelFunc
	deadline *time.Timer
}

// Close also ends what the client is waiting for, such as its turn to try a password.
func (c *connection) Close() error {
	c.cancel()
	return c.Conn.Close()
}

// setOption switches an option of a TCP socket on. A client can do without any of them.
func (c *connection) setOption(level, option int) {
	if tcp, isTCP := c.Conn.(*net.TCPConn); isTCP {
		if raw, err := tcp.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), level, option, 1) })
		}
	}
}

// connections counts the clients, and lists those that have not logged in, oldest first.
type connections struct {
	mutex     sync.Mutex
	count     int
	anonymous []*connection
}

// admit makes room by dropping the oldest client that has not logged in, so that half-open connections lock nobody out.
func (all *connections) admit(c *connection, limit int) bool {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.count >= limit {
		if len(all.anonymous) == 0 {
			return false
		}
		all.anonymous[0].Close()
		all.anonymous = all.anonymous[1:]
	}
	all.count++
	all.anonymous = append(all.anonymous, c)
	return true
}

func (all *connections) update(c *connection, change int) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	all.count += change
	all.anonymous = slices.DeleteFunc(all.anonymous, func(other *connection) bool { return other == c })
}

func (c *connection) loggedIn() {
	c.deadline.Stop()
	c.server.connections.update(c, 0)
}

func (c *connection) origin(protocol string) string {
	host, _, _ := net.SplitHostPort(c.RemoteAddr().String())
	return protocol + " " + cmp.Or(host, "localhost") // a Unix socket's client has no address
}

// admit returns nil, having sent the client away, unless its gate is open and there is room.
func (s *Server) admit(socket net.Conn, listener Listener, through func(snapshot) gate) *connection {
	state, err := s.look()
	way, secured := through(state), state.secured
	if !listener.NeedsOwnPasswords {
		secured = way
	}
	if err != nil || !way.isOpen() || !secured.isOpen() {
		go refuse(socket)
		return nil
	}
	c := &connection{Conn: socket, server: s, state: state}
	c.ctx, c.cancel = within(way.open, secured.open)
	if !s.connections.admit(c, s.limits.connections) {
		c.Close()
		return nil
	}
	c.deadline = time.AfterFunc(s.limits.login, func() { c.Close() })
	stopWatching := context.AfterFunc(s.ctx, c.cancel)
	context.AfterFunc(c.ctx, func() {
		stopWatching()
		c.deadline.Stop()
		s.connections.update(c, -1)
		time.AfterFunc(shutdownGrace, func() { c.Close() })
	})
	return c
}

func networkGate(state snapshot) gate { return state.network }

// accept serves each client that the gate lets in, until the listener is closed.
func (s *Server) accept(listener Listener, through func(snapshot) gate, serve func(*connection)) {
	for socket := range accept.All(listener) {
		if c := s.admit(socket, listener, through); c != nil {
			go func() {
				defer c.Close()
				defer recoverFrom("serving "+socket.RemoteAddr().String(), func() {})
				serve(c)
			}()
		}
	}
}

// Admit puts another protocol's listener under the rules of SSH. Clients get in only while the
// management port is in reach, are cut off when it is lost, and count towards the limit on
// connections. None of them logs in as far as this server knows, so each has the time of a login.
func (s *Server) Admit(listener Listener) net.Listener { return admitting{listener, s} }

type admitting struct {
	Listener
	server *Server
}

func (a admitting) Accept() (net.Conn, error) {
	for socket := range accept.All(a.Listener) {
		if c := a.server.admit(socket, a.Listener, networkGate); c != nil {
			return c, nil
		}
	}
	return nil, net.ErrClosed
}

// refuse ends a connection without a reset. After a reset the client's next write raises SIGPIPE, and OpenHPI's daemon dies of that.
func refuse(socket net.Conn) {
	defer socket.Close()
	if tcp, is := socket.(*net.TCPConn); is {
		// Each step fails only if the client has gone.
		_ = tcp.CloseWrite()
		_ = tcp.SetReadDeadline(time.Now().Add(shutdownGrace))
		_, _ = io.Copy(io.Discard, tcp)
	}
}

// attended is a stream within a connection. It drops a client that stops reading, and blinks the jack's LED.
type attended struct {
	io.ReadWriter
	connection *connection
}

func (a attended) Write(p []byte) (int, error) {
	s := a.connection.server
	stalled := time.AfterFunc(s.limits.stall, func() { a.connection.Close() })
	defer stalled.Stop()
	n, err := a.ReadWriter.Write(p)
	_ = s.loop.Do(s.chassis.NoteEthernetTraffic) // a lab that has stopped has no LEDs
	return n, err
}

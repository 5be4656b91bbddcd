package termserver

import (
	"context"
	"net"
	"time"
)

// Admit puts another protocol's listener under the rules of SSH. Clients get in only while the
// management port is in reach, are cut off when it is lost, and count towards the limit on
// connections. None of them logs in as far as this server knows, so each has the time of a login.
func (s *Server) Admit(listener Listener) net.Listener {
	admitted := &admittedClients{Listener: listener, clients: make(chan net.Conn), closed: make(chan struct{})}
	go func() {
		defer close(admitted.closed)
		s.accept(listener, func(state snapshot) gate { return state.network }, func(c *connection, _ snapshot) {
			served, release := context.WithCancel(context.Background())
			defer release()
			// A client that is cut off has a moment for its last reply.
			defer context.AfterFunc(c.ctx, func() { time.AfterFunc(shutdownGrace, release) })()
			select {
			case admitted.clients <- admittedClient{c, release}:
				<-served.Done()
			case <-served.Done():
			}
		})
	}()
	return admitted
}

type admittedClient struct {
	net.Conn
	release func()
}

func (c admittedClient) Close() error {
	defer c.release()
	return c.Conn.Close()
}

type admittedClients struct {
	net.Listener
	clients chan net.Conn
	closed  chan struct{}
}

func (a *admittedClients) Accept() (net.Conn, error) {
	select {
	case client := <-a.clients:
		return client, nil
	case <-a.closed:
		return nil, net.ErrClosed
	}
}

package termserver

import "net"

// Admit puts another protocol's listener under the rules of SSH. Clients get in only while the
// management port is in reach, are cut off when it is lost, and count towards the limit on
// connections. None of them logs in as far as this server knows, so each has the time of a login.
func (s *Server) Admit(listener Listener) net.Listener {
	admitted := &admittedClients{Listener: listener, clients: make(chan net.Conn), closed: make(chan struct{})}
	go func() {
		defer close(admitted.closed)
		s.accept(listener, func(state snapshot) gate { return state.network }, func(c *connection, _ snapshot) {
			select {
			case admitted.clients <- c:
				<-c.ctx.Done()
			case <-c.ctx.Done():
			}
		})
	}()
	return admitted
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

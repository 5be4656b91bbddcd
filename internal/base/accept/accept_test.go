package accept

import (
	"net"
	"syscall"
	"testing"
)

// scripted answers each Accept with the next of its errors, where nil is a connection.
type scripted struct {
	net.Listener
	errors []error
}

func (s *scripted) Accept() (net.Conn, error) {
	err := s.errors[0]
	s.errors = s.errors[1:]
	if err != nil {
		return nil, &net.OpError{Op: "accept", Err: err}
	}
	return new(net.TCPConn), nil
}

func TestOnlyAClosedListenerEndsTheLoop(t *testing.T) {
	accepted := 0
	for range All(&scripted{errors: []error{nil, syscall.EMFILE, nil, net.ErrClosed}}) {
		accepted++
	}
	if accepted != 2 {
		t.Errorf("%d connections were accepted, want 2", accepted)
	}
}

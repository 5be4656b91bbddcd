// Package accept has the loop in which a server takes connections.
package accept

import (
	"errors"
	"iter"
	"net"
	"time"
)

// retryDelay follows a failure to accept, such as for want of descriptors.
const retryDelay = 100 * time.Millisecond

// All yields each connection until the listener is closed. After any other failure it waits, and tries again.
func All(listener net.Listener) iter.Seq[net.Conn] {
	return func(yield func(net.Conn) bool) {
		for {
			connection, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(retryDelay)
			case !yield(connection):
				return
			}
		}
	}
}

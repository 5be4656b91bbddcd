package rig

import (
	"context"
	"net"
)

const mostRigs = 16

// Accept serves the rigs that connect, until the listener is closed.
func (l *Link) Accept(ctx context.Context, listener net.Listener) {
	places := make(chan struct{}, mostRigs)
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		select {
		case places <- struct{}{}:
			go func() {
				defer func() { <-places }()
				l.Serve(ctx, connection)
			}()
		default:
			send(connection, []string{"error too many rigs are connected"})
			connection.Close()
		}
	}
}

package rig

import (
	"context"
	"errors"
	"net"
	"time"
)

const (
	mostRigs = 16
	// acceptPause follows a failure to accept, such as for want of descriptors.
	acceptPause = 100 * time.Millisecond
)

// Accept serves the rigs that connect, until the listener is closed.
func (l *Link) Accept(ctx context.Context, listener net.Listener) {
	places := make(chan struct{}, mostRigs)
	for {
		connection, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(acceptPause)
			continue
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

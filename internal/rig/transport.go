package rig

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/isrsim/isrsim/internal/terminal"
)

const (
	mostRigs       = 16
	reopenInterval = 250 * time.Millisecond
)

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

// Attend serves the rig on an open serial device, and again each time the device has been away.
func (l *Link) Attend(ctx context.Context, line terminal.Line, device io.ReadWriteCloser) {
	l.Serve(ctx, device)
	every(ctx, reopenInterval, func() {
		if device, err := terminal.OpenDevice(line); err == nil {
			l.Serve(ctx, device)
		}
	})
}

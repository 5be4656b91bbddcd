package rig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	mostRigs = 16
	// acceptPause follows a failure to accept, such as for want of descriptors.
	acceptPause = 100 * time.Millisecond
)

// Accept serves the rigs that connect, until the listener is closed. tell hears when the first comes and when the last goes.
func (l *Link) Accept(ctx context.Context, listener net.Listener, tell func(present bool)) {
	places := make(chan struct{}, mostRigs)
	var counting sync.Mutex
	connected := 0
	count := func(change int) {
		counting.Lock()
		defer counting.Unlock()
		connected += change
		tell(connected > 0)
	}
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
				count(1)
				defer count(-1)
				l.Serve(ctx, connection)
			}()
		default:
			fmt.Fprintln(connection, "error too many rigs are connected")
			connection.Close()
		}
	}
}

package rig

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/isrsim/isrsim/internal/base/accept"
)

const maxRigs = 16

// Accept serves the rigs that connect, until the listener is closed. tell hears when the first comes and when the last goes.
func (l *Link) Accept(ctx context.Context, listener net.Listener, tell func(present bool)) {
	places := make(chan struct{}, maxRigs)
	var counting sync.Mutex
	connected := 0
	count := func(change int) {
		counting.Lock()
		defer counting.Unlock()
		connected += change
		tell(connected > 0)
	}
	for connection := range accept.All(listener) {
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

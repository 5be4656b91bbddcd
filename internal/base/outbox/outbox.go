// Package outbox sends datagrams in the background, so that no receiver can hold the model up.
package outbox

import (
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

const (
	// capacity holds the traps and syslog lines of a whole director losing its links.
	capacity = 8192
	// gap keeps such a burst from overrunning a receiver's socket.
	gap = 200 * time.Microsecond
	// lastCall is how long Close goes on sending what is queued.
	lastCall = time.Second
)

// Outbox is a bounded queue of datagrams, which are sent in order.
type Outbox struct {
	// Muted drops what is posted, as during a replay.
	Muted atomic.Bool
	// Withheld, if set before the first Post, keeps datagrams on this machine. It is told of each other address.
	Withheld func(to netip.AddrPort)

	queue      chan letter
	stop, done chan struct{}
}

type letter struct {
	to      netip.AddrPort
	compose func() ([]byte, error)
}

func New() *Outbox {
	o := &Outbox{queue: make(chan letter, capacity), stop: make(chan struct{}), done: make(chan struct{})}
	go o.run()
	return o
}

// Post queues a datagram, or drops it if the queue is full. compose runs later, on the outbox's goroutine.
func (o *Outbox) Post(to netip.AddrPort, compose func() ([]byte, error)) {
	if o.Muted.Load() {
		return
	}
	if o.Withheld != nil && !to.Addr().IsLoopback() {
		o.Withheld(to)
		return
	}
	select {
	case o.queue <- letter{to, compose}:
	default:
	}
}

func (o *Outbox) Close() {
	close(o.stop)
	<-o.done
}

func (o *Outbox) run() {
	defer close(o.done)
	for {
		select {
		case l := <-o.queue:
			l.send()
		case <-o.stop:
			for deadline := time.Now().Add(lastCall); len(o.queue) > 0 && time.Now().Before(deadline); {
				(<-o.queue).send()
			}
			return
		}
	}
}

// send has nobody to tell of a failure, as is the way of UDP.
func (l letter) send() {
	data, err := l.compose()
	if err != nil {
		return
	}
	if conn, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(l.to)); err == nil {
		_, _ = conn.Write(data)
		conn.Close()
	}
	time.Sleep(gap)
}

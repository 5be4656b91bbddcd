package rig

import (
	"bufio"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// exhausted is a listener that has no descriptor for its first client.
type exhausted struct {
	net.Listener
	failed bool
}

func (e *exhausted) Accept() (net.Conn, error) {
	if !e.failed {
		e.failed = true
		return nil, syscall.EMFILE
	}
	return e.Listener.Accept()
}

func TestTheLinkOutlastsAWantOfDescriptors(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	world := loop.Start(sim.New(1, time.Time{}), loop.Manual)
	defer world.Stop()
	go func() {
		defer client.Close()
		(&Link{loop: world}).Accept(t.Context(), &exhausted{Listener: listener}, func(bool) {})
	}()
	if greeting, err := bufio.NewReader(client).ReadString('\n'); greeting != "isrsim-rig 1\n" {
		t.Errorf("heard %q: %v", greeting, err)
	}
}

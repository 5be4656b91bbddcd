package app

import (
	"io"
	"net/netip"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
)

// Nothing is bound here.
func TestADefaultPortGivesWayToOneThatWasAskedFor(t *testing.T) {
	a := &App{options: Options{Listen: loopback, Spec: lab.Spec{Chassis: []lab.ChassisSpec{{}, {}, {Listen: lab.AccessSpec{SSH: ":2222"}}}}}}
	a.askedPorts = a.options.askedPorts()
	for nth, want := range []string{"127.0.0.1:0", "127.0.0.1:2223", "127.0.0.1:2222"} {
		var asked netip.AddrPort
		if nth == 2 {
			asked = netip.AddrPortFrom(netip.Addr{}, 2222)
		}
		var got string
		_, err := bind(a, sshService, nth, asked, network[io.Closer]{listen: func(_, address string) (io.Closer, error) {
			got = address
			return io.NopCloser(nil), nil
		}})
		if got != want || err != nil {
			t.Errorf("chassis %d listens on %s, want %s: %v", nth+1, got, want, err)
		}
	}
}

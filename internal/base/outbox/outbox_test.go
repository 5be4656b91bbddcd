package outbox

import (
	"net/netip"
	"testing"
)

func TestOnlyLoopbackGetsPastAnOutboxThatWithholds(t *testing.T) {
	for address, queued := range map[string]int{"127.0.0.1:162": 1, "127.0.8.1:514": 1, "192.0.2.1:162": 0, "0.0.0.0:162": 0, "255.255.255.255:514": 0} {
		withheld := 0
		// Nothing takes letters from this queue, so none is ever sent.
		o := &Outbox{queue: make(chan letter, 1), Withheld: func(netip.AddrPort) { withheld++ }}
		o.Post(netip.MustParseAddrPort(address), nil)
		if len(o.queue) != queued || withheld != 1-queued {
			t.Errorf("%s: %d are queued, and %d withheld", address, len(o.queue), withheld)
		}
	}
}

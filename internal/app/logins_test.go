package app

import (
	"net/netip"
	"testing"

	"github.com/isrsim/isrsim/chassis"
)

// Nothing is bound here.
func TestFactoryPasswordsStayOnLoopback(t *testing.T) {
	everywhere, unasked := netip.IPv4Unspecified(), netip.Addr{}
	for _, c := range []struct {
		options          Options
		asked            netip.Addr
		password         string
		guarded, refused bool
	}{
		{Options{Listen: loopback}, unasked, "factory", false, false},
		{Options{Listen: everywhere}, netip.IPv6Loopback(), "factory", false, false},
		{Options{Listen: everywhere}, unasked, "factory", true, true},
		{Options{Listen: loopback}, everywhere, "factory", true, true},
		{Options{Listen: everywhere}, unasked, "a hash", true, false},
		{Options{Listen: everywhere, AllowFactoryPasswords: true}, unasked, "factory", false, false},
	} {
		access := chassis.Access{Accounts: []chassis.Account{{Name: "enable", Password: "a hash"}, {Name: "guest", Password: c.password}}}
		if guarded, err := c.options.guard(c.asked, access); guarded != c.guarded || (err != nil) != c.refused {
			t.Errorf("listening on %v, asked for %v, with %s: guarded %v, %v", c.options.Listen, c.asked, c.password, guarded, err)
		}
	}
}

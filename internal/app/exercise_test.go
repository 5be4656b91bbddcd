package app

import (
	"net/netip"
	"testing"

	"github.com/isrsim/isrsim/internal/scenario"
)

// Nothing is bound here.
func TestASuccessorCanStartWhereThePanelWas(t *testing.T) {
	exercise, err := scenario.Builtin("swap-psu", 1)
	if err != nil {
		t.Fatal(err)
	}
	everywhere := netip.IPv4Unspecified()
	for _, c := range []struct {
		options Options
		want    netip.Addr
	}{
		{Options{Listen: everywhere}, netip.Addr{}},
		{Options{Listen: everywhere, AllowFactoryPasswords: true}, everywhere},
		{Options{Listen: netip.IPv6Loopback(), StandardPorts: true}, netip.IPv6Loopback()},
	} {
		next := c.options.successor(exercise, 1, "[::]:8288")
		site, err := askedAddress(next.Spec.Listen.Web)
		if next.Listen != c.want || next.StandardPorts != c.options.StandardPorts || err != nil || site.String() != "[::]:8288" {
			t.Errorf("after %v: listens on %v, the panel on %v: %v", c.options.Listen, next.Listen, site, err)
		}
	}
}

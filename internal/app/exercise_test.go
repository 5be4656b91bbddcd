package app

import (
	"net"
	"net/netip"
	"testing"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Nothing is bound here.
func TestASuccessorListensAsFarAsItsPasswordsAllow(t *testing.T) {
	exercise, err := scenario.Open("swap-psu", 1)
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
		if next, err := c.options.successor(exercise, 1); err != nil || next.Listen != c.want || next.StandardPorts != c.options.StandardPorts {
			t.Errorf("after %v: listens on %v", c.options.Listen, next.Listen)
		}
	}
}

func TestThePanelsPortIsHeldForTheSuccessor(t *testing.T) {
	exercise, err := scenario.Open("swap-psu", 1)
	if err != nil {
		t.Fatal(err)
	}
	first, err := Start(t.Context(), Options{Spec: exercise.Spec, Dir: labdir.Dir(t.TempDir()), isOwned: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := first.replace(exercise, 1); err != nil {
		t.Error(err)
	}
	first.Close()
	if taken, err := net.Listen("tcp", first.site.Addr().String()); err == nil {
		taken.Close()
		t.Fatal("the port was free between the two labs")
	}
	next := *first.next.Load()
	next.Exercise = nil // its setup would need the commands
	second, err := Start(t.Context(), next)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	if second.Server().Web != first.Server().Web {
		t.Errorf("the panel moved from %s to %s", first.Server().Web, second.Server().Web)
	}
}

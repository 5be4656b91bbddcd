package umad

import (
	"os"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

func TestSysfsFollowsTheAdapter(t *testing.T) {
	s := newSite(t)
	path := func(name string) string { return s.dir.Path("hosts/h1/sys/class/infiniband", name) }
	expect := func(name, want string) {
		t.Helper()
		if err := s.server.sysfs.refresh("h1"); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path(name)); string(got) != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	s.on("h1", func(host *lab.Host) {
		port := host.Chip().Node().Port(2)
		port.Count(mad.XmitData, 1<<40)
		port.Count(mad.SymbolErrors, 1<<40)
	})
	expect("mthca0/ports/2/counters/port_xmit_data", "4294967295\n")
	expect("mthca0/ports/2/counters/symbol_error", "65535\n")
	expect("mthca0/ports/2/counters/unicast_rcv_packets", "")
	expect("mthca0/ports/2/hw_counters/lifespan", "")
	s.on("h1", func(host *lab.Host) { host.Chip().ClearCounter(host.Chip().Node().Port(2), mad.SymbolErrors) })
	expect("mthca0/ports/2/counters/symbol_error", "0\n")

	if err := os.WriteFile(path("mthca0/node_desc"), []byte(strings.Repeat("x", 300)), 0o644); err != nil {
		t.Fatal(err)
	}
	s.server.sysfs.takeWrites()
	expect("mthca0/node_desc", strings.Repeat("x", 64)+"\n")

	s.on("h1", func(host *lab.Host) {
		host.Chip().Identity.DeviceID, host.Chip().Identity.ExtendedCounters = 0x1013, true
	})
	expect("mlx5_0/ports/2/counters/port_xmit_data", "1099511627776\n")
	expect("mlx5_0/ports/2/counters/unicast_rcv_packets", "0\n")
	expect("mlx5_0/ports/2/hw_counters/out_of_buffer", "0\n")
	expect("mlx5_0/device/device", "0x1013\n")
	expect("mthca0/node_type", "")

	s.server.Close()
	if _, err := os.Stat(path("")); !os.IsNotExist(err) {
		t.Errorf("after the lab's end: %v", err)
	}
}

package snmp

import (
	"net/netip"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
)

// EthernetIndex is the ifIndex of the management port.
const EthernetIndex = 1

var (
	// MIB2 is the root of the standard MIBs.
	MIB2      = OID{1, 3, 6, 1, 2, 1}
	system    = MIB2.With(1)
	sysUpTime = system.With(3)
	modules   = OID{1, 3, 6, 1, 6, 3}
	usmStats  = modules.With(15, 1, 1)
)

func (a *Agent) addSystem() {
	t, sw := &a.tree, a.sw
	t.Scalar(system.With(1), func() Binding {
		description, _ := a.mib.Describe()
		return Display(description)
	})
	t.Scalar(system.With(2), func() Binding { return Pointer(a.objectID) })
	t.Scalar(sysUpTime, func() Binding { return Ticks(sw.Uptime()) })
	t.Scalar(system.With(4), func() Binding { return Display(sw.Config().Contact) })
	t.Scalar(system.With(5), func() Binding { return Display(sw.SystemName()) })
	t.Scalar(system.With(6), func() Binding { return Display(sw.Config().Location) })
}

func ipAddress(address netip.Addr) Binding {
	return Binding{Type: gosnmp.IPAddress, Value: address.AsSlice()}
}

func ipIndex(address netip.Addr) (index OID) {
	for _, part := range address.AsSlice() {
		index = append(index, uint32(part))
	}
	return index
}

// addAddresses adds ipAddrTable, and the default route of ipRouteTable.
func (a *Agent) addAddresses() {
	type network = chassis.NetworkConfig
	rows := []network{a.sw.Config().Network}
	AddTable(&a.tree, MIB2.With(4, 20, 1), rows, func(n network) OID { return ipIndex(n.Address.Addr()) }, Columns[network]{
		1: func(n network) Binding { return ipAddress(n.Address.Addr()) },
		2: func(network) Binding { return Integer(EthernetIndex) },
		3: func(n network) Binding { return ipAddress(n.Mask()) },
	})
	if !rows[0].Gateway.IsValid() {
		return
	}
	AddTable(&a.tree, MIB2.With(4, 21, 1), rows, func(network) OID { return OID{0, 0, 0, 0} }, Columns[network]{
		1: func(network) Binding { return ipAddress(netip.IPv4Unspecified()) },
		2: func(network) Binding { return Integer(EthernetIndex) },
		7: func(n network) Binding { return ipAddress(n.Gateway) },
	})
}

func (a *Agent) addEngine() {
	t, e := &a.tree, &a.engine
	t.Scalar(MIB2.With(11, 1), func() Binding { return Counter32(a.received.Load()) })
	t.Scalar(MIB2.With(11, 4), func() Binding { return Counter32(a.badCommunities.Load()) })
	t.Scalar(MIB2.With(11, 6), func() Binding { return Counter32(a.unreadable.Load()) })
	t.Scalar(modules.With(10, 2, 1, 1), func() Binding { return Octets([]byte(e.id)) })
	t.Scalar(modules.With(10, 2, 1, 2), func() Binding { return Integer(int(e.boots.Load())) })
	t.Scalar(modules.With(10, 2, 1, 3), func() Binding { return Integer(int(a.state.Load().engineTime())) })
	t.Scalar(modules.With(10, 2, 1, 4), func() Binding { return Integer(maxMessageBytes) })
	for fault := unsupportedLevel; fault <= decryptionError; fault++ {
		t.Scalar(usmStats.With(uint32(fault)), func() Binding { return Counter32(e.faults[fault].Load()) })
	}
}

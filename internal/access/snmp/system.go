package snmp

import (
	"net/netip"
	"slices"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
)

var (
	mib2      = oid{1, 3, 6, 1, 2, 1}
	system    = mib2.with(1)
	sysUpTime = system.with(3)
	modules   = oid{1, 3, 6, 1, 6, 3}
	usmStats  = modules.with(15, 1, 1)
	// voltaire is also the sysObjectID's parent; the rest of a real one is not known.
	voltaire = oid{1, 3, 6, 1, 4, 1, 5206}
	nowhere  = oid{0, 0}
)

// view returns the tree, which is built again after the parts or the address have changed.
func (a *Agent) view() tree {
	if a.tree == nil {
		a.addSystem()
		a.addAddresses()
		a.addInterfaces()
		a.addEntities()
		a.addEngine()
		slices.SortFunc(a.tree, func(x, y object) int { return slices.Compare(x.name, y.name) })
	}
	return a.tree
}

func (a *Agent) addSystem() {
	t, sw := &a.tree, a.sw
	t.scalar(system.with(1), func() binding {
		return display("Voltaire " + sw.Model().Product + " InfiniBand switch, software " + sw.Software().Version)
	})
	t.scalar(system.with(2), func() binding { return pointer(voltaire.with(0)) })
	t.scalar(sysUpTime, func() binding { return ticks(sw.Uptime()) })
	t.scalar(system.with(4), func() binding { return display(sw.Config().Contact) })
	t.scalar(system.with(5), func() binding { return display(sw.Config().Name) })
	t.scalar(system.with(6), func() binding { return display(sw.Config().Location) })
	t.scalar(system.with(7), func() binding { return integer(2) }) // a layer 2 device
	t.scalar(mib2.with(25, 1, 2), func() binding { return dateAndTime(sw.Date()) })
	t.scalar(voltaire.with(3, 1), func() binding { return display(sw.Software().Version) })
	*t = append(*t, object{voltaire.with(3, 29, 1, 3), []oid{{1007, 1}}, func(int) binding { return display(sw.Serial()) }})
}

func ipAddress(address netip.Addr) binding {
	return binding{Type: gosnmp.IPAddress, Value: address.AsSlice()}
}

func ipIndex(address netip.Addr) (index oid) {
	for _, part := range address.AsSlice() {
		index = append(index, uint32(part))
	}
	return index
}

// addAddresses adds ipAddrTable, and the default route of ipRouteTable.
func (a *Agent) addAddresses() {
	type network = chassis.NetworkConfig
	rows := []network{a.sw.Config().Network}
	addTable(&a.tree, mib2.with(4, 20, 1), rows, func(n network) oid { return ipIndex(n.Address.Addr()) }, columns[network]{
		1: func(n network) binding { return ipAddress(n.Address.Addr()) },
		2: func(network) binding { return integer(ethernetIndex) },
		3: func(n network) binding { return ipAddress(n.Mask()) },
	})
	if !rows[0].Gateway.IsValid() {
		return
	}
	addTable(&a.tree, mib2.with(4, 21, 1), rows, func(network) oid { return oid{0, 0, 0, 0} }, columns[network]{
		1: func(network) binding { return ipAddress(netip.IPv4Unspecified()) },
		2: func(network) binding { return integer(ethernetIndex) },
		7: func(n network) binding { return ipAddress(n.Gateway) },
	})
}

func (a *Agent) addEngine() {
	t, e := &a.tree, &a.engine
	t.scalar(mib2.with(11, 1), func() binding { return counter32(a.received.Load()) })
	t.scalar(mib2.with(11, 4), func() binding { return counter32(a.badCommunities.Load()) })
	t.scalar(mib2.with(11, 6), func() binding { return counter32(a.unreadable.Load()) })
	t.scalar(modules.with(10, 2, 1, 1), func() binding { return octets([]byte(e.id)) })
	t.scalar(modules.with(10, 2, 1, 2), func() binding { return integer(int(e.boots.Load())) })
	t.scalar(modules.with(10, 2, 1, 3), func() binding { return integer(int(a.state.Load().engineTime())) })
	t.scalar(modules.with(10, 2, 1, 4), func() binding { return integer(maxMessageBytes) })
	for fault := unsupportedLevel; fault <= decryptionError; fault++ {
		t.scalar(usmStats.with(uint32(fault)), func() binding { return counter32(e.faults[fault].Load()) })
	}
}

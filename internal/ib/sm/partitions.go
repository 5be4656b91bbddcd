package sm

import (
	"bytes"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// defaultOnly is the table of nearly every port, which they share.
var defaultOnly = []mad.PKey{mad.DefaultPKey}

// keyring works out which keys each end port is to have.
type keyring struct {
	partitions Partitions
	named      []map[mad.GUID]Membership
	home       *subnet.Port
	scratch    []mad.PKey
}

func newKeyring(partitions Partitions, home *subnet.Port) *keyring {
	ring := &keyring{partitions: partitions, home: home}
	for _, partition := range partitions {
		named := make(map[mad.GUID]Membership, len(partition.Members))
		for _, member := range partition.Members {
			named[member.Port] = member.Membership
		}
		ring.named = append(ring.named, named)
	}
	return ring
}

// keys returns a port's keys, which hold until the next call. The first is
// always the default partition's: without it a port could not reach the SA,
// whose own port is a full member whatever the configuration says.
func (k *keyring) keys(port *subnet.Port) []mad.PKey {
	keys := append(k.scratch[:0], mad.DefaultPKey.Base())
	for index, partition := range k.partitions {
		isDefault := partition.IsDefault()
		membership, named := k.named[index][port.GUID]
		if !named && (isDefault || port.Node.Switch == nil) {
			membership = partition.Others
		}
		switch {
		case isDefault && membership == FullMember:
			keys[0] = mad.DefaultPKey
		case isDefault:
		case membership == FullMember:
			keys = append(keys, partition.PKey|mad.FullMember)
		case membership == LimitedMember:
			keys = append(keys, partition.PKey)
		}
	}
	if port == k.home {
		keys[0] = mad.DefaultPKey
	}
	k.scratch = keys
	return keys
}

// setPartitions gives each end port its keys, and has the switch port in front of each adapter enforce them.
func (m *Manager) setPartitions(before, after *subnet.Subnet) {
	ring := newKeyring(m.config.Partitions, after.Home)
	var short []*subnet.Port
	done := 0
	for port := range after.EndPorts {
		m.pauseAt(done)
		done++
		keys := ring.keys(port)
		if capacity := port.PKeyCapacity(); len(keys) > capacity {
			keys, short = keys[:capacity], append(short, port)
		}
		m.setKeys(before, port, keys)
		if edge := port.Attachment(); edge != nil && edge != port {
			// A switch port that cannot hold all the keys would cut the adapter off from some.
			m.enforce(edge, len(keys) <= edge.PKeyCapacity() && m.setKeys(before, edge, keys))
		}
	}
	// A port that used to face an adapter would hold up other partitions' traffic between switches.
	for _, node := range after.Switches {
		for number := range node.Ports {
			if port := &node.Ports[number]; farSwitch(port) >= 0 {
				m.enforce(port, false)
			}
		}
	}
	if len(short) > 0 && len(short) != m.keysLeftOut {
		m.report(event.Warning, event.Config, "the last partitions were left out of %d ports' tables, which are too short; %s has room for %d keys",
			len(short), m.name(short[0].Node), short[0].PKeyCapacity())
	}
	m.keysLeftOut = len(short)
}

func (m *Manager) enforce(port *subnet.Port, on bool) {
	chip := port.Node.Switch.Info
	inbound, outbound := on && chip.InboundEnforcementCap(), on && chip.OutboundEnforcementCap()
	if port.Info.EnforceInbound() != inbound || port.Info.EnforceOutbound() != outbound {
		m.changePort(port, func(info mad.PortInfo) {
			info.SetEnforceInbound(inbound)
			info.SetEnforceOutbound(outbound)
		})
	}
}

// setKeys sends the blocks of a port's table that have to change, and reports whether the port now has the keys.
func (m *Manager) setKeys(before *subnet.Subnet, port *subnet.Port, keys []mad.PKey) bool {
	// A port that is not Active may have lost power since the last sweep.
	if known := unchangedNode(before, port.Node); known != nil && port.Info.State() == mad.PortActive {
		port.PKeys = known.Ports[port.Number].PKeys
	}
	if port.PKeys == nil {
		port.PKeys = m.readKeys(port)
	}
	if port.PKeys == nil || slices.Equal(port.PKeys, keys) {
		return port.PKeys != nil
	}
	table := placeKeys(port.PKeys, keys)
	var was, block [mad.SMPDataSize]byte
	for first := 0; first < max(len(table), len(port.PKeys)); first += mad.PKeyBlockSize {
		subnet.PKeyBlock(was[:], port.PKeys, first)
		subnet.PKeyBlock(block[:], table, first)
		if was != block && !bytes.Equal(m.requester.set(port.EndPort().Route, mad.AttrPKeyTable, port.PKeyModifier(first), block[:]), block[:]) {
			port.PKeys = nil
			return false
		}
	}
	port.PKeys = table
	return true
}

// readKeys returns a port's table, or nil.
func (m *Manager) readKeys(port *subnet.Port) []mad.PKey {
	table := make([]mad.PKey, 0, 2*mad.PKeyBlockSize)
	for first := 0; first < port.PKeyCapacity(); first += mad.PKeyBlockSize {
		block := mad.Words(m.requester.get(port.EndPort().Route, mad.AttrPKeyTable, port.PKeyModifier(first)))
		if block == nil {
			return nil
		}
		for index := range min(mad.PKeyBlockSize, port.PKeyCapacity()-first) {
			table = append(table, mad.PKey(block.At(index)))
		}
	}
	table = withoutEmptyEnd(table)
	if slices.Equal(table, defaultOnly) {
		return defaultOnly
	}
	return append([]mad.PKey{}, table...)
}

// placeKeys returns a table that holds just the keys. A partition keeps its
// index, because the queue pairs that use it know it by that. But the default
// key goes first, even if another manager moved it: tools send with that entry.
func placeKeys(old, keys []mad.PKey) []mad.PKey {
	table := make([]mad.PKey, max(len(old), len(keys)))
	var homeless []mad.PKey
	for rank, key := range keys {
		if rank == 0 {
			table[0] = key
		} else if index := slices.IndexFunc(old, (key | mad.FullMember).Admits); index > 0 {
			table[index] = key
		} else {
			homeless = append(homeless, key)
		}
	}
	for _, key := range homeless {
		table[slices.Index(table, 0)] = key
	}
	return withoutEmptyEnd(table)
}

func withoutEmptyEnd(table []mad.PKey) []mad.PKey {
	for len(table) > 0 && table[len(table)-1] == 0 {
		table = table[:len(table)-1]
	}
	return table
}

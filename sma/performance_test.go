package sma

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// counters asks a PMA. With selected bits it resets those counters.
func (b *bench) counters(lid mad.LID, attribute mad.Attribute, port uint8, status mad.Status, selected map[int]byte) []byte {
	b.Helper()
	packet := routed(lid, mad.ClassPerformance, mad.MethodGet, attribute)
	packet.MAD.PerformanceData()[1] = port
	for offset, bits := range selected {
		packet.MAD.SetMethod(mad.MethodSet)
		packet.MAD.PerformanceData()[offset] = bits
	}
	return b.expect(packet, status).PerformanceData()
}

func TestCountersStopAndResetSelectively(t *testing.T) {
	b := activeBench(t, mad.SDR)
	read := func(port uint8, selected map[int]byte) mad.PortCounters {
		return b.counters(firstLID, mad.AttrPortCounters, port, mad.StatusOK, selected)
	}
	for counter := range mad.CounterCount {
		b.first.node.Port(7).Count(counter, 1<<40)
	}
	full := read(7, nil)
	for counter := range mad.XmitWait {
		equal(t, counter.String(), full.Value(counter), counter.Max())
	}
	equal(t, "XmitWait on an old chip", full.Value(mad.XmitWait), 0)
	for cleared := range mad.XmitWait {
		after := read(7, map[int]byte{3 - int(cleared)/8: 1 << (cleared % 8)})
		equal(t, cleared.String()+" after its reset", after.Value(cleared), 0)
		if next := cleared + 1; next < mad.XmitWait {
			equal(t, next.String()+" before its reset", after.Value(next), next.Max())
		}
	}

	b.first.node.Port(7).Count(mad.SymbolErrors, 5)
	b.first.node.Port(24).Count(mad.SymbolErrors, 6)
	equal(t, "the sum", read(mad.AllPorts, nil).Value(mad.SymbolErrors), 11)
	read(mad.AllPorts, map[int]byte{3: 1})
	equal(t, "a port after resetting all", read(24, nil).Value(mad.SymbolErrors), 0)

	equal(t, "the port asked", mad.PortCounters(b.counters(farLID, mad.AttrPortCounters, 0, mad.StatusOK, nil)).Value(mad.RcvPackets),
		b.far.Counter(b.far.node.Port(1), mad.RcvPackets))
	b.counters(firstLID, mad.AttrPortCounters, 25, mad.StatusInvalidField, nil)
	b.counters(farLID, mad.AttrPortCounters, mad.AllPorts, mad.StatusInvalidField, nil)
	b.counters(firstLID, mad.AttrPortCountersExtended, 1, mad.StatusUnsupportedAttribute, nil)
	b.counters(firstLID, 0x36, 1, mad.StatusUnsupportedAttribute, nil)
}

func TestExtendedCounters(t *testing.T) {
	b := activeBench(t, mad.QDR)
	classInfo := func() [8]byte { return [8]byte(b.counters(firstLID, mad.AttrClassPortInfo, 0, mad.StatusOK, nil)) }
	at := func(offset int, selected map[int]byte) uint64 {
		return binary.BigEndian.Uint64(b.counters(firstLID, mad.AttrPortCountersExtended, 7, mad.StatusOK, selected)[offset:])
	}
	const xmitData, unicastRcv, symbolErrors, xmitWait = 8, 48, 72, 168
	port := b.first.node.Port(7)
	for counter := range mad.CounterCount {
		port.Count(counter, 1<<40+uint64(counter))
	}
	equal(t, "an old chip's class", classInfo(), [8]byte{1, 1, 0x01, 0, 0, 0, 0, 16})

	b.first.Identity.ExtendedCounters = true
	equal(t, "a QDR chip's class", classInfo(), [8]byte{1, 1, 0x13, 0, 0, 0, 0, 16})
	equal(t, "XmitData", at(xmitData, nil), 1<<40+12)
	equal(t, "UnicastRcvPkts", at(unicastRcv, nil), 1<<40+15)
	equal(t, "errors that it does not have", at(symbolErrors, nil), 0)
	b.first.ClearCounter(port, mad.XmitData)
	equal(t, "XmitData after resetting the narrow one", at(xmitData, nil), 1<<40+12)
	equal(t, "XmitData after its reset", at(xmitData, map[int]byte{3: 1}), 0)

	b.first.Identity.ModernPMA = true
	equal(t, "a modern class", classInfo(), [8]byte{1, 1, 0x13, 0, 0, 0, 0, 0x40 | 16})
	equal(t, "SymbolErrors", at(symbolErrors, nil), 1<<40)
	equal(t, "XmitWait after resetting SymbolErrors", at(xmitWait, map[int]byte{7: 1}), 1<<40+16)
	equal(t, "the narrow SymbolErrors", b.first.Counter(port, mad.SymbolErrors), 0)
	equal(t, "XmitWait after its reset", at(xmitWait, map[int]byte{6: 0x10}), 0)
}

func TestAPacketOfAnotherPartitionIsCounted(t *testing.T) {
	b := activeBench(t, mad.SDR)
	packet := routed(farLID, mad.ClassPerformance, mad.MethodGet, mad.AttrClassPortInfo)
	packet.PKey = 0x8005
	equal(t, "answered", b.exchange(packet) != nil, false)
	equal(t, "violations", b.portInfo(toFar, 1).PKeyViolations(), 1)
	b.mustSetPort(toFar, 1, func(info mad.PortInfo) { info.SetPKeyViolations(0) })
	equal(t, "violations once cleared", b.portInfo(toFar, 1).PKeyViolations(), 0)
}

func TestVendorClass(t *testing.T) {
	b := activeBench(t, mad.DDR)
	b.clock.RunFor(100*time.Second - time.Duration(b.clock.Now()))
	info := b.expect(routed(firstLID, mad.ClassMellanox, mad.MethodGet, mad.AttrGeneralInfo), mad.StatusOK).MellanoxData()
	equal(t, "GeneralInfo", [35]byte(info), [35]byte{0, 0xa1, 0xb9, 0x24, 31: 100, 33: 1, 2})

	b.first.node.Port(5).Count(mad.XmitWait, 77)
	register := func(address uint32, status mad.Status) byte {
		packet := routed(firstLID, mad.ClassMellanox, mad.MethodGet, mad.AttrConfigSpace)
		packet.MAD.SetModifier(2<<22 | 1<<16)
		binary.BigEndian.PutUint32(packet.MAD.MellanoxData(), address)
		return b.expect(packet, status).MellanoxData()[7]
	}
	equal(t, "XmitWait", register(0x10213c, mad.StatusOK), 77)
	register(0x10013c, mad.StatusInvalidField)
	b.expect(routed(farLID, mad.ClassMellanox, mad.MethodGet, mad.AttrConfigSpace), mad.StatusUnsupportedAttribute)
	b.expect(routed(farLID, 0x32, mad.MethodGet, 0), mad.StatusUnsupportedAttribute)
}

func TestAQLogicChipHasNoMellanoxClass(t *testing.T) {
	b := activeBench(t, mad.QDR)
	for _, vendor := range []uint32{0x001175, 0x00066a} {
		b.first.Identity.VendorID = vendor
		b.expect(routed(firstLID, mad.ClassMellanox, mad.MethodGet, mad.AttrGeneralInfo), mad.StatusUnsupportedAttribute)
		equal(t, "its capability", b.portInfo([]uint8{1}, 0).Capabilities()&mad.CapVendorClass, 0)
	}
}

package sma

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

func modernBench(t *testing.T) *bench {
	b := activeBench(t, mad.SDR)
	for _, agent := range []*Agent{b.near, b.first, b.second, b.far} {
		agent.Identity.ModernPMA = true
	}
	return b
}

// errorDetails returns a port's six receive details and then its four discard details.
func (b *bench) errorDetails(lid mad.LID, port uint8) (values [10]uint16) {
	b.Helper()
	received, discarded := b.counters(lid, 0x15, port, mad.StatusOK, nil), b.counters(lid, 0x16, port, mad.StatusOK, nil)
	if _, err := binary.Decode(append(received[4:16:16], discarded[4:12]...), binary.BigEndian, &values); err != nil {
		b.Fatal(err)
	}
	return values
}

func TestEachCauseShowsInItsOwnDetail(t *testing.T) {
	const lost = farLID + 1
	for name, c := range map[string]struct {
		first, second uint8 // the switches' routes to the lost LID
		at            mad.LID
		port          uint8
		want          [10]uint16
	}{
		"another port's LID": {2, 4, farLID, 1, [10]uint16{1: 1}},
		"no route":           {255, 255, firstLID, 1, [10]uint16{3: 1}},
		"turned back":        {1, 255, firstLID, 1, [10]uint16{5: 1}},
		"a dead port":        {9, 255, firstLID, 9, [10]uint16{6: 1}},
	} {
		b := modernBench(t)
		for node, ports := range map[*fabric.Node][]uint8{b.first.node: {255, 1, 0, 2, 2, c.first}, b.second.node: {255, 3, 3, 0, 4, c.second}} {
			node.SetLinearBlock(0, ports)
			node.SetLinearTop(lost)
		}
		equal(t, name+" is answered", b.exchange(routed(lost, mad.ClassPerformance, mad.MethodGet, mad.AttrPortCounters)) != nil, false)
		equal(t, name, b.errorDetails(c.at, c.port), c.want)
		whole := mad.PortCounters(b.counters(c.at, mad.AttrPortCounters, c.port, mad.StatusOK, nil))
		equal(t, name+" in PortCounters", whole.Value(mad.RcvErrors)+whole.Value(mad.RcvSwitchRelayErrors)+whole.Value(mad.XmitDiscards), 1)
	}
}

func TestDetailsStopAndAreResetOnTheirOwn(t *testing.T) {
	b := modernBench(t)
	port := b.first.node.Port(2)
	port.Count(mad.RcvSwitchRelayErrors, 1<<20)
	cure := port.Afflict(fabric.Defect{ErrorsPerSecond: 10}).Cure
	b.clock.RunFor(10 * time.Second)
	cure()
	equal(t, "a bad cable", b.errorDetails(firstLID, 2), [10]uint16{0: 42, 3: 0xffff})
	b.counters(firstLID, mad.AttrPortCounters, 2, mad.StatusOK, map[int]byte{2: 0xff, 3: 0xff})
	b.counters(firstLID, mad.AttrPortRcvErrorDetails, mad.AllPorts, mad.StatusOK, map[int]byte{3: 1 << 3})
	equal(t, "after two resets", b.errorDetails(firstLID, mad.AllPorts), [10]uint16{0: 42})
	b.counters(firstLID, mad.AttrPortRcvErrorDetails, 25, mad.StatusInvalidField, nil)
}

func TestDataIsCountedByServiceLevel(t *testing.T) {
	b := modernBench(t)
	packet := routed(farLID, mad.ClassPerformance, mad.MethodGet, mad.AttrPortCounters)
	packet.SL = 5
	b.expect(packet, mad.StatusOK)
	for attribute, counter := range map[mad.Attribute]mad.Counter{mad.AttrPortXmitDataSL: mad.XmitData, mad.AttrPortRcvDataSL: mad.RcvData} {
		var levels [16]uint32
		if _, err := binary.Decode(b.counters(firstLID, attribute, 2, mad.StatusOK, nil)[4:], binary.BigEndian, &levels); err != nil {
			t.Fatal(err)
		}
		equal(t, counter.String(), levels, [16]uint32{0: uint32(b.first.node.Port(2).Total(counter)) - 72, 5: 72})
	}
}

// Each capability bit that stands for an attribute is set just when the chip answers that attribute.
func TestAChipClaimsWhatItAnswers(t *testing.T) {
	for _, modern := range []bool{false, true} {
		for _, vendor := range []uint32{0x8f1, qlogic} {
			b := activeBench(t, mad.SDR)
			for lid, agent := range map[mad.LID]*Agent{firstLID: b.first, farLID: b.far} {
				agent.Identity.ModernPMA, agent.Identity.VendorID = modern, vendor
				answers := func(class mad.Class, attribute mad.Attribute) bool {
					return b.exchange(routed(lid, class, mad.MethodGet, attribute)).Status() == mad.StatusOK
				}
				mask, _ := agent.capabilities(agent.node.Port(1).EndPort())
				pma := mad.ClassPortInfo(b.counters(lid, mad.AttrClassPortInfo, 0, mad.StatusOK, nil)).Capabilities()
				equal(t, "LedInfo", answers(mad.ClassSubnet, mad.AttrLedInfo), mask&mad.CapLedInfo != 0)
				equal(t, "SLtoVL", answers(mad.ClassSubnet, mad.AttrSLToVLTable), mask&mad.CapSLMapping != 0)
				equal(t, "the vendor class", answers(mad.ClassMellanox, mad.AttrClassPortInfo), mask&mad.CapVendorClass != 0)
				equal(t, "64 bits", answers(mad.ClassPerformance, mad.AttrPortCountersExtended), pma&mad.PMAExtendedWidth != 0)
				equal(t, "details", answers(mad.ClassPerformance, mad.AttrPortRcvErrorDetails), modern)
				equal(t, "congestion control", answers(mad.ClassCongestionControl, mad.AttrClassPortInfo), false)
			}
		}
	}
}

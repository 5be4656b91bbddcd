package sma

import (
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// crowdedBox has more of everything than the registers have room for.
type crowdedBox struct{}

const longText = "a text that is longer than any of the fields that it has to go into, by far"

func (crowdedBox) Nameplate() Nameplate             { return Nameplate{longText, longText, longText} }
func (crowdedBox) Temperature() (Temperature, bool) { return Temperature{-3.25, 1e6, 95, 105}, true }
func (crowdedBox) ResetPeak()                       {}
func (crowdedBox) IntakeCelsius() float64           { return 22 }
func (crowdedBox) FanRPMs() []float64               { return make([]float64, 64) }
func (crowdedBox) FanDuty() float64                 { return 1 }
func (crowdedBox) Supplies() []Supply {
	return slices.Repeat([]Supply{{true, true, 100, longText, longText}}, 5)
}

// quantumBench has a Quantum as its first switch.
func quantumBench(t testing.TB) *bench {
	b := activeBench(t, mad.HDR)
	b.first.Identity.DeviceID, b.first.Platform = 0xd2f0, crowdedBox{}
	return b
}

func registerRequest(id uint16, method mad.Method, dwords ...uint32) []byte {
	var request []byte
	for _, word := range append([]uint32{1<<27 | 4<<16, uint32(id)<<16 | uint32(method)<<8 | 1, 0, 0, 3<<27 | 12<<16}, dwords...) {
		request = binary.BigEndian.AppendUint32(request, word)
	}
	return request
}

func vendorRequest(method mad.Method, attribute mad.Attribute, modifier uint32, key uint64, data []byte) mad.Packet {
	packet := routed(firstLID, mad.ClassMellanox, method, attribute)
	packet.MAD.Init(mad.ClassMellanox, method, attribute, modifier)
	packet.PKey = mad.DefaultPKey
	mad.SMP(packet.MAD).SetMKey(key)
	copy(packet.MAD.MellanoxData(), data)
	return packet
}

func TestRegistersRefuseAsTheHardwareDoes(t *testing.T) {
	b := quantumBench(t)
	for _, c := range []struct {
		request []byte
		want    mad.RegisterStatus
	}{
		{registerRequest(0x900a, mad.MethodGet), mad.RegisterOK},
		{registerRequest(0x9028, mad.MethodGet), mad.RegisterUnsupported},
		{registerRequest(0x9021, mad.MethodSet), mad.RegisterBadMethod},
		{registerRequest(0x900a, mad.MethodGet, 7), mad.RegisterBadParameter},
		{registerRequest(0x900a, mad.MethodSet, 0, 0, 0, 50*8), mad.RegisterBadParameter},
		{registerRequest(0x5006, mad.MethodGet, 25<<16), mad.RegisterBadParameter},
		{nil, mad.RegisterUnknownTLV},
	} {
		if got := mad.RegisterStatus(b.set(toFirst, mad.AttrRegister, 0, c.request)[2]); got != c.want {
			t.Errorf("% x: status %d, want %d", c.request, got, c.want)
		}
	}
	if got := b.set(toFirst, mad.AttrRegister, 0, registerRequest(0x900a, mad.MethodGet))[26:28]; got[0] != 0xff || got[1] != 0xe6 {
		t.Errorf("-3.25 °C reads as %x", got)
	}
	b.expect(b.directed(toSecond, mad.MethodSet, mad.AttrRegister, 0, registerRequest(0x900a, mad.MethodGet)), mad.StatusUnsupportedAttribute)
}

func TestNoRegisterIsAWayRoundTheMKey(t *testing.T) {
	const key = 0x1234
	b := quantumBench(t)
	b.mustSetPort(toFirst, 0, func(info mad.PortInfo) { info.SetMKey(key) })
	closing := registerRequest(0x5006, mad.MethodSet, 2<<16|2<<8, 1<<31)
	clearing := binary.BigEndian.AppendUint64(make([]byte, 4), (2<<16|0x20)<<32|1<<31)
	lastBlock := slices.Concat([]byte{0, 1}, clearing[2:])
	for _, packet := range []mad.Packet{
		b.directed(toFirst, mad.MethodSet, mad.AttrRegister, 0, closing),
		vendorRequest(mad.MethodSet, mad.AttrRegister, 0, 0, closing),
		vendorRequest(mad.MethodGet, mad.AttrRegisterBlock, 0x5008, 0, lastBlock),
	} {
		if b.exchange(packet) != nil && b.received[0].Method() == mad.MethodGetResp || b.first.node.Port(2).Peer() == nil {
			t.Errorf("attribute %#x was served without the key", packet.MAD.Attribute())
		}
	}
	b.expect(vendorRequest(mad.MethodSet, mad.AttrRegister, 0, 0, registerRequest(0x9021, mad.MethodGet)), mad.StatusOK)
	b.expect(vendorRequest(mad.MethodSet, mad.AttrRegister, 0, key, closing), mad.StatusOK)
	if state := b.first.node.Port(2).PhysState(); state != mad.PhysDisabled {
		t.Errorf("with the key, the port is %s", state)
	}
}

func TestASemaphoreThatIsLeftTakenComesFree(t *testing.T) {
	b := quantumBench(t)
	taken := func() bool {
		return b.expect(vendorRequest(mad.MethodGet, mad.AttrConfigSpace, 0x0a0168f8, 0, nil), mad.StatusOK).MellanoxData()[3] != 0
	}
	if taken() {
		t.Fatal("it is taken from the start")
	}
	tries := 0
	for taken() && tries < 256 { // as often as the tools try
		tries++
	}
	if tries != semaphorePatience {
		t.Errorf("it came free after %d tries", tries)
	}
}

func TestErrorRatesHaveOneDigit(t *testing.T) {
	for ratio, want := range map[[2]float64][2]uint64{{0, 1e12}: {15, 255}, {300, 6e12}: {5, 11}, {97, 1e12}: {1, 10}, {1, 1e15}: {1, 15}, {5, 0}: {1, 0}} {
		if coefficient, magnitude := errorRate(ratio[0], ratio[1]); [2]uint64{coefficient, magnitude} != want {
			t.Errorf("%v gives %dE-%d, want %v", ratio, coefficient, magnitude, want)
		}
	}
}

// FuzzRegisters sends any bytes by each way in. All must be answered, and only a MAD that counts as a change may close a port.
func FuzzRegisters(f *testing.F) {
	for _, id := range slices.Sorted(maps.Keys(registerTable)) {
		for _, first := range []uint32{0, 2<<16 | 0x16, 2<<16 | 1, 64} {
			f.Add(uint8(first), uint32(id), registerRequest(id, mad.MethodGet, first, 3))
			f.Add(uint8(1), uint32(id), registerRequest(id, mad.MethodSet, first|2<<8, 1<<31))
			f.Add(uint8(2), uint32(id), binary.BigEndian.AppendUint32([]byte{0, 1, 0, 0}, first))
		}
	}
	f.Add(uint8(3), uint32(0x10381000), []byte{})
	f.Add(uint8(4), uint32(0x100113fc), []byte{0x84, 0, 0, 1})
	f.Fuzz(func(t *testing.T, way uint8, modifier uint32, data []byte) {
		b := quantumBench(t)
		packet := []mad.Packet{
			b.directed(toFirst, mad.MethodSet, mad.AttrRegister, modifier, data),
			vendorRequest(mad.MethodSet, mad.AttrRegister, modifier, 0, data),
			vendorRequest(mad.MethodGet, mad.AttrRegisterBlock, modifier, 0, data),
			vendorRequest(mad.MethodGet, mad.AttrConfigSpace, modifier, 0, data),
			vendorRequest(mad.MethodSet, mad.AttrConfigSpace, modifier, 0, data),
			b.directed(toFirst, mad.MethodGet, mad.AttrConfigSpaceSMP, modifier, data),
		}[way%6]
		changes := packet.MAD.Changes()
		if b.exchange(packet) == nil {
			t.Fatal("no response")
		}
		for port := range b.first.node.Ports {
			if !changes && port.PhysState() == mad.PhysDisabled {
				t.Errorf("a query has closed port %d", port.Number())
			}
		}
	})
}

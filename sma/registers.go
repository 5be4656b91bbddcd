package sma

import (
	"encoding/binary"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// registerSpec is one of Mellanox's access registers. The IDs and layouts are those of the table that comes with mstflint 4.31.
type registerSpec struct {
	name  string
	bytes int
	// index has the bits of the first dwords that say what is asked about. The answer repeats them.
	index []uint32
	// ofPort says that those name a port, and writable that the handler also takes Sets.
	ofPort, writable bool
	// serve fills the answer in, or returns false for an index or a value that it does not take.
	serve func(*access) bool
}

const (
	portIndex      = 0x00ff3000
	portCountersID = 0x5008
)

var registerTable = map[uint16]registerSpec{
	0x9020:         {name: "MGIR", bytes: 0xa0, serve: (*access).generalInfo},
	0x9021:         {name: "MSGI", bytes: 0x80, serve: (*access).systemInfo},
	0x902a:         {name: "MSCI", bytes: 0x0c, index: []uint32{0x30f}, serve: (*access).logicVersion},
	0x9100:         {name: "MGPIR", bytes: 0xa0, index: []uint32{0xf0000000}, serve: (*access).peripherals},
	0x6002:         {name: "SPZR", bytes: 0x70, index: []uint32{0xff000000}, writable: true, serve: (*access).switchPortZero},
	0x9009:         {name: "MTCAP", bytes: 0x10, index: []uint32{0x000f0000}, serve: (*access).sensorList},
	0x900a:         {name: "MTMP", bytes: 0x20, index: []uint32{0x000f0fff}, writable: true, serve: (*access).temperature},
	0x9001:         {name: "MFCR", bytes: 0x08, serve: (*access).fanList},
	0x9002:         {name: "MFSC", bytes: 0x08, index: []uint32{0x07000000}, serve: (*access).fanDuty},
	0x9003:         {name: "MFSM", bytes: 0x08, index: []uint32{0x0f000000}, serve: (*access).fanSpeed},
	0x9007:         {name: "FORE", bytes: 0x0c, serve: (*access).fansOutOfRange},
	0x900d:         {name: "MSPS", bytes: 0xa0, serve: (*access).supplies},
	0x5012:         {name: "PMAOS", bytes: 0x10, index: []uint32{0x0fff0000}, serve: (*access).moduleState},
	0x500a:         {name: "PLIB", bytes: 0x10, index: []uint32{portIndex}, ofPort: true, serve: (*access).portNumber},
	0x5002:         {name: "PMLP", bytes: 0x40, index: []uint32{portIndex}, ofPort: true, serve: (*access).laneMap},
	0x5006:         {name: "PAOS", bytes: 0x10, index: []uint32{portIndex}, ofPort: true, writable: true, serve: (*access).portState},
	0x5040:         {name: "PPAOS", bytes: 0x10, index: []uint32{portIndex}, ofPort: true, serve: (*access).testMode},
	0x5004:         {name: "PTYS", bytes: 0x40, index: []uint32{portIndex | 0x7}, ofPort: true, writable: true, serve: (*access).portSpeeds},
	0x5027:         {name: "SLTP", bytes: 0x4c, index: []uint32{0x00ffcf00}, ofPort: true, serve: (*access).transmitter},
	0x5031:         {name: "PDDR", bytes: 0x100, index: []uint32{portIndex | 0xc000, 0xff}, ofPort: true, serve: (*access).diagnostics},
	portCountersID: {name: "PPCNT", bytes: 0x100, index: []uint32{portIndex | 0xc03f}, ofPort: true, writable: true, serve: (*access).portCounterGroup},
}

// RegisterName returns the vendor's name of an access register, or "" for one that is not modelled.
func RegisterName(id uint16) string { return registerTable[id].name }

// access is one query or write of a register.
type access struct {
	*Agent
	asked, answer register
	writes        bool
	port          *fabric.Port
	// effect is the change that the access makes. It follows the response, since it may cut the link that the response leaves by.
	effect func()
}

// accessRegister works on a whole register, of which a MAD may hold less.
func (a *Agent) accessRegister(id uint16, method mad.Method, asked []byte) (*access, mad.RegisterStatus) {
	spec, known := registerTable[id]
	x := &access{Agent: a, asked: make(register, spec.bytes), answer: make(register, spec.bytes), writes: method == mad.MethodSet}
	switch {
	case !known:
		return nil, mad.RegisterUnsupported
	case method != mad.MethodGet && (!x.writes || !spec.writable):
		return nil, mad.RegisterBadMethod
	}
	copy(x.asked, asked)
	for number, mask := range spec.index {
		x.answer.put(dword(4*number), x.asked.get(dword(4*number))&uint64(mask))
	}
	if spec.ofPort {
		// A local port has the number of its InfiniBand port (assumed; a real board has an order of its own).
		number := int(x.asked.get(field{0, 12, 2})<<8 | x.asked.get(field{0, 16, 8}))
		if number < 1 || number > a.cagedPorts() {
			return nil, mad.RegisterBadParameter
		}
		x.port = a.node.Port(number)
	}
	if !spec.serve(x) {
		return nil, mad.RegisterBadParameter
	}
	return x, mad.RegisterOK
}

// finish answers, and then makes the change. The vendor's class has a key of its own on real chips, which is not
// modelled. So that it is no way round the M_Key, a change needs the M_Key in that key's place (assumed).
func (x *access) finish(r request, into []byte, from int) {
	if x.effect != nil && !r.packet.MAD.Class().Subnet() && !x.admitKey(r, true) {
		return
	}
	clear(into)
	copy(into, x.answer[from:])
	r.answer(mad.StatusOK)
	if x.effect != nil {
		x.effect()
	}
}

func (a *Agent) serveRegister(r request, tlvs mad.RegisterRequest) {
	var x *access
	status := mad.RegisterUnknownTLV
	if tlvs.WellFormed() {
		x, status = a.accessRegister(tlvs.ID(), tlvs.Method(), tlvs.Register())
	}
	tlvs.Respond(status)
	if status != mad.RegisterOK {
		r.answer(mad.StatusOK)
		return
	}
	x.finish(r, tlvs.Register(), 0)
}

func (a *Agent) serveRegisterBlock(r request, block mad.RegisterBlock) {
	data := block.Data()
	x, status := a.accessRegister(uint16(r.modifier()), mad.MethodGet, data)
	from := block.Number() * len(data)
	switch {
	case status == mad.RegisterUnsupported:
		r.answer(mad.StatusUnsupportedRegister)
	case status != mad.RegisterOK, from >= len(x.answer):
		r.answer(mad.StatusInvalidField)
	default:
		if from+len(data) < len(x.answer) {
			x.effect = nil // counters that a query clears must last until its last block
		}
		x.finish(r, data, from)
	}
}

// serveVendorAccess answers a well-formed request for a register or for the configuration space, and reports whether it was one.
func (a *Agent) serveVendorAccess(r request) bool {
	const keyBytes = 8
	m := r.packet.MAD
	switch attribute, isSMP := m.Attribute(), m.Class().Subnet(); {
	case isSMP && attribute != mad.AttrRegister && attribute != mad.AttrConfigSpaceSMP, !a.HasRegisters():
		return false
	case isSMP && attribute == mad.AttrConfigSpaceSMP:
		r.answer(a.configSpace(r, r.data()[keyBytes:]))
	case attribute == mad.AttrConfigSpace:
		r.answer(a.configSpace(r, m.MellanoxData()))
	case attribute == mad.AttrRegister && r.isSet():
		a.serveRegister(r, m.RegisterRequest())
	case attribute == mad.AttrRegisterBlock && !r.isSet():
		a.serveRegisterBlock(r, m.RegisterBlock())
	default:
		return false
	}
	return true
}

// register is a run of big-endian dwords.
type register []byte

// field is a place in a register as the vendor's tables give it: the dword's offset in bytes, the lowest bit, and the width.
type field struct{ offset, bit, width int }

func dword(offset int) field { return field{offset, 0, 32} }

func (f field) max() uint64 { return 1<<f.width - 1 }

func (r register) get(f field) uint64 {
	return uint64(binary.BigEndian.Uint32(r[f.offset:])) >> f.bit & f.max()
}

func (r register) has(f field) bool { return r.get(f) != 0 }

// put writes into a field that is still zero.
func (r register) put(f field, value uint64) {
	binary.BigEndian.PutUint32(r[f.offset:], uint32(r.get(dword(f.offset))|value&f.max()<<f.bit))
}

func (r register) put64(offset int, value uint64) { binary.BigEndian.PutUint64(r[offset:], value) }

func (r register) putText(offset, bytes int, text string) { copy(r[offset:offset+bytes], text) }

package sma

import (
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The access registers that tell of a port and its cable. Their sets of speeds have the bits of mad.Speed.

// widthBits are the registers' bits for widths, from bit 0 on.
var widthBits = [...]mad.Width{mad.Width1X, mad.Width2X, mad.Width4X}

// putRates writes a dword with widths in its upper half and speeds in its lower.
func (r register) putRates(offset int, widths mad.Width, speeds mad.Speed) {
	r.put(field{offset, 0, 16}, uint64(speeds))
	for bit, width := range widthBits {
		if widths&width != 0 {
			r.put(field{offset, 16 + bit, 1}, 1)
		}
	}
}

func (r register) rates(offset int) (widths mad.Width, speeds mad.Speed) {
	for bit, width := range widthBits {
		if r.has(field{offset, 16 + bit, 1}) {
			widths |= width
		}
	}
	return widths, mad.Speed(r.get(field{offset, 0, 8}))
}

func (x *access) portNumber() bool {
	x.answer.put(field{0, 0, 10}, uint64(x.port.Number()))
	return true
}

func (x *access) laneMap() bool {
	lanes, cage := min(x.port.WidthSupported().Lanes(), 4), (int(x.port.Number())-1)/x.portsPerCage()
	x.answer.put(field{0, 0, 8}, uint64(lanes))
	for lane := range lanes {
		x.answer.put(field{4 + 4*lane, 0, 8}, uint64(cage))
		x.answer.put(field{4 + 4*lane, 16, 4}, uint64(lane))
	}
	return true
}

// testMode says that the port is in none, by leaving all zero.
func (x *access) testMode() bool { return true }

// transmitter has only the SerDes's generation, without which mstlink does not start. Its status says that there are no settings.
func (x *access) transmitter() bool {
	x.answer.put(field{0, 24, 4}, uint64(x.silicon().serdes))
	return true
}

// portState is the same switch as PortInfo's Disabled.
func (x *access) portState() bool {
	const up, down = 1, 2
	operation, order, ordered := field{0, 0, 4}, field{0, 8, 4}, field{4, 31, 1}
	word := map[bool]uint64{true: up, false: down}
	enabled := x.port.PhysState() != mad.PhysDisabled
	wanted := word[enabled]
	if x.writes && x.asked.has(ordered) {
		wanted = x.asked.get(order)
	}
	switch {
	case wanted == down && enabled:
		x.effect = func() { x.port.Restart(mad.PhysDisabled) }
	case wanted == up && !enabled:
		x.effect = func() { x.port.Restart(mad.PhysPolling) }
	}
	x.answer.put(order, wanted)
	x.answer.put(operation, word[x.port.Peer() != nil])
	return wanted == up || wanted == down
}

// portSpeeds sets what PortInfo's enabled widths and speeds set, from the next training on.
func (x *access) portSpeeds() bool {
	const infiniBand, supported, enabled, active = 1, 0x10, 0x1c, 0x28
	port, forced := x.port, field{0, 30, 1}
	widths, speeds := port.WidthEnabled(), port.SpeedEnabled()
	if x.writes {
		widths, speeds = x.asked.rates(enabled)
		widths, speeds = widths&port.WidthSupported(), speeds&port.SpeedSupported()
		x.effect = func() { port.Enable(widths, speeds) }
	}
	x.answer.putRates(supported, port.WidthSupported(), port.SpeedSupported())
	x.answer.putRates(enabled, widths, speeds)
	if port.Peer() != nil {
		x.answer.putRates(active, port.Width(), port.Speed())
		x.answer.put(field{4, 0, 16}, uint64(10*port.Speed().DataGbps(port.Width())))
	}
	return x.asked.get(field{0, 0, 3}) == infiniBand && (!x.writes || widths != 0 && speeds != 0 && !x.asked.has(forced))
}

func (x *access) diagnostics() bool {
	const operationPage, troublePage, modulePage = 0, 1, 3
	page := x.answer[8:]
	switch x.asked.get(field{4, 0, 8}) {
	case operationPage:
		x.readOperation(page)
	case troublePage:
		opcode, message := LinkTrouble(x.port)
		page.put(field{0, 0, 16}, x.asked.get(field{8, 0, 16}))
		page.put(field{4, 0, 16}, opcode)
		page.putText(0xc, 0xec, message)
	case modulePage:
		x.readModule(page)
	default:
		return false
	}
	return true
}

// phyStates has the codes of two of the firmware's state machines. Disabled is zero in both.
var phyStates = map[mad.PhysState]struct{ manager, infiniBand uint64 }{
	mad.PhysSleep: {2, 8}, mad.PhysPolling: {2, 8}, mad.PhysTraining: {2, 2}, mad.PhysLinkUp: {3, 7},
}

// readOperation leaves the FEC at none, since every error of the model reaches the counters.
func (x *access) readOperation(page register) {
	const infiniBand = 1
	port := x.port
	page.put(field{0, 20, 4}, infiniBand)
	page.put(field{4, 24, 8}, phyStates[port.PhysState()].manager)
	page.put(field{4, 8, 8}, phyStates[port.PhysState()].infiniBand)
	page.putRates(0x08, port.WidthEnabled(), port.SpeedEnabled())
	page.putRates(0x0c, port.WidthEnabled(), port.SpeedEnabled())
	if link := port.Link(); link != nil {
		widths, speeds := link.Rating()
		page.putRates(0x10, widths&port.WidthSupported(), speeds&port.SpeedSupported())
	}
	if port.Peer() != nil {
		page.putRates(0x14, port.Width(), port.Speed())
	}
}

// LinkTrouble returns the vendor's code for what the port can tell of its link. Which state has which code is assumed, and so are the words.
func LinkTrouble(port *fabric.Port) (opcode uint64, message string) {
	switch state := port.PhysState(); {
	case state == mad.PhysDisabled:
		return 1, "Port is closed by command"
	case port.Link() == nil:
		return 1024, "Cable is unplugged"
	case state == mad.PhysTraining:
		return 8, "Link training has not completed"
	case state != mad.PhysLinkUp:
		return 2, "No partner detected"
	case port.Rate(mad.SymbolErrors) > 0:
		return 15, "Bad signal integrity"
	default:
		return 0, "No issue was observed"
	}
}

// plugCelsius is 0 for a plug without a sensor, and without a port.
func (x *access) plugCelsius(port *fabric.Port) float64 {
	if port == nil {
		return 0
	}
	cable, _ := port.Link().Cable()
	if cable.Kind != fabric.Optical {
		return 0
	}
	ends := port.Link().Ends()
	return x.Platform.IntakeCelsius() + fabric.PlugRise + cable.Warmer[slices.Index(ends[:], port)]
}

// pluggedPort returns the first port with a cable in a cage, which counts from 0, or nil.
func (x *access) pluggedPort(cage int) *fabric.Port {
	each := x.portsPerCage()
	for number := cage*each + 1; number <= min((cage+1)*each, x.cagedPorts()); number++ {
		if _, plugged := x.node.Port(number).Link().Cable(); plugged {
			return x.node.Port(number)
		}
	}
	return nil
}

func (x *access) moduleState() bool {
	const enabled, plugged, unplugged = 1, 1, 2
	cage, state := int(x.asked.get(field{0, 16, 8})), uint64(unplugged)
	if x.pluggedPort(cage) != nil {
		state = plugged
	}
	x.answer.put(field{0, 0, 4}, state)
	x.answer.put(field{0, 8, 4}, enabled)
	return cage < x.cages() && !x.asked.has(field{0, 24, 4})
}

func (x *access) readModule(page register) {
	const active, passive, unplugged, osfp, ready = 1, 3, 4, 8, 3
	const laser850, copperUnequalized = 0x0, 0xa
	kind, technology, length := field{4, 28, 4}, field{0, 28, 4}, field{4, 16, 8}
	cable, plugged := x.port.Link().Cable()
	if !plugged {
		page.put(kind, unplugged)
		return
	}
	if x.silicon().cmis {
		technology = field{0, 24, 8}
		page.put(field{4, 8, 8}, osfp)
		page.put(length, cmisLength(cable.Meters))
		page.put(field{0x94, 29, 3}, ready)
	} else {
		page.put(length, uint64(min(math.Ceil(cable.Meters), math.MaxUint8)))
	}
	if cable.Kind == fabric.Optical {
		page.put(kind, active)
		page.put(technology, laser850)
		page.put(field{0x4c, 16, 16}, inSteps(x.plugCelsius(x.port), 256))
		page.put(field{0x94, 0, 16}, 850)
	} else {
		page.put(kind, passive)
		page.put(technology, copperUnequalized)
	}
	page.putText(0x14, 16, cable.Vendor)
	page.putText(0x24, 16, cable.Part)
	page.putText(0x3c, 16, cable.Serial)
}

// cmisLength has six bits of tenths of a metre, and above them how often to multiply by ten.
func cmisLength(meters float64) uint64 {
	tenths, exponent := 10*meters, uint64(0)
	for math.Round(tenths) > 63 {
		tenths, exponent = tenths/10, exponent+1
	}
	return exponent<<6 | uint64(math.Round(tenths))
}

// PPCNT's groups of counters.
const physicalGroup, statisticalGroup, infiniBandGroup, allGroups = 0x12, 0x16, 0x20, 0x3f

var counterGroup, clearsGroup = field{0, 0, 6}, field{4, 31, 1}

// ClearsPortCounters reports a request for an access register that, if it is served, clears all of a port's PortCounters.
func ClearsPortCounters(m mad.MAD) bool {
	id, asks := m.RegisterID()
	if !asks || id != portCountersID {
		return false
	}
	asked := make(register, 8)
	if request := m.RegisterRequest(); request != nil {
		copy(asked, request.Register())
	} else if block := m.RegisterBlock(); block.Number() > 0 { // the second block is the last
		copy(asked, block.Data())
	}
	return asked.has(clearsGroup) && asked.get(counterGroup) >= infiniBandGroup
}

// portCounterGroup has the PMA's own counters, and those of the physical layer, which the PMA cannot clear.
func (x *access) portCounterGroup() bool {
	group, clears, set := x.asked.get(counterGroup), x.asked.has(clearsGroup), x.answer[8:]
	errors, elapsed := x.PhysicalErrors(x.port)
	switch {
	case group == physicalGroup:
		set.put64(0, uint64(elapsed.Milliseconds()))
		set.put64(8, errors)
	case group == statisticalGroup:
		x.readErrorRate(set, errors, elapsed)
	case group == infiniBandGroup:
		const selectorBytes = 4
		counters := make(mad.PortCounters, mad.Size)
		x.readCounters(x.port, counters)
		copy(set, counters[selectorBytes:])
	case group != allGroups || !x.writes || !clears:
		return false
	}
	if !clears {
		return true
	}
	x.effect = func() {
		if group != infiniBandGroup {
			x.clearPhysical(x.port)
		}
		for counter := mad.Counter(0); group >= infiniBandGroup && counter < mad.CounterCount; counter++ {
			x.ClearCounter(x.port, counter)
		}
	}
	return true
}

// PhysicalErrors returns a port's symbol errors since the vendor's tools cleared them or the chip started, and how long ago that was.
func (a *Agent) PhysicalErrors(port *fabric.Port) (errors uint64, elapsed time.Duration) {
	cleared := a.cleared(port, false)
	return port.Total(mad.SymbolErrors) - cleared.physical, a.node.Clock().Now().Sub(max(cleared.physicalAt, a.started))
}

// readErrorRate takes a symbol error for one wrong bit, and the link to have run at its last rate all along.
func (x *access) readErrorRate(set register, errors uint64, elapsed time.Duration) {
	bits := elapsed.Seconds() * x.port.Speed().Gbps(x.port.Width()) * 1e9
	if x.port.Peer() == nil && x.port.Total(mad.LinkDowned) == 0 {
		bits = 0 // it has never had a link
	}
	set.put64(0, uint64(elapsed.Milliseconds()))
	set.put64(8, uint64(math.Mod(bits, 1<<64)))
	set.put64(0x10, errors)
	set.put64(0x7c, errors)
	lanes := uint64(min(x.port.Width().Lanes(), 4))
	for lane := range lanes {
		set.put64(0x20+8*int(lane), (errors+lanes-1-lane)/lanes)
	}
	coefficient, magnitude := errorRate(float64(errors), bits)
	for _, offset := range []int{0x60, 0x64, 0x68} { // raw, effective and symbol
		set.put(field{offset, 0, 4}, coefficient)
		set.put(field{offset, 8, 8}, magnitude)
	}
}

// errorRate returns a ratio as one digit × 10^-magnitude. The lowest that the fields can hold stands for no errors.
func errorRate(errors, bits float64) (coefficient, magnitude uint64) {
	if errors == 0 {
		return 15, 255
	}
	ratio := errors / max(bits, errors)
	for math.Round(ratio*10) < 10 {
		ratio, magnitude = ratio*10, magnitude+1
	}
	return uint64(math.Round(ratio)), magnitude
}

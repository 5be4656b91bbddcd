package boards

import (
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sensors"
	"github.com/isrsim/isrsim/sma"
)

// Part is one physical board, fan unit or PSU. It keeps its identity and its
// defects wherever it goes.
type Part struct {
	Model  *hwprofiles.Board
	Serial string
	Chips  []*sma.Agent
	Fans   []Fan
	// Failed is a part that is broken: a board does not start, a PSU delivers nothing.
	Failed bool
	// SensorFailed is a temperature sensor that does not answer, and so protects nothing.
	SensorFailed bool
	// EEPROMCorrupt is a FRU EEPROM in which a bit has flipped.
	EEPROMCorrupt bool
	// Mezzanine is the place in a server blade that its adapter has been moved to, or 0 for the place where it belongs.
	Mezzanine int
	// Rise, unless nil, is how many kelvin above the room this very part runs, with fans at half speed. A twin's parts have one.
	Rise *float64
	Boot Boot
	// Blades holds a drawer's blades, by bay, while the drawer is out of a chassis.
	Blades []*Part
	// Stepped tells that the part has left a state.
	Stepped sim.Signal[State]

	clock    *sim.Scheduler
	state    State
	supplied bool
	latched  bool // extraction has been asked for
	beacon   bool
	timer    *sim.Timer
	body     *sensors.Body
	heat     sensors.State
	feed     *feed
	// peak is the highest reading at any change since power-on. Between changes a temperature only rises or only falls.
	peak float64
}

// Fan is one rotor of a fan unit.
type Fan struct {
	Stalled bool
}

func newPart(clock *sim.Scheduler, model *hwprofiles.Board, serial string) *Part {
	part := &Part{Model: model, Serial: serial, clock: clock, state: Off, heat: sensors.OK}
	part.timer = clock.NewTimer(part.finishStep)
	if model.Fans != nil {
		part.Fans = make([]Fan, model.Fans.Count)
	}
	return part
}

// Sockets returns how many InfiniBand sockets the part's panel has.
func (p *Part) Sockets() int {
	if p.Model.Panel == nil {
		return 0
	}
	return len(p.Model.Panel.Ports)
}

// OuterSockets leaves out those inside the box.
func (p *Part) OuterSockets() int {
	if p.Model.Panel == nil {
		return 0
	}
	return p.Model.Panel.Outer()
}

// Socket returns the chip port behind a panel label, or nil.
func (p *Part) Socket(label int) *fabric.Port {
	if label < 1 || label > p.Sockets() {
		return nil
	}
	behind := p.Model.Panel.Ports[label-1]
	return p.Port(behind[0], behind[1])
}

// SocketLabel returns the panel label of a chip port, or 0 if it has no socket.
func (p *Part) SocketLabel(chip, port int) int {
	if p.Model.Panel == nil {
		return 0
	}
	return slices.Index(p.Model.Panel.Ports, [2]int{chip, port}) + 1
}

// Port returns a port of a chip, both counted from 1, or nil.
func (p *Part) Port(chip, port int) *fabric.Port {
	if chip < 1 || chip > len(p.Chips) {
		return nil
	}
	return p.Chips[chip-1].Node().Port(port)
}

// Beacon reports whether the Info LED has been asked for, by management or through any chip's LedInfo.
func (p *Part) Beacon() bool {
	return p.beacon || slices.ContainsFunc(p.Chips, func(chip *sma.Agent) bool { return chip.Beacon })
}

// SetBeacon writes the register behind the Info LED. A loss of power clears it.
func (p *Part) SetBeacon(on bool) {
	p.beacon = on && p.Powered()
	for _, chip := range p.Chips {
		chip.Beacon = p.beacon
	}
}

func (p *Part) TurningFans() (turning int) {
	for _, fan := range p.Fans {
		if !fan.Stalled && p.Powered() {
			turning++
		}
	}
	return turning
}

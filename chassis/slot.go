package chassis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Slot is a place for one part.
type Slot struct {
	chassis *Chassis
	spec    hwprofiles.Slot
	part    *boards.Part
	// seated is false for a part that has not been pushed home.
	seated bool
	// used says that the slot has held a part.
	used bool
	// fanPlaces is how many fans the slot's usual part has.
	fanPlaces int
	// corded says that a PSU's power cord is in.
	corded bool
	// starved says that the power budget cannot carry the part.
	starved bool
	// granted says that a blade has been given its power, and unanswered that it asks for it while no card runs.
	granted, unanswered bool
	// shutdown runs while a blade's operating system stops, and rebooting says that it is to start again. Other slots have none.
	shutdown  *sim.Timer
	rebooting bool
	// uid is the identification LED of a part in an enclosure.
	uid bool
	// disabled says that management has switched the part off.
	disabled bool
	// flipped holds the jacks whose cable is not as it was at first.
	flipped map[string]bool
	// parent is the slot of the drawer that this is a bay of.
	parent *Slot
	// bays outlive a drawer, so that a name stays the same place.
	bays     []*Slot
	unwatch  []func()
	firmware card
	// inBand has an entry for each of the part's chips that takes firmware by MADs.
	inBand []*inBandUpdate
}

func (s *Slot) Chassis() *Chassis { return s.chassis }

// Spec returns the slot as its profile describes it. A bay's name starts with that of its drawer's slot.
func (s *Slot) Spec() hwprofiles.Slot { return s.spec }

// Name returns the full name, such as sw1/line3.
func (s *Slot) Name() string {
	if s.spec.Name == "" {
		return s.chassis.name
	}
	return s.chassis.name + "/" + s.spec.Name
}

// Part returns what is in the slot, however it sits, or nil.
func (s *Slot) Part() *boards.Part { return s.part }

// Connected returns the part if it is pushed home, or nil.
func (s *Slot) Connected() *boards.Part {
	if s == nil || !s.seated || s.parent != nil && !s.parent.seated {
		return nil
	}
	return s.part
}

// PortName names a port of the slot's part: by its panel label, or else by chip and number.
func (s *Slot) PortName(chip, port int) string {
	if label := s.part.SocketLabel(chip, port); label != 0 {
		return s.Name() + "/" + strconv.Itoa(label)
	}
	return chipName(s, chip) + "/" + strconv.Itoa(port)
}

// CheckFit says why a model does not go into the slot, or returns nil.
func (s *Slot) CheckFit(model *hwprofiles.Board) error {
	if !s.accepts(model) {
		return fmt.Errorf("%s does not fit %s, which takes %s", model.Model, s.Name(), suggest.Or(s.spec.Accepts))
	}
	if most := s.chassis.model.MaxDrawers; model.Kind == hwprofiles.Drawer && most > 0 && s.otherDrawers() >= most {
		return fmt.Errorf("%s does not fit %s: the %s takes at most %d drawers", model.Model, s.Name(), s.chassis.model.Product, most)
	}
	return nil
}

func (s *Slot) accepts(model *hwprofiles.Board) bool {
	return slices.ContainsFunc(s.spec.Accepts, func(accepted string) bool { return strings.EqualFold(accepted, model.Model) })
}

// Insert puts a part into the empty slot, pushed home or not.
func (s *Slot) Insert(part *boards.Part, home bool) error {
	if s.part != nil {
		return fmt.Errorf("%s already holds a part; pull it first", s.Name())
	}
	if err := s.CheckFit(part.Model); err != nil {
		return err
	}
	s.seat(part, home)
	if home {
		s.chassis.Record(event.Info, event.Inserted, s.Name(), part.Model.Model+" inserted, serial "+part.Serial)
	}
	s.refitted()
	if home {
		s.endAcknowledgement()
	}
	return nil
}

// Pull takes the part out, ready or not.
func (s *Slot) Pull() (*boards.Part, error) {
	part := s.part
	switch {
	case part == nil:
		return nil, fmt.Errorf("%s is empty; there is nothing to pull", s.Name())
	case s.spec.Fixed:
		return nil, fmt.Errorf("%s is built in and cannot be pulled", s.Name())
	}
	s.chassis.Change(s.remove)
	return part, nil
}

// CheckExchange says why the slot's part cannot be exchanged for one of a model, or returns nil.
func (s *Slot) CheckExchange(model *hwprofiles.Board) error {
	if s.spec.Fixed && s.chassis.Live() {
		return fmt.Errorf("%s is built in; power off %s before replacing it", s.Name(), s.chassis.name)
	}
	return s.CheckFit(model)
}

// Exchange takes the part out, cleanly, and fits another. A drawer's blades move into the new drawer.
func (s *Slot) Exchange(part *boards.Part) error {
	if err := s.CheckExchange(part.Model); err != nil {
		return err
	}
	if old := s.part; old != nil {
		if old.Model.Latch {
			s.chassis.Change(old.Release)
		}
		s.chassis.Change(s.remove)
		if old.Model == part.Model {
			part.Blades, old.Blades = old.Blades, nil
		}
	}
	if s.spec.Kind == hwprofiles.Base {
		s.chassis.guid = chassisGUID(part)
	}
	return s.Insert(part, true)
}

func (s *Slot) remove() {
	switch part := s.part; {
	case part.Model.Latch && part.Powered():
		s.chassis.Record(event.Warning, event.SurpriseRemoval, s.Name(), part.Model.Model+" removed while powered, without waiting for the hot-swap LED")
	case s.seated:
		s.chassis.Record(event.Info, event.Removed, s.Name(), part.Model.Model+" removed")
	}
	if s.seated && s.chassis.Live() {
		s.endAcknowledgement() // flash may hold one from a lab in which the slot was empty
	}
	s.unseat()
	s.refitted()
}

func (s *Slot) unseat() {
	part := s.part
	s.seated = false
	if part.Model.Bays != nil {
		s.closeBays()
	}
	part.Extract()
	for _, cancel := range s.unwatch {
		cancel()
	}
	for _, chip := range part.Chips {
		chip.Platform = nil
	}
	s.part, s.unwatch, s.starved, s.disabled = nil, nil, false, false
	s.granted, s.unanswered, s.uid, s.inBand = false, false, false, nil
	part.Expose(boards.Air{Celsius: s.chassis.ambient})
}

func (s *Slot) refitted() {
	s.chassis.connectMidplane()
	s.chassis.Refitted.Emit(s)
	s.chassis.reconcile()
}

func (s *Slot) seat(part *boards.Part, home bool) {
	s.part, s.seated, s.used = part, home, true
	s.unwatch = append(s.unwatch, part.Stepped.Watch(s.partStepped))
	for index, chip := range part.Chips {
		chip.Node().Name = chipName(s, index+1)
		if chip.Node().IsSwitch() {
			chip.Identity.SystemImageGUID, chip.Platform = s.chassis.guid, (*platform)(s)
		}
		s.unwatch = append(s.unwatch, chip.Node().StateChanged.Watch(func(change fabric.Transition) {
			s.logLink(index+1, change)
		}), chip.Node().PowerChanged.Watch(func(bool) { s.applyPortSettings(chip, nil) }))
	}
	s.tendChips()
	if part.Model.Bays != nil {
		s.openBays()
	}
}

func (s *Slot) partStepped(from boards.State) {
	if s.ShuttingDown() {
		s.shutdown.Stop() // whatever has happened to the blade, its operating system is gone
	}
	s.logStep(from)
	s.chooseBootDevice(from)
	s.chassis.reconcile()
}

// Condition is a slot's state in a word, as an operator is told it.
type Condition string

// Beside these, a condition can be any state of the part's hot-swap cycle.
const (
	Empty    Condition = "empty"
	Unseated Condition = "badly-seated"
	Failed   Condition = "failed"
	// Unpowered is a PSU without mains.
	Unpowered Condition = "unpowered"
	// NoBudget is kept off, because the working PSUs cannot carry it.
	NoBudget Condition = "no-power-budget"
	// NoGrant is a blade that is kept off, because no card of its enclosure runs.
	NoGrant Condition = "no-power-grant"
	// Overheated has shut down, and starts again once it has cooled.
	Overheated Condition = "overheated"
	// Disabled is switched off by management.
	Disabled Condition = "disabled"
)

// Condition returns the state of the slot's part, or what keeps it from running.
func (s *Slot) Condition() Condition {
	switch part := s.part; {
	case part == nil:
		return Empty
	case !s.seated:
		return Unseated
	case s.spec.Kind == hwprofiles.PSU && !s.hasAC():
		return Unpowered
	case part.State() != boards.Off:
		return Condition(part.State())
	case part.Failed:
		return Failed
	case s.disabled:
		return Disabled
	case s.overheated():
		return Overheated
	case s.unanswered:
		return NoGrant
	case s.starved:
		return NoBudget
	default:
		return Condition(boards.Off)
	}
}

package room

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Each action either is refused and changes nothing, or is done and returns a
// line that says so, which also goes into the journal.

// Did journals what was done to something, and returns the same as a line for the user.
func (r *Room) Did(source, text string) (string, error) {
	r.Journal.Add(event.Event{Time: r.Clock.Date(), Severity: event.Info, Kind: event.Action, Source: source, Text: text})
	r.Acted.Emit(struct{}{})
	return source + ": " + text, nil
}

// didMove is Did for an action that has moved a part or a cable.
func (r *Room) didMove(source, text string) (string, error) {
	r.Moved.Emit(struct{}{})
	return r.Did(source, text)
}

// Act holds events back until the returned function is called, so that an action stands before its effects.
func (r *Room) Act() (finish func()) {
	outer, held := r.effects, []event.Event{}
	r.effects = &held
	return func() {
		r.effects = outer
		for _, effect := range held {
			r.journal(effect)
		}
	}
}

func (r *Room) journal(happened event.Event) {
	if r.effects != nil {
		*r.effects = append(*r.effects, happened)
	} else {
		r.Journal.Add(happened)
	}
}

// Pull takes a part out of its slot and leaves it on the bench.
func (r *Room) Pull(name string) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, chassis.PartItem)
	if err != nil {
		return "", err
	}
	slot := target.Slot
	surprise := slot.Part() != nil && slot.Part().Model.Latch && slot.Part().Powered()
	part, err := slot.Pull()
	if err != nil {
		return "", err
	}
	r.bench[slot] = part
	text := "pulled the " + part.Model.Model
	if surprise {
		text += " before its hot-swap LED was lit"
	}
	return r.didMove(slot.Name(), text)
}

// Pulled returns the part on the bench that a saved lab keeps for a slot, or nil.
// A lab file describes one part for each slot, and no blades in a drawer that is out.
func (r *Room) Pulled(slot *chassis.Slot) *boards.Part {
	if part := r.bench[slot]; part != nil && slot.Part() == nil && part.Model.Bays == nil && slices.Contains(slot.Chassis().Slots(), slot) {
		return part
	}
	return nil
}

// Insertion says what to put into a slot, and how. The zero value puts back what was pulled from it.
type Insertion struct {
	// Model asks for a new part.
	Model string
	// From asks for the part that was pulled from another slot.
	From string
	// Partly leaves the part badly seated.
	Partly bool
}

// Insert fits a part, or pushes a badly seated one home.
func (r *Room) Insert(name string, how Insertion) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, chassis.PartItem)
	if err != nil {
		return "", err
	}
	slot := target.Slot
	if slot.Condition() == chassis.Unseated && how == (Insertion{}) {
		part, err := slot.Pull()
		err = errors.Join(err, slot.Insert(part, true))
		if err != nil {
			return "", err
		}
		return r.didMove(slot.Name(), "pushed the "+part.Model.Model+" home")
	}
	if slot.Part() != nil {
		return "", fmt.Errorf("%s already holds a part; pull it first", slot.Name())
	}
	part, origin, err := r.choosePart(slot, how)
	if err != nil {
		return "", err
	}
	if err := slot.Insert(part, !how.Partly); err != nil {
		return "", err
	}
	text := "inserted a new " + part.Model.Model
	if origin != nil {
		delete(r.bench, origin)
		text = "inserted the " + part.Model.Model + " pulled from " + origin.Name()
	}
	if how.Partly {
		text += ", not pushed home"
	}
	return r.didMove(slot.Name(), text)
}

// choosePart returns the part to insert, and the slot that it came from unless it is new.
func (r *Room) choosePart(slot *chassis.Slot, how Insertion) (*boards.Part, *chassis.Slot, error) {
	switch {
	case how.From != "" && how.Model != "":
		return nil, nil, errors.New("give a model for a new part or a slot to take one from, not both")
	case how.From != "":
		origin, err := r.Resolve(how.From, chassis.PartItem)
		if err == nil && r.bench[origin.Slot] == nil {
			err = fmt.Errorf("no part from %s is on the bench; pull it first", origin.Name)
		}
		return r.bench[origin.Slot], origin.Slot, err
	case how.Model == "" && r.bench[slot] != nil:
		return r.bench[slot], slot, nil
	case how.Model == "":
		how.Model = slot.Spec().Accepts[0]
	}
	model, err := r.options.Catalog.Board(how.Model)
	if err == nil {
		err = slot.CheckFit(model)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.factory.Make(model), nil, nil
}

// Press pushes a button. The caller lets the time that it is held pass.
func (r *Room) Press(name string, held time.Duration) (string, error) {
	return r.push(name, held, (*chassis.Slot).Press)
}

// LetGo is Press for a button whose time has passed already.
func (r *Room) LetGo(name string, held time.Duration) (string, error) {
	return r.push(name, held, (*chassis.Slot).LetGo)
}

func (r *Room) push(name string, held time.Duration, how func(*chassis.Slot, string, time.Duration) error) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, chassis.ButtonItem)
	if err != nil {
		return "", err
	}
	if err := how(target.Slot, target.Button, held); err != nil {
		return "", err
	}
	if held > 0 {
		return r.Did(target.Name, "held for "+held.String())
	}
	return r.Did(target.Name, "pressed")
}

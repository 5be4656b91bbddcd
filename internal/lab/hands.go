package lab

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/event"
)

// Each action either is refused and changes nothing, or is done and returns a
// line that says so, which also goes into the journal.

func (l *Lab) did(source, text string) (string, error) {
	l.Journal.Add(event.Event{Time: l.Clock.Date(), Severity: event.Info, Kind: event.Action, Source: source, Text: text})
	l.reviewFaults()
	return source + ": " + text, nil
}

// act holds events back until the returned function is called, so that an action stands before its effects.
func (l *Lab) act() (finish func()) {
	outer, held := l.effects, []event.Event{}
	l.effects = &held
	return func() {
		l.effects = outer
		for _, effect := range held {
			l.journal(effect)
		}
	}
}

func (l *Lab) journal(happened event.Event) {
	if l.effects != nil {
		*l.effects = append(*l.effects, happened)
	} else {
		l.Journal.Add(happened)
	}
}

// Pull takes a part out of its slot and leaves it on the bench.
func (l *Lab) Pull(name string) (string, error) {
	defer l.act()()
	target, err := l.Resolve(name, chassis.PartItem)
	if err != nil {
		return "", err
	}
	slot := target.Slot
	surprise := slot.Part() != nil && slot.Part().Model.Latch && slot.Part().Powered()
	part, err := slot.Pull()
	if err != nil {
		return "", err
	}
	l.bench[slot] = part
	if surprise {
		return l.did(slot.Name(), "pulled the "+part.Model.Model+" before its hot-swap LED was lit")
	}
	return l.did(slot.Name(), "pulled the "+part.Model.Model)
}

// Pulled returns the part on the bench that a saved lab keeps for a slot, or nil.
// A lab file describes one part for each slot, and no blades in a drawer that is out.
func (l *Lab) Pulled(slot *chassis.Slot) *boards.Part {
	if part := l.bench[slot]; part != nil && slot.Part() == nil && part.Model.Bays == nil && slices.Contains(slot.Chassis().Slots(), slot) {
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
func (l *Lab) Insert(name string, how Insertion) (string, error) {
	defer l.act()()
	target, err := l.Resolve(name, chassis.PartItem)
	if err != nil {
		return "", err
	}
	slot := target.Slot
	if slot.Condition() == chassis.Unseated && how == (Insertion{}) {
		part, err := slot.Pull()
		if err = errors.Join(err, slot.Insert(part, true)); err != nil {
			return "", err
		}
		return l.did(slot.Name(), "pushed the "+part.Model.Model+" home")
	}
	if slot.Part() != nil {
		return "", fmt.Errorf("%s already holds a part; pull it first", slot.Name())
	}
	part, origin, err := l.choosePart(slot, how)
	if err != nil {
		return "", err
	}
	if err := slot.Insert(part, !how.Partly); err != nil {
		return "", err
	}
	text := "inserted a new " + part.Model.Model
	if origin != nil {
		delete(l.bench, origin)
		text = "inserted the " + part.Model.Model + " pulled from " + origin.Name()
	}
	if how.Partly {
		text += ", not pushed home"
	}
	return l.did(slot.Name(), text)
}

// choosePart returns the part to insert, and the slot that it came from unless it is new.
func (l *Lab) choosePart(slot *chassis.Slot, how Insertion) (*boards.Part, *chassis.Slot, error) {
	switch {
	case how.From != "" && how.Model != "":
		return nil, nil, errors.New("give a model for a new part or a slot to take one from, not both")
	case how.From != "":
		origin, err := l.Resolve(how.From, chassis.PartItem)
		if err == nil && l.bench[origin.Slot] == nil {
			err = fmt.Errorf("no part from %s is on the bench; pull it first", origin.Name)
		}
		return l.bench[origin.Slot], origin.Slot, err
	case how.Model == "" && l.bench[slot] != nil:
		return l.bench[slot], slot, nil
	case how.Model == "":
		how.Model = slot.Spec().Accepts[0]
	}
	model, err := l.options.Catalog.Board(how.Model)
	if err == nil {
		err = slot.CheckFit(model)
	}
	if err != nil {
		return nil, nil, err
	}
	return l.factory.Make(model), nil, nil
}

// Press pushes a button. The caller lets the time that it is held pass.
func (l *Lab) Press(name string, held time.Duration) (string, error) {
	return l.push(name, held, (*chassis.Slot).Press)
}

// LetGo is Press for a button whose time has passed already.
func (l *Lab) LetGo(name string, held time.Duration) (string, error) {
	return l.push(name, held, (*chassis.Slot).LetGo)
}

func (l *Lab) push(name string, held time.Duration, how func(*chassis.Slot, string, time.Duration) error) (string, error) {
	defer l.act()()
	target, err := l.Resolve(name, chassis.ButtonItem)
	if err != nil {
		return "", err
	}
	if err := how(target.Slot, target.Button, held); err != nil {
		return "", err
	}
	if held > 0 {
		return l.did(target.Name, "held for "+held.String())
	}
	return l.did(target.Name, "pressed")
}

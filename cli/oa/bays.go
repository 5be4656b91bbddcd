package oa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

// bay is one as it was when the command was read. After an action, only its Slot tells what has become of it.
type bay = bays.State

// bayKind is all bays of one sort, with the parameter that names some of them.
type bayKind struct {
	*cli.Param[[]bay]
	// noun is what the bays hold.
	noun string
	kind bays.Kind
}

var (
	blades   = newBayKind("blades", "blade", "Device bays, such as 3, 1-4,9 or all", bays.Blade)
	modules  = newBayKind("modules", "interconnect module", "Interconnect bays, such as 5, 1-2,5 or all", bays.Interconnect)
	fans     = newBayKind("fans", "fan", "Fan bays, such as 3, 1-5 or all", bays.Fan)
	supplies = newBayKind("supplies", "power supply", "Power supply bays, such as 2, 1-3 or all", bays.Supply)
	managers = newBayKind("oa", "Onboard Administrator", "1, 2, active, standby or all; the active one if left out", bays.Manager)
)

func newBayKind(name, noun, help string, kind bays.Kind) *bayKind {
	k := &bayKind{noun: noun, kind: kind}
	k.Param = &cli.Param[[]bay]{Name: name, Help: help, Parse: k.parse, Choices: k.choices}
	return k
}

func (k *bayKind) all(sw *chassis.Chassis) []bay { return bays.States(sw, k.kind) }

func (k *bayKind) choices(sw *chassis.Chassis) []string {
	words := []string{"all"}
	if k.kind == bays.Manager {
		words = append(words, "active", "standby")
	}
	return append(words, cli.Each(k.all(sw), numberOf)...)
}

func (k *bayKind) parse(sw *chassis.Chassis, word string) ([]bay, error) {
	all := k.all(sw)
	word = strings.ToLower(word)
	switch {
	case len(all) == 0:
		return nil, errors.New("the enclosure has no such bays")
	case word == "all":
		return all, nil
	case k.kind == bays.Manager && (word == "active" || word == "standby"):
		return slices.DeleteFunc(all, func(b bay) bool { return b.Active != (word == "active") }), nil
	}
	least, most := all[0].Number, all[len(all)-1].Number
	wanted := map[int]bool{}
	for item := range strings.SplitSeq(word, ",") {
		from, to, isRange := strings.Cut(item, "-")
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(either(isRange, to, from))
		if cmp.Or(firstErr, lastErr) != nil || first < least || last > most || first > last {
			return nil, fmt.Errorf("expected bays from %d to %d, or all", least, most)
		}
		for number := first; number <= last; number++ {
			wanted[number] = true
		}
	}
	return slices.DeleteFunc(all, func(b bay) bool { return !wanted[b.Number] }), nil
}

// chosen returns the bays that were named, or else all. Of the managers, it is then the active one.
func (k *bayKind) chosen(c *cli.Call) []bay {
	switch {
	case k.Given(c):
		return k.Of(c)
	case k.kind == bays.Manager:
		return []bay{bays.Active(c.Chassis()).Read()}
	}
	return k.all(c.Chassis())
}

func numberOf(b bay) string { return strconv.Itoa(b.Number) }

// absence is why nothing can be said of a bay, or done to it. The blades' wording is observed.
func (k *bayKind) absence(b bay) error {
	if b.Subsumed {
		return fmt.Errorf("bay %d: The bay is subsumed by the module in bay %d", b.Number, b.Slot.Bay())
	}
	return fmt.Errorf("bay %d: The %s is not present", b.Number, k.noun)
}

// describer prints what there is to say of one bay.
type describer func(*cli.Call, bay)

// show returns the view that describes the chosen bays, empty or not.
func (k *bayKind) show(describe describer) cli.View {
	return func(c *cli.Call, _ *chassis.Chassis) { describe.each(c, k.chosen(c)) }
}

// showParts says of an empty bay only that it is so.
func (k *bayKind) showParts(describe describer) cli.View { return k.show(k.ifPresent(describe)) }

func (d describer) each(c *cli.Call, chosen []bay) {
	for _, b := range chosen {
		d(c, b)
		c.Linef("")
	}
}

func (k *bayKind) ifPresent(describe describer) describer {
	return func(c *cli.Call, b bay) {
		if b.Present {
			describe(c, b)
		} else {
			c.Linef("%s", sentence(k.absence(b).Error()))
		}
	}
}

// act returns the Do of a command that acts on each chosen part. One that is refused does not keep it from
// the others. Empty bays fail the command only if all are, so that "all" suits an enclosure that is not full.
func (k *bayKind) act(action func(*cli.Call, bay) error) cli.Action {
	return func(c *cli.Call, _ *chassis.Chassis) error {
		chosen := k.chosen(c)
		if len(chosen) == 1 && !chosen[0].Present {
			return k.absence(chosen[0])
		}
		if !slices.ContainsFunc(chosen, func(b bay) bool { return b.Present }) {
			return fmt.Errorf("no %s is present there", k.noun)
		}
		c.Record()
		var refusals []error
		for _, b := range chosen {
			k.ifPresent(func(c *cli.Call, b bay) { refusals = append(refusals, inBayTerms(b, action(c, b))) })(c, b)
		}
		return errors.Join(refusals...)
	}
}

// inBayTerms rewords a refusal that has the lab's name of the slot, which the firmware does not know.
func inBayTerms(b bay, refusal error) error {
	if refusal == nil {
		return nil
	}
	return errors.New(strings.ReplaceAll(refusal.Error(), b.Slot.Name(), b.Slot.Title()))
}

var lit = cli.Toggle("light", "The LED's state", "on", "off")

func setUID(c *cli.Call, b bay) error {
	return report(c, b.Slot.SetUID(lit.Of(c)), "%s UID is %s.", b.Slot.Title(), strings.ToLower(onOff(lit.Of(c))))
}

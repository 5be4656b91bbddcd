package oa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

// bay is a place that the enclosure has a number for.
type bay struct {
	number int
	slot   *chassis.Slot
	// rightHalf says that the slot is that of the bay before, and takes modules of double width.
	rightHalf bool
}

func (b bay) present() bool  { return b.slot.Connected() != nil && !b.rightHalf }
func (b bay) subsumed() bool { return b.slot.Connected() != nil && b.rightHalf }

// bayKind is all bays of one sort, with the parameter that names some of them.
type bayKind struct {
	*cli.Param[[]bay]
	// noun is what the bays hold.
	noun string
	all  func(*chassis.Chassis) []bay
}

var (
	blades   = newBayKind("blades", "blade", "Device bays, such as 3, 1-4,9 or all", baysFor(hwprofiles.Server))
	modules  = newBayKind("modules", "interconnect module", "Interconnect bays, such as 5, 1-2,5 or all", interconnectBays)
	fans     = newBayKind("fans", "fan", "Fan bays, such as 3, 1-5 or all", baysFor(hwprofiles.FanUnit))
	supplies = newBayKind("supplies", "power supply", "Power supply bays, such as 2, 1-3 or all", baysFor(hwprofiles.PSU))
	managers = newBayKind("oa", "Onboard Administrator", "1, 2, active, standby or all; the active one if left out", baysFor(hwprofiles.Management))
)

func baysFor(kind hwprofiles.Kind) func(*chassis.Chassis) []bay {
	return func(sw *chassis.Chassis) (all []bay) {
		for _, slot := range sw.Slots(kind) {
			all = append(all, bay{number: slot.Bay(), slot: slot})
		}
		return all
	}
}

func interconnectBays(sw *chassis.Chassis) (all []bay) {
	for _, place := range sw.Interconnects() {
		all = append(all, bay{place.Bay, place.Slot, place.Subsumed})
	}
	return all
}

func newBayKind(name, noun, help string, all func(*chassis.Chassis) []bay) *bayKind {
	k := &bayKind{noun: noun, all: all}
	k.Param = &cli.Param[[]bay]{Name: name, Help: help, Parse: k.parse, Choices: k.choices}
	return k
}

func haveRoles(bays []bay) bool {
	return len(bays) > 0 && bays[0].slot.Spec().Kind == hwprofiles.Management
}

func (k *bayKind) choices(sw *chassis.Chassis) []string {
	words, all := []string{"all"}, k.all(sw)
	if haveRoles(all) {
		words = append(words, "active", "standby")
	}
	for _, b := range all {
		words = append(words, strconv.Itoa(b.number))
	}
	return words
}

func (k *bayKind) parse(sw *chassis.Chassis, word string) ([]bay, error) {
	all := k.all(sw)
	word = strings.ToLower(word)
	switch {
	case len(all) == 0:
		return nil, errors.New("the enclosure has no such bays")
	case word == "all":
		return all, nil
	case haveRoles(all) && (word == "active" || word == "standby"):
		return slices.DeleteFunc(all, func(b bay) bool { return (b.slot == sw.Master()) != (word == "active") }), nil
	}
	least, most := all[0].number, all[len(all)-1].number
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
	return slices.DeleteFunc(all, func(b bay) bool { return !wanted[b.number] }), nil
}

// chosen returns the bays that were named, or else all. Of the managers, it is then the active one.
func (k *bayKind) chosen(c *cli.Call) []bay {
	all := k.all(c.Chassis())
	if haveRoles(all) {
		all = slices.DeleteFunc(all, func(b bay) bool { return b.slot != c.Chassis().Master() })
	}
	return k.Or(c, all)
}

// absence is why nothing can be said of a bay, or done to it. The blades' wording is observed.
func (k *bayKind) absence(b bay) error {
	if b.subsumed() {
		return fmt.Errorf("bay %d: The bay is subsumed by the module in bay %d", b.number, b.slot.Bay())
	}
	return fmt.Errorf("bay %d: The %s is not present", b.number, k.noun)
}

// describer prints what there is to say of one bay.
type describer func(*cli.Call, bay)

func (d describer) each(c *cli.Call, bays []bay) {
	for _, b := range bays {
		d(c, b)
		c.Linef("")
	}
}

// show returns the Do of a command that describes the chosen bays, empty or not.
func (k *bayKind) show(describe describer) func(*cli.Call, *chassis.Chassis) error {
	return func(c *cli.Call, _ *chassis.Chassis) error {
		describe.each(c, k.chosen(c))
		return nil
	}
}

// ifPresent says of an empty bay only that it is so.
func (k *bayKind) ifPresent(describe describer) describer {
	return func(c *cli.Call, b bay) {
		if b.present() {
			describe(c, b)
		} else {
			c.Linef("%s", sentence(k.absence(b).Error()))
		}
	}
}

// act returns the Do of a command that acts on each chosen part. One that is refused does not keep it from
// the others. Empty bays fail the command only if all are, so that "all" suits an enclosure that is not full.
func (k *bayKind) act(action func(*cli.Call, bay) error) func(*cli.Call, *chassis.Chassis) error {
	return func(c *cli.Call, _ *chassis.Chassis) error {
		chosen := k.chosen(c)
		if len(chosen) == 1 && !chosen[0].present() {
			return k.absence(chosen[0])
		}
		if !slices.ContainsFunc(chosen, bay.present) {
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
	return errors.New(strings.ReplaceAll(refusal.Error(), b.slot.Name(), b.slot.Title()))
}

var lit = cli.Toggle("light", "The LED's state", "on", "off")

func setUID(c *cli.Call, b bay) error {
	return report(c, b.slot.SetUID(lit.Of(c)), "%s UID is %s.", b.slot.Title(), strings.ToLower(onOff(lit.Of(c))))
}

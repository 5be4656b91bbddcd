package chassis

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

// A card takes 30 s from power to login prompt. The stages, their times and their wording are assumed.
const (
	loaderTime   = 4 * time.Second
	selfTestTime = 6 * time.Second
	softwareTime = 20 * time.Second
)

func (s *Slot) bootCard(task *sim.Task) {
	c := s.chassis
	title, _ := c.firmware.BootText(s)
	s.say(title)
	s.runLoader(task)
	s.selfTest(task)
	_, booting := c.firmware.BootText(s) // the loader may have chosen the other bank
	s.say(booting)
	task.Sleep(softwareTime)
	s.firmware.booted = true
	c.Record(event.Info, event.Boot, s.Name(), "management card has booted")
	c.elect(event.Info, event.Boot, "management card is master")
}

// say prints a line if the serial port is this card's.
func (s *Slot) say(line string) {
	if s.chassis.consoleCard() == s {
		s.chassis.Console.Emit(line)
	}
}

// selfTest looks at each slot in turn. A fault does not stop the boot.
func (s *Slot) selfTest(task *sim.Task) {
	c := s.chassis
	s.say("Self-test:")
	slots, faults, left := c.Slots(), 0, selfTestTime
	for index, slot := range slots {
		step := left / time.Duration(len(slots)-index)
		task.Sleep(step)
		left -= step
		model := "-"
		if slot.part != nil {
			model = slot.part.Model.Model
		}
		finding, sound := slot.examine()
		if !sound {
			faults, finding = faults+1, "FAULT: "+finding
		}
		s.say(fmt.Sprintf("  %-14s %-16s %s", cmp.Or(slot.spec.Name, string(slot.spec.Kind)), model, finding))
	}
	if c.has(hwprofiles.PSU) {
		power, redundancy := c.Power(), "not redundant"
		if power.Redundant {
			redundancy = "redundant"
		}
		s.say(fmt.Sprintf("  power: %.0f W of %.0f W allotted, %s", power.BudgetWatts, power.CapacityWatts, redundancy))
	}
	if faults == 0 {
		s.say("Self-test passed")
		return
	}
	s.say(fmt.Sprintf("Self-test found faults in %d of %d slots", faults, len(slots)))
	c.Record(event.Warning, event.Boot, s.Name(), fmt.Sprintf("self-test found faults in %d of %d slots", faults, len(slots)))
}

// examine returns what the self-test says of a slot, and whether all is well there.
func (s *Slot) examine() (finding string, sound bool) {
	var problems []string
	for _, alarm := range s.chassis.alarms {
		if alarm.slot != s {
			continue
		}
		if inner, within := strings.CutPrefix(alarm.Source, s.Name()+"/"); within {
			alarm.Text = inner + ": " + alarm.Text
		}
		problems = append(problems, alarm.Text)
	}
	if len(problems) > 0 {
		return strings.Join(problems, ", "), false
	}
	if s.Condition() != Condition(boards.Running) {
		return string(s.Condition()), true
	}
	if celsius, measured := s.part.Celsius(); measured && s.part.SensorState() == sensors.OK {
		return fmt.Sprintf("ok, %.0f C", celsius), true
	}
	return "ok", true
}

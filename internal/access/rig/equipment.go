package rig

import (
	"slices"

	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// equipmentEvent is the kind of event about a stand's own equipment: a rig, a serial device or a probe.
const equipmentEvent event.Kind = "equipment"

// Equipment is something real that the lab is joined to.
type Equipment struct {
	Name  string `json:"name" doc:"rig, or a console such as sw1/console"`
	Place string `json:"place" doc:"Its device or address"`
}

// presence is an input: equipment has been lost, or is back.
type presence struct {
	Equipment
	Present bool `json:"present"`
}

func (l *Link) journalPresence(p presence, _ *input.Note) struct{} {
	if p.Present {
		l.lab.Record(event.Info, equipmentEvent, p.Name, "back on "+p.Place)
	} else {
		l.lab.Record(event.Warning, equipmentEvent, p.Name, "lost on "+p.Place)
	}
	return struct{}{}
}

// Tell notes whether some equipment is there. Only a change is an input, and at first all counts as present.
func (l *Link) Tell(equipment Equipment, present bool) {
	// A lab that has stopped has no journal.
	_ = l.loop.Do(func() {
		if present != slices.Contains(l.lost, equipment) {
			return
		}
		l.lost = slices.DeleteFunc(l.lost, func(other Equipment) bool { return other == equipment })
		if !present {
			l.lost = append(l.lost, equipment)
		}
		l.submitPresence(input.Lab, presence{equipment, present})
	})
}

// TakeOver learns from the link of a lab that has stopped for a rewind which equipment is gone. Call it on the model's goroutine.
func (l *Link) TakeOver(old *Link) { l.lost = old.lost }

// Lost lists the equipment that is gone now. Call it on the model's goroutine.
func (l *Link) Lost() []Equipment {
	if l == nil {
		return nil
	}
	return slices.Clone(l.lost)
}

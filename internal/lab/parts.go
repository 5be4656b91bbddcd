package lab

import (
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
)

// Pull takes a part out of its slot, and leaves it on the bench.
type Pull struct {
	Target string `json:"target" arg:"PART" kinds:"part" maxLength:"256" example:"sw1/line3"`
}

var _ = define[Pull](Verb{
	Name: "pull", Summary: "Take a part out of its slot", Role: Trainee, HandsOn: true,
	Help:    "A board with a latch should be released first: press the latch, and wait for the hot-swap LED.",
	Example: "isrsim press sw1/line3/latch; isrsim wait; isrsim pull sw1/line3",
})

func (a Pull) apply(l *Lab) (Result, error) { return said(l.Pull(a.Target)) }

// Insert puts a part into a slot. With only the target, the part that was pulled goes back.
type Insert struct {
	Target string `json:"target" arg:"PART" kinds:"part" maxLength:"256" example:"sw1/line3"`
	Model  string `json:"model,omitempty" arg:"[MODEL]" model:"" doc:"Fit a new part of this model"`
	From   string `json:"from,omitempty" kinds:"part" doc:"Fit the part that was pulled from this slot"`
	Partly bool   `json:"partly,omitempty" doc:"Leave the part badly seated"`
}

var _ = define[Insert](Verb{
	Name: "insert", Summary: "Put a part back, or fit a new one", Role: Trainee, HandsOn: true,
	Help: "It also pushes a badly seated part home.",
})

func (a Insert) apply(l *Lab) (Result, error) {
	return said(l.Insert(a.Target, Insertion{Model: a.Model, From: a.From, Partly: a.Partly}))
}

// Replace swaps a part, a port's cable or a host's adapter for a new one.
type Replace struct {
	Target string `json:"target" arg:"PART|PORT|HOST" kinds:"part,port,host" maxLength:"256" example:"sw1/line3"`
}

var _ = define[Replace](Verb{
	Name: "replace", Summary: "Swap in a new part, cable or host adapter", Role: Trainee, HandsOn: true,
	Help:    "It is of the same model, and has a new serial number, new GUIDs and none of the old one's defects. A board with a latch is released first.",
	Example: "isrsim replace sw1/line3\nisrsim replace sw1/line3/7\nisrsim replace h17\nisrsim replace 'sw1/blade[1-16]'",
})

func (a Replace) apply(l *Lab) (Result, error) { return said(l.Replace(a.Target)) }

// Press pushes a button and lets it go.
type Press struct {
	Target string    `json:"target" arg:"BUTTON" kinds:"button" maxLength:"256" example:"sw1/line3/latch"`
	Hold   text.Span `json:"hold,omitempty" doc:"How long to hold it, in virtual time"`
}

var _ = define[Press](Verb{
	Name: "press", Summary: "Press a latch or a button", Role: Trainee, HandsOn: true,
	Example: "isrsim press sw1/line3/latch\nisrsim press sw1/reset --hold 3s\nisrsim press sw1/blade3/power --hold 4s",
})

func (a Press) apply(l *Lab) (Result, error) { return said(l.Press(a.Target, a.duration())) }
func (a Press) duration() time.Duration      { return time.Duration(a.Hold) }

// LetGo is Press for a button that a real finger has held already.
type LetGo struct {
	Target string    `json:"target" kinds:"button"`
	Held   text.Span `json:"held"`
}

var _ = define[LetGo](Verb{Name: "let go", Summary: "Let go of a button", Role: Trainee})

func (a LetGo) apply(l *Lab) (Result, error) { return said(l.LetGo(a.Target, time.Duration(a.Held))) }
func (a LetGo) command() []string            { return Command(Press{a.Target, a.Held}) }

// MoveMezzanine moves the InfiniBand adapter of a server blade to another of the blade's mezzanine slots.
type MoveMezzanine struct {
	Target string `json:"target" arg:"BLADE" kinds:"part" maxLength:"256" example:"sw1/blade3"`
	Slot   int    `json:"slot" arg:"SLOT" example:"2"`
}

var _ = define[MoveMezzanine](Verb{
	Name: "mezzanine", Summary: "Move a pulled blade's adapter to another mezzanine slot", Role: Trainee, HandsOn: true,
	Help:    "The slot decides which interconnect bays the adapter faces. In a c7000, slot 2 leads to the InfiniBand modules, and slot 1 to bays 3 and 4.",
	Example: "isrsim pull sw1/blade3; isrsim mezzanine sw1/blade3 2; isrsim insert sw1/blade3",
})

func (a MoveMezzanine) apply(l *Lab) (Result, error) { return said(l.MoveMezzanine(a.Target, a.Slot)) }

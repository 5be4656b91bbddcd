package lab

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

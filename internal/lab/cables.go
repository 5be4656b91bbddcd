package lab

// Unplug takes a cable out of a port or jack, or the power cord out of a PSU.
type Unplug struct {
	Target string `json:"target" arg:"PORT|PSU" kinds:"port,part,jack" maxLength:"256" example:"sw1/line3/7"`
}

var _ = define[Unplug](Verb{
	Name: "unplug", Summary: "Take out a cable or a power cord", Role: Trainee, HandsOn: true,
	Example: "isrsim unplug 'sw1/line1/[1-4]'\nisrsim unplug lid:9/13",
})

func (a Unplug) apply(l *Lab) (Result, error) { return said(l.Unplug(a.Target)) }

// Plug puts a cable or a power cord back, or cables two ports.
type Plug struct {
	Target string `json:"target" arg:"PORT|PSU" kinds:"port,part,jack" maxLength:"256" example:"sw1/line3/7"`
	To     string `json:"to,omitempty" arg:"[PORT]" kinds:"port" doc:"Lead the cable to this port"`
}

var _ = define[Plug](Verb{
	Name: "plug", Summary: "Put a cable or a power cord back, or cable two ports", Role: Trainee, HandsOn: true,
	Help: "With two ports, it leads a loose cable from one to the other, or lays a new one.",
})

func (a Plug) apply(l *Lab) (Result, error) { return said(l.Plug(a.Target, a.To)) }

package lab

// Power switches a host, or the rack's feed to a chassis.
type Power struct {
	Action PowerAction `json:"action" arg:"on|off|cycle" enum:"on,off,cycle"`
	Target string      `json:"target" arg:"HOST|CHASSIS" kinds:"chassis,host" maxLength:"256" example:"h17"`
}

var _ = define[Power](Verb{
	Name: "power", Summary: "Switch a host or a chassis", Role: Trainee, HandsOn: true,
	Help:    "A chassis that loses power loses its tables and counters, and keeps its flash.",
	Example: "isrsim power cycle h17\nisrsim power off 'h[1-4]'\nisrsim power off sw1",
})

func (a Power) apply(l *Lab) (Result, error) { return said(l.Power(a.Target, a.Action)) }

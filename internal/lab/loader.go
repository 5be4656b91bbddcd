package lab

import "github.com/isrsim/isrsim/chassis"

// Loader types one command into a switch's boot loader.
type Loader struct {
	Target  string                `json:"target" arg:"CHASSIS" kinds:"chassis" maxLength:"256" example:"sw1"`
	Command chassis.LoaderCommand `json:"command" arg:"stop|banks|other-bank|reset-passwords|boot" enum:"stop,banks,other-bank,reset-passwords,boot"`
}

var _ = define[Loader](Verb{
	Name: "loader", Summary: "Type a command into a switch's boot loader", Role: Trainee, HandsOn: true,
	Help:    "This does for a script what a person does on the serial console. `stop` is Ctrl-B, and works in the first 4 seconds of a boot.",
	Example: "isrsim press sw1/reset --hold 3s\nisrsim loader sw1 stop\nisrsim loader sw1 other-bank\nisrsim loader sw1 boot",
})

func (a Loader) apply(l *Lab) (Result, error) {
	c, err := l.Chassis(a.Target)
	if err != nil {
		return Result{}, err
	}
	return said(c.TellLoader(a.Command))
}

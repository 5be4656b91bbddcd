package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/lab/room"
)

// Clean clears a chassis's air intake. Whatever recurs comes back at its time.
type Clean struct {
	Target string `json:"target" arg:"CHASSIS" kinds:"chassis" maxLength:"256" example:"sw1"`
}

var _ = define[Clean](Verb{Name: "clean", Summary: "Take away whatever covers the air intake", Role: Trainee, HandsOn: true})

func (a Clean) apply(l *Lab) (Result, error) {
	defer l.Act()()
	target, err := l.Resolve(a.Target, ChassisItem)
	if err != nil {
		return Result{}, err
	}
	text := "cleaned the air intake, which was free"
	if target.Chassis.IntakeBlocked() > 0 {
		text = "cleaned the air intake, and took away what covered it"
	}
	defer l.Unblock(target.Chassis)
	return said(l.Did(target.Name, text))
}

// Celsius is a temperature.
type Celsius float64

// Ambient sets the room's temperature.
type Ambient struct {
	Celsius Celsius `json:"celsius" arg:"CELSIUS" example:"45" doc:"From -40 to 125"`
}

var _ = define[Ambient](Verb{
	Name: "ambient", Summary: "Set the room's temperature", Role: Trainee, HandsOn: true,
	Help:    fmt.Sprintf("It can be from %d to %d °C. Boards take minutes of virtual time to follow.", room.ColdestCelsius, room.HottestCelsius),
	Example: "isrsim ambient 45\nisrsim ambient -5",
})

func (a Ambient) apply(l *Lab) (Result, error) {
	line, err := l.SetAmbient(float64(a.Celsius))
	if err != nil {
		err = InvalidError{err}
	}
	return said(line, err)
}

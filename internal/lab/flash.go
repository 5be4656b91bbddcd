package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
)

func (l *Lab) flashOf(chassisName string) flash.Store {
	if l.options.Flash == "" {
		return &flash.Memory{}
	}
	return l.options.Flash.Sub(chassisName)
}

// Surroundings returns the lab's FTP server and the memories of its chips.
func (l *Lab) Surroundings() *chassis.Surroundings {
	if l.surroundings == nil {
		var store flash.Store = l.options.Flash
		if l.options.Flash == "" {
			store = &flash.Memory{}
		}
		l.surroundings = chassis.NewSurroundings(store)
	}
	return l.surroundings
}

// FlashProblems describes each stored file that could not be read at start-up, or that overrules the spec, and says where it is.
func (l *Lab) FlashProblems() (problems []error) {
	if problem := l.Surroundings().Problem; problem != nil {
		problems = append(problems, fmt.Errorf("%s: %w", l.options.Flash, problem))
	}
	for _, c := range l.chassis {
		if c.StartupOverruled() {
			problems = append(problems, fmt.Errorf("%s keeps the settings in %s, which differ from the lab's start-up configuration; start with --fresh to use that",
				c.Name(), l.options.Flash.Sub(c.Name())))
		}
		for _, problem := range c.FlashProblems() {
			problems = append(problems, fmt.Errorf("%s: %w", l.options.Flash.Sub(c.Name()), problem))
		}
	}
	return problems
}

package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
)

func (l *Lab) flashOf(chassisName string) flash.Store { return flash.Sub(l.options.Flash, chassisName) }

// Site returns the lab's FTP server and the memories of its chips.
func (l *Lab) Site() *chassis.Site { return l.site }

// FlashProblems describes each stored file that could not be read at start-up, or that overrules the spec, and says where it is.
func (l *Lab) FlashProblems() (problems []error) {
	if l.siteProblem != nil {
		problems = append(problems, fmt.Errorf("%s: %w", l.options.Flash.Place(), l.siteProblem))
	}
	for _, c := range l.chassis {
		if c.StartupOverruled() {
			problems = append(problems, fmt.Errorf("%s keeps the settings in %s, which differ from the lab's start-up configuration; start with --fresh to use that",
				c.Name(), c.Flash().Place()))
		}
		for _, problem := range c.FlashProblems() {
			problems = append(problems, fmt.Errorf("%s: %w", c.Flash().Place(), problem))
		}
	}
	return problems
}

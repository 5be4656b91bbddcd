package room

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
)

// Site returns the lab's FTP server and the memories of its chips.
func (r *Room) Site() *chassis.Site { return r.site }

// FlashProblems describes each stored file that could not be read at start-up, or that overrules the spec, and says where it is.
func (r *Room) FlashProblems() (problems []error) {
	if r.siteProblem != nil {
		problems = append(problems, fmt.Errorf("%s: %w", r.options.Flash.Place(), r.siteProblem))
	}
	for _, c := range r.chassis {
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

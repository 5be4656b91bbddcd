package chassis

import (
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/fabric"
)

// MidplaneLinks yields each trace of the midplane with its link, whichever boards are fitted.
func (c *Chassis) MidplaneLinks(yield func(hwprofiles.Trace, *fabric.Link) bool) {
	for _, t := range c.traces {
		if !yield(t.pins, t.link) {
			return
		}
	}
}

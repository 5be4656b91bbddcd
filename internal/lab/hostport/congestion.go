package hostport

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// unsupportedEvent is the kind of event that tells of a program that asks for what no chip has.
const unsupportedEvent event.Kind = "unsupported"

// noteRefusal says once in the journal that congestion control was refused, since OpenSM takes that refusal in silence.
func (c *Channel) noteRefusal(m mad.MAD) {
	if m.Class() != mad.ClassCongestionControl || !m.Method().Response() || m.Status() == mad.StatusOK || c.refusedCongestion {
		return
	}
	c.refusedCongestion = true
	c.ports.room.Record(event.Warning, unsupportedEvent, c.host.Name, "a program asked for congestion control and was refused: the lab's chips do not have it")
}

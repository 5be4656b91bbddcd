package umad

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// answerTimeout is how long virtual time stands still for one answer from a program.
const answerTimeout = time.Second

// answers are those that a program owes to the model. The model's time-outs are
// virtual, so its clock is held until the program has had its chance.
type answers struct {
	owed map[owedAnswer]*hold
	// mute is a program that has let the clock wait in vain, and answered nothing since.
	mute bool
	// muteToSMPs says that it was an SMP. OpenSM can leave an SA request unanswered and
	// still be alive to a standby's polls, which would otherwise time out at once under advance.
	muteToSMPs bool
}

func (a *answers) worthAwaiting(class mad.Class) bool {
	return !a.mute || class.Subnet() && !a.muteToSMPs
}

type owedAnswer struct {
	id    uint64
	class mad.Class
	asker mad.LID
}

type hold struct {
	release func()
	timer   *time.Timer
	// delay is what the request has met on its way, for the asker to spend.
	delay time.Duration
}

func (c *client) takeRequest(a *agent, packet *mad.Packet) {
	m := c.arrived(a, packet)
	switch {
	case packet.Outside && packet.Delay > 0:
		c.delay(m, packet.Delay, func(late *message) { c.deliver(late) })
	case c.deliver(&m) && !packet.Outside && c.worthAwaiting(packet.MAD.Class()) && packet.MAD.Method() != mad.MethodSend:
		c.await(owedAnswer{packet.MAD.TID(), packet.MAD.Class(), m.lid}, packet.Delay)
	}
}

func (c *client) await(key owedAnswer, delay time.Duration) {
	if c.owed[key] != nil {
		return
	}
	h := &hold{release: c.model.loop.Hold(), delay: delay}
	h.timer = c.later(answerTimeout, func() {
		if c.owed[key] == h {
			c.mute, c.muteToSMPs = true, c.muteToSMPs || key.class.Subnet()
			c.stopAwaiting()
		}
	})
	c.owed[key] = h
}

// answered notes a response from the program, and returns the delay that it inherits.
func (c *client) answered(response *message) time.Duration {
	c.mute, c.muteToSMPs = false, false
	return c.endHold(owedAnswer{response.mad.TID(), response.mad.Class(), response.lid})
}

func (c *client) endHold(key owedAnswer) time.Duration {
	h := c.owed[key]
	if h == nil {
		return 0
	}
	delete(c.owed, key)
	h.timer.Stop()
	h.release()
	return h.delay
}

func (c *client) stopAwaiting() {
	for key := range c.owed {
		c.endHold(key)
	}
}

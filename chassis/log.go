package chassis

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// quietStart covers the parts and links that come up with the chassis, which are not reported one by one.
const quietStart = 20 * time.Second

func (c *Chassis) Log() *event.Log { return c.log }

// Record reports an event. It reaches the switch's own log if a card is there to write it.
func (c *Chassis) Record(severity event.Severity, kind event.Kind, source, text string) {
	happened := event.Event{Time: c.clock.Date(), Severity: severity, Kind: kind, Source: source, Text: text}
	if c.hasRunningCard() && !c.unseenByCard(happened) {
		logged := happened
		logged.Time = c.Date()
		c.log.Add(logged)
	}
	if c.config.Syslog.ConsoleAlarms && c.master != nil && (kind == event.AlarmRaised || kind == event.AlarmCleared) {
		c.Console.Emit(c.Date().Format(time.Stamp) + " ALARM " + string(severity) + " " + source + ": " + text)
	}
	c.Happened.Emit(happened)
}

// unseenByCard is about the InfiniBand links of an enclosure's modules, which are externally managed.
func (c *Chassis) unseenByCard(e event.Event) bool {
	if e.Kind != event.LinkUp && e.Kind != event.LinkDown || !c.IsEnclosure() {
		return false
	}
	return !slices.ContainsFunc(c.Slots(hwprofiles.Management), func(card *Slot) bool { return text.Within(e.Source, card.Name()) })
}

func (c *Chassis) quiet() bool { return !c.Live() || c.clock.Now().Sub(c.poweredAt) < quietStart }

func (s *Slot) logStep(from boards.State) {
	if s.chassis.IsEnclosure() {
		s.logBayPower(from)
		return
	}
	if s.chassis.quiet() || !s.seated {
		return
	}
	var text string
	kind := event.HotSwap
	switch state := s.part.State(); {
	case state == boards.Stopping:
		text = "latch pressed, powering down"
	case state == boards.Released:
		text = "powered down, ready for extraction"
	case state == boards.Running && from == boards.Stopping:
		text = "extraction called off"
	case state == boards.Starting:
		kind, text = event.Power, "powering up"
	default:
		kind, text = event.Power, string(state)
	}
	s.chassis.Record(event.Info, kind, s.Name(), text)
}

// logBayPower tells of a part's power, and not of its start, which an enclosure's manager does not see.
func (s *Slot) logBayPower(from boards.State) {
	c := s.chassis
	switch {
	case !c.Live() || c.clock.Now() == c.poweredAt || !s.seated:
	case !s.PoweredOn():
		c.Record(event.Info, event.Power, s.Name(), "powered off")
	case from == boards.Off:
		c.Record(event.Info, event.Power, s.Name(), "powered on")
	}
}

func (s *Slot) logLink(chip int, change fabric.Transition) {
	port, number := change.Port, int(change.Port.Number())
	if s.chassis.quiet() || number == 0 {
		return
	}
	// A midplane link has both ends in this chassis; one speaks for it.
	if s.part.SocketLabel(chip, number) == 0 && port.Link() != nil && port.Link().Ends()[0] != port {
		return
	}
	if port.State() == mad.PortDown {
		s.chassis.Record(event.Warning, event.LinkDown, s.PortName(chip, number), "link down")
	} else if change.From == mad.PortDown {
		s.chassis.Record(event.Info, event.LinkUp, s.PortName(chip, number), "link up, "+port.Width().String()+" "+port.Speed().String())
	}
}

package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// usualEvents is how many are shown unless more are asked for.
const usualEvents = 50

var (
	lastEvents     = number("count", "Only the newest so many; 50 if left out", 1, 100_000)
	severityFilter = choice("severity", "Only events at least this serious", event.Info, event.Warning, event.Critical)
	sourceFilter   = phrase("source", "Only events of this part or port, such as line3", 64)
	textFilter     = phrase("text", "Only events whose text has this in it", 256)
	kindFilter     = &param[string]{
		name: "kind", help: "Only kinds of event that begin so, such as link or login",
		parse: phrase("", "", 32).parse,
		choices: func(sw *chassis.Chassis) (kinds []string) {
			for _, e := range sw.Log().After(0) {
				if !slices.Contains(kinds, string(e.Kind)) {
					kinds = append(kinds, string(e.Kind))
				}
			}
			return kinds
		},
	}
	ageFilter = &param[time.Duration]{
		name: "age", help: "Only events this recent, such as 90s, 10m or 2h",
		parse: func(_ *chassis.Chassis, word string) (time.Duration, error) {
			age, err := time.ParseDuration(word)
			if err != nil || age <= 0 {
				return 0, errors.New("expected a span of time such as 90s, 10m or 2h")
			}
			return age, nil
		},
	}
)

func eventLogCommands() []command {
	const filters = "[severity <severity>] [kind <kind>] [source <source>] [match <text>]"
	all := params{lastEvents, severityFilter, kindFilter, sourceFilter, textFilter, ageFilter}
	return []command{
		{
			mode: topMode, syntax: "event-log show " + filters + " [since <age>] [last <count>] [all]", params: all,
			flags: map[string]string{"all": "Every event that matches, however many"},
			help:  "Show the newest events", do: showEvents,
		},
		{mode: topMode, syntax: "event-log follow " + filters, params: all, help: "Print events as they happen, until Ctrl-C", run: followEvents},
	}
}

// wantedEvents returns those after a sequence number that pass the call's filters.
func wantedEvents(c *call, sw *chassis.Chassis, after uint64) []event.Event {
	floor, kind, words := severityFilter.or(c, event.Info), strings.ToLower(kindFilter.of(c)), strings.ToLower(textFilter.of(c))
	source, age, now := typed(sw, sourceFilter.of(c)), ageFilter.of(c), sw.Date()
	return slices.DeleteFunc(sw.Log().After(after), func(e event.Event) bool {
		return !e.Severity.AtLeast(floor) || !strings.HasPrefix(string(e.Kind), kind) ||
			source != "" && !text.Within(local(sw, e.Source), source) ||
			age > 0 && now.Sub(e.Time) > age ||
			words != "" && !strings.Contains(strings.ToLower(e.Text), words)
	})
}

func listEvents(list *grid, sw *chassis.Chassis, events []event.Event) {
	for _, e := range events {
		list.row(decimal(e.Sequence), e.Time.Format(time.DateTime), string(e.Severity), string(e.Kind), local(sw, e.Source), e.Text)
	}
}

func showEvents(c *call, sw *chassis.Chassis) error {
	events := wantedEvents(c, sw, 0)
	skipped := max(0, len(events)-lastEvents.or(c, usualEvents))
	if c.flag("all") {
		skipped = 0
	}
	list := c.table("Seq", "Time", "Severity", "Kind", "Source", "Event")
	listEvents(list, sw, events[skipped:])
	list.orElse("No event matches.")
	if skipped > 0 && !lastEvents.given(c) {
		c.linef("%s not shown; add all, or last and a number.", text.Count(skipped, "older event"))
	}
	return nil
}

// followEvents only watches: it leaves a manual clock standing.
func followEvents(c *call) error {
	if _, scripted := c.session.terminal.(*script); scripted {
		return errors.New("this command never ends by itself, so it needs a terminal; use event-log show")
	}
	var seen uint64
	look := func(sw *chassis.Chassis) error {
		if seen == 0 {
			c.linef("Following the event log; Ctrl-C stops.")
		} else {
			listEvents(c.table(), sw, wantedEvents(c, sw, seen))
		}
		seen = sw.Log().Last() // never 0: this login is in it
		return nil
	}
	for {
		if err := c.world(look); err != nil {
			return err
		}
		select {
		case <-c.ctx.Done():
			return nil
		case <-time.After(2 * progressInterval):
		}
	}
}

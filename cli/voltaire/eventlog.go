package voltaire

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// followInterval is how often, in wall time, new events are looked for.
const followInterval = 100 * time.Millisecond

// usualEvents is how many are shown unless more are asked for.
const usualEvents = 50

var (
	lastEvents     = cli.Number("count", "Only the newest so many; 50 if left out", 1, 100_000)
	severityFilter = cli.Choice("severity", "Only events at least this serious", event.Info, event.Warning, event.Critical)
	sourceFilter   = cli.Phrase("source", "Only events of this part or port, such as line3", 64)
	textFilter     = cli.Phrase("text", "Only events whose text has this in it", 256)
	kindFilter     = &cli.Param[string]{
		Name: "kind", Help: "Only kinds of event that begin so, such as link or login",
		Parse: cli.Phrase("", "", 32).Parse,
		Choices: func(sw *chassis.Chassis) []string {
			return cli.Each(sw.Log().After(0), func(e event.Event) string { return string(e.Kind) })
		},
	}
	ageFilter = cli.Parsed("age", "Only events this recent, such as 90s, 10m or 2h", "a span of time such as 90s, 10m or 2h", func(word string) (time.Duration, bool) {
		age, err := time.ParseDuration(word)
		return age, err == nil && age > 0
	})
)

func eventLogCommands() []cli.Command {
	const filters = "[severity <severity>] [kind <kind>] [source <source>] [match <text>]"
	all := cli.Params{lastEvents, severityFilter, kindFilter, sourceFilter, textFilter, ageFilter}
	return []cli.Command{
		{
			Mode: topMode, Syntax: "event-log show " + filters + " [since <age>] [last <count>] [all]", Params: all,
			Flags: map[string]string{"all": "Every event that matches, however many"},
			Help:  "Show the newest events", Show: showEvents,
		},
		{Mode: topMode, Syntax: "event-log follow " + filters, Params: all, Help: "Print events as they happen, until Ctrl-C", Run: followEvents},
	}
}

// wantedEvents returns those after a sequence number that pass the call's filters.
func wantedEvents(c *cli.Call, sw *chassis.Chassis, after uint64) []event.Event {
	floor, kind, words := severityFilter.Or(c, event.Info), strings.ToLower(kindFilter.Of(c)), strings.ToLower(textFilter.Of(c))
	source, age, now := typed(sw, sourceFilter.Of(c)), ageFilter.Of(c), sw.Date()
	return slices.DeleteFunc(sw.Log().After(after), func(e event.Event) bool {
		return !e.Severity.AtLeast(floor) || !strings.HasPrefix(string(e.Kind), kind) ||
			source != "" && !text.Within(local(sw, e.Source), source) ||
			age > 0 && now.Sub(e.Time) > age ||
			words != "" && !strings.Contains(strings.ToLower(e.Text), words)
	})
}

func listEvents(list *cli.Table, sw *chassis.Chassis, events []event.Event) {
	for _, e := range events {
		list.Row(decimal(e.Sequence), e.Time.Format(time.DateTime), string(e.Severity), string(e.Kind), local(sw, e.Source), e.Text)
	}
}

func showEvents(c *cli.Call, sw *chassis.Chassis) {
	events := wantedEvents(c, sw, 0)
	skipped := max(0, len(events)-lastEvents.Or(c, usualEvents))
	if c.Flag("all") {
		skipped = 0
	}
	list := c.Table("Seq", "Time", "Severity", "Kind", "Source", "Event")
	listEvents(list, sw, events[skipped:])
	list.OrElse("No event matches.")
	if skipped > 0 && !lastEvents.Given(c) {
		c.Linef("%s not shown; add all, or last and a number.", text.Count(skipped, "older event"))
	}
}

// followEvents only watches: it leaves a manual clock standing.
func followEvents(c *cli.Call) error {
	if !c.OnTerminal() {
		return errors.New("this command never ends by itself, so it needs a terminal; use event-log show")
	}
	var seen uint64
	look := func(sw *chassis.Chassis) error {
		if seen == 0 {
			c.Linef("Following the event log; Ctrl-C stops.")
		} else {
			listEvents(c.Table(), sw, wantedEvents(c, sw, seen))
		}
		seen = sw.Log().Last() // never 0: this login is in it
		return nil
	}
	for {
		if err := c.OnModel(look); err != nil {
			return err
		}
		if !wake.After(c.Context(), followInterval) {
			return nil
		}
	}
}

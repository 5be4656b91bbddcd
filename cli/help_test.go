package cli

import (
	"strings"
	"testing"
)

func TestHelpFitsATerminal(t *testing.T) {
	o := newOperator(t, "isr9096")
	out := o.run("help", "?", "event-log show ?", "config", "sm", "help", "?", "pm threshold set ?", "exit", "snmp", "help")
	for line := range strings.Lines(out) {
		if len(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
	o.shows("[match TEXT] [since AGE] [last COUNT] [all] Show the newest events", "help")
	o.shows("Write a firmware image to every running switch chip, and restart the switch", "help")
}

func TestOneOfAKindIsSingular(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.shows("1 switch chip, 24 adapters", "sm-info show")
	o.shows("1 switch chip, 24 adapters, 1 table block sent", "event-log show kind sweep")
}

func TestABackwardRangeSaysSo(t *testing.T) {
	newOperator(t, "isr9096").refused("write line1/2-5", "port show line1/5-2")
}

package voltaire

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestHelpFitsATerminal(t *testing.T) {
	o := newOperator(t, "isr9096")
	out := o.Run("help", "?", "event-log show ?", "config", "sm", "help", "?", "pm threshold set ?", "exit", "snmp", "help")
	for line := range strings.Lines(out) {
		if len(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
	o.shows("[match TEXT] [since AGE] [last COUNT] [all] Show the newest events", "help")
	o.shows("Write a firmware image to every running switch chip, and restart the switch", "help")
}

func TestHelpSaysWhatAFlagDoes(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.shows("midplane Only the links inside the chassis", "port show line1 ?")
	o.shows("all Every event", "event-log show ?")
	o.shows("ipoib With an IPoIB broadcast group", "config", "sm", "partition add storage 0x30 ?")
}

func TestAShortCommandOfPrivilegedModeSaysToEnable(t *testing.T) {
	if out, _ := newOperator(t, "isr9024d-m").Try("admin", "conf"); !strings.Contains(out, "first type enable") {
		t.Error(out)
	}
}

func TestAPortBeyondThePanelNamesItsRange(t *testing.T) {
	newOperator(t, "isr9024-12x-m").refused("the panel has 1-8", "port show 9")
}

func TestADrawerStandsForThePortsOfItsBlades(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{})
	room.Must(room.Pull("sw1/line4"))
	room.Must(room.Insert("sw1/line4", lab.Insertion{Model: "sRBD"}))
	room.Must(room.Insert("sw1/line4/blade2", lab.Insertion{Model: "IPR"}))
	room.Settle()
	operatorIn(t, room).shows("2 ports, 2 Active", "port show line4")
}

func TestOneOfAKindIsSingular(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.shows("1 switch chip, 24 adapters", "sm-info show")
	o.shows("1 switch chip, 24 adapters, 1 table block sent", "event-log show kind sweep")
}

func TestABackwardRangeSaysSo(t *testing.T) {
	newOperator(t, "isr9096").refused("write line1/2-5", "port show line1/5-2")
}

package panel

import (
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestTheConsoleAndTheSelectionStayThroughAnUndoFromElsewhere(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024d-m", "--clock", "manual")
	p := open(t, lab)
	p.logIn()
	p.keys("version show\r")
	p.shows("#screen", "version show[^]*> +$")
	p.find("sw1/psu2")
	lab.Run("pull", "sw1/psu2")
	lab.Run("undo")
	// The page has met the new run once it draws what was done there.
	lab.Run("ambient", "31")
	p.tab("events")
	p.shows("#events", "31")
	p.shows("#selected", "^sw1/psu2$")
	p.logIn()
	p.shows("#screen", "version show[^]*being rewound[^]*> +$")
}

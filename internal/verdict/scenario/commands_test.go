package scenario

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASolutionNamesTheChassisThatItsLinesGoTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "named.yaml")
	const exercise = `format: 1
name: named
title: Named
level: beginner
ticket: Look.
hints: [Look.]
debrief: Seen.
lab: |
  format: 1
  chassis:
    edge: {model: isr9024}
    enc7: {model: c7000-ddr}
faults: [psu-failure enc7/psu1]
solution:
  - {name: Look, cli: show health}
`
	if err := os.WriteFile(path, []byte(exercise), 0o600); err != nil {
		t.Fatal(err)
	}
	opened, err := Open(path, 1)
	if err != nil {
		t.Fatal(err)
	}
	if got := opened.Solution()[0].Command(); got != "cli enc7 'show health'" {
		t.Errorf("the command is %s", got)
	}
}

package lab_test

import (
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestMidplaneFaultIsSavedOnlyWhileItHasAName(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{WithoutSM: true})
	if _, err := room.AddFault(lab.FaultSpec{Kind: "bad-cable", Target: "sw1/line2/chip1/3", Params: map[string]string{"in": "midplane"}}); err != nil {
		t.Fatal(err)
	}
	if specs := room.FaultSpecs(); len(specs) != 1 {
		t.Errorf("with the board in, the faults to save are %v", specs)
	}
	room.Must(room.Pull("sw1/line2"))
	if specs := room.FaultSpecs(); len(specs) != 0 {
		t.Errorf("a saved lab would name a port of an empty slot: %v", specs)
	}
}

func TestCableFaultIsSavedByTheEndThatHasAPort(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{WithoutSM: true})
	if _, err := room.AddFault(lab.FaultSpec{Kind: "bad-cable", Target: "sw1/line3/9"}); err != nil {
		t.Fatal(err)
	}
	room.Must(room.Pull("sw1/line3"))
	if specs := room.FaultSpecs(); len(specs) != 1 || specs[0].Target != "h57/1" {
		t.Errorf("the faults to save are %v, want one on h57/1", specs)
	}
}

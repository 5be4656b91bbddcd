package lab_test

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func TestMovingAnEndKeepsTheCableAndItsOtherEnd(t *testing.T) {
	for _, loose := range [][]string{nil, {"sw1/1"}, {"h1/1"}, {"sw1/1", "h1/1"}} {
		room := labtest.Preset(t, "isr9024", lab.Options{WithoutSM: true})
		for _, name := range append(loose, "sw1/2") {
			room.Must(room.Unplug(name))
		}
		host, _ := room.Socket("h1/1")
		cable := room.CableAt(host)
		wasIn := cable.PluggedInto(host)
		if _, err := room.Do(input.Test, lab.Move{Target: "sw1/1", To: "sw1/3"}); err == nil || !strings.Contains(err.Error(), "already has a cable") {
			t.Errorf("with %v loose, a move to a port in use: %v", loose, err)
		}
		if _, err := room.Do(input.Test, lab.Move{Target: "sw1/1", To: "sw1/2"}); err != nil {
			t.Fatal(err)
		}
		far := cable.Far(host)
		if room.CableAt(host) != cable || far.Name() != "sw1/2" || !cable.PluggedInto(far) || cable.PluggedInto(host) != wasIn {
			t.Errorf("with %v loose, the cable leads to %s, plugged %v", loose, far.Name(), cable.Plugged)
		}
	}
}

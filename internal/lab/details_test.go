package lab_test

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

func TestRefusedTrafficShowsInTheDetailOfItsCause(t *testing.T) {
	room := labtest.Preset(t, "isr9024-m", lab.Options{})
	entry, lid := room.Target("h2/1").Port.Peer(), room.Target("h3/1").Port.LID()
	if _, err := room.StartFlow(spec.Flow{Pattern: "pair", Hosts: []string{"h2", "h3"}}); err != nil {
		t.Fatal(err)
	}
	route := func(chip *fabric.Node, port uint8) {
		block := slices.Clone(chip.LinearBlock(0))
		block[lid] = port
		chip.SetLinearBlock(0, block)
	}
	// Two ports of the switch that are cabled to each other make a forwarding loop.
	room.Must(room.Unplug("sw1/23"))
	room.Must(room.Unplug("sw1/24"))
	room.Must(room.Plug("sw1/23", "sw1/24"))
	room.Settle()
	out, back, stranger := room.Target("sw1/23").Port, room.Target("sw1/24").Port, room.Target("h4/1").Port
	for _, c := range []struct {
		route   uint8
		at      *fabric.Port
		counter mad.Counter
		detail  func(*fabric.Port, int) uint64
		field   int
	}{
		{entry.Number(), entry, mad.RcvSwitchRelayErrors, (*fabric.Port).RcvErrorDetail, mad.LoopingErrors},
		{mad.NoRoute, entry, mad.RcvSwitchRelayErrors, (*fabric.Port).RcvErrorDetail, mad.DLIDMappingErrors},
		{stranger.Peer().Number(), stranger, mad.RcvErrors, (*fabric.Port).RcvErrorDetail, mad.MalformedPacketErrors},
		{out.Number(), back, mad.XmitDiscards, (*fabric.Port).XmitDiscardDetail, mad.SwitchLifetimeDiscards},
	} {
		route(entry.Node(), c.route)
		room.Clock.RunFor(time.Second)
		whole, part := c.at.Total(c.counter), c.detail(c.at, c.field)
		room.Clock.RunFor(time.Second)
		whole, part = c.at.Totals()[c.counter]-whole, c.detail(c.at, c.field)-part
		if whole == 0 || part != whole {
			t.Errorf("routed to port %d: %v grew by %d, and its detail by %d", c.route, c.counter, whole, part)
		}
	}
}

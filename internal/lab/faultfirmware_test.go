package lab_test

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// missesAFirstSweep has h25 start as an SM twice, and ask its switch for PortInfo until it answers.
func missesAFirstSweep(r faultRoom) func() bool {
	chip := r.Target("h25").Chip
	var answers []bool
	for range 2 {
		answered := false
		channel := chip.Endpoint(chip.Node().Port(1)).Open(func(*mad.Packet) { answered = true })
		channel.SetIsSM(true)
		for _, attribute := range []mad.Attribute{mad.AttrSwitchInfo, mad.AttrPortInfo, mad.AttrPortInfo, mad.AttrPortInfo, mad.AttrPortInfo, mad.AttrPortInfo} {
			packet := mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: make(mad.MAD, mad.Size), Outside: true}
			packet.MAD.Init(mad.ClassSubnetDirected, mad.MethodGet, attribute, 0)
			mad.SMP(packet.MAD).SetRoute([]uint8{1})
			answered = false
			channel.Send(&packet)
			answers = append(answers, answered)
		}
		channel.Close()
	}
	return func() bool {
		return slices.Equal(answers, slices.Repeat([]bool{true, false, false, false, false, true}, 2))
	}
}

func startsWithABadTop(r faultRoom) func() bool {
	node := r.Target("sw1/line2/chip1").Chip.Node()
	node.SetPowered(false)
	node.SetPowered(true)
	top := node.LinearTop()
	r.Settle()
	return func() bool { return top > mad.LastUnicastLID }
}

func isRefusedJoins(r faultRoom) func() bool {
	mark := r.Journal.Last()
	return func() bool {
		return slices.ContainsFunc(r.Journal.After(mark), func(e event.Event) bool { return strings.Contains(e.Text, "refused") })
	}
}

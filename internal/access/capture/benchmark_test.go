package capture

import (
	"testing"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// BenchmarkQuery is one query and its answer across three switch chips, without a capture and with one.
func BenchmarkQuery(b *testing.B) {
	room := labtest.Preset(b, "isr9096", lab.Options{})
	from, to := room.Target("h1/1"), room.Target("h90/1").Port.LID()
	answers, message := 0, make(mad.MAD, mad.Size)
	channel := from.Chip.Endpoint(from.Port).Open(func(*mad.Packet) { answers++ })
	var packet mad.Packet
	query := func() {
		message.Init(mad.ClassSubnet, mad.MethodGet, mad.AttrNodeInfo, 0)
		packet = mad.Packet{DLID: to, MAD: message}
		channel.Send(&packet)
	}
	query()
	if answers != 1 {
		b.Fatal("the query has no answer")
	}
	b.Run("off", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			query()
		}
	})
	b.Run("on", func(b *testing.B) {
		tap, _ := Start(room.Lab, Scope{})
		defer tap.Stop()
		b.ReportAllocs()
		for b.Loop() {
			query()
			if answers%1000 == 0 {
				tap.take()
			}
		}
	})
}

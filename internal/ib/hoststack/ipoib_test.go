package hoststack_test

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/hoststack"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// port leads to an SA that answers only when the test says so, as one outside the lab does.
type port struct {
	mad.Channel
	smLID   mad.LID
	receive mad.Receiver
	sent    []mad.Packet
}

func (p *port) Open(receive mad.Receiver) mad.Channel { p.receive = receive; return p }
func (p *port) Close()                                {}
func (p *port) GUID() mad.GUID                        { return 0x42 }
func (p *port) ReadInfo(info mad.PortInfo)            { info.SetSMLID(p.smLID) }
func (p *port) FirstPKey() mad.PKey                   { return 0x0010 }
func (p *port) Log(event.Severity, string)            {}

func (p *port) Send(packet *mad.Packet) {
	p.sent = append(p.sent, mad.Packet{DLID: packet.DLID, MAD: slices.Clone(packet.MAD)})
}

func (p *port) accept(request int) {
	p.sent[request].Respond(mad.StatusOK)
	p.receive(&p.sent[request])
}

func start(t *testing.T) (*sim.Scheduler, *port, *hoststack.Interface) {
	clock, p := sim.New(1, time.Time{}), &port{smLID: 1}
	ipoib := hoststack.New(clock, p)
	ipoib.Restart()
	if !clock.Settle(time.Minute) {
		t.Fatal("a silent SA keeps the lab from settling")
	}
	return clock, p, ipoib
}

func TestALateAnswerCounts(t *testing.T) {
	clock, p, ipoib := start(t)
	clock.RunFor(time.Hour)
	tries := len(p.sent)
	if tries < 10 || tries > 30 {
		t.Errorf("%d tries in an hour", tries)
	}
	p.accept(0)
	clock.RunFor(time.Hour)
	group, _ := ipoib.Group()
	if ipoib.State() != hoststack.Joined || len(p.sent) != tries || group.String() != "ff12:401b:8010::ffff:ffff" {
		t.Errorf("%s group %v after %d more tries", ipoib.State(), group, len(p.sent)-tries)
	}
}

func TestAnAnswerFromTheFormerSADoesNot(t *testing.T) {
	clock, p, ipoib := start(t)
	p.smLID = 2
	ipoib.Restart()
	p.accept(0)
	clock.RunFor(time.Second)
	if last := p.sent[len(p.sent)-1]; ipoib.State() != hoststack.Joining || last.DLID != 2 {
		t.Errorf("%s, and asking LID %d", ipoib.State(), last.DLID)
	}

	ipoib.Stop()
	if _, pending := clock.Next(); pending {
		t.Error("an interface that is down goes on trying")
	}
}

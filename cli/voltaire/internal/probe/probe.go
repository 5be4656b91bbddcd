// Package probe is how the CLI's utilities look at the fabric: by MADs from the
// switch's own port, and in no other way.
package probe

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// All assumed. The pause after each burst is the card's slowness, and lets the rest of the model run.
const (
	timeout   = 200 * time.Millisecond
	attempts  = 3
	burstSize = 256
	burstTime = 20 * time.Millisecond
)

// busyAfter is a little over a second's MADs.
const busyAfter = 64 * burstSize

var errTimeout = fmt.Errorf("timed out after %d tries", attempts)

var errNoLID = errors.New("it has no LID, as no subnet manager has configured it")

// StatusError is a request that was answered with a refusal.
type StatusError mad.Status

func (s StatusError) Error() string { return fmt.Sprintf("refused with status 0x%04x", uint16(s)) }

// Prober sends one MAD at a time from a task, and waits for its response.
type Prober struct {
	busy    func(sent uint32)
	channel mad.Channel
	task    *sim.Task
	mkey    uint64
	sent    uint32
	// response is nil until the latest attempt is answered.
	response mad.MAD
	delay    time.Duration
}

// Open returns a prober that offers an M_Key in its SMPs, and calls busy about once a second during a long job. It must be closed.
func Open(endpoint mad.Endpoint, task *sim.Task, mkey uint64, busy func(sent uint32)) *Prober {
	p := &Prober{task: task, mkey: mkey, busy: busy}
	p.channel = endpoint.Open(func(packet *mad.Packet) {
		if uint32(packet.MAD.TID()) == p.sent {
			p.response, p.delay = slices.Clone(packet.MAD), packet.Delay
			task.Wake()
		}
	})
	return p
}

func (p *Prober) Close() { p.channel.Close() }

// Directed reads an attribute from the node at the end of a route.
func (p *Prober) Directed(route []uint8, attribute mad.Attribute, modifier uint32) ([]byte, error) {
	packet := request(mad.PermissiveLID, mad.ClassSubnetDirected, mad.MethodGet, attribute, modifier)
	packet.SLID = mad.PermissiveLID
	mad.SMP(packet.MAD).SetRoute(route)
	return p.subnet(packet)
}

// Routed reads an attribute from the node that has a LID.
func (p *Prober) Routed(lid mad.LID, attribute mad.Attribute, modifier uint32) ([]byte, error) {
	return p.subnet(request(lid, mad.ClassSubnet, mad.MethodGet, attribute, modifier))
}

func (p *Prober) subnet(packet mad.Packet) ([]byte, error) {
	mad.SMP(packet.MAD).SetMKey(p.mkey)
	response, err := p.exchange(packet)
	if err != nil {
		return nil, err
	}
	return mad.SMP(response).Data(), nil
}

// Counters reads a port's counters, after setting them all to zero if reset is true.
func (p *Prober) Counters(lid mad.LID, port uint8, reset bool) (mad.PortCounters, error) {
	if lid == 0 {
		return nil, errNoLID
	}
	packet := request(lid, mad.ClassPerformance, mad.MethodGet, mad.AttrPortCounters, 0)
	packet.SrcQP, packet.DstQP = mad.GSIQueue, mad.GSIQueue
	asked := mad.PortCounters(packet.MAD.PerformanceData())
	asked.SetPortSelect(port)
	if reset {
		packet.MAD.SetMethod(mad.MethodSet)
		asked.SetCounterSelect(0xffff)
		asked.SetCounterSelect2(1)
	}
	response, err := p.exchange(packet)
	if err != nil {
		return nil, err
	}
	return response.PerformanceData(), nil
}

func request(to mad.LID, class mad.Class, method mad.Method, attribute mad.Attribute, modifier uint32) mad.Packet {
	packet := mad.Packet{DLID: to, MAD: make(mad.MAD, mad.Size)}
	packet.MAD.Init(class, method, attribute, modifier)
	return packet
}

func (p *Prober) exchange(request mad.Packet) (mad.MAD, error) {
	for range attempts {
		p.sent++
		if p.sent%busyAfter == 0 {
			p.busy(p.sent)
		}
		if p.sent%burstSize == 0 {
			p.task.Sleep(burstTime)
		}
		packet := request
		packet.MAD = slices.Clone(request.MAD)
		packet.MAD.SetTID(uint64(p.sent))
		p.response = nil
		p.channel.Send(&packet)
		if p.response == nil {
			p.task.Wait(sim.Work, timeout)
		} else if p.delay > 0 {
			p.task.Sleep(min(p.delay, timeout))
		}
		switch {
		case p.response == nil || p.delay > timeout:
		case p.response.Status() != mad.StatusOK:
			return nil, StatusError(p.response.Status())
		default:
			return p.response, nil
		}
	}
	return nil, errTimeout
}

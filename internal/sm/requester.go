package sm

import (
	"time"

	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const (
	// The time-out and the number of tries are OpenSM's defaults.
	responseTimeout = 200 * time.Millisecond
	attempts        = 4
	// A sweep pauses after each burst, for the time that it would have taken
	// (assumed), which lets the rest of the world run.
	burstSize = 512
	burstTime = 5 * time.Millisecond
)

// requester sends one MAD at a time from a task, and waits for its response.
type requester struct {
	channel mad.Channel
	task    *sim.Task
	sent    uint64

	packet   mad.Packet
	wire     [mad.Size]byte
	response [mad.Size]byte
	answered bool
	delay    time.Duration
	waiting  bool
}

func newRequester(endpoint mad.Endpoint, task *sim.Task) *requester {
	r := &requester{task: task}
	r.channel = endpoint.Open(r.receive)
	return r
}

func (r *requester) receive(packet *mad.Packet) {
	if uint32(packet.MAD.TID()) != uint32(r.sent) {
		return // the answer to an attempt that was given up
	}
	copy(r.response[:], packet.MAD)
	r.answered, r.delay = true, packet.Delay
	if r.waiting {
		r.task.Wake()
	}
}

// get reads an attribute by directed route. The result, nil on failure, holds until the next request.
func (r *requester) get(route []uint8, attribute mad.Attribute, modifier uint32) []byte {
	return r.directed(route, mad.MethodGet, attribute, modifier, nil)
}

// set writes an attribute, and returns it as get would.
func (r *requester) set(route []uint8, attribute mad.Attribute, modifier uint32, data []byte) []byte {
	return r.directed(route, mad.MethodSet, attribute, modifier, data)
}

func (r *requester) directed(route []uint8, method mad.Method, attribute mad.Attribute, modifier uint32, data []byte) []byte {
	for range attempts {
		r.packet = mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: r.wire[:]}
		r.packet.MAD.Init(mad.ClassSubnetDirected, method, attribute, modifier)
		mad.SMP(r.packet.MAD).SetRoute(route)
		copy(mad.SMP(r.packet.MAD).Data(), data)
		if !r.attempt() {
			continue
		}
		if mad.MAD(r.response[:]).Status() != mad.StatusOK {
			return nil
		}
		return mad.SMP(r.response[:]).Data()
	}
	return nil
}

// attempt sends the packet once, and reports whether it was answered in time.
func (r *requester) attempt() bool {
	if r.sent++; r.sent%burstSize == 0 {
		r.task.Sleep(burstTime)
	}
	r.packet.MAD.SetTID(r.sent)
	r.answered = false
	r.channel.Send(&r.packet)
	if !r.answered {
		r.waiting = true
		r.task.Wait(sim.Work, responseTimeout)
		r.waiting = false
	} else if r.delay > 0 {
		r.task.Sleep(min(r.delay, responseTimeout))
	}
	return r.answered && r.delay <= responseTimeout
}

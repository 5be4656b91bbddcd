package sm

import (
	"bytes"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const (
	// A sweep pauses after each burst, for the time that it would have taken
	// (assumed), which lets the rest of the model run.
	burstSize = 512
	burstTime = 5 * time.Millisecond

	ms = time.Millisecond
	// maxTimeouts is how often in a row a node may ignore an attribute before
	// it is spared further requests for it, until the next round.
	maxTimeouts = 2
)

// timeouts says how long to wait after each sending of a request. An answer to an earlier sending still counts.
type timeouts []time.Duration

var (
	// agentTimeouts adds up to OpenSM's four tries of 200 ms. It starts short,
	// because only one request is under way at a time.
	agentTimeouts = timeouts{20 * ms, 40 * ms, 80 * ms, 160 * ms, 500 * ms}
	// managerTimeouts is for SMInfo, which a program on a host may have to answer.
	managerTimeouts = timeouts{200 * ms, 200 * ms, 200 * ms, 200 * ms}
	// keyTimeouts is for each further M_Key that is tried on a silent port.
	keyTimeouts = timeouts{50 * ms, 150 * ms}
)

// outcome is how a request ended.
type outcome uint8

const (
	timedOut outcome = iota
	refused
	answered
)

// requester sends one MAD at a time from a task, and waits for its response.
type requester struct {
	channel mad.Channel
	clock   *sim.Scheduler
	task    *sim.Task
	// kind says whether the waits keep the lab from being settled.
	kind sim.Kind
	// mkeys are the M_Keys to try, the likeliest first.
	mkeys []uint64
	sent  uint64
	// repeated counts the sendings that were not a request's first.
	repeated uint64
	round

	// draft is where a Set of PortInfo is prepared.
	draft    [mad.PortInfoSize]byte
	request  request
	tid      uint32
	packet   mad.Packet
	wire     [mad.Size]byte
	response [mad.Size]byte
	received bool
	delay    time.Duration
	waiting  bool
	waitEnds sim.Time
}

// round is what the requests of one sweep or job have met with.
type round struct {
	failures int
	// firstFailure is the route and attribute of the first.
	firstFailure subject
	timeouts     map[subject]int
	// cut lists routes that have stopped working, with all that continue them.
	cut [][]uint8
}

type subject struct {
	route     string
	attribute mad.Attribute
}

type request struct {
	class     mad.Class
	method    mad.Method
	attribute mad.Attribute
	modifier  uint32
	// route is for the directed class, lid for the others.
	route []uint8
	lid   mad.LID
	data  []byte
}

// newRequester starts a task that has a requester of its own.
func newRequester(site Site, kind sim.Kind, doing string, body func()) *requester {
	r := &requester{clock: site.Clock, kind: kind, mkeys: []uint64{0}}
	r.channel = site.Endpoint.Open(r.receive)
	r.task = site.Clock.Go(func(*sim.Task) { body() })
	r.task.Doing = doing
	return r
}

func (r *requester) stop() {
	r.task.Stop()
	r.channel.Close()
}

// rest pauses between pieces of work, for d or until rouse.
func (r *requester) rest(kind sim.Kind, d time.Duration) (roused bool) {
	if kind == sim.Background {
		return r.task.Rest(d)
	}
	return r.task.Wait(kind, d)
}

// rouse ends a rest, but no wait that is part of a request.
func (r *requester) rouse() {
	if !r.waiting {
		r.task.Wake()
	}
}

// promote makes the request under way, and those after it, keep the lab from being settled.
func (r *requester) promote() {
	if r.waiting && r.kind != sim.Work {
		r.clock.After(sim.Work, r.waitEnds.Sub(r.clock.Now()), func() {})
	}
	r.kind = sim.Work
}

func (r *requester) wait(d time.Duration) {
	r.waiting, r.waitEnds = true, r.clock.Now().Add(d)
	r.task.Wait(r.kind, d)
	r.waiting = false
}

// get reads an attribute by directed route. The result, nil on failure, holds until the next request.
func (r *requester) get(route []uint8, attribute mad.Attribute, modifier uint32) []byte {
	return r.insist(route, mad.MethodGet, attribute, modifier, nil)
}

// set writes an attribute, and returns it as get would.
func (r *requester) set(route []uint8, attribute mad.Attribute, modifier uint32, data []byte) []byte {
	return r.insist(route, mad.MethodSet, attribute, modifier, data)
}

// insist counts anything but an answer against the round.
func (r *requester) insist(route []uint8, method mad.Method, attribute mad.Attribute, modifier uint32, data []byte) []byte {
	if r.directed(route, method, attribute, modifier, data) != answered {
		r.fail(route, attribute)
		return nil
	}
	return r.answer()
}

func (r *requester) fail(route []uint8, attribute mad.Attribute) {
	r.failures++
	if r.failures == 1 {
		r.firstFailure = subject{string(route), attribute}
	}
}

// answer returns the attribute in the last response.
func (r *requester) answer() []byte { return mad.SMP(r.response[:]).Data() }

// directed sends a request along a route, unless the round has shown its end to be unreachable.
func (r *requester) directed(route []uint8, method mad.Method, attribute mad.Attribute, modifier uint32, data []byte) outcome {
	troubled := len(r.timeouts) > 0
	if troubled && r.knownUnreachable(route, attribute) {
		return timedOut
	}
	result := r.exchange(request{mad.ClassSubnetDirected, method, attribute, modifier, route, mad.PermissiveLID, data})
	if result == timedOut {
		r.noteTimeout(route, attribute)
	} else if troubled {
		delete(r.timeouts, subject{string(route), attribute})
	}
	return result
}

func (r *requester) knownUnreachable(route []uint8, attribute mad.Attribute) bool {
	return r.timeouts[subject{string(route), attribute}] >= maxTimeouts ||
		slices.ContainsFunc(r.cut, func(cut []uint8) bool { return bytes.HasPrefix(route, cut) })
}

// noteTimeout counts a time-out, and looks how far the route still works. A link lost
// in mid-sweep would otherwise cost a time-out for every node behind it.
func (r *requester) noteTimeout(route []uint8, attribute mad.Attribute) {
	if r.timeouts == nil {
		r.timeouts = map[subject]int{}
	}
	r.timeouts[subject{string(route), attribute}]++
	broken := len(route)
	for broken > 1 && r.identify(route[:broken-1]) == 0 {
		broken--
	}
	if broken < len(route) {
		r.cut = append(r.cut, route[:broken])
	}
}

// peek reads an attribute outside the round's accounts.
func (r *requester) peek(route []uint8, attribute mad.Attribute, modifier uint32) []byte {
	if r.exchange(request{mad.ClassSubnetDirected, mad.MethodGet, attribute, modifier, route, mad.PermissiveLID, nil}) != answered {
		return nil
	}
	return r.answer()
}

// identify returns the GUID of the node at the end of a route, or 0.
func (r *requester) identify(route []uint8) mad.GUID {
	if info := mad.NodeInfo(r.peek(route, mad.AttrNodeInfo, 0)); info != nil {
		return info.NodeGUID()
	}
	return 0
}

// exchange sends a request until it is answered or its last timeout ends. A port
// ignores a wrong M_Key, so a time-out is the cue to try the others.
func (r *requester) exchange(q request) outcome {
	r.request = q
	waits := agentTimeouts
	if q.attribute == mad.AttrSMInfo {
		waits = managerTimeouts
	}
	result := r.retry(waits, r.mkeys[0])
	for index := 1; result == timedOut && q.class.Subnet() && index < len(r.mkeys); index++ {
		result = r.retry(keyTimeouts, r.mkeys[index])
		if result != timedOut {
			r.prefer(r.mkeys[index])
		}
	}
	return result
}

// prefer makes an M_Key the first to try.
func (r *requester) prefer(key uint64) {
	if r.mkeys[0] != key {
		r.mkeys = keyFirst(key, r.mkeys)
	}
}

func (r *requester) retry(waits timeouts, mkey uint64) outcome {
	r.tid++
	for try, wait := range waits {
		r.sent++
		if r.sent%burstSize == 0 {
			r.received = true // whatever arrives now is not waited for
			r.wait(burstTime)
		}
		if try > 0 {
			r.repeated++
		}
		r.send(mkey)
		if !r.received {
			r.wait(wait)
		} else if r.delay > 0 && !r.sitOut(waits[try:]) {
			return timedOut
		}
		if !r.received {
			continue
		}
		switch mad.MAD(r.response[:]).Status() {
		case mad.StatusOK:
			return answered
		case mad.StatusBusy:
			r.wait(wait)
		default:
			return refused
		}
	}
	r.received = true
	return timedOut
}

// sitOut spends the time for which a slow agent has held the request, and reports whether the timeouts lasted that long.
func (r *requester) sitOut(waits timeouts) bool {
	var left time.Duration
	for _, wait := range waits {
		left += wait
	}
	r.wait(min(r.delay, left))
	return r.delay <= left
}

func (r *requester) send(mkey uint64) {
	q, m := &r.request, mad.MAD(r.wire[:])
	m.Init(q.class, q.method, q.attribute, q.modifier)
	m.SetTID(uint64(r.tid))
	r.packet = mad.Packet{SLID: mad.PermissiveLID, DLID: q.lid, MAD: m}
	if q.class.Subnet() {
		mad.SMP(m).SetMKey(mkey)
	} else {
		r.packet.SrcQP, r.packet.DstQP = mad.GSIQueue, mad.GSIQueue
	}
	if q.class == mad.ClassSubnetDirected {
		mad.SMP(m).SetRoute(q.route)
	}
	// Performance MADs have their attribute in the same place.
	copy(mad.SMP(m).Data(), q.data)
	r.received = false
	r.channel.Send(&r.packet)
}

// receive takes the first response that fits the request under way, and drops anything else.
func (r *requester) receive(packet *mad.Packet) {
	m, q := packet.MAD, &r.request
	if r.received || len(m) < mad.Size || uint32(m.TID()) != r.tid || m.Method() != mad.MethodGetResp ||
		m.Class() != q.class || m.Attribute() != q.attribute || m.Modifier() != q.modifier {
		return
	}
	r.response = [mad.Size]byte(m)
	r.received, r.delay = true, packet.Delay
	if r.waiting {
		r.task.Wake()
	}
}

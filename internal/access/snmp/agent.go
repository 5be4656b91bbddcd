// Package snmp is a read-only agent for SNMP v1, v2c and v3, and sends traps. It knows no vendor:
// beyond the system group, the addresses and its own counters, it serves what a firmware's MIB adds.
package snmp

import (
	"errors"
	"log"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/outbox"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	maxMessageBytes = 8192
	// maxBindings bounds the time that one request spends on the model's goroutine.
	maxBindings = 127
)

// BootsFile is where a switch's flash counts its engine's starts.
const BootsFile = "snmp-boots.json"

// Agent serves one chassis.
type Agent struct {
	model    *loop.Loop
	out      *outbox.Outbox
	state    atomic.Pointer[state]
	engine   engine
	objectID OID

	received, badCommunities, unreadable atomic.Uint64
	trapsSent                            atomic.Uint32
	// visiting belongs to Serve, and says that it is on the model's goroutine.
	visiting bool

	// The rest belongs to the model's goroutine.
	sw      *chassis.Chassis
	mib     MIB
	tree    Tree
	pending []event.Event
	// raised counts the traps that were sent, by name.
	raised map[string]int
}

// state is what the agent needs to know outside the model's goroutine.
type state struct {
	config chassis.Config
	// started is when a card became master, or zero while none is. It is wall
	// time, because managers work out the engine's time by their own clocks.
	started time.Time
}

func (s *state) engineTime() uint32 { return uint32(time.Since(s.started) / time.Second) }

// Attach gives a chassis its agent, which sends traps from then on. Call it on the model's goroutine.
func Attach(model *loop.Loop, sw *chassis.Chassis, out *outbox.Outbox, newMIB func(*Agent) MIB) *Agent {
	a := &Agent{model: model, out: out, sw: sw, raised: map[string]int{}}
	a.engine.id, a.engine.localized = string(sw.SNMPEngineID()), map[chassis.SNMPUser]*keys{}
	a.engine.file = flash.File{Store: sw.Flash(), Name: BootsFile, Format: flash.Format{Name: "isrsim-snmp-boots", Version: 1}}
	a.mib = newMIB(a)
	_, a.objectID = a.mib.Describe()
	a.watch()
	return a
}

// Serve answers requests until the socket is closed.
func (a *Agent) Serve(socket net.PacketConn) {
	buffer := make([]byte, maxMessageBytes)
	for {
		size, from, err := socket.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil && a.arrives() {
			a.serveOne(socket, buffer[:size:size], from)
		}
	}
}

// arrives reports whether a datagram gets in by the management port, whose LED then blinks.
func (a *Agent) arrives() (linked bool) {
	_ = a.visit(func() { // nothing gets in to a lab that has stopped
		linked = a.sw.Reachable()
		if linked {
			a.sw.NoteEthernetTraffic()
		}
	})
	return linked
}

// visit runs f on the model's goroutine. A walk with GetNext asks thousands of times, so it saves waking the loop.
func (a *Agent) visit(f func()) error {
	a.visiting = true
	err := a.model.Visit(f)
	a.visiting = false
	return err
}

func (a *Agent) serveOne(socket net.PacketConn, message []byte, from net.Addr) {
	// No datagram may end the lab, whatever the codec makes of it.
	defer func() {
		if a.visiting {
			return // but a panic in the model must, since it may be half changed
		}
		if cause := recover(); cause != nil {
			log.Printf("SNMP dropped a message from %s: %v", from, cause)
		}
	}()
	if response, err := a.answer(message); err == nil && response != nil {
		_, _ = socket.WriteTo(response, from)
	}
}

// answer returns nil for a message that gets none.
func (a *Agent) answer(message []byte) ([]byte, error) {
	now := a.state.Load()
	if now.started.IsZero() || !now.config.SNMP.Enabled {
		return nil, nil
	}
	a.received.Add(1)
	// Without keys this reads a secured message as far as its user's name. The codec insists on some name to start from.
	request, err := decoder(&keys{UserName: "?"}).SnmpDecodePacket(slices.Clone(message))
	switch {
	case request.Version == gosnmp.Version3:
		return a.answerV3(now, message, request)
	case err != nil || request.Version > gosnmp.Version2c:
		a.unreadable.Add(1)
		return nil, err
	case !slices.Contains(now.config.SNMP.Communities, request.Community):
		a.badCommunities.Add(1)
		return nil, nil
	}
	return a.respond(request, countsOf(body(message).child(2)), marshalCommunity)
}

func (a *Agent) respond(request *gosnmp.SnmpPacket, counts bulkCounts, marshal func(*gosnmp.SnmpPacket) ([]byte, error)) ([]byte, error) {
	response := &gosnmp.SnmpPacket{Version: request.Version, Community: request.Community, PDUType: gosnmp.GetResponse, RequestID: request.RequestID, MsgID: request.MsgID}
	v1, bulk := request.Version == gosnmp.Version1, request.PDUType == gosnmp.GetBulkRequest
	switch kind := request.PDUType; {
	case kind != gosnmp.GetRequest && kind != gosnmp.GetNextRequest && kind != gosnmp.SetRequest && (!bulk || v1):
		return nil, nil
	case len(request.Variables) == 0:
	case len(request.Variables) > maxBindings && !bulk:
		refuseAsTooBig(request, response)
	case kind == gosnmp.SetRequest:
		response.Error, response.ErrorIndex, response.Variables = gosnmp.NoAccess, 1, request.Variables
		if v1 {
			response.Error = gosnmp.NoSuchName
		}
	default:
		running := false
		if err := a.visit(func() {
			running = a.sw.Master() != nil
			if running {
				response.Variables = a.view().evaluate(request, counts)
				a.announce(request)
			}
		}); err != nil || !running {
			return nil, err
		}
		if at := slices.IndexFunc(response.Variables, unknownToV1); v1 && at >= 0 {
			response.Error, response.ErrorIndex, response.Variables = gosnmp.NoSuchName, uint8(at+1), request.Variables
		}
	}
	limit := maxMessageBytes
	if request.MsgMaxSize != 0 {
		limit = min(limit, int(request.MsgMaxSize))
	}
	for {
		message, err := marshal(response)
		switch count := len(response.Variables); {
		case err != nil || len(message) <= limit || count == 0:
			return message, err
		case bulk:
			response.Variables = response.Variables[:count/2]
		case response.Error == gosnmp.TooBig:
			return nil, nil // not even the refusal fits
		default:
			refuseAsTooBig(request, response)
		}
	}
}

// refuseAsTooBig returns the request's bindings for v1 (RFC 1157, 4.1.2), and none for the later versions (RFC 3416, 4.2.1).
func refuseAsTooBig(request, response *gosnmp.SnmpPacket) {
	response.Error, response.ErrorIndex, response.Variables = gosnmp.TooBig, 0, nil
	if request.Version == gosnmp.Version1 {
		response.Variables = request.Variables
	}
}

func unknownToV1(b Binding) bool {
	return slices.Contains([]gosnmp.Asn1BER{gosnmp.NoSuchObject, gosnmp.NoSuchInstance, gosnmp.EndOfMibView, gosnmp.Counter64}, b.Type)
}

// evaluate cuts a GetBulk's answer short at maxBindings, as RFC 3416, 4.2.3, allows.
func (t Tree) evaluate(request *gosnmp.SnmpPacket, counts bulkCounts) (found []Binding) {
	asked, repeaters := request.Variables[:min(len(request.Variables), maxBindings)], 0
	if request.PDUType == gosnmp.GetBulkRequest {
		repeaters = max(len(asked)-counts.nonRepeaters, 0)
	}
	if counts.repetitions == 0 {
		asked, repeaters = asked[:len(asked)-repeaters], 0
	}
	for _, variable := range asked {
		if request.PDUType == gosnmp.GetRequest {
			found = append(found, t.get(parseOID(variable.Name)))
		} else {
			found = append(found, t.next(parseOID(variable.Name), request.Version == gosnmp.Version1))
		}
	}
	for round := 1; round < counts.repetitions && len(found)+repeaters <= maxBindings; round++ {
		last := found[len(found)-repeaters:]
		if !slices.ContainsFunc(last, func(b Binding) bool { return b.Type != gosnmp.EndOfMibView }) {
			break
		}
		for _, before := range last {
			found = append(found, t.next(parseOID(before.Name), false))
		}
	}
	return found
}

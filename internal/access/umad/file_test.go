package umad

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// The RMPP header as IBA 13.6.2.1 lays it out, so that these tests do not depend on package mad's view of it.
const (
	rmppTypeAt    = 25
	rmppFlagsAt   = 26
	rmppSegmentAt = 28
	rmppLengthAt  = 32

	rmppData   = 1
	rmppAck    = 2
	rmppActive = 1 << 0
	rmppFirst  = 1 << 1
	rmppLast   = 1 << 2
)

// ownRMPP registers an agent that does its own RMPP, and returns it.
func (p *program) ownRMPP(methods uint64) uint32 {
	return p.register(agentRequest{Queue: 1, Class: vendorClass, Version: 1, OUI: vendorOUI, RMPP: 1, Flags: userRMPPFlag, Methods: [2]uint64{methods}}).Value
}

const vendorHeaders = 40

func TestAProgramWithItsOwnRMPPGetsEverySegmentAsItsWindowOpens(t *testing.T) {
	s := newSite(t)
	asker, server := s.open("h1"), s.open("h2")
	server.ownRMPP(1 << mad.MethodGet)
	request := s.vendorGet(1, "h2", vendorHeaders+3*216+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(request.mad[vendorHeaders:])
	asker.send(request)
	var data []byte
	for i, want := range []struct {
		flags  uint8
		length uint32
		window uint32
	}{{rmppActive | rmppFirst, 3*216 + 5 + 4*4, 3}, {rmppActive, 0, 0}, {rmppActive, 0, 9}, {rmppActive | rmppLast, 5 + 4, 9}} {
		segment := server.receive()
		m := segment.mad
		if len(m) != mad.Size || m[rmppFlagsAt] != want.flags || network.Uint32(m[rmppSegmentAt:]) != uint32(i+1) || network.Uint32(m[rmppLengthAt:]) != want.length {
			t.Fatalf("segment %d has %d bytes and the header % x", i+1, len(m), m[commonHeaderSize:minMADBytes])
		}
		data = append(data, m[vendorHeaders:]...)
		if want.window > 0 {
			server.works() // nothing comes beyond the window
			m[rmppTypeAt], m[rmppFlagsAt] = rmppAck, rmppActive
			network.PutUint32(m[rmppLengthAt:], want.window)
			server.respond(segment)
		}
	}
	if !bytes.HasPrefix(data, request.mad[vendorHeaders:]) {
		t.Error("the segments do not add up to the message")
	}
	server.works()
	asker.works() // an ACK is no response
}

func TestAProgramsOwnSegmentsArriveAsOneMessage(t *testing.T) {
	s := newSite(t)
	asker, server := s.open("h1"), s.serveOn("h2")
	segment := s.vendorGet(1, "h2", mad.Size)
	segment.agent, segment.mad[rmppTypeAt] = asker.ownRMPP(0), rmppData
	for i, flags := range []uint8{rmppFirst, rmppLast} {
		segment.mad[rmppFlagsAt], segment.mad[vendorHeaders] = rmppActive|flags, uint8(10+i)
		network.PutUint32(segment.mad[rmppSegmentAt:], uint32(i+1))
		network.PutUint32(segment.mad[rmppLengthAt:], uint32(i*(4+1)))
		asker.send(segment)
		if ack := asker.receive().mad; ack[rmppTypeAt] != rmppAck || ack.Method() != mad.MethodGetResp || network.Uint32(ack[rmppSegmentAt:]) != uint32(i+1) {
			t.Fatalf("the answer to segment %d begins % x", i+1, ack[:minMADBytes])
		}
	}
	if whole := server.receive().mad; len(whole) != mad.Size+1 || whole[vendorHeaders] != 10 || whole[mad.Size] != 11 {
		t.Errorf("received % x", whole)
	}
}

func TestAGRHTravelsBothWays(t *testing.T) {
	s := newSite(t)
	gid := func(name string) (own mad.GID) {
		s.on(name, func(host *lab.Host) { own = mad.NewGID(0xfe80<<48, host.Chip().PortGUID(host.Chip().Node().Port(1))) })
		return own
	}
	asker, server := s.open("h1"), s.serveOn("h2")
	request := s.vendorGet(1, "h2", mad.Size)
	request.global, request.gid, request.flowLabel, request.trafficClass = true, gid("h2"), 0x12345, 6
	asker.send(request)
	arrived := server.receive()
	if !arrived.global || arrived.gid != gid("h1") || arrived.flowLabel != 0x12345 || arrived.trafficClass != 6 {
		t.Fatalf("arrived as %+v", arrived)
	}
	server.respond(arrived)
	// The second is answered by the host, for want of a program.
	other := s.vendorGet(2, "h3", mad.Size)
	other.global, other.gid = true, gid("h3")
	for _, from := range []string{"h2", "h3"} {
		if response := asker.receive(); !response.global || response.gid != gid(from) {
			t.Errorf("the response of %s is %+v", from, response)
		}
		asker.send(other)
	}
}

// FuzzFile makes an ioctl and two writes on a fresh file.
func FuzzFile(f *testing.F) {
	s := newSite(f)
	own := agentRequest{Queue: 1, Class: vendorClass, Version: 1, OUI: vendorOUI, Flags: userRMPPFlag, Methods: [2]uint64{2}}
	segment := s.vendorGet(1, "h1", 200)
	segment.agent, segment.mad[rmppTypeAt], segment.mad[31], segment.mad[rmppFlagsAt] = listeningAgent, rmppData, 1, 7
	written := func(m message) []byte { return sendFrame(m)[wire.FrameSize:] }
	f.Add(uint32(wire.RegisterAgent2), wire.Encode(&own), written(s.vendorGet(1, "h1", 700)), written(segment))
	f.Add(uint32(wire.RegisterAgent), []byte{20: 1, 3, 2, 26: 1}, written(nodeInfo(1, 1)), written(nodeInfo(1, 9)))
	f.Add(uint32(wire.UnregisterAgent), []byte{1}, written(segment), []byte{})
	f.Add(uint32(wire.EnablePKey), []byte{}, []byte{32: 1, 200}, []byte{})
	f.Fuzz(func(t *testing.T, request uint32, argument, first, second []byte) {
		s := &site{t, s.lab, s.loop, s.dir, s.server}
		s.on("h1", func(host *lab.Host) {
			out := &collector{}
			c, _ := attach(s.server.model, host, 1, out)
			defer c.close()
			open := &file{client: c}
			ioctl := func(request wire.Request, argument []byte) wire.Outcome {
				var padded [wire.ArgumentSize]byte
				copy(padded[:], argument)
				outcome, _ := open.ioctl(request, padded)
				return outcome
			}
			ioctl(wire.RegisterAgent2, wire.Encode(&agentRequest{Class: mad.ClassSubnet}))
			ioctl(wire.RegisterAgent2, wire.Encode(&agentRequest{Queue: 1, Class: vendorClass, OUI: vendorOUI, RMPP: 1}))
			outcome := ioctl(wire.Request(request), argument)
			if outcome.Errno != 0 && outcome.Agents != 0b11 || outcome.Stores != 0 && int(outcome.Offset)+4 > wire.Request(request).Size() {
				t.Errorf("ioctl %#x ended as %+v", request, outcome)
			}
			for _, content := range [][]byte{first, second} {
				content = append(content, make([]byte, max(0, headerSize+minMADBytes-len(content)))...)
				open.serveFrames(wire.Frame(wire.Send, content), &message{})
			}
			if open.served != 2 || out.agents&^outcome.Agents != 0 {
				t.Errorf("%d frames served, and messages for the agents %b of %b", open.served, out.agents, outcome.Agents)
			}
		})
	})
}

type collector struct{ agents uint32 }

func (c *collector) put(m *message) bool {
	c.agents |= 1 << m.agent
	return true
}

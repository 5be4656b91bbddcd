package umad

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sma"
)

func TestRetriesThenTimesOutWhileTheClockStands(t *testing.T) {
	s := newSite(t)
	asker, server := s.open("h1"), s.serveOn("h2")
	request := s.vendorGet(7, "h2", mad.Size)
	request.timeoutMS, request.retries = 5, 2
	asker.send(request)
	if m := asker.receive(); m.status != errTimedOut || m.agent != vendorAgent || !bytes.Equal(m.mad, request.mad[:commonHeaderSize]) {
		t.Fatalf("received %+v", m)
	}
	for range 3 {
		server.respond(server.receive())
	}
	server.works() // there was no fourth attempt
	asker.works()  // the late responses were dropped
}

func TestLongAndShortMessagesTravelWholeBothWays(t *testing.T) {
	s := newSite(t)
	asker, server := s.open("h1"), s.serveOn("h2")
	for _, length := range []int{48, 257, 3 << 20} {
		request := s.vendorGet(1, "h2", length)
		_, _ = rand.NewChaCha8([32]byte{}).Read(request.mad[40:])
		asker.send(request)
		arrived := server.receive()
		if arrived.agent != listeningAgent || arrived.lid != s.portInfo("h1").LID() || arrived.qp != mad.GSIQueue {
			t.Errorf("arrived for agent %d from LID %d, QP %d", arrived.agent, arrived.lid, arrived.qp)
		}
		server.respond(arrived)
		response := asker.receive().mad
		if !bytes.Equal(response[minMADBytes:], request.mad[minMADBytes:]) {
			t.Errorf("%d bytes came back as %d others", length, len(response))
		}
		if last := response[rmppFlagsAt]&rmppLast != 0; last != (length <= mad.Size) || network.Uint32(response[rmppSegmentAt:]) != 1 {
			t.Errorf("%d bytes have the RMPP header % x", length, response[commonHeaderSize:minMADBytes])
		}
	}
}

func TestOneHugeResponseDoesNotGetAProgramDropped(t *testing.T) {
	s := newSite(t)
	asker, server := s.open("h1"), s.serveOn("h2")
	lengths := []int{2 * maxBacklog, 300, mad.Size}
	for tid, length := range lengths {
		asker.send(s.vendorGet(uint64(tid), "h2", 48))
		response := server.receive()
		response.mad = append(response.mad, make([]byte, length-48)...)
		server.respond(response)
	}
	server.works()
	for _, want := range []int{2 * maxBacklog, commonHeaderSize, mad.Size} {
		if m := asker.receive(); len(m.mad) != want || (m.status == errTimedOut) != (want == commonHeaderSize) {
			t.Errorf("%d bytes with status %d, want %d", len(m.mad), m.status, want)
		}
	}
}

func TestSlowAgentsCostWallTime(t *testing.T) {
	s := newSite(t)
	var cure func()
	slow := func(delay time.Duration) {
		s.on("h1", func(host *lab.Host) { cure = host.Chip().Impair(sma.Impairment{Delay: delay}).Cure })
	}
	p := s.open("h1")
	slow(time.Hour)
	impatient := nodeInfo(1)
	impatient.timeoutMS = 5
	p.send(impatient)
	if p.receive().status != errTimedOut {
		t.Error("an agent that takes an hour answered")
	}
	s.on("h1", func(*lab.Host) { cure() })
	slow(30 * time.Millisecond)
	start := time.Now()
	p.works()
	if time.Since(start) < 30*time.Millisecond {
		t.Error("the answer came before the delay was over")
	}
}

// askFromInside sends a request from the model in a second, and returns when its answer came.
func askFromInside(s *site, to string) (asked sim.Time, answered *sim.Time) {
	request := s.vendorGet(1, to, mad.Size)
	answered = new(sim.Time)
	s.on("h1", func(host *lab.Host) {
		channel := host.Chip().Endpoint(host.Chip().Node().Port(1)).Open(func(*mad.Packet) { *answered = s.lab.Clock.Now() })
		asked = s.lab.Clock.Now().Add(time.Second)
		s.lab.Clock.After(sim.Background, time.Second, func() {
			channel.Send(&mad.Packet{DLID: request.lid, SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: request.mad})
		})
	})
	return asked, answered
}

func (s *site) advance(d time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), testPatience)
	defer cancel()
	if err := s.loop.Advance(ctx, d); err != nil {
		s.Error(err)
	}
}

func TestAdvanceWaitsForALiveProgramOnly(t *testing.T) {
	s := newSite(t)
	server := s.serveOn("h2")
	asked, answered := askFromInside(s, "h2")
	var advancing sync.WaitGroup
	start := time.Now()
	advancing.Go(func() { s.advance(time.Minute) })
	server.respond(server.receive())
	server.works()
	// On a machine that stalls for longer than the lab's answerTimeout, the answer is rightly late.
	prompt := time.Since(start) < answerTimeout
	advancing.Wait()
	if prompt && *answered != asked {
		t.Errorf("asked at %v, answered at %v", asked, *answered)
	}

	var mute bool
	askFromInside(s, "h2")
	s.advance(time.Minute)
	s.on("h1", func(*lab.Host) { mute = s.server.sessions[server.session].mute })
	if !mute {
		t.Error("a program that did not answer is still waited for")
	}
}

func TestIsSMAndListeningEndWithTheProgram(t *testing.T) {
	s := newSite(t)
	isSM := func() bool { return s.portInfo("h2").Capabilities()&mad.CapIsSM != 0 }
	issm, code, _ := s.greet(wire.BeSM, "h2", wire.Greeting{Port: 1})
	if code != 0 || !isSM() {
		t.Fatalf("errno %d, IsSM %v", code, isSM())
	}
	if _, code, reason := s.greet(wire.BeSM, "h2", wire.Greeting{Port: 1}); code != errAgain || !strings.Contains(string(reason), "already runs on h2/1") {
		t.Errorf("a second SM: errno %d, %s", code, reason)
	}
	issm.Close()
	s.eventually("IsSM has gone", func() bool { return !isSM() })

	first, second := s.serveOn("h2"), s.open("h2")
	if code := second.listen(); code != errInvalid {
		t.Errorf("a second listener: errno %d", code)
	}
	first.Close()
	s.eventually("the class is free", func() bool { return second.listen() == 0 })
}

func TestProgramsOutliveTheirAdapter(t *testing.T) {
	s := newSite(t)
	asker, server := s.open("h1"), s.serveOn("h2")
	s.greet(wire.BeSM, "h2", wire.Greeting{Port: 1})
	s.on("h2", func(host *lab.Host) { host.SetPower(false) })
	silent := nodeInfo(1)
	silent.timeoutMS = 5
	server.send(silent)
	if server.receive().status != errTimedOut {
		t.Error("an adapter without power answered")
	}
	if _, _, reason := s.greet(wire.Name, "H2", wire.Greeting{}); !strings.Contains(string(reason), "isrsim power on h2") {
		t.Errorf("exec on a host that is off: %s", reason)
	}
	var old, fitted mad.GUID
	s.on("h2", func(host *lab.Host) {
		host.SetPower(true)
		old = host.Chip().Identity.NodeGUID
		if _, err := s.lab.Replace("h2"); err != nil {
			t.Error(err)
		}
		fitted = host.Chip().Identity.NodeGUID
	})
	s.advance(5 * time.Minute)
	server.send(nodeInfo(2))
	if old == fitted || mad.NodeInfo(mad.SMP(server.receive().mad).Data()).NodeGUID() != fitted {
		t.Errorf("the program does not see the new adapter %v", fitted)
	}
	asker.send(s.vendorGet(3, "h2", mad.Size))
	if server.receive().agent != listeningAgent || s.portInfo("h2").Capabilities()&mad.CapIsSM == 0 {
		t.Error("the registrations did not move")
	}
}

func TestGreetingsThatAreRefused(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		op     wire.Operation
		host   string
		hello  wire.Greeting
		reason string
	}{
		{wire.Describe, "h11", wire.Greeting{}, "h1"},
		{wire.OpenPort, "h1", wire.Greeting{Port: 3}, "h1 has no port 3"},
		{wire.BeSM, "h1", wire.Greeting{}, "h1 has no port 0"},
		{wire.Ioctl, "h1", wire.Greeting{Session: 99}, "not open"},
		{wire.Describe, "h1", wire.Greeting{Version: 1}, "another release"},
		{wire.Send, "h1", wire.Greeting{}, "not a frame"},
	} {
		if _, code, reason := s.greet(c.op, c.host, c.hello); code == 0 || !strings.Contains(string(reason), c.reason) {
			t.Errorf("want %q, got errno %d, %q", c.reason, code, reason)
		}
	}
}

func TestBadProgramsHarmOnlyThemselves(t *testing.T) {
	s := newSite(t)
	random := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(random)
	huge := native.AppendUint32(native.AppendUint32(nil, uint32(wire.Send)), 1<<31)
	for _, input := range [][]byte{random, huge, wire.Frame(wire.Send, make([]byte, headerSize+3)), wire.Frame(wire.Ioctl, nil)} {
		for _, connection := range []net.Conn{s.dial(), s.open("h3")} {
			_, _ = connection.Write(input)
			if _, err := io.Copy(io.Discard, connection); err != nil && strings.Contains(err.Error(), "timeout") {
				t.Errorf("% x did not end the connection", input[:8])
			}
		}
	}
	// These stall: before the greeting, within it, and within a frame. One dies before it is answered.
	s.dial()
	_, _ = s.dial().Write([]byte{1, 0})
	halfway := s.open("h3")
	_, _ = halfway.Write(sendFrame(nodeInfo(1))[:100])
	dying := s.dial()
	_, _ = dying.Write(wire.Frame(wire.OpenPort, wire.Encode(&wire.Greeting{Version: wire.Version, Port: 1})))
	dying.Close()

	// This one asks and never reads, until it is dropped.
	deaf, burst := s.open("h3"), bytes.Repeat(sendFrame(nodeInfo(1)), 1000)
	dropped := make(chan bool, 1)
	go func() {
		var err error
		for i := 0; i < 200 && err == nil; i++ {
			_, err = deaf.Write(burst)
		}
		dropped <- err != nil
	}()

	const programs, questions = 200, 20
	var running sync.WaitGroup
	for range programs {
		p := s.open("h1")
		running.Go(func() {
			defer p.Close()
			for tid := range uint64(questions) {
				p.send(nodeInfo(tid, 1))
				if m, err := p.next(); err != nil || m.status != 0 || uint32(m.mad.TID()) != uint32(tid) {
					t.Errorf("question %d: %+v, %v", tid, m, err)
					return
				}
			}
		})
	}
	running.Wait()
	if !<-dropped {
		t.Error("a program that never reads was kept")
	}
	halfway.Close()
	s.eventually("every session has ended", func() bool { return s.sessions() == 0 })
}

func TestUnansweredRequestsAreBounded(t *testing.T) {
	s := newSite(t)
	p := s.open("h1")
	const room = maxPendingBytes / mad.Size
	var frames []byte
	for tid := range uint64(room + 1) {
		frames = append(frames, sendFrame(nodeInfo(tid, 2))...)
	}
	_, _ = p.Write(frames)
	if m := p.receive(); m.status != errTimedOut || m.mad.TID() != room {
		t.Errorf("received status %d for request %d", m.status, m.mad.TID())
	}
	p.works()
}

func FuzzStream(f *testing.F) {
	s := newSite(f)
	query := message{agent: vendorAgent, timeoutMS: 1, lid: s.portInfo("h1").SMLID(), qp: mad.GSIQueue}
	query.mad = mad.MAD(mad.NewSA(mad.MethodGetTable, mad.AttrNodeRecord, 0))
	f.Add(sendFrame(query))
	f.Add(sendFrame(nodeInfo(1, 1)))
	f.Add(sendFrame(s.vendorGet(1, "h2", 48)))
	f.Add(sendFrame(s.vendorGet(1, "h2", 300)))
	f.Add(wire.Frame(wire.OpenPipedPort, wire.Encode(&wire.Greeting{Version: wire.Version, Port: 1})))
	f.Add(wire.Frame(wire.CheckSend, wire.Encode(&wire.Greeting{Version: wire.Version})))
	f.Fuzz(func(t *testing.T, input []byte) {
		s := &site{t, s.lab, s.loop, s.dir, s.server}
		for _, connection := range []net.Conn{s.dial(), s.open("h1").Conn} {
			_, _ = connection.Write(input)
			if socket, isUnix := connection.(*net.UnixConn); isUnix {
				_ = socket.CloseWrite()
			}
			_, _ = io.Copy(io.Discard, connection)
		}
		if _, code, reason := s.greet(wire.Describe, "h4", wire.Greeting{}); code != 0 {
			t.Errorf("the server no longer works: %s", reason)
		}
	})
}

// BenchmarkRoundTrip is the lab's share of a tool's time, with a Go program as the tool.
func BenchmarkRoundTrip(b *testing.B) {
	p := newSite(b).open("h1")
	_ = p.SetDeadline(time.Time{})
	request, response := sendFrame(nodeInfo(1, 1)), make([]byte, headerSize+mad.Size)
	b.ReportAllocs()
	for b.Loop() {
		_, _ = p.Write(request)
		if _, err := io.ReadFull(p, response); err != nil {
			b.Fatal(err)
		}
	}
}

package umad

import (
	"encoding/binary"
	"io"
	"net"
	"testing"
	"time"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

const (
	testPatience = time.Minute
	// forEver is a time-out that no test waits for.
	forEver = int32(10 * time.Minute / time.Millisecond)

	vendorClass mad.Class = 0x33
)

const vendorOUI = 7

// site is a served lab of one switch and four hosts, on a manual clock. The embedded SM runs on the switch.
type site struct {
	testing.TB
	lab    *lab.Lab
	loop   *loop.Loop
	dir    labdir.Dir
	server *Server
}

func newSite(t testing.TB) *site {
	spec, err := labspec.OfPreset(hwprofiles.Builtin(), "isr9096")
	if err != nil {
		t.Fatal(err)
	}
	spec.Hosts, spec.Cables = spec.Hosts[:4], spec.Cables[:4]
	s := &site{TB: t, lab: labtest.New(t, spec, lab.Options{}).Lab, dir: labdir.Dir(testenv.ShortDir(t))}
	s.loop = loop.Start(s.lab.Clock, loop.Manual)
	t.Cleanup(s.loop.Stop)
	s.server, err = Serve(s.lab, s.loop, s.dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.server.Close)
	return s
}

func (s *site) on(name string, f func(*lab.Host)) {
	s.Helper()
	if err := s.server.onHost(name, func(host *lab.Host) error { f(host); return nil }); err != nil {
		s.Fatal(err)
	}
}

func (s *site) portInfo(name string) mad.PortInfo {
	info := make(mad.PortInfo, mad.PortInfoSize)
	s.on(name, func(host *lab.Host) { host.Chip().ReadPortInfo(host.Chip().Node().Port(1), info) })
	return info
}

func (s *site) sessions() (count int) {
	s.on("", func(*lab.Host) { count = len(s.server.sessions) })
	return count
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(testPatience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *site) dial() net.Conn {
	s.Helper()
	connection, err := labsocket.Dial(s.dir, wire.SocketName)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { connection.Close() })
	_ = connection.SetDeadline(time.Now().Add(testPatience))
	return connection
}

func (s *site) greet(op wire.Operation, host string, hello wire.Greeting) (net.Conn, errno, []byte) {
	s.Helper()
	connection := s.dial()
	hello.Version += wire.Version
	_, _ = connection.Write(wire.Frame(op, append(wire.Encode(&hello), host...)))
	code, answer, err := wire.ReadFrame(connection, 1<<16)
	if err != nil {
		s.Fatal(err)
	}
	return connection, errno(code), answer
}

// program does what the library does for one open port.
type program struct {
	net.Conn
	site    *site
	session uint64
	sent    uint64
}

// Every program has these agents.
const (
	subnetAgent = iota
	vendorAgent
	listeningAgent
)

func (s *site) open(host string) *program {
	s.Helper()
	connection, code, answer := s.greet(wire.OpenPort, host, wire.Greeting{Port: 1, Request: wire.EnablePKey})
	if code != 0 {
		s.Fatalf("open: %s", answer)
	}
	p := &program{Conn: connection, site: s, session: native.Uint64(answer)}
	p.register(agentRequest{Class: mad.ClassSubnet})
	p.register(agentRequest{Queue: 1, Class: vendorClass, Version: 1, OUI: vendorOUI, RMPP: 1})
	return p
}

// agentRequest is struct ib_user_mad_reg_req2.
type agentRequest struct {
	ID, Queue uint32
	Class     mad.Class
	Version   uint8
	_         uint16
	Flags     uint32
	Methods   [2]uint64
	OUI       uint32
	RMPP      uint8
	_         [3]byte
}

func (p *program) ioctl(request wire.Request, argument []byte) (outcome wire.Outcome) {
	p.site.Helper()
	hello := wire.Greeting{Session: p.session, Sent: p.sent, Request: request}
	copy(hello.Argument[:], argument)
	connection, code, answer := p.site.greet(wire.Ioctl, "", hello)
	connection.Close()
	if _, err := binary.Decode(answer, native, &outcome); code != 0 || err != nil {
		p.site.Fatalf("ioctl: %s", answer)
	}
	return outcome
}

func (p *program) register(wanted agentRequest) wire.Outcome {
	return p.ioctl(wire.RegisterAgent2, wire.Encode(&wanted))
}

func (p *program) listen() errno {
	return errno(p.register(agentRequest{Queue: 1, Class: vendorClass, Version: 1, OUI: vendorOUI, RMPP: 1, Methods: [2]uint64{1 << mad.MethodGet}}).Errno)
}

func (s *site) serveOn(host string) *program {
	s.Helper()
	p := s.open(host)
	if code := p.listen(); code != 0 {
		s.Fatalf("listen: errno %d", code)
	}
	return p
}

func sendFrame(m message) []byte {
	return wire.Frame(wire.Send, m.appendTo(nil)[:headerSize+len(m.mad)])
}

func (p *program) send(m message) {
	_, _ = p.Write(sendFrame(m))
	p.sent++
}

func (p *program) next() (message, error) {
	body := make([]byte, headerSize+mad.Size)
	if _, err := io.ReadFull(p, body); err != nil {
		return message{}, err
	}
	length := int(native.Uint32(body[16:]))
	body = append(body, make([]byte, max(0, length-len(body)))...)
	_, err := io.ReadFull(p, body[headerSize+mad.Size:])
	m := decodeMessage(body[:length])
	m.status = errno(native.Uint32(body[4:]))
	return m, err
}

func (p *program) receive() message {
	p.site.Helper()
	m, err := p.next()
	if err != nil {
		p.site.Fatal(err)
	}
	return m
}

func (p *program) respond(request message) {
	request.mad.SetMethod(mad.MethodGetResp)
	p.send(request)
}

// nodeInfo asks along a directed route.
func nodeInfo(tid uint64, route ...uint8) message {
	m := message{agent: subnetAgent, timeoutMS: forEver, lid: mad.PermissiveLID, mad: make(mad.MAD, mad.Size)}
	m.mad.Init(mad.ClassSubnetDirected, mad.MethodGet, mad.AttrNodeInfo, 0)
	m.mad.SetTID(tid)
	mad.SMP(m.mad).SetRoute(route)
	return m
}

func (s *site) vendorGet(tid uint64, to string, length int) message {
	m := message{agent: vendorAgent, timeoutMS: forEver, lid: s.portInfo(to).LID(), qp: mad.GSIQueue, mad: make(mad.MAD, length)}
	m.mad.Init(vendorClass, mad.MethodGet, 0x10, 0)
	m.mad.SetTID(tid)
	m.mad[39] = vendorOUI
	if length != mad.Size {
		m.mad[rmppFlagsAt] = rmppActive
	}
	return m
}

// works fails the test unless the next thing that the program receives is the answer to a new question.
func (p *program) works() {
	p.site.Helper()
	const tid = 0xfeed
	p.send(nodeInfo(tid))
	if m := p.receive(); m.status != 0 || uint32(m.mad.TID()) != tid || m.mad.Method() != mad.MethodGetResp {
		p.site.Fatalf("received status %d, % x", m.status, m.mad[:commonHeaderSize])
	}
}

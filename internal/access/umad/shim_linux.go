package umad

import (
	"errors"
	"net"
	"syscall"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// A datagram is LIDs, QPs, status and length, then one MAD.
	datagramHeaderSize = 32
	datagramSize       = datagramHeaderSize + mad.Size
	// shimGoodBytes is how much of a MAD the shim hands on intact.
	shimGoodBytes = 224
	shimQueue     = 1024

	// The shim passes on neither time-out nor retries. Together these stay under libibmad's second.
	shimTimeoutMS = 400
	shimRetries   = 1

	// smAgent is above the agents that the shim numbers in 16 bits, each of which has one for either QP.
	smAgent = 1 << 17
)

// withheld is the kind of event that tells of a response or a host kept from a shim.
const withheld event.Kind = "withheld"

// smClasses are those that OpenSM has registered by the time that it opens the issm device.
var smClasses = []registration{
	{Class: mad.ClassSubnetDirected},
	{Class: mad.ClassSubnet},
	{Class: mad.ClassSA, RMPP: 1},
}

// shim is one program under ibsim-run.
type shim struct {
	client *client
	socket *net.UnixConn
	peer   *syscall.SockaddrUnix
	unsent chan []byte
	// unregistered is a program that calls itself an SM before it has registered
	// anything. A request of a class that it has not registered would crash it.
	unregistered bool
	warned       bool
}

// reach ties the socket to the program's, and fails once the program is dead.
func (s *shim) reach() error {
	return onSocket(s.socket, func(fd int) error { return syscall.Connect(fd, s.peer) })
}

func (s *shim) setIsSM(isSM bool) error {
	if err := s.client.setIsSM(isSM); err != nil {
		return err
	}
	listens := isSM && !s.unregistered
	s.unregistered = false
	for index, wanted := range smClasses {
		wanted.Agent, wanted.Methods = smAgent+uint32(index), [2]uint64{^uint64(0)}
		s.client.unregister(wanted.Agent)
		if listens {
			if err := s.client.register(wanted); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *shim) read() {
	buffer := make([]byte, datagramSize+1)
	send := func() { s.send(buffer[:datagramSize]) }
	for {
		size, _, ours, err := readDatagram(s.socket, buffer)
		if errors.Is(err, net.ErrClosed) || ours && size == datagramSize && s.client.model.Visit(send) != nil {
			return
		}
	}
}

func (s *shim) write() {
	for datagram := range s.unsent {
		_, _ = s.socket.Write(datagram) // a dead program is reaped
	}
}

func (s *shim) send(datagram []byte) {
	length := network.Uint64(datagram[24:])
	if length < minMADBytes || length > mad.Size || s.client.closed {
		return
	}
	m := message{
		lid: mad.LID(network.Uint16(datagram)), qp: mad.QP(network.Uint32(datagram[8:])),
		mad: datagram[datagramHeaderSize:][:length],
	}
	wanted := registration{Class: m.mad.Class(), RMPP: 1}
	switch method := m.mad.Method(); {
	case !method.Response():
		wanted.Agent = uint32(uint16(m.mad.TID()>>32)) << 1
		if method != mad.MethodSend && method != mad.MethodTrap {
			m.timeoutMS, m.retries = shimTimeoutMS, shimRetries
		}
	case length == mad.Size && rmppHeaderSize(m.mad) == mad.SAHeaderSize:
		// The shim cuts what it sends to this length, and says nothing.
		m.mad = s.withhold(m.mad)
	}
	if !wanted.Class.Subnet() {
		wanted.Agent |= 1
	}
	m.agent = wanted.Agent
	if s.client.agent(m.agent) != nil || s.client.register(wanted) == nil {
		s.client.send(&m)
	}
}

func (s *shim) put(m *message) bool {
	datagram := make([]byte, datagramSize)
	body := mad.MAD(datagram[datagramHeaderSize:])
	length := copy(body, m.mad)
	if m.status == 0 && body.Class() == mad.ClassSA && body.Method().Response() {
		needed := len(m.mad)
		if rmppHeaderSize(body) == 0 {
			needed = mad.SAHeaderSize + mad.SA(body).RecordSize()
		}
		if needed > shimGoodBytes {
			length = len(s.withhold(body))
		}
	}
	if m.agent < smAgent {
		body.SetTID(uint64(m.agent>>1)<<32 | body.TID()&0xffffffff)
	}
	network.PutUint16(datagram[4:], uint16(m.lid))
	network.PutUint32(datagram[12:], uint32(m.qp))
	network.PutUint32(datagram[16:], uint32(m.status))
	network.PutUint64(datagram[24:], uint64(length))
	select {
	case s.unsent <- datagram:
		return true
	default:
		return false
	}
}

// withhold turns an SA response that the shim would cut into an error, so that nobody takes a part for the whole.
func (s *shim) withhold(response mad.MAD) mad.MAD {
	if !s.warned {
		s.warned = true
		// Later, since this may be in the middle of another input.
		s.client.later(0, func() {
			s.client.model.lab.Programs.Warn(withheld, s.client.host.Name, "an SA response is too long for ibsim's shim and was refused; run the program with isrsim exec")
		})
	}
	clear(response[commonHeaderSize:])
	response.SetStatus(mad.SANoResources)
	return response
}

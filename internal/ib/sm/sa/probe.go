package sa

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

const probeAttempts = 4

// probe is the SA's own question to an agent, for a table that sweeps do not
// read or write. An agent's response, however late, is back before Send returns.
type probe struct {
	sent     uint32
	wire     [mad.Size]byte
	packet   mad.Packet
	answered bool
}

func (p *probe) receive(packet *mad.Packet) {
	if uint32(packet.MAD.TID()) == p.sent {
		copy(p.wire[:], packet.MAD)
		p.answered, p.packet.Delay = true, packet.Delay
	}
}

// ask reads an attribute of a port's node, or writes it if there is data. The
// result is nil on failure, and holds until the next question.
func (s *Server) ask(port *subnet.Port, attribute mad.Attribute, modifier uint32, data []byte) ([]byte, time.Duration) {
	p, method := &s.probe, mad.MethodGet
	if data != nil {
		method = mad.MethodSet
	}
	m, smp := mad.MAD(p.wire[:]), mad.SMP(p.wire[:])
	for range probeAttempts {
		p.sent++
		p.packet, p.answered = mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: m}, false
		m.Init(mad.ClassSubnetDirected, method, attribute, modifier)
		m.SetTID(uint64(p.sent))
		smp.SetMKey(s.settings.MKey)
		smp.SetRoute(port.EndPort().Route)
		copy(smp.Data(), data)
		s.channel.Send(&p.packet)
		if p.answered {
			break
		}
	}
	if !p.answered || m.Status() != mad.StatusOK {
		return nil, 0
	}
	return smp.Data(), p.packet.Delay
}

// portBlock is a block of a port's table that a query calls for.
type portBlock struct {
	index    [mad.TableIndexSize]byte
	port     *subnet.Port
	modifier uint32
	// known is nil if the port has to be asked.
	known []byte
}

// offerBlocks offers each block that is known, or that its port hands over.
func (s *Server) offerBlocks(found portSearch, attribute mad.Attribute, blocks []portBlock) mad.Status {
	record := mad.TableRecord(found.record)
	for _, block := range blocks {
		data := block.known
		if data == nil {
			var delay time.Duration
			data, delay = s.ask(block.port, attribute, block.modifier, nil)
			if data == nil {
				continue
			}
			found.delay = max(found.delay, delay)
		}
		clear(record)
		copy(record, block.index[:])
		copy(record.Block(), data)
		if !found.at(block.port).offer() {
			break
		}
	}
	return mad.StatusOK
}

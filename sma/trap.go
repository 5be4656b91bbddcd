package sma

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// trapRepeatInterval is the pause between sendings of a trap that nobody has repressed (assumed).
const trapRepeatInterval = 2 * time.Second

// trapQueue holds a node's unrepressed traps: the latest of each number about each port.
type trapQueue struct {
	pending []*pendingTrap
	lastTID uint32
}

type pendingTrap struct {
	about  *fabric.Port
	number mad.TrapNumber
	tid    uint64
	notice [mad.SMPDataSize]byte
	timer  *sim.Timer
}

// Alert reports a threshold that a port has reached: trap 129, 130 or 131.
func (w *wire) Alert(port *fabric.Port, number mad.TrapNumber) {
	(*Agent)(w).raise(port, number, func(n mad.Notice) { n.SetPort(port.Number()) })
}

// raise queues a trap about a port for the SM of its end port, if it has been told of one.
// describe fills in the details beyond the port's LID, and may be nil.
func (a *Agent) raise(about *fabric.Port, number mad.TrapNumber, describe func(mad.Notice)) {
	from := about.EndPort()
	if a.registers(from).smLID == 0 {
		return
	}
	queue := &a.traps
	index := slices.IndexFunc(queue.pending, func(t *pendingTrap) bool { return t.about == about && t.number == number })
	if index < 0 {
		index, queue.pending = len(queue.pending), append(queue.pending, a.newTrap(about, number))
	}
	trap := queue.pending[index]
	queue.lastTID++
	trap.tid = uint64(queue.lastTID)

	notice := mad.Notice(trap.notice[:])
	clear(notice)
	notice.SetGeneric(true)
	notice.SetType(noticeType(number))
	notice.SetProducer(uint32(a.node.Spec().Type))
	notice.SetTrap(number)
	if describe != nil {
		describe(notice)
	}
	// Not at once: the change that caused the trap may be only half made.
	trap.timer.Start(sim.Work, 0)
}

func (a *Agent) newTrap(about *fabric.Port, number mad.TrapNumber) *pendingTrap {
	trap := &pendingTrap{about: about, number: number}
	trap.timer = a.node.Clock().NewTimer(func() { a.sendTrap(trap) })
	return trap
}

func noticeType(number mad.TrapNumber) mad.NoticeType {
	switch number {
	case mad.TrapCapabilityChange:
		return mad.NoticeInfo
	case mad.TrapBadMKey:
		return mad.NoticeSecurity
	default:
		return mad.NoticeUrgent
	}
}

func (a *Agent) sendTrap(trap *pendingTrap) {
	trap.timer.Start(sim.Background, trapRepeatInterval)
	from := trap.about.EndPort()
	registers := a.registers(from)
	packet := mad.Packet{DLID: registers.smLID, SL: registers.smSL, MAD: make(mad.MAD, mad.Size)}
	packet.MAD.Init(mad.ClassSubnet, mad.MethodTrap, mad.AttrNotice, 0)
	packet.MAD.SetTID(trap.tid)
	mad.SMP(packet.MAD).SetMKey(registers.mkey.key)
	notice := mad.Notice(mad.SMP(packet.MAD).Data())
	copy(notice, trap.notice[:])
	// The port may have been given another LID since the trap was raised.
	notice.SetIssuerLID(from.LID())
	switch trap.number {
	case mad.TrapLinkStateChange:
		notice.SetSwitchLID(from.LID())
	case mad.TrapBadMKey: // its LID is the offender's
	default:
		notice.SetLID(from.LID())
	}
	if a.survivesImpairments(&packet) {
		from.Send(&packet)
	}
}

// repress ends the repeating of a trap, and reports whether it was the agent's
// own. Those that programs on the node send have their channel in the ID.
func (a *Agent) repress(at *fabric.Port, m mad.MAD) (own bool) {
	if key := a.registers(at).mkey.key; key == 0 || key == mad.SMP(m).MKey() {
		a.traps.drop(func(t *pendingTrap) bool { return t.tid == m.TID() })
	}
	return m.TID()>>32 == 0
}

func (q *trapQueue) clear() { q.drop(func(*pendingTrap) bool { return true }) }

func (q *trapQueue) drop(matches func(*pendingTrap) bool) {
	q.pending = slices.DeleteFunc(q.pending, func(t *pendingTrap) bool {
		if matches(t) {
			t.timer.Stop()
		}
		return matches(t)
	})
}

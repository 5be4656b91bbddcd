// Package hoststack is what an emulated host's InfiniBand driver does unasked:
// it joins the IPoIB broadcast group on each port that is Active.
package hoststack

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// All of these are assumed.
const (
	// startDelay passes between a port's event and the join that it causes.
	startDelay = 50 * time.Millisecond
	// The pause after a failed join doubles from the first to the longest.
	firstPause = time.Second
	maxPause   = 256 * time.Second
	// The lab counts as busy while a join has been unanswered for fewer tries than this.
	busyTries = 4
)

// Port is what a driver can learn of its own port without a MAD.
type Port interface {
	mad.Endpoint
	GUID() mad.GUID
	ReadInfo(mad.PortInfo)
	// FirstPKey is the entry of the partition table that the interface uses.
	FirstPKey() mad.PKey
	// Log puts a line in the host's kernel log.
	Log(severity event.Severity, text string)
}

// State is where an interface stands.
//
//	Down --port Active--> Joining --answer--> Joined or Refused
//	                         ^--- new SM, address or key, or ClientReregister ---'
type State string

const (
	Down    State = "down"
	Joining State = "joining"
	Joined  State = "joined"
	// Refused interfaces go on trying.
	Refused State = "refused"
)

// Interface is the IPoIB interface of one port.
type Interface struct {
	port    Port
	channel mad.Channel
	timer   *sim.Timer
	state   State
	// refusal is the status that was last logged.
	refusal mad.Status
	group   mad.GID
	lid     mad.LID
	tries   int
	// Any request since firstTID may be answered: an SA outside the lab is not bound by its clock.
	firstTID, lastTID uint32
}

// New returns an interface that is down.
func New(clock *sim.Scheduler, port Port) *Interface {
	i := &Interface{port: port, state: Down}
	i.timer = clock.NewTimer(i.join)
	return i
}

// State returns where the interface stands.
func (i *Interface) State() State { return i.state }

// Group returns the broadcast group, and its LID if the interface has joined it.
func (i *Interface) Group() (mad.GID, mad.LID) { return i.group, i.lid }

// Restart joins anew.
func (i *Interface) Restart() {
	if i.channel == nil {
		i.channel = i.port.Open(i.receive)
	}
	i.state, i.lid, i.tries, i.firstTID = Joining, 0, 0, i.lastTID+1
	i.timer.Start(sim.Work, startDelay)
}

// Stop takes the interface down.
func (i *Interface) Stop() {
	if i.channel != nil {
		i.channel.Close()
	}
	i.channel, i.state, i.lid, i.refusal = nil, Down, 0, mad.StatusOK
	i.timer.Stop()
}

func (i *Interface) join() {
	// One allocation, because tens of thousands of hosts join at once.
	var request struct {
		packet mad.Packet
		wire   [mad.Size]byte
		info   [mad.PortInfoSize]byte
	}
	info, key := mad.PortInfo(request.info[:]), i.port.FirstPKey()
	i.port.ReadInfo(info)
	i.group = mad.BroadcastGID(key)
	i.lastTID++
	i.tries++
	i.retryLater(sim.Kind(i.state == Joining && i.tries < busyTries))

	message := mad.SA(request.wire[:])
	message.Init(mad.MethodSet, mad.AttrMCMemberRecord, mad.MemberMGID|mad.MemberPortGID|mad.MemberPKey|mad.MemberJoinState)
	mad.MAD(message).SetTID(uint64(i.lastTID))
	record := mad.MCMemberRecord(message.Data())
	record.SetMGID(i.group)
	record.SetPortGID(mad.NewGID(info.SubnetPrefix(), i.port.GUID()))
	record.SetPKey(key | mad.FullMember)
	record.SetJoinState(mad.JoinFull)
	// Whatever the interface's partition, the SA is reached in the default one, where a limited key will do.
	request.packet = mad.Packet{
		DLID: info.SMLID(), SL: info.SMSL(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, PKey: mad.DefaultPKey.Base(), MAD: mad.MAD(message),
	}
	i.channel.Send(&request.packet)
}

func (i *Interface) retryLater(kind sim.Kind) {
	const manyDoublings = 16
	i.timer.Start(kind, min(firstPause<<min(i.tries-1, manyDoublings), maxPause))
}

func (i *Interface) receive(packet *mad.Packet) {
	m := packet.MAD
	if tid := uint32(m.TID()); len(m) < mad.SAHeaderSize+mad.MCMemberRecordSize || tid < i.firstTID || tid > i.lastTID {
		return
	}
	switch status := m.Status(); {
	case status == mad.StatusOK:
		if i.refusal != mad.StatusOK {
			i.port.Log(event.Info, fmt.Sprintf("IPoIB joined broadcast group %v", i.group))
		}
		i.state, i.refusal, i.firstTID = Joined, status, i.lastTID+1
		i.lid = mad.MCMemberRecord(mad.SA(m).Data()).MLID()
		i.timer.Stop()
	case status < mad.SANoResources:
		// No SA runs on the port that was asked, so there is nothing to wait for.
		i.retryLater(sim.Background)
	default:
		if i.refusal != status {
			i.port.Log(event.Warning, fmt.Sprintf("IPoIB is down: the SA refused the join to broadcast group %v (%s)", i.group, mad.SAStatusText(status)))
		}
		i.state, i.refusal = Refused, status
		i.retryLater(sim.Background)
	}
}

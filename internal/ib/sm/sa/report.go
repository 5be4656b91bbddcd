package sa

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
)

const (
	// A report is repeated until its subscriber answers (assumed figures).
	reportAttempts = 4
	reportTimeout  = time.Second
	// Notices that come while this many reports wait are lost, as they are in a full send queue.
	maxWaitingReports = 1 << 16
)

type reports struct {
	subscriptions []subscription
	// queue waits until the change that it tells of is complete.
	queue      []*report
	unanswered map[uint32]*report
	lastTID    uint32
	sending    bool
}

type report struct {
	to       subscription
	notice   mad.Notice
	tid      uint32
	attempts int
	retry    *sim.Timer
}

// Forward passes a trap on to its subscribers.
func (s *Server) Forward(trap mad.Notice) {
	if s.topology == nil || len(s.reports.subscriptions) == 0 {
		return
	}
	if issuer := s.topology.At(trap.IssuerLID()); issuer != nil {
		notice := make(mad.Notice, mad.ReportSize)
		copy(notice, trap[:mad.SMPDataSize])
		notice.SetIssuerGID(s.gid(issuer.GUID))
		s.publish(notice, notice.IssuerGID(), issuer.LID, func(to *subnet.Port) bool { return acquainted(to, issuer) })
		s.sendReports()
	}
}

func (s *Server) announcePort(number mad.TrapNumber, port *subnet.Port) {
	s.announce(number, s.gid(port.GUID), port.LID, func(to *subnet.Port) bool { return acquainted(to, port) })
}

func (s *Server) announceGroup(number mad.TrapNumber, g *group) {
	s.announce(number, g.record.MGID(), g.record.MLID(), func(to *subnet.Port) bool { return keyOf(to, g.record.PKey()) != 0 })
}

func (s *Server) announce(number mad.TrapNumber, subject mad.GID, lid mad.LID, mayKnow func(*subnet.Port) bool) {
	if len(s.reports.subscriptions) == 0 {
		return
	}
	notice := make(mad.Notice, mad.ReportSize)
	notice.SetGeneric(true)
	notice.SetType(mad.NoticeSubnetManagement)
	notice.SetProducer(mad.ProducerClassManager)
	notice.SetTrap(number)
	notice.SetIssuerLID(s.topology.Home.LID)
	notice.SetIssuerGID(s.gid(s.topology.Home.GUID))
	notice.SetSubject(subject)
	s.publish(notice, subject, lid, mayKnow)
}

func (s *Server) publish(notice mad.Notice, subject mad.GID, lid mad.LID, mayKnow func(*subnet.Port) bool) {
	r := &s.reports
	for _, to := range r.subscriptions {
		if len(r.queue)+len(r.unanswered) >= maxWaitingReports {
			return
		}
		if port := s.addressed(to.port); port != nil && to.wants(notice, subject, lid) && mayKnow(port) {
			r.lastTID++
			r.queue = append(r.queue, &report{to: to, notice: notice, tid: r.lastTID})
		}
	}
}

// sendReports empties the queue. A subscriber may make requests of its own before Send returns.
func (s *Server) sendReports() {
	r := &s.reports
	if r.sending {
		return
	}
	r.sending = true
	for len(r.queue) > 0 {
		next := r.queue[0]
		r.queue = r.queue[1:]
		next.retry = s.site.Clock.NewTimer(func() { s.sendReport(next) })
		r.unanswered[next.tid] = next
		s.sendReport(next)
	}
	r.queue, r.sending = nil, false
}

func (s *Server) sendReport(r *report) {
	port := s.addressed(r.to.port)
	if port == nil || r.attempts == reportAttempts {
		delete(s.reports.unanswered, r.tid)
		return
	}
	r.attempts++
	r.retry.Start(sim.Background, reportTimeout)
	message := mad.NewSA(mad.MethodReport, mad.AttrNotice, 0)
	mad.MAD(message).SetTID(uint64(r.tid))
	copy(message.Data(), r.notice)
	s.channel.Send(&mad.Packet{DLID: port.LID, SrcQP: mad.GSIQueue, DstQP: r.to.info.QP(), SL: r.to.sl, PKey: r.to.key, MAD: mad.MAD(message)})
}

func (s *Server) reportAnswered(packet *mad.Packet) {
	if r := s.reports.unanswered[uint32(packet.MAD.TID())]; r != nil && packet.MAD.Method() == mad.MethodReportResp {
		r.retry.Stop()
		delete(s.reports.unanswered, r.tid)
	}
}

package sm

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// A standby polls its master, and asks again sooner after a miss (all assumed).
const (
	pollInterval = 5 * time.Second
	pollAgain    = time.Second
	pollMisses   = 3
)

// follow polls for as long as the manager stands by.
func (m *Manager) follow() {
	defer func() { m.watcher.kind = sim.Background }()
	for misses := 0; m.state == mad.SMStandby; {
		alive := m.poll()
		misses++
		switch {
		case m.state != mad.SMStandby:
		case alive:
			misses, m.watcher.kind = 0, sim.Background
			m.watcher.rest(sim.Background, pollInterval)
		case misses < pollMisses:
			// From the first miss on, a takeover may be under way.
			m.watcher.kind = sim.Work
			m.watcher.rest(sim.Work, pollAgain)
		default:
			m.rediscover("the master does not answer")
		}
	}
}

// poll reports whether the subnet is in other hands.
func (m *Manager) poll() bool {
	m.watcher.mkeys = m.likelyMKeys()
	if m.askOwnMaster(m.watcher) != nil {
		return true
	}
	// Until a master has given this port its address, only the route found by discovery works.
	leader := m.leader
	if leader == nil || leader.route == nil {
		return false
	}
	m.ask(m.watcher, leader)
	return m.defersTo(leader)
}

// askOwnMaster asks the manager that the own port has been told of, and returns it if it is master.
func (m *Manager) askOwnMaster(by *requester) *rival {
	own := mad.PortInfo(by.peek(nil, mad.AttrPortInfo, 0))
	if own == nil {
		return nil
	}
	m.lid = own.LID()
	if !own.SMLID().Unicast() || own.SMLID() == own.LID() || own.State() == mad.PortDown {
		return nil
	}
	master, capabilities := &rival{Peer: Peer{LID: own.SMLID()}}, own.Capabilities()
	m.ask(by, master)
	if m.state == mad.SMMaster || !master.stands() || master.State != mad.SMMaster {
		return nil
	}
	if known := m.rivalAt(master.GUID); known != nil {
		master.Name = known.Name
		known.Peer, known.heard = master.Peer, true
	} else {
		master.Name = m.site.Locate(master.GUID, 0)
		m.rivals = append(m.rivals, master)
	}
	m.rivals = slices.DeleteFunc(m.rivals, func(r *rival) bool { return r.State == mad.SMMaster && r.GUID != master.GUID && !r.Foreign })
	if m.state == mad.SMStandby && m.rank().outranks(master.Peer) {
		m.claim(master.LID, capabilities)
	}
	return master
}

// claim tells a lesser master, by trap 144, to look at the priorities again.
func (m *Manager) claim(master mad.LID, capabilities mad.Capability) {
	packet := mad.Packet{DLID: master, MAD: make(mad.MAD, mad.Size)}
	packet.MAD.Init(mad.ClassSubnet, mad.MethodTrap, mad.AttrNotice, 0)
	packet.MAD.SetTID(m.watcher.sent)
	smp := mad.SMP(packet.MAD)
	smp.SetMKey(m.config.MKey)
	notice := mad.Notice(smp.Data())
	notice.SetGeneric(true)
	notice.SetType(mad.NoticeInfo)
	notice.SetProducer(uint32(m.nodeType))
	notice.SetTrap(mad.TrapCapabilityChange)
	notice.SetIssuerLID(m.lid)
	notice.SetLID(m.lid)
	notice.SetCapabilities(capabilities)
	notice.MarkPriorityChange()
	m.listener.Send(&packet)
}

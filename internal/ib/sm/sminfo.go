package sm

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func (p Peer) encode(info mad.SMInfo) {
	clear(info)
	info.SetGUID(p.GUID)
	info.SetKey(p.Key)
	info.SetActivityCount(p.ActivityCount)
	info.SetPriority(p.Priority)
	info.SetState(p.State)
}

func (r *rival) request(method mad.Method, modifier uint32, data []byte) request {
	if r.route == nil {
		return request{mad.ClassSubnet, method, mad.AttrSMInfo, modifier, nil, r.LID, data}
	}
	return request{mad.ClassSubnetDirected, method, mad.AttrSMInfo, modifier, r.route, mad.PermissiveLID, data}
}

// trusts reports whether an SM_Key is acceptable. As with OpenSM, a manager whose own is 0 takes any.
func (m *Manager) trusts(key uint64) bool { return m.config.Key == 0 || key == m.config.Key }

// ask brings what is known of a rival up to date. One whose GUID is 0 can be any manager.
func (m *Manager) ask(by *requester, r *rival) {
	result := by.exchange(r.request(mad.MethodGet, 0, nil))
	info := mad.SMInfo(by.answer())
	r.heard = result == answered && info.State() <= mad.SMMaster && info.GUID() != m.guid && (r.GUID == 0 || r.GUID == info.GUID())
	if r.heard {
		r.GUID, r.Key, r.Foreign = info.GUID(), info.Key(), !m.trusts(info.Key())
		r.Priority, r.State, r.ActivityCount = info.Priority(), info.State(), info.ActivityCount()
	}
}

// order sends a rival a control packet, and reports whether it was accepted.
func (m *Manager) order(r *rival, control mad.SMControl) bool {
	own := m.self()
	if control == mad.SMAcknowledge {
		// It speaks for the standby that was handed the subnet; OpenSM refuses it otherwise.
		own.State = mad.SMStandby
	}
	info := make(mad.SMInfo, mad.SMInfoSize)
	own.encode(info)
	return m.requester.exchange(r.request(mad.MethodSet, uint32(control), info)) == answered
}

// serveSMInfo answers another manager, or the sminfo tool.
func (m *Manager) serveSMInfo(packet *mad.Packet) {
	smp, isSet := mad.SMP(packet.MAD), packet.MAD.Method() == mad.MethodSet
	stranger := m.config.MKey != 0 && smp.MKey() != m.config.MKey
	if m.guid == 0 || stranger && (isSet || m.config.MKeyProtection > 1) {
		return
	}
	m.served++
	info, status := mad.SMInfo(smp.Data()), mad.StatusOK
	if packet.MAD.ClassVersion() != 1 {
		status = mad.StatusBadVersion
	} else if isSet && !m.obey(mad.SMControl(packet.MAD.Modifier()), info) {
		status = mad.StatusInvalidField
	}
	// OpenSM sends no key when it asks, and ignores a manager that answers with none.
	own := m.self()
	if status != mad.StatusOK || stranger && m.config.MKeyProtection > 0 {
		own.Key = 0
	}
	own.encode(info)
	packet.Respond(status)
	m.listener.Send(packet)
}

// obey carries out a control packet, and reports whether it was in order.
func (m *Manager) obey(control mad.SMControl, sender mad.SMInfo) bool {
	switch {
	case !m.trusts(sender.Key()):
		return false
	case control == mad.SMAcknowledge:
		return m.state == mad.SMStandby
	case sender.State() != mad.SMMaster:
		return false
	case control == mad.SMHandover && m.state != mad.SMNotActive:
		m.become(mad.SMMaster)
		if m.owed != sender.GUID() {
			m.report(event.Info, event.SMState, "SM is master: %v has handed over", sender.GUID())
		}
		m.owed = sender.GUID()
		m.Notify()
	case control == mad.SMDisable && m.state == mad.SMStandby:
		m.become(mad.SMNotActive)
		m.report(event.Warning, event.SMState, "SM is not active, by order of %v", sender.GUID())
	case control == mad.SMStandBy && m.state == mad.SMNotActive:
		m.become(mad.SMStandby)
		m.report(event.Info, event.SMState, "SM is standby, by order of %v", sender.GUID())
	case control == mad.SMDiscover && m.state == mad.SMStandby:
		m.rediscover("by order of " + sender.GUID().String())
	default:
		return false
	}
	return true
}

func (m *Manager) rediscover(why string) {
	m.become(mad.SMDiscovering)
	m.report(event.Warning, event.SMState, "SM is discovering: %s", why)
	m.Notify()
}

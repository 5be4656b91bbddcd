package sma

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// M_Key protection levels (IBA 14.2.4.1). Every level above 0 hides the key.
const (
	protectSets = 0
	protectGets = 2
)

// managementKey guards an end port against managers that do not know it.
type managementKey struct {
	key          uint64
	protection   uint8
	leaseSeconds uint16
	violations   uint16
	// leaseEnd is set while the countdown that a violation started is running.
	leaseEnd sim.Time
}

// admitKey reports whether a request may be served. A violation gets no answer.
func (a *Agent) admitKey(r request, writes bool) bool {
	guard, now := &a.registers(r.at).mkey, a.node.Clock().Now()
	guard.expire(now)
	offered := mad.SMP(r.packet.MAD).MKey()
	if guard.key == 0 || offered == guard.key {
		guard.leaseEnd = 0
		return true
	}
	if !writes && guard.protection < protectGets {
		return true
	}
	countUp(&guard.violations)
	if guard.leaseSeconds != 0 && guard.leaseEnd == 0 {
		guard.leaseEnd = now.Add(time.Duration(guard.leaseSeconds) * time.Second)
	}
	a.raise(r.at, mad.TrapBadMKey, func(n mad.Notice) {
		n.SetLID(r.packet.SLID)
		n.SetViolatingMethod(r.packet.MAD.Method())
		n.SetViolatingAttribute(r.packet.MAD.Attribute())
		n.SetViolatingModifier(r.modifier())
		n.SetViolatingMKey(offered)
		if r.packet.MAD.Class() == mad.ClassSubnetDirected {
			n.SetViolatingRoute(mad.SMP(r.packet.MAD))
		}
	})
	return false
}

// expire lifts the protection once the key's owner has stayed away for a whole lease, so that another manager can read the key.
func (k *managementKey) expire(now sim.Time) {
	if k.leaseEnd != 0 && now >= k.leaseEnd {
		k.protection, k.leaseEnd = protectSets, 0
	}
}

// shownTo returns the key as a requester may see it.
func (k *managementKey) shownTo(offered uint64) uint64 {
	if k.protection == protectSets || offered == k.key {
		return k.key
	}
	return 0
}

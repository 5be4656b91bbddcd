package sma

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

func (b *bench) onlyTrap(number mad.TrapNumber, from mad.LID) mad.MAD {
	b.Helper()
	traps := b.traps(0)
	if len(traps) != 1 || noticeOf(traps[0]).Trap() != number || noticeOf(traps[0]).IssuerLID() != from {
		b.Fatalf("want trap %d from LID %d, got % x", number, from, traps)
	}
	return traps[0]
}

func TestLinkTrapRepeatsUntilRepressed(t *testing.T) {
	b := activeBench(t, mad.SDR)
	changed := func() bool { return mad.SwitchInfo(b.get(toSecond, mad.AttrSwitchInfo, 0)).PortStateChange() }
	equal(t, "PortStateChange after the SM cleared it", changed(), false)
	b.far.node.SetPowered(false)
	trap := b.onlyTrap(mad.TrapLinkStateChange, secondLID)
	equal(t, "the notice", [12]byte(noticeOf(trap)), [12]byte{0x81, 0, 0, 2, 0, 128, 0, 3, 0, 0, 0, 3})
	equal(t, "PortStateChange", changed(), true)
	equal(t, "repeats", len(b.traps(3*trapRepeatInterval)), 3)

	trap.SetTID(trap.TID() + 1)
	b.repress(trap)
	equal(t, "repeats after repressing another", len(b.traps(trapRepeatInterval)), 1)
	trap.SetTID(trap.TID() - 1)
	b.repress(trap)
	equal(t, "repeats after repressing it", len(b.traps(time.Minute)), 0)
}

func TestPortTrapsDoNotReplaceEachOther(t *testing.T) {
	b := activeBench(t, mad.SDR)
	for _, number := range []mad.TrapNumber{mad.TrapLinkIntegrity, mad.TrapBufferOverrun, mad.TrapFlowControlWatchdog} {
		b.second.node.Agent.Alert(b.second.node.Port(3), number)
		b.second.node.Agent.Alert(b.second.node.Port(4), number)
		traps := b.traps(0)
		equal(t, "traps", len(traps), 2)
		for i, trap := range traps {
			equal(t, "the notice", [11]byte(noticeOf(trap)[4:]), [11]byte{0, byte(number), 0, 3, 9: 3, 10: byte(3 + i)})
			b.repress(trap)
		}
	}
}

func TestIsSMFollowsItsProgram(t *testing.T) {
	b := activeBench(t, mad.SDR)
	program := b.far.Endpoint(b.far.node.Port(1)).Open(func(*mad.Packet) {})
	program.SetIsSM(true)
	equal(t, "the new mask", noticeOf(b.onlyTrap(mad.TrapCapabilityChange, farLID)).Capabilities(), 0x02510a6a)
	equal(t, "the other port", b.portInfo(toFar, 2).Capabilities()&mad.CapIsSM, 0)
	program.Close()
	equal(t, "the mask afterwards", noticeOf(b.onlyTrap(mad.TrapCapabilityChange, farLID)).Capabilities(), 0x02510a68)
}

func TestAProgramsOwnTrapIsRepressed(t *testing.T) {
	b := activeBench(t, mad.SDR)
	var answer mad.Method
	program := b.far.Endpoint(b.far.node.Port(1)).Open(func(packet *mad.Packet) { answer = packet.MAD.Method() })
	trap := routed(nearLID, mad.ClassSubnet, mad.MethodTrap, mad.AttrNotice)
	noticeOf(trap.MAD).SetIssuerLID(farLID)
	b.received = nil
	program.Send(&trap)
	b.repress(b.received[0])
	equal(t, "the answer", answer, mad.MethodTrapRepress)
}

const key = 0x5ec2e7

func guardedBench(t *testing.T, protection uint8) *bench {
	b := activeBench(t, mad.SDR)
	b.mustSetPort(toFar, 1, func(info mad.PortInfo) {
		info.SetMKey(key)
		info.SetMKeyProtection(protection)
		info.SetMKeyLeaseSeconds(60)
	})
	return b
}

func TestMKeyProtectionLevels(t *testing.T) {
	for protection, want := range []struct {
		readable   bool
		shown      uint64
		violations uint16
	}{{true, key, 1}, {true, 0, 1}, {false, 0, 2}, {false, 0, 2}} {
		b := guardedBench(t, uint8(protection))
		b.mkey = 7
		response := b.exchange(b.directed(toFar, mad.MethodGet, mad.AttrPortInfo, 1, nil))
		equal(t, "readable", response != nil, want.readable)
		if response != nil {
			equal(t, "the key shown", mad.PortInfo(mad.SMP(response).Data()).MKey(), want.shown)
		}
		if b.exchange(b.directed(toFar, mad.MethodSet, mad.AttrLedInfo, 0, []byte{0x80})) != nil || b.far.Beacon {
			t.Errorf("level %d took a Set with the wrong key", protection)
		}
		trap := b.onlyTrap(mad.TrapBadMKey, farLID)
		equal(t, "the trap's details", [27]byte(noticeOf(trap).Details()),
			[27]byte{2: 0xff, 0xff, 0xff, 0xff, 2, 0, 0, 0x31, 21: 7, 23: 0x83, 1, 3, 1})
		b.mkey = key
		equal(t, "violations", b.portInfo(toFar, 1).MKeyViolations(), want.violations)
		equal(t, "after clearing", b.mustSetPort(toFar, 1, func(info mad.PortInfo) { info.SetMKeyViolations(0) }).MKeyViolations(), 0)

		mad.SMP(trap).SetMKey(7)
		b.repress(trap)
		equal(t, "repeats after a stranger's repress", len(b.traps(trapRepeatInterval)), 1)
	}
}

func TestMKeyLease(t *testing.T) {
	b := guardedBench(t, 2)
	tryAfter := func(pause time.Duration, offered uint64) mad.MAD {
		b.clock.RunFor(pause)
		b.mkey = offered
		return b.exchange(b.directed(toFar, mad.MethodGet, mad.AttrPortInfo, 1, nil))
	}
	equal(t, "readable with no violation before", tryAfter(time.Hour, 0) != nil, false)
	tryAfter(59*time.Second, key)
	equal(t, "readable after the owner came back", tryAfter(59*time.Second, 0) != nil, false)
	equal(t, "readable within the lease", tryAfter(59*time.Second, 0) != nil, false)
	equal(t, "the key after the lease", mad.PortInfo(mad.SMP(tryAfter(time.Second, 0)).Data()).MKey(), key)
}

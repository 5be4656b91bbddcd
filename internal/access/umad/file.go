package umad

import (
	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The limits of Linux's MAD layer.
const (
	fileAgents      = 32
	classLimit      = 0x50
	versionLimit    = 0x83
	userRMPPFlag    = 1
	registerFlagsAt = 12
)

// file is an open umad device: the kernel's rules for its ioctls and writes, whichever way a program came in. It belongs to the model's goroutine.
type file struct {
	*client
	pkeyIndexes, used bool
	// served counts the frames that have been carried out.
	served uint64
}

// ioctl returns an error only for a claim that may be worth trying again.
func (f *file) ioctl(request wire.Request, argument [wire.ArgumentSize]byte) (outcome wire.Outcome, conflict error) {
	var err error
	switch request {
	case wire.RegisterAgent:
		err = f.addAgent(uint32(argument[20]), registration{
			Methods: methodsAt(argument[4:]), Class: mad.Class(argument[21]), Version: argument[22],
			OUI: network.Uint32(argument[22:]) & 0xffffff, RMPP: argument[26],
		}, false, &outcome)
	case wire.RegisterAgent2:
		flags := native.Uint32(argument[registerFlagsAt:])
		if flags&^userRMPPFlag != 0 {
			outcome.Stores, outcome.Offset, outcome.Value = 1, registerFlagsAt, userRMPPFlag
			err = refuse(errInvalid, "unknown flags")
			break
		}
		err = f.addAgent(native.Uint32(argument[4:]), registration{
			Methods: methodsAt(argument[16:]), Class: mad.Class(argument[8]), Version: argument[9],
			OUI: native.Uint32(argument[32:]), RMPP: argument[36],
		}, flags != 0, &outcome)
		if err == nil && !f.used {
			f.pkeyIndexes = true
		}
	case wire.UnregisterAgent:
		if id := native.Uint32(argument[:]); f.agent(id) != nil {
			f.unregister(id)
		} else {
			err = refuse(errInvalid, "no such agent")
		}
	case wire.EnablePKey:
		if f.used {
			err = refuse(errInvalid, "the file is in use")
		} else {
			f.pkeyIndexes = true
		}
	default:
		err = refuse(errNotIoctl, "no such ioctl")
	}

	outcome.Errno, outcome.HeaderSize = uint32(codeOf(err)), wire.OldHeaderSize
	if codeOf(err) == errAgain {
		setCString(outcome.Advice[:], err.Error())
		conflict, outcome.Errno = err, uint32(errInvalid)
	}
	if f.pkeyIndexes {
		outcome.HeaderSize = wire.HeaderSize
	}
	for _, a := range f.agents {
		f.used = true
		outcome.Agents |= 1 << a.Agent
	}
	return outcome, conflict
}

func methodsAt(mask []byte) [2]uint64 { return [2]uint64{native.Uint64(mask), native.Uint64(mask[8:])} }

func (f *file) addAgent(queue uint32, wanted registration, ownRMPP bool, outcome *wire.Outcome) error {
	for f.agent(wanted.Agent) != nil {
		wanted.Agent++
	}
	wanted.SMI, wanted.Exact = mad.QP(queue) == mad.SMIQueue, true
	switch {
	case mad.QP(queue) > mad.GSIQueue:
		return refuse(errInvalid, "no such queue pair")
	case wanted.Agent == fileAgents:
		return refuse(errNoMemory, "too many agents")
	case wanted.RMPP > 1, wanted.Class == 0 && ownRMPP, wanted.Class != 0 && !wanted.consistent():
		return refuse(errInvalid, "an invalid registration")
	}
	if wanted.Class == 0 { // an agent that only asks
		wanted.Methods = [2]uint64{}
	}
	if ownRMPP {
		wanted.RMPP = 0
	}
	err := f.register(wanted)
	if err == nil {
		outcome.Stores, outcome.Value = 1, wanted.Agent
	}
	return err
}

// consistent makes the checks of ib_register_mad_agent.
func (r registration) consistent() bool {
	return r.Version < versionLimit &&
		(r.Class < classLimit || r.Class == mad.ClassSubnetDirected) &&
		r.OUI>>24 == 0 && (r.OUI != 0 || !r.Class.HasOUI()) &&
		(r.RMPP == 0 || r.Class.RMPPHeaderSize() > 0) &&
		r.SMI == r.Class.Subnet()
}

// refuses returns why the kernel would fail a write of a MAD of that length, or 0. It needs only the MAD's first headers.
func (f *file) refuses(m *message, length int) errno {
	a := f.agent(m.agent)
	if a == nil || m.global && int(m.gidIndex) >= maxGIDs {
		return errInvalid
	}
	segmented := rmppHeaderSize(m.mad) > 0
	if length > mad.Size && (a.RMPP == 0 || !segmented) {
		return errInvalid
	}
	// The segments of a program's own RMPP share their transaction.
	if ownSegment := a.RMPP == 0 && segmented; !ownSegment && !m.mad.Method().Response() && f.pending[transactionOf(m.agent, m.mad)] != nil {
		return errInvalid
	}
	return 0
}

// serveFrames carries out frames that wholeFrames has passed. m is room to work in.
func (f *file) serveFrames(frames []byte, m *message) {
	for len(frames) > 0 {
		end := wire.FrameSize + int(native.Uint32(frames[4:]))
		*m = decodeMessage(frames[wire.FrameSize:end])
		if f.refuses(m, len(m.mad)) == 0 {
			f.send(m)
		}
		f.served++
		frames = frames[end:]
	}
}

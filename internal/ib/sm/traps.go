package sm

import (
	"fmt"
	"maps"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// A run of traps ends with a pause of trapPause. After mutedAfter of them,
	// the rest are not logged; after babblingAfter, which is OpenSM's figure too,
	// the port is a bad one.
	trapPause     = time.Minute
	mutedAfter    = 10
	babblingAfter = 250
	// maxTrapSources bounds the table of runs. Sources beyond it count as muted.
	maxTrapSources = 1 << 16

	// Once overtakenLimit sweeps have each ended with the next already due, muted
	// sources get one only every holdDownTime, until calmTime passes without that.
	overtakenLimit = 5
	holdDownTime   = 10 * time.Second
	calmTime       = 30 * time.Second
)

// trapDesk keeps a port that babbles or flaps from filling the log or having the manager sweep without end.
type trapDesk struct {
	received int
	runs     map[trapSource]trapRun
	// events rations the traps logged between two sweeps.
	events        ration
	overtaken     int
	lastOvertaken sim.Time
	holdDown      *sim.Timer
}

type trapSource struct {
	lid    mad.LID
	number mad.TrapNumber
	port   uint8
}

type trapRun struct {
	length int
	last   sim.Time
}

// count returns how long the source's run now is.
func (t *trapDesk) count(source trapSource, now sim.Time) int {
	t.received++
	run, known := t.runs[source]
	if !known && len(t.runs) >= maxTrapSources {
		return mutedAfter + 1
	}
	if now.Sub(run.last) >= trapPause {
		run.length = 0
	}
	if t.runs == nil {
		t.runs = map[trapSource]trapRun{}
	}
	t.runs[source] = trapRun{run.length + 1, now}
	return run.length + 1
}

func (t *trapDesk) forgetQuiet(now sim.Time) {
	maps.DeleteFunc(t.runs, func(_ trapSource, run trapRun) bool { return now.Sub(run.last) >= trapPause })
}

func (t *trapDesk) noteSweep(now sim.Time, overtaken bool) {
	if overtaken {
		t.overtaken, t.lastOvertaken = t.overtaken+1, now
	} else if now.Sub(t.lastOvertaken) >= calmTime {
		t.overtaken = 0
	}
}

// receiveTrap leaves a trap unrepressed unless this manager sweeps, so that it is repeated to the one that does.
func (m *Manager) receiveTrap(packet *mad.Packet) {
	if !m.sweeps() || packet.MAD.Attribute() != mad.AttrNotice {
		return
	}
	if m.state == mad.SMMaster {
		m.noteTrap(packet.SLID, mad.Notice(mad.SMP(packet.MAD).Data()))
	}
	packet.TurnAround()
	packet.MAD.SetMethod(mad.MethodTrapRepress)
	m.listener.Send(packet)
}

var trapMeanings = map[mad.TrapNumber]string{
	mad.TrapLinkStateChange:     "a link has changed state",
	mad.TrapLinkIntegrity:       "too many link integrity errors",
	mad.TrapBufferOverrun:       "too many buffer overruns",
	mad.TrapFlowControlWatchdog: "flow control has timed out",
	mad.TrapCapabilityChange:    "capabilities have changed",
	mad.TrapSystemImageChange:   "the system image GUID has changed",
	mad.TrapBadMKey:             "a request had the wrong M_Key",
	mad.TrapBadPKey:             "a packet had the wrong P_Key",
}

func aboutOnePort(number mad.TrapNumber) bool {
	return number >= mad.TrapLinkIntegrity && number <= mad.TrapFlowControlWatchdog
}

func (m *Manager) noteTrap(from mad.LID, notice mad.Notice) {
	source := trapSource{lid: from}
	if notice.Generic() {
		source.number = notice.Trap()
	}
	if aboutOnePort(source.number) {
		source.port = notice.Port()
	}
	length := m.traps.count(source, m.site.Clock.Now())
	m.tellTrapped(notice)
	m.logTrap(source, length)
	if length == babblingAfter && aboutOnePort(source.number) {
		m.noteBabbler(m.trapPort(source), source)
	}
	if n := source.number; n != mad.TrapLinkStateChange && n != mad.TrapCapabilityChange && n != mad.TrapSystemImageChange {
		return
	}
	// The manager's own start makes its port send one.
	if from == m.lid && source.number == mad.TrapCapabilityChange && !notice.BeyondCapabilities() &&
		m.topology != nil && notice.Capabilities() == m.topology.Home.Info.Capabilities() {
		return
	}
	if length <= mutedAfter {
		m.newsworthy, m.failedSweeps = true, 0
	}
	switch {
	case length > mutedAfter && m.traps.overtaken >= overtakenLimit:
		if !m.traps.holdDown.Pending() {
			m.traps.holdDown.Start(sim.Background, holdDownTime)
		}
	case source.number == mad.TrapLinkStateChange:
		m.suspect(from)
	default:
		m.sweepSoon()
	}
}

// trapPort returns the port that a trap is about, or nil if the topology has none.
func (m *Manager) trapPort(source trapSource) *subnet.Port {
	if m.topology == nil {
		return nil
	}
	port := m.topology.At(source.lid)
	if port != nil && port.Node.Switch != nil && int(source.port) < len(port.Node.Ports) {
		return &port.Node.Ports[source.port]
	}
	return port
}

func (m *Manager) logTrap(source trapSource, length int) {
	if length > mutedAfter {
		return
	}
	// A board that is pulled has every neighbour send the same news at once.
	if source.number == mad.TrapLinkStateChange && length < mutedAfter && !m.traps.events.allows() {
		return
	}
	what := fmt.Sprintf("trap %d from LID %d", source.number, source.lid)
	if source.number == 0 {
		what = fmt.Sprintf("a vendor's trap from LID %d", source.lid)
	}
	severity := event.Info
	if aboutOnePort(source.number) || source.number >= mad.TrapBadMKey {
		severity = event.Warning
	}
	if port := m.trapPort(source); port != nil && port.Number == 0 {
		what += " (" + m.name(port.Node) + ")"
	} else if port != nil {
		what += ", " + m.linkName(port)
	}
	if meaning := trapMeanings[source.number]; meaning != "" {
		what += ": " + meaning
	}
	if length == mutedAfter {
		m.report(event.Warning, event.Trap, "%s; it keeps coming, and is not logged again until it has paused for a minute", what)
	} else {
		m.report(severity, event.Trap, "%s", what)
	}
}

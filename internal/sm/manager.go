// Package sm is the embedded subnet manager. It knows only what MADs told it,
// and sends them through the same fabric as any outside tool.
package sm

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

// trapGathering lets the traps of one mishap arrive before the sweep that they cause.
const trapGathering = 100 * time.Millisecond

// Site is what the machine that runs a manager gives it.
type Site struct {
	Clock    *sim.Scheduler
	Endpoint mad.Endpoint
	// Memory outlives the manager.
	Memory *Memory
	Report func(severity event.Severity, kind event.Kind, text string)
	// Locate names a chip of the machine's own chassis, or a port of it (0 for
	// the chip itself), by slot and panel label. It returns "" for any other.
	Locate func(guid mad.GUID, port uint8) string
}

// Manager is one running subnet manager.
type Manager struct {
	site      Site
	config    Config
	task      *sim.Task
	requester *requester
	listener  mad.Channel
	state     mad.SMState
	picture   *subnet.Subnet
	changed   bool // a trap or a new setting calls for a heavy sweep
	sweeps    int
	traps     int
	duties    []duty
	errands   []*errand
	administration
}

// Status is a summary for the operator.
type Status struct {
	State       mad.SMState
	PortGUID    mad.GUID
	LID         mad.LID
	Switches    int
	Adapters    int
	HeavySweeps int
	Traps       int
	MADsSent    uint64
}

// Start runs a manager until Stop.
func Start(site Site, config Config) *Manager {
	m := &Manager{site: site, config: config, state: mad.SMDiscovering, changed: true}
	m.task = site.Clock.Go(m.run)
	m.requester = newRequester(site.Endpoint, m.task)
	m.duties = m.administrationDuties()
	m.listener = site.Endpoint.Open(m.receive)
	for _, interest := range []mad.Interest{
		mad.Listening(mad.ClassSubnet, mad.MethodGet, mad.MethodTrap),
		mad.Listening(mad.ClassSubnetDirected, mad.MethodGet),
	} {
		if err := m.listener.Listen(interest); err != nil {
			m.report(event.Warning, event.SMState, "SM cannot listen: %v", err)
		}
	}
	m.listener.SetIsSM(true)
	return m
}

// Stop ends the manager. The subnet goes on as it was left.
func (m *Manager) Stop() {
	m.task.Stop()
	if m.state == mad.SMMaster {
		m.state = mad.SMNotActive
		m.tellMastered(false)
	}
	m.requester.channel.Close()
	m.listener.Close()
}

// Configure takes new settings into use.
func (m *Manager) Configure(config Config) {
	m.config = config
	m.tellConfigured()
	m.Sweep()
}

// Sweep asks for a heavy sweep.
func (m *Manager) Sweep() {
	m.changed = true
	m.wake()
}

// wake ends the task's rest, but not its wait for a response.
func (m *Manager) wake() {
	if !m.requester.waiting {
		m.task.Wake()
	}
}

// Peer is a subnet manager as its SMInfo describes it.
type Peer struct {
	GUID          mad.GUID
	LID           mad.LID
	Priority      uint8
	State         mad.SMState
	ActivityCount uint32
	Key           uint64
}

// Managers lists this manager, then the others that its last sweep found.
func (m *Manager) Managers() []Peer {
	status := m.Status()
	return []Peer{{status.PortGUID, status.LID, m.config.Priority, m.state, uint32(m.requester.sent), m.config.Key}}
}

// Status describes the manager and its picture of the subnet.
func (m *Manager) Status() Status {
	status := Status{State: m.state, HeavySweeps: m.sweeps, Traps: m.traps, MADsSent: m.requester.sent}
	if m.picture != nil {
		status.PortGUID, status.LID = m.picture.Home.GUID, m.picture.Home.LID
		status.Switches = len(m.picture.Switches)
		status.Adapters = len(m.picture.Nodes) - status.Switches
	}
	return status
}

func (m *Manager) run(task *sim.Task) {
	for {
		if m.changed || m.lightSweep() {
			task.Sleep(trapGathering)
			m.changed = false
			m.heavySweep()
		}
		m.runErrands()
		if !m.changed {
			task.Wait(sim.Background, time.Duration(m.config.SweepSeconds)*time.Second)
		}
	}
}

func (m *Manager) receive(packet *mad.Packet) {
	smp := mad.SMP(packet.MAD)
	if packet.MAD.Method() == mad.MethodTrap {
		m.noteTrap(mad.Notice(smp.Data()))
		packet.TurnAround()
		packet.MAD.SetMethod(mad.MethodTrapRepress)
	} else {
		info := mad.SMInfo(smp.Data())
		info.SetGUID(m.Status().PortGUID)
		info.SetActivityCount(uint32(m.requester.sent))
		info.SetPriority(m.config.Priority)
		info.SetState(m.state)
		packet.Respond(mad.StatusOK)
	}
	m.listener.Send(packet)
}

func (m *Manager) noteTrap(notice mad.Notice) {
	m.traps++
	if m.state == mad.SMMaster {
		m.tellTrapped(notice)
	}
	from := fmt.Sprintf("LID %d", notice.IssuerLID())
	if m.picture != nil {
		if port := m.picture.At(notice.IssuerLID()); port != nil {
			from += " (" + m.name(port.Node) + ")"
		}
	}
	m.report(event.Info, event.Trap, "trap %d from %s", notice.Trap(), from)
	m.Sweep()
}

func (m *Manager) name(node *subnet.Node) string {
	if place := m.site.Locate(node.GUID(), 0); place != "" {
		return place
	}
	return fmt.Sprintf("%v %q", node.GUID(), node.Description)
}

func (m *Manager) report(severity event.Severity, kind event.Kind, format string, args ...any) {
	m.site.Report(severity, kind, fmt.Sprintf(format, args...))
}

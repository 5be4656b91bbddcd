// Package sma holds the agents that answer on every switch chip and channel
// adapter: the subnet management agent, the performance agent, and the layer
// through which programs on the node send and receive MADs.
package sma

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// Identity is what a chip says of itself, and the sizes of its tables.
type Identity struct {
	// ExtendedCounters gives the PMA 64-bit data counters, XmitWait and the detail counters.
	ExtendedCounters bool
	// ModernPMA gives it those and 64-bit error counters, whatever the chip's age.
	ModernPMA bool

	NodeGUID        mad.GUID
	SystemImageGUID mad.GUID
	// PortGUIDs, from port 1 on, replaces an adapter's usual NodeGUID + port number.
	PortGUIDs   []mad.GUID
	VendorID    uint32
	DeviceID    uint16
	Revision    uint32
	Description string
	Firmware    string
	// PSID names the parameter set of the firmware.
	PSID string
	MTU  mad.MTU
	// DataVLs is 1, 2, 4, 8 or 15.
	DataVLs int
}

// Agent is the management firmware of one node.
type Agent struct {
	// What every request needs comes first, to share two cache lines.
	node        *fabric.Node
	impairments []*Impairment
	ports       []portRegisters
	channels    []*channel
	switchState switchRegisters

	// Identity may be changed at any time; the next MAD shows it.
	Identity Identity
	// Platform is set while the chip is a switch chip in a chassis.
	Platform Platform
	// Beacon is the register behind LedInfo and the Info LED.
	Beacon bool
	// Reregister tells of a port whose clients the SM has asked to repeat their SA subscriptions.
	Reregister sim.Signal[*fabric.Port]
	// Reconfigured tells of a port that has been given another LID, SM or first P_Key.
	Reconfigured sim.Signal[*fabric.Port]

	// description, unless empty, is what management has put in place of the identity's.
	description string
	started     sim.Time
	mailbox     mailbox
	traps       trapQueue
	lastChannel uint32
}

// New attaches an agent to a node.
func New(node *fabric.Node, identity Identity) *Agent {
	agent := &Agent{Identity: identity, node: node, ports: make([]portRegisters, node.Spec().Ports+1)}
	node.Agent = (*wire)(agent)
	node.StateChanged.Watch(agent.portChanged)
	agent.reset()
	return agent
}

// Description returns what NodeDescription answers.
func (a *Agent) Description() string { return cmp.Or(a.description, a.Identity.Description) }

// Describe changes that until the chip restarts, and tells the SM by trap 144. "" brings back the identity's.
func (a *Agent) Describe(description string) {
	before := a.Description()
	a.description = description
	if a.Description() == before {
		return
	}
	for number := range a.ports {
		if port := a.node.Port(number); port != nil && port.IsEndPort() {
			capabilities, _ := a.capabilities(port)
			a.raise(port, mad.TrapCapabilityChange, func(n mad.Notice) {
				n.SetCapabilities(capabilities)
				n.SetDescriptionChanged()
			})
		}
	}
}

// Node returns the silicon that the agent runs on.
func (a *Agent) Node() *fabric.Node { return a.node }

// PortGUID returns the GUID of a port. A switch's ports all share the node's.
func (a *Agent) PortGUID(port *fabric.Port) mad.GUID {
	switch number := int(port.Number()); {
	case a.node.IsSwitch():
		return a.Identity.NodeGUID
	case number <= len(a.Identity.PortGUIDs) && a.Identity.PortGUIDs[number-1] != 0:
		return a.Identity.PortGUIDs[number-1]
	default:
		return a.Identity.NodeGUID + mad.GUID(number)
	}
}

func (a *Agent) registers(port *fabric.Port) *portRegisters { return &a.ports[port.Number()] }

func (a *Agent) reset() {
	a.Beacon, a.switchState, a.started = false, switchRegisters{}, a.node.Clock().Now()
	a.description, a.mailbox = "", mailbox{}
	a.traps.clear()
	for number := range a.ports {
		a.ports[number] = a.powerOnRegisters()
	}
}

func (a *Agent) portChanged(change fabric.Transition) {
	linkChanged := change.From == mad.PortDown || change.Port.State() == mad.PortDown
	if linkChanged && a.node.IsSwitch() && a.node.Powered() {
		a.switchState.portStateChange = true
		a.raise(a.node.Port(0), mad.TrapLinkStateChange, nil)
	}
}

// wire is the side of an agent that the fabric sees.
type wire Agent

func (w *wire) Reset() { (*Agent)(w).reset() }

func (w *wire) Receive(at, in *fabric.Port, packet *mad.Packet) {
	a, m := (*Agent)(w), packet.MAD
	if packet.DstQP > mad.GSIQueue || m.Class().Subnet() != (packet.DstQP == mad.SMIQueue) {
		return
	}
	if packet.DstQP != mad.SMIQueue && !a.admitPKey(at, packet) {
		return
	}
	switch r := (request{at, in, packet}); {
	case m.Method() == mad.MethodTrapRepress && m.Class().Subnet() && a.repress(at, m):
	case m.Method().Response():
		a.deliverResponse(at, packet)
	case !a.survivesImpairments(packet):
	case a.leavesToHost(m):
		a.serveHost(r)
	case m.BaseVersion() != mad.BaseVersion:
		r.answer(mad.StatusBadVersion)
	case m.Class().Subnet():
		a.serveSubnet(r)
	case m.Class() == mad.ClassPerformance:
		a.serveGeneral(r, (*Agent).performanceAttribute)
	case m.Class() == mad.ClassMellanox && a.isMellanox():
		if r.malformed() != mad.StatusOK || !a.serveVendorAccess(r) {
			a.serveGeneral(r, (*Agent).mellanoxAttribute)
		}
	case !a.deliverRequest(at, packet):
		r.answer(mad.StatusUnsupportedAttribute)
	}
}

// serveGeneral answers for one of the firmware's general services.
func (a *Agent) serveGeneral(r request, attribute func(*Agent, request) mad.Status) {
	status := r.malformed()
	if status == mad.StatusOK {
		status = attribute(a, r)
	}
	r.answer(status)
}

// admitPKey checks a packet against the port's table, and leaves in it the
// port's own key for that partition, which a response must carry.
func (a *Agent) admitPKey(at *fabric.Port, packet *mad.Packet) bool {
	index := at.MatchPKey(packet.PKey)
	if index < 0 {
		at.Count(fabric.BadPKey, 1)
		return false
	}
	packet.PKey = at.PKey(index)
	return true
}

func countUp(violations *uint16) {
	if *violations < 0xffff {
		*violations++
	}
}

// request is a MAD being served, which becomes its own response.
type request struct {
	at, in *fabric.Port
	packet *mad.Packet
}

func (r request) isSet() bool      { return r.packet.MAD.Method() == mad.MethodSet }
func (r request) modifier() uint32 { return r.packet.MAD.Modifier() }
func (r request) data() []byte     { return mad.SMP(r.packet.MAD).Data() }

// answer responds with a status, unless the method is one that gets no answer.
func (r request) answer(status mad.Status) {
	if method := r.packet.MAD.Method(); method != mad.MethodTrap && method != mad.MethodSend {
		r.packet.Respond(status)
		r.at.Send(r.packet)
	}
}

// malformed returns the status for a request that is no Get or Set of class version 1.
func (r request) malformed() mad.Status {
	switch m := r.packet.MAD; {
	case m.ClassVersion() != 1:
		return mad.StatusBadVersion
	case m.Method() != mad.MethodGet && m.Method() != mad.MethodSet:
		return mad.StatusUnsupportedMethod
	default:
		return mad.StatusOK
	}
}

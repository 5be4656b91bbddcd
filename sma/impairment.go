package sma

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Impairment makes a node's agents lose or hold up requests. Its links, and
// the packets that it forwards, are not affected.
type Impairment struct {
	// Class, Method and Attribute narrow it to some requests; 0 means all. ClassSubnet covers directed routes too.
	Class     mad.Class
	Method    mad.Method
	Attribute mad.Attribute
	// Port, unless 0, narrows it to the requests for one port's PortInfo and counters.
	Port uint8
	// Loss is the share of requests that go unanswered; 1 is a hung agent.
	Loss  float64
	Delay time.Duration

	agent *Agent
	luck  fabric.Luck
}

// Impair puts a copy of an impairment into force, and returns it.
func (a *Agent) Impair(impairment Impairment) *Impairment {
	impairment.agent, impairment.luck = a, fabric.NewLuck(a.node.Clock(), "agent "+a.Identity.NodeGUID.String())
	a.impairments = append(a.impairments, &impairment)
	return &impairment
}

// Cure ends an impairment that Impair has returned.
func (i *Impairment) Cure() {
	i.agent.impairments = slices.DeleteFunc(i.agent.impairments, func(other *Impairment) bool { return other == i })
}

func (i *Impairment) covers(m mad.MAD) bool {
	return (i.Class == 0 || i.Class == m.Class() || i.Class.Subnet() && m.Class().Subnet()) &&
		(i.Method == 0 || i.Method == m.Method()) &&
		(i.Attribute == 0 || i.Attribute == m.Attribute()) &&
		(i.Port == 0 || i.Port == portAskedAbout(m))
}

// portAskedAbout returns the port whose PortInfo or counters a request is for, or 0.
func portAskedAbout(m mad.MAD) uint8 {
	switch attribute := m.Attribute(); {
	case m.Class().Subnet() && attribute == mad.AttrPortInfo:
		return uint8(m.Modifier())
	case m.Class() == mad.ClassPerformance && attribute != mad.AttrClassPortInfo:
		return mad.PortCounters(m.PerformanceData()).PortSelect()
	default:
		return 0
	}
}

// AnswersCounters reports whether the host's driver can read a port's PortCounters or PortCountersExtended.
// It cannot if the PMA never answers that request. Losses by chance and delays do not touch it (assumed).
func (a *Agent) AnswersCounters(port *fabric.Port, attribute mad.Attribute) bool {
	request := make(mad.MAD, mad.Size)
	request.Init(mad.ClassPerformance, mad.MethodGet, attribute, 0)
	mad.PortCounters(request.PerformanceData()).SetPortSelect(port.Number())
	return !slices.ContainsFunc(a.impairments, func(i *Impairment) bool { return i.Loss >= 1 && i.covers(request) })
}

func (a *Agent) survivesImpairments(packet *mad.Packet) bool {
	for _, impairment := range a.impairments {
		if !impairment.covers(packet.MAD) {
			continue
		}
		if impairment.luck.Loses(packet, impairment.Loss) {
			return false
		}
		packet.Delay += impairment.Delay
	}
	return true
}

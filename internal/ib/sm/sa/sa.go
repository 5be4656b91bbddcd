// Package sa is subnet administration (IBA 15): it answers queries from the
// manager's topology, and keeps the groups, services and subscriptions that ports register.
package sa

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Site is what the subnet manager gives its SA.
type Site struct {
	Clock    *sim.Scheduler
	Endpoint mad.Endpoint
	// Managers lists the subnet managers that are known.
	Managers func() []Manager
	// MembersChanged tells that the tree of a multicast LID has to be made anew.
	MembersChanged func(mad.LID)
	// Name describes an end port to the operator.
	Name func(*subnet.Port) string
	Log  func(severity event.Severity, text string)
}

// Settings is the part of the manager's configuration that concerns the SA.
type Settings struct {
	Key, MKey    uint64
	SubnetPrefix uint64
	// PacketLifetime encodes 4.096 µs × 2^n.
	PacketLifetime uint8
	Partitions     []Partition
}

// Partition is what a partition means for paths and groups.
type Partition struct {
	Key mad.PKey
	SL  uint8
	// Broadcast gives the partition an IPoIB group of that rate and MTU.
	Broadcast bool
	Rate      mad.Rate
	MTU       mad.MTU
}

// Server is the SA of one master. It is silent until it has been given a topology.
type Server struct {
	site     Site
	channel  mad.Channel
	settings Settings
	topology *subnet.Subnet
	// arrived are the ports whose coming has not been announced yet.
	arrived []mad.GUID

	aliases  aliases
	groups   groups
	refusals refusals
	services []*service
	reports  reports
	probe    probe
}

// Start opens the SA on the manager's port.
func Start(site Site) *Server {
	s := &Server{site: site, aliases: newAliases(), groups: groups{byGID: map[mad.GID]*group{}}}
	s.refusals.start(s)
	s.reports.unanswered = map[uint32]*report{}
	s.channel = site.Endpoint.Open(s.receive)
	if err := s.channel.Listen(mad.Listening(mad.ClassSA, mad.MethodGet, mad.MethodSet, mad.MethodGetTable,
		mad.MethodGetTraceTable, mad.MethodGetMulti, mad.MethodDelete)); err != nil {
		site.Log(event.Warning, "the SA cannot listen: "+err.Error())
	}
	return s
}

// Stop ends the SA. What was registered with it is lost, so the next one asks clients to register again.
func (s *Server) Stop() {
	s.channel.Close()
	s.refusals.summary.Stop()
	for _, registered := range s.services {
		registered.lease.Stop()
	}
	for _, pending := range s.reports.unanswered {
		pending.retry.Stop()
	}
}

// Topology returns the topology that the SA answers from, or nil.
func (s *Server) Topology() *subnet.Subnet { return s.topology }

// Adopt takes a routed topology into use, before its new ports are armed. It
// returns the ports whose clients have to register again: those that are Active
// but unknown to the SA, or all that are Active if a broadcast group has come or gone.
func (s *Server) Adopt(topology *subnet.Subnet, settings Settings) (forgotten []*subnet.Port) {
	before := s.topology
	s.topology, s.settings = topology, settings
	// A port that has left Active was away, even if no sweep saw it gone.
	stayed := func(was, now *subnet.Port) bool { return was != nil && now != nil && (active(now) || !active(was)) }
	if before != nil {
		for port := range before.EndPorts {
			if port.LID != 0 && !stayed(port, s.addressed(port.GUID)) {
				s.portLeft(port)
			}
		}
	}
	s.reviewMembers()
	changed := s.provideBroadcastGroups()
	for port := range s.endPorts {
		unknown := !stayed(addressedIn(before, port.GUID), port)
		if unknown {
			s.portArrived(port)
		}
		if active(port) && (unknown || changed) {
			forgotten = append(forgotten, port)
		}
	}
	return forgotten
}

// Exchange tells of the ports that have left the topology in use, and of those that have come to it and are not armed yet.
func (s *Server) Exchange(left, arrived []*subnet.Port) {
	for _, port := range left {
		s.portLeft(port)
	}
	for _, port := range arrived {
		s.portArrived(port)
	}
}

// addressedIn returns the end port with a GUID, or nil if there is none or it has no LID.
func addressedIn(topology *subnet.Subnet, guid mad.GUID) *subnet.Port {
	if topology == nil {
		return nil
	}
	if port := topology.EndPort(guid); port != nil && port.LID != 0 {
		return port
	}
	return nil
}

func (s *Server) addressed(guid mad.GUID) *subnet.Port { return addressedIn(s.topology, guid) }

func active(port *subnet.Port) bool { return port.Info.State() == mad.PortActive }

func (s *Server) portArrived(port *subnet.Port) {
	s.revokeAlias(port.GUID)
	s.arrived = append(s.arrived, port.GUID)
}

func (s *Server) portLeft(port *subnet.Port) {
	s.unsubscribeAll(port.GUID)
	s.leaveAll(port.GUID)
	delete(s.refusals.byPort, port.GUID)
	s.announcePort(mad.TrapPortOutOfService, port)
}

// Announce tells subscribers what the last sweep changed, now that its ports are Active.
func (s *Server) Announce() {
	for _, guid := range s.arrived {
		if port := s.addressed(guid); port != nil {
			s.restoreAliases(port)
			s.announcePort(mad.TrapPortInService, port)
		}
	}
	s.arrived = nil
	s.sendReports()
}

// request is one query or registration, and the answer that is being gathered for it.
type request struct {
	method     mad.Method
	modifier   uint32
	components mad.Components
	// data is the record that came with the request.
	data    []byte
	from    *subnet.Port
	packet  *mad.Packet
	trusted bool
	// delay is the time that slow agents took over the SA's own questions.
	delay time.Duration
	answer
}

type handler func(*Server, *request) mad.Status

// handlers says which methods each attribute has. Query serves both Get and GetTable.
var handlers = map[mad.Attribute]struct{ get, query, set, delete, multi handler }{
	mad.AttrClassPortInfo:       {get: (*Server).classPortInfo},
	mad.AttrNodeRecord:          {query: (*Server).nodeRecords},
	mad.AttrPortInfoRecord:      {query: (*Server).portRecords},
	mad.AttrLinkRecord:          {query: (*Server).linkRecords},
	mad.AttrSwitchInfoRecord:    {query: (*Server).switchRecords},
	mad.AttrSMInfoRecord:        {query: (*Server).managerRecords},
	mad.AttrLinearRecord:        {query: (*Server).linearRecords},
	mad.AttrMulticastRecord:     {query: (*Server).multicastRecords},
	mad.AttrPKeyRecord:          {query: (*Server).pkeyRecords},
	mad.AttrSLToVLRecord:        {query: (*Server).slToVLRecords},
	mad.AttrVLArbitrationRecord: {query: (*Server).arbitrationRecords},
	mad.AttrPathRecord:          {query: (*Server).pathRecords},
	mad.AttrMultiPathRecord:     {multi: (*Server).multiPath},
	mad.AttrGUIDInfoRecord:      {query: (*Server).guidRecords, set: (*Server).changeAliases, delete: (*Server).changeAliases},
	mad.AttrMCMemberRecord:      {query: (*Server).memberRecords, set: (*Server).join, delete: (*Server).leave},
	mad.AttrServiceRecord:       {query: (*Server).serviceRecords, set: (*Server).registerService, delete: (*Server).deleteService},
	mad.AttrInformInfo:          {set: (*Server).subscribe},
	mad.AttrInformInfoRecord:    {query: (*Server).subscriptionRecords},
}

func handlerFor(attribute mad.Attribute, method mad.Method) handler {
	switch methods := handlers[attribute]; {
	case method == mad.MethodGet && methods.get != nil:
		return methods.get
	case method == mad.MethodGet, method == mad.MethodGetTable:
		return methods.query
	case method == mad.MethodSet:
		return methods.set
	case method == mad.MethodDelete:
		return methods.delete
	case method == mad.MethodGetMulti:
		return methods.multi
	default:
		return nil
	}
}

func (s *Server) receive(packet *mad.Packet) {
	switch m := packet.MAD; {
	case len(m) < mad.SAHeaderSize || s.topology == nil:
	case m.Class().Subnet():
		s.probe.receive(packet)
	case m.Method().Response():
		s.reportAnswered(packet)
	default:
		s.serve(packet)
		s.sendReports()
	}
}

func (s *Server) serve(packet *mad.Packet) {
	if short := packet.MAD; len(short) < mad.Size {
		packet.MAD = make(mad.MAD, mad.Size)
		copy(packet.MAD, short)
	}
	m, header := packet.MAD, mad.SA(packet.MAD)
	r := &request{
		method: m.Method(), modifier: m.Modifier(), components: header.Components(), data: header.Data(),
		from: s.topology.At(packet.SLID), packet: packet, trusted: header.Key() != 0 && header.Key() == s.settings.Key,
	}
	// A wrong key gets no answer (IBA 15.4.1), and neither does a port that no sweep has found.
	if r.from == nil || header.Key() != 0 && !r.trusted {
		return
	}
	r.table = r.method == mad.MethodGetTable || r.method == mad.MethodGetMulti
	status := mad.StatusUnsupportedAttribute
	if m.ClassVersion() != mad.SAClassVersion {
		status = mad.StatusBadVersion
	} else if handle := handlerFor(m.Attribute(), r.method); handle != nil {
		status = handle(s, r)
	}
	if m.Attribute() == mad.AttrMultiPathRecord {
		m.SetAttribute(mad.AttrPathRecord)
	}
	packet.MAD = r.message(header, status)
	packet.Delay += r.delay
	packet.TurnAround()
	s.channel.Send(packet)
}

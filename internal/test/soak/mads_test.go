package soak

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// attributes is all that each class knows.
var attributes = map[mad.Class][]mad.Attribute{
	mad.ClassSubnet: {
		mad.AttrNotice, mad.AttrNodeDescription, mad.AttrNodeInfo, mad.AttrSwitchInfo, mad.AttrGUIDInfo, mad.AttrPortInfo, mad.AttrPortInfo,
		mad.AttrPKeyTable, mad.AttrSLToVLTable, mad.AttrVLArbitration, mad.AttrLinearTable, mad.AttrMulticastTable, mad.AttrSMInfo,
		mad.AttrLedInfo, mad.AttrMellanoxPortInfo,
	},
	mad.ClassPerformance: {mad.AttrClassPortInfo, mad.AttrPortCounters, mad.AttrPortCountersExtended},
	mad.ClassMellanox:    {mad.AttrClassPortInfo, mad.AttrGeneralInfo, mad.AttrConfigSpace},
	mad.ClassSA: {
		mad.AttrClassPortInfo, mad.AttrInformInfo, mad.AttrNodeRecord, mad.AttrPortInfoRecord, mad.AttrSLToVLRecord, mad.AttrSwitchInfoRecord,
		mad.AttrLinearRecord, mad.AttrMulticastRecord, mad.AttrSMInfoRecord, mad.AttrLinkRecord, mad.AttrGUIDInfoRecord, mad.AttrServiceRecord,
		mad.AttrPKeyRecord, mad.AttrPathRecord, mad.AttrVLArbitrationRecord, mad.AttrMCMemberRecord, mad.AttrMultiPathRecord, mad.AttrInformInfoRecord,
	},
}

// program is a tool on a host's port.
type program struct {
	host *lab.Host
	port *fabric.Port
}

func (p program) smLID() mad.LID {
	info := make(mad.PortInfo, mad.PortInfoSize)
	p.host.Chip().ReadPortInfo(p.port, info)
	return info.SMLID()
}

func (r *round) program() program {
	host := pick(r, r.lab.Hosts())
	return program{host, pick(r, slices.Collect(host.Chip().Node().Ports))}
}

// ask sends a copy of a request, and returns the answer or nil.
func (r *round) ask(from program, request mad.Packet) (answer mad.MAD) {
	packet := request
	packet.MAD, packet.Outside = slices.Clone(request.MAD), true
	r.inWorld(func() error {
		channel := r.lab.Programs.Open(from.host, int(from.port.Number()), func(got *mad.Packet) { answer = slices.Clone(got.MAD) })
		defer channel.Close()
		channel.Send(&packet)
		asked := request.MAD
		if answer != nil && !asked.Method().Response() && (answer.Class() != asked.Class() || uint32(answer.TID()) != uint32(asked.TID())) {
			return fmt.Errorf("% x was answered by % x", asked, answer)
		}
		return nil
	})
	return answer
}

func directed(route []uint8, attribute mad.Attribute, modifier uint32) mad.Packet {
	m := make(mad.MAD, mad.Size)
	m.Init(mad.ClassSubnetDirected, mad.MethodGet, attribute, modifier)
	mad.SMP(m).SetRoute(route)
	return mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: m}
}

// routesFrom returns the shortest directed route to each node that the true links lead to, nearest first.
func routesFrom(start *fabric.Port) (nodes []*fabric.Node, routes map[*fabric.Node][]uint8) {
	nodes, routes = []*fabric.Node{start.Node()}, map[*fabric.Node][]uint8{start.Node(): nil}
	for index := 0; index < len(nodes); index++ {
		for port := range nodes[index].Ports {
			if peer := port.Peer(); peer != nil && (port == start || nodes[index].IsSwitch()) {
				if _, seen := routes[peer.Node()]; !seen {
					nodes, routes[peer.Node()] = append(nodes, peer.Node()), append(slices.Clip(routes[nodes[index]]), port.Number())
				}
			}
		}
	}
	return nodes, routes
}

// request is a well-formed Get of any attribute, from any node within reach.
func (r *round) request(from program) mad.Packet {
	nodes, routes := routesFrom(from.port)
	node := pick(r, nodes)
	// Switches are few, and have the most to get wrong.
	node = oneOf(r, node, nodes[min(1, len(nodes)-1)])
	class := oneOf(r, mad.ClassSubnet, mad.ClassSubnet, mad.ClassSubnet, mad.ClassSubnet, mad.ClassSA, mad.ClassSA, mad.ClassPerformance, mad.ClassMellanox)
	attribute, modifier := pick(r, attributes[class]), uint32(r.random.IntN(oneOf(r, 1, 2, 6, 26)))
	packet := mad.Packet{DLID: node.Port(1).EndPort().LID(), MAD: make(mad.MAD, mad.Size)}
	switch {
	case class == mad.ClassSubnet && r.oneIn(2):
		packet = directed(routes[node], attribute, modifier)
	case class == mad.ClassSubnet:
		packet.MAD.Init(class, mad.MethodGet, attribute, modifier)
	case class == mad.ClassSA:
		packet.DLID, packet.SrcQP, packet.DstQP = from.smLID(), mad.GSIQueue, mad.GSIQueue
		mad.SA(packet.MAD).Init(oneOf(r, mad.MethodGet, mad.MethodGetTable), attribute, 0)
	default:
		packet.SrcQP, packet.DstQP = mad.GSIQueue, mad.GSIQueue
		packet.MAD.Init(class, mad.MethodGet, attribute, 0)
		payload(packet.MAD)[1] = uint8(modifier) // PortSelect
	}
	packet.MAD.SetTID(uint64(r.random.Uint32()))
	return packet
}

func payload(m mad.MAD) []byte {
	if m.Class() == mad.ClassSA {
		return mad.SA(m).Data()[:mad.SMPDataSize]
	}
	return mad.SMP(m).Data()
}

func (r *round) send(from program, packet mad.Packet) mad.MAD {
	m := packet.MAD
	route := mad.SMP(m).InitialPath()[:min(mad.SMP(m).HopCount(), mad.MaxHops)+1]
	r.tell("MAD from %s/%d to LID %d %v: class %#x method %#x attribute %#x modifier %#x %x",
		from.host.Name, from.port.Number(), packet.DLID, route, uint8(m.Class()), uint8(m.Method()), uint16(m.Attribute()), m.Modifier(), payload(m))
	answer := r.ask(from, packet)
	if answer == nil || answer.Status() != mad.StatusOK {
		r.story[len(r.story)-1] += " (refused)"
		return nil
	}
	return answer
}

func (r *round) get() bool {
	from := r.program()
	return r.send(from, r.request(from)) != nil
}

// change reads an attribute and returns a Set of it with a few bytes changed, as a careless tool would send.
func (r *round) change(from program) mad.Packet {
	packet := r.request(from)
	m := packet.MAD
	if read := r.ask(from, packet); len(read) >= mad.SAHeaderSize+mad.SMPDataSize+8 {
		copy(payload(m), payload(read))
	}
	m.SetMethod(mad.MethodSet)
	data := payload(m)
	switch {
	case m.Class() == mad.ClassSA:
		m.SetMethod(oneOf(r, mad.MethodSet, mad.MethodSet, mad.MethodDelete, mad.MethodGetTable, mad.MethodGetMulti))
		mad.SA(m).SetKey(r.random.Uint64N(2))
		mad.SA(m).SetComponents(mad.Components(r.random.Uint32() >> r.random.IntN(32)))
		if record := mad.MCMemberRecord(data); m.Attribute() == mad.AttrMCMemberRecord {
			mad.SA(m).SetComponents(mad.SA(m).Components() | mad.MemberMGID | mad.MemberPortGID | mad.MemberJoinState)
			record.SetPortGID(mad.NewGID(mad.DefaultSubnetPrefix, from.host.Chip().PortGUID(from.port)))
			record.SetJoinState(mad.JoinFull)
		}
	case m.Class().Subnet() && m.Attribute() == mad.AttrPortInfo:
		mad.PortInfo(data).ClearCommands()
		if r.oneIn(2) {
			mad.PortInfo(data).SetState(mad.PortState(r.random.IntN(5)))
			mad.PortInfo(data).SetPhysState(mad.PhysState(r.random.IntN(4)))
		}
	}
	for range r.random.IntN(4) {
		data[r.random.IntN(len(data))] = oneOf(r, 0, 1, 2, 0xff, uint8(r.random.Uint32()))
	}
	return packet
}

func (r *round) set() bool {
	from := r.program()
	r.meddled = true
	return r.send(from, r.change(from)) != nil
}

func (r *round) garbledMAD() bool {
	from := r.program()
	packet := r.change(from)
	r.meddled = true
	for range oneOf(r, 1, 3, 500) {
		packet.MAD[r.random.IntN(oneOf(r, 8, 40, mad.Size))] = uint8(r.random.Uint32())
	}
	if r.oneIn(3) {
		packet.MAD.SetMethod(oneOf(r, mad.MethodTrap, mad.MethodTrapRepress, mad.MethodGetResp, mad.MethodReport, mad.MethodSend))
		packet.DLID = cmp.Or(oneOf(r, 0, from.smLID(), mad.FirstMulticastLID, mad.PermissiveLID), packet.DLID)
	}
	return r.send(from, packet) != nil
}

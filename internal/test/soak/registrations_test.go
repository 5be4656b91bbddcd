package soak

import (
	"encoding/binary"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// register has a program register something with the SA: a service, a subscription, an alias or a group of its own.
func (r *round) register() bool {
	from := r.program()
	message, own := make(mad.SA, mad.Size), mad.NewGID(mad.DefaultSubnetPrefix, from.host.Chip().PortGUID(from.port))
	what := oneOf(r, registrations...)
	switch what {
	case "service":
		message.Init(mad.MethodSet, mad.AttrServiceRecord, mad.ServiceID|mad.ServiceGID|mad.ServiceLease)
		record := mad.ServiceRecord(message.Data())
		record.SetID(r.random.Uint64N(4))
		record.SetGID(own)
		record.SetLeaseSeconds(oneOf[uint32](r, 5, 600, mad.IndefiniteLease))
	case "subscription":
		message.Init(mad.MethodSet, mad.AttrInformInfo, 0)
		info := mad.InformInfo(message.Data())
		info.SetFirstLID(mad.AnyLID)
		info.SetGeneric(1)
		info.SetSubscribe(1)
		info.SetType(mad.AnyType)
		info.SetTrap(mad.AnyTrap)
		info.SetProducer(mad.AnyProducer)
	case "alias":
		message.Init(mad.MethodSet, mad.AttrGUIDInfoRecord, mad.RecordLID|mad.GUIDRecordBlock|mad.GUIDRecordFirstGUID<<1)
		binary.BigEndian.PutUint16(message.Data(), uint16(from.port.LID()))
	default:
		message.Init(mad.MethodSet, mad.AttrMCMemberRecord, mad.MemberMGID|mad.MemberPortGID|mad.MemberJoinState|
			mad.MemberQKey|mad.MemberPKey|mad.MemberSL|mad.MemberFlowLabel|mad.MemberTClass)
		record := mad.MCMemberRecord(message.Data())
		record.SetPortGID(own)
		record.SetPKey(mad.DefaultPKey)
		record.SetJoinState(mad.JoinFull)
	}
	packet := mad.Packet{DLID: from.smLID(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: mad.MAD(message)}
	return r.counts.count(what, r.send(from, packet) != nil)
}

var registrations = []string{"service", "subscription", "alias", "group"}

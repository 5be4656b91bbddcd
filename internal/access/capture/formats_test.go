package capture

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Where each class has its attribute.
const smpData, saData, pmaData = 64, 56, 64

const (
	nodeInfoFields = `BaseVersion ClassVersion NodeType NumPorts SystemImageGUID NodeGUID PortGUID PartitionCap DeviceID Revision
		LocalPort=localportnum VendorID`
	switchInfoFields = `LinearCap=linearfdbcap MulticastCap=multicastfdbcap LinearTop=linearfdbtop DefaultPort DefaultMulticastPrimaryPort
		DefaultMulticastNotPrimaryPort LifeTime=lifetimevalue PortStateChange PartitionEnforcementCap InboundEnforcementCap
		OutboundEnforcementCap FilterRawInboundCap FilterRawOutboundCap EnhancedPort0=enhancedportzero`
	portInfoFields = `MKey=m_key SubnetPrefix=guid LID SMLID=mastersmlid Capabilities=capabilitymask MKeyLeaseSeconds=m_keyleaseperiod
		LocalPort=localportnum WidthEnabled=linkwidthenabled WidthSupported=linkwidthsupported WidthActive=linkwidthactive
		SpeedSupported=linkspeedsupported State=portstate PhysState=portphysicalstate LinkDownDefault=linkdowndefaultstate
		MKeyProtection=m_keyprotectbits LMC SpeedActive=linkspeedactive SpeedEnabled=linkspeedenabled NeighborMTU SMSL=mastersmsl VLCap
		VLHighLimit VLArbitrationHighCap VLArbitrationLowCap MTUCap VLStallCount HOQLife OperationalVLs
		EnforceInbound=partitionenforcementinbound EnforceOutbound=partitionenforcementoutbound FilterRawInbound FilterRawOutbound
		MKeyViolations=m_keyviolations PKeyViolations=p_keyviolations QKeyViolations=q_keyviolations GUIDCap ClientReregister SubnetTimeout
		ResponseTime=resptimevalue LocalPhyErrors OverrunErrors`
	smInfoFields     = `GUID Key=sm_key ActivityCount=actcount Priority State=smstate`
	informInfoFields = `GID FirstLID=lidrangebegin LastLID=lidrangeend Generic=isgeneric Subscribe Type Trap=trapnumberdeviceid QP=qpn
		ResponseTime=resptimevalue Producer=producertypevendorid`
)

func trap(number mad.TrapNumber) func(mad.MAD) {
	return func(m mad.MAD) { mad.Notice(m[smpData:]).SetTrap(number) }
}

// within looks at the part of an SA record that one of its methods returns.
func within[Record, Part ~[]byte](part func(Record) Part) func(mad.MAD) reflect.Value {
	return func(m mad.MAD) reflect.Value { return reflect.ValueOf(part(Record(m[saData:]))) }
}

var formats = []format{
	{mad.ClassPerformance, mad.AttrPortCounters, nil, at[mad.MAD](0), "mad", "ClassVersion Status TID=transactionid Modifier=attributemodifier"},
	{mad.ClassSubnet, mad.AttrLedInfo, nil, at[mad.SMP](0), "smplid", "MKey"},
	{mad.ClassSubnetDirected, mad.AttrLedInfo, nil, at[mad.SMP](0), "smpdirected", "HopPointer HopCount DrSLID DrDLID"},
	{mad.ClassSubnet, mad.AttrNodeInfo, nil, at[mad.NodeInfo](smpData), "nodeinfo", nodeInfoFields},
	{mad.ClassSubnet, mad.AttrSwitchInfo, nil, at[mad.SwitchInfo](smpData), "switchinfo", switchInfoFields},
	{mad.ClassSubnetDirected, mad.AttrPortInfo, nil, at[mad.PortInfo](smpData), "portinfo", portInfoFields},
	{mad.ClassSubnet, mad.AttrSMInfo, nil, at[mad.SMInfo](smpData), "sminfo", smInfoFields},
	{mad.ClassSubnet, mad.AttrLedInfo, nil, at[mad.LedInfo](smpData), "ledinfo", "On=ledmask"},

	{mad.ClassSubnet, mad.AttrNotice, nil, at[mad.Notice](smpData), "notice", "Generic=isgeneric Type Producer=producertypevendorid Trap=trapnumberdeviceid IssuerLID"},
	{mad.ClassSubnet, mad.AttrNotice, trap(mad.TrapLinkStateChange), at[mad.Notice](smpData), "trap", "SwitchLID=lidaddr"},
	{mad.ClassSubnet, mad.AttrNotice, trap(mad.TrapLinkIntegrity), at[mad.Notice](smpData), "trap", "LID=lidaddr Port=portno"},
	{mad.ClassSubnet, mad.AttrNotice, trap(mad.TrapCapabilityChange), at[mad.Notice](smpData), "trap", "LID=lidaddr Capabilities=capabilitymask"},
	{mad.ClassSubnet, mad.AttrNotice, trap(mad.TrapBadMKey), at[mad.Notice](smpData), "trap",
		"LID=lidaddr ViolatingMethod=method ViolatingAttribute=attributeid ViolatingModifier=attributemodifier ViolatingMKey=mkey"},
	{mad.ClassSubnet, mad.AttrNotice, trap(mad.TrapPortInService), at[mad.Notice](smpData), "trap", "Subject=gidaddr"},

	{mad.ClassPerformance, mad.AttrClassPortInfo, nil, at[mad.ClassPortInfo](pmaData), "classportinfo", "BaseVersion ClassVersion Capabilities=capabilitymask ResponseTime=resptimevalue"},
	{mad.ClassPerformance, mad.AttrPortCounters, nil, at[mad.PortCounters](pmaData), "portcounters", "PortSelect CounterSelect"},
	{mad.ClassPerformance, mad.AttrPortCountersExtended, nil, at[mad.PortCountersExtended](pmaData), "portcounters_ext", "PortSelect"},

	{mad.ClassSA, mad.AttrNodeRecord, nil, at[mad.SA](0), "sa", "Key=smkey Components=componentmask"},
	{mad.ClassSA, mad.AttrNodeRecord, nil, at[mad.Record](saData), "sa", "LID"},
	{mad.ClassSA, mad.AttrNodeRecord, nil, within(mad.NodeRecord.Info), "nodeinfo", nodeInfoFields},
	{mad.ClassSA, mad.AttrPortInfoRecord, nil, at[mad.PortInfoRecord](saData), "sa", "Port=portnum"},
	{mad.ClassSA, mad.AttrPortInfoRecord, nil, within(mad.PortInfoRecord.Info), "portinfo", "MKey=m_key LID OverrunErrors"},
	{mad.ClassSA, mad.AttrSwitchInfoRecord, nil, within(mad.SwitchInfoRecord.Info), "switchinfo", "LinearCap=linearfdbcap LinearTop=linearfdbtop"},
	{mad.ClassSA, mad.AttrSMInfoRecord, nil, within(mad.SMInfoRecord.Info), "sminfo", smInfoFields},
	{mad.ClassSA, mad.AttrLinkRecord, nil, at[mad.LinkRecord](saData), "linkrecord", "FromPort ToPort ToLID"},
	{mad.ClassSA, mad.AttrLinearRecord, nil, at[mad.TableRecord](saData), "sa", "BlockNumber=blocknum_sixteenbit"},
	{mad.ClassSA, mad.AttrMulticastRecord, nil, at[mad.TableRecord](saData), "sa", "Position"},
	{mad.ClassSA, mad.AttrPKeyRecord, nil, at[mad.TableRecord](saData), "sa", "BlockNumber=blocknum_sixteenbit PKeyPort=portnum"},
	{mad.ClassSA, mad.AttrSLToVLRecord, nil, at[mad.TableRecord](saData), "sa", "InputPort=inputportnum OutputPort=outputportnum"},
	{mad.ClassSA, mad.AttrVLArbitrationRecord, nil, at[mad.TableRecord](saData), "sa", "ArbitrationPort=outputportnum ArbitrationBlock=blocknum_eightbit"},
	{mad.ClassSA, mad.AttrGUIDInfoRecord, nil, at[mad.TableRecord](saData), "sa", "GUIDBlock=blocknum_eightbit"},
	{mad.ClassSA, mad.AttrInformInfo, nil, at[mad.InformInfo](saData), "informinfo", informInfoFields},
	{mad.ClassSA, mad.AttrInformInfoRecord, nil, at[mad.InformInfoRecord](saData), "informinforecord", "Subscriber=subscribergid Enum"},
	{mad.ClassSA, mad.AttrInformInfoRecord, nil, within(mad.InformInfoRecord.Info), "informinfo", informInfoFields},
	{mad.ClassSA, mad.AttrServiceRecord, nil, at[mad.ServiceRecord](saData), "linkrecord", "ID=serviceid GID=servicegid PKey=servicep_key LeaseSeconds=servicelease"},
	{mad.ClassSA, mad.AttrPathRecord, nil, at[mad.PathRecord](saData), "pathrecord",
		"DGID SGID DLID SLID RawTraffic FlowLabel HopLimit TClass Reversible NumbPath PKey=p_key SL Preference"},
	{mad.ClassSA, mad.AttrMultiPathRecord, func(m mad.MAD) { m[saData+15], m[saData+16] = m[saData+15]%4, m[saData+16]%4 }, at[mad.MultiPathRecord](saData),
		"multipathrecord", "NumbPath SGIDCount DGIDCount"},
	{mad.ClassSA, mad.AttrMCMemberRecord, nil, at[mad.MCMemberRecord](saData), "mcmemberrecord",
		"MGID PortGID QKey=q_key MLID TClass PKey=p_key SL FlowLabel HopLimit Scope JoinState Proxy=proxyjoin"},
}

func one[T ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64](value T) []string {
	return []string{fmt.Sprintf("%d", value)}
}

func each[T ~uint16 | ~uint64](count int, entry func(index int) T) (values []string) {
	for index := range count {
		values = append(values, one(entry(index))...)
	}
	return values
}

func selections(record string, mtu, rate, lifetime mad.Selection) decoded {
	fields := decoded{}
	for name, selection := range map[string]mad.Selection{"mtu": mtu, "rate": rate, "packetlifetime": lifetime} {
		fields[record+"."+name], fields[record+"."+name+"selector"] = one(selection.Value()), one(selection.Selector())
	}
	return fields
}

var indexedFormats = []struct {
	class     mad.Class
	attribute mad.Attribute
	// read returns what tshark should show. It may write to the MAD first.
	read func(mad.MAD) decoded
}{
	{mad.ClassPerformance, mad.AttrPortCounters, func(m mad.MAD) decoded {
		// Each value is read and written back into cleared fields, so that the setter is judged too.
		counters := mad.PortCounters(m.PerformanceData())
		source, fields := slices.Clone(counters), decoded{}
		counters.ClearValues()
		for counter, name := range strings.Fields(`symbolerrorcounter linkerrorrecoverycounter linkdownedcounter portrcverrors portrcvremotephysicalerrors
			portrcvswitchrelayerrors portxmitdiscards portxmitconstrainterrors portrcvconstrainterrors locallinkintegrityerrors
			excessivebufferoverrunerrors vl15dropped portxmitdata portrcvdata portxmitpkts portrcvpkts`) {
			value := source.Value(mad.Counter(counter))
			counters.SetValue(mad.Counter(counter), value)
			fields["portcounters."+name] = one(value)
		}
		return fields
	}},
	{mad.ClassPerformance, mad.AttrPortCountersExtended, func(m mad.MAD) decoded {
		counters, fields := mad.PortCountersExtended(m.PerformanceData()), decoded{}
		for name, field := range map[string]int{
			"xmitdata": mad.XmitData.ExtendedField(), "rcvdata": mad.RcvData.ExtendedField(), "xmitpkts": mad.XmitPackets.ExtendedField(),
			"rcvpkts": mad.RcvPackets.ExtendedField(), "unicastxmitpkts": 4, "unicastrcvpkts": 5, "multicastxmitpkts": 6, "multicastrcvpkts": 7,
		} {
			fields["portcounters_ext.port"+name] = one(counters.Value(field))
		}
		return fields
	}},
	{mad.ClassSubnet, mad.AttrGUIDInfo, func(m mad.MAD) decoded {
		return decoded{"switchinfo.guid": each(mad.GUIDBlockSize, mad.GUIDInfo(mad.SMP(m).Data()).At)}
	}},
	{mad.ClassSubnet, mad.AttrMulticastTable, func(m mad.MAD) decoded {
		// tshark 4.0 shows only the first half of the block.
		return decoded{"multicastforwardingtable.portmask": each(mad.MulticastBlockSize/2, mad.Words(mad.SMP(m).Data()).At)}
	}},
	{mad.ClassSA, mad.AttrPKeyRecord, func(m mad.MAD) decoded {
		block := mad.Words(mad.TableRecord(mad.SA(m).Data()).Block())
		return decoded{"p_keytable.p_keybase": each(mad.PKeyBlockSize, func(index int) mad.PKey { return mad.PKey(block.At(index)).Base() })}
	}},
	{mad.ClassSA, mad.AttrNodeRecord, func(m mad.MAD) decoded {
		description := mad.NodeRecord(mad.SA(m).Data()).Description()
		copy(description, "h1 HCA-1\x00")
		return decoded{"nodedescription.nodestring": {description.String()}}
	}},
	{mad.ClassSA, mad.AttrPathRecord, func(m mad.MAD) decoded {
		path := mad.PathRecord(mad.SA(m).Data())
		return selections("pathrecord", path.MTU(), path.Rate(), path.Lifetime())
	}},
	{mad.ClassSA, mad.AttrMCMemberRecord, func(m mad.MAD) decoded {
		member := mad.MCMemberRecord(mad.SA(m).Data())
		return selections("mcmemberrecord", member.MTU(), member.Rate(), member.Lifetime())
	}},
}

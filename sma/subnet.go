package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// serveSubnet is the subnet management agent proper (IBA 14.3).
func (a *Agent) serveSubnet(r request) {
	m := r.packet.MAD
	// Traps and SMInfo are a subnet manager's business, and have their own key.
	if m.Method() == mad.MethodTrap || m.Attribute() == mad.AttrSMInfo {
		if !a.deliverRequest(r.at, r.packet) {
			r.answer(mad.StatusUnsupportedAttribute)
		}
		return
	}
	if status := r.malformed(); status != mad.StatusOK {
		r.answer(status)
		return
	}
	if !a.admitKey(r, r.isSet()) || a.serveVendorAccess(r) {
		return
	}
	if m.Attribute() == mad.AttrPortInfo {
		a.servePortInfo(r)
		return
	}
	r.answer(a.subnetAttribute(r))
}

func (a *Agent) subnetAttribute(r request) mad.Status {
	switch attribute := r.packet.MAD.Attribute(); {
	case attribute == mad.AttrNodeInfo && !r.isSet():
		a.ReadNodeInfo(r.in, r.data())
	case attribute == mad.AttrNodeDescription && !r.isSet():
		clear(r.data())
		copy(r.data(), a.Description())
	case attribute == mad.AttrLedInfo:
		if r.isSet() {
			a.Beacon = mad.LedInfo(r.data()).On()
		}
		clear(r.data())
		mad.LedInfo(r.data()).SetOn(a.Beacon)
	case attribute == mad.AttrGUIDInfo:
		return a.guidInfo(r)
	case attribute == mad.AttrPKeyTable:
		return a.pkeyTable(r)
	case attribute == mad.AttrSLToVLTable:
		return a.slToVLTable(r)
	case attribute == mad.AttrVLArbitration:
		return a.vlArbitration(r)
	case attribute == mad.AttrMellanoxPortInfo && a.isFDRGeneration():
		return a.mellanoxPortInfo(r)
	case attribute == mad.AttrSwitchInfo && a.node.IsSwitch():
		return a.switchInfo(r)
	case attribute == mad.AttrLinearTable && a.node.IsSwitch():
		return a.linearTable(r)
	case attribute == mad.AttrMulticastTable && a.node.IsSwitch():
		return a.multicastTable(r)
	default:
		return mad.StatusUnsupportedAttribute
	}
	return mad.StatusOK
}

// ReadNodeInfo fills in NodeInfo as it is seen through a port.
func (a *Agent) ReadNodeInfo(in *fabric.Port, info mad.NodeInfo) {
	spec := a.node.Spec()
	clear(info)
	info.SetBaseVersion(mad.BaseVersion)
	info.SetClassVersion(1)
	info.SetNodeType(spec.Type)
	info.SetNumPorts(uint8(spec.Ports))
	info.SetSystemImageGUID(a.Identity.SystemImageGUID)
	info.SetNodeGUID(a.Identity.NodeGUID)
	info.SetPortGUID(a.PortGUID(in))
	info.SetPartitionCap(uint16(a.pkeyCapacity(in.EndPort())))
	info.SetDeviceID(a.Identity.DeviceID)
	info.SetRevision(a.Identity.Revision)
	info.SetLocalPort(in.Number())
	info.SetVendorID(a.Identity.VendorID)
}

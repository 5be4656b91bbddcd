package sma

import "github.com/isrsim/isrsim/internal/ib/mad"

// Table sizes of the InfiniScale III.
const (
	linearCapacity    = 0xc000
	multicastCapacity = 1024
)

type switchRegisters struct {
	portStateChange bool
	lifeTime        uint8
	// defaultPorts are the unicast one and the two for multicast.
	defaultPorts [3]uint8
}

func (a *Agent) switchInfo(r request) mad.Status {
	info, state, status := mad.SwitchInfo(r.data()), &a.switchState, mad.StatusOK
	switch {
	case !r.isSet():
	case info.LinearTop() >= linearCapacity:
		status = mad.StatusInvalidField
	default:
		a.node.SetLinearTop(info.LinearTop())
		state.lifeTime = info.LifeTime()
		state.defaultPorts = [3]uint8{info.DefaultPort(), info.DefaultMulticastPrimaryPort(), info.DefaultMulticastNotPrimaryPort()}
		// Writing a one clears the bit.
		state.portStateChange = state.portStateChange && !info.PortStateChange()
	}
	clear(info)
	info.SetLinearCap(linearCapacity)
	info.SetMulticastCap(multicastCapacity)
	info.SetLinearTop(a.node.LinearTop())
	info.SetDefaultPort(state.defaultPorts[0])
	info.SetDefaultMulticastPrimaryPort(state.defaultPorts[1])
	info.SetDefaultMulticastNotPrimaryPort(state.defaultPorts[2])
	info.SetLifeTime(state.lifeTime)
	info.SetPortStateChange(state.portStateChange)
	info.SetPartitionEnforcementCap(switchPortPKeys)
	info.SetInboundEnforcementCap(true)
	info.SetOutboundEnforcementCap(true)
	info.SetFilterRawInboundCap(true)
	info.SetFilterRawOutboundCap(true)
	info.SetEnhancedPort0(a.node.Spec().EnhancedPort0)
	return status
}

func (a *Agent) linearTable(r request) mad.Status {
	if r.modifier() >= linearCapacity/mad.LinearBlockSize {
		return mad.StatusInvalidField
	}
	if block := int(r.modifier()); r.isSet() {
		a.node.SetLinearBlock(block, r.data())
	} else {
		copy(r.data(), a.node.LinearBlock(block))
	}
	return mad.StatusOK
}

func (a *Agent) multicastTable(r request) mad.Status {
	// Each position holds the bits of sixteen ports.
	position, first := int(r.modifier()>>28), int(r.modifier()&0x1ff)*mad.MulticastBlockSize
	portsFromHere := a.node.Spec().Ports + 1 - 16*position
	if portsFromHere <= 0 || first >= multicastCapacity {
		return mad.StatusInvalidField
	}
	existing := uint16(1<<min(portsFromHere, 16) - 1)
	block := mad.Words(r.data())
	for i := range mad.MulticastBlockSize {
		lid := mad.FirstMulticastLID + mad.LID(first+i)
		ports := a.node.MulticastPorts(lid)
		if r.isSet() {
			ports[position] = block.At(i) & existing
			a.node.SetMulticastPorts(lid, ports)
		}
		block.Set(i, ports[position])
	}
	return mad.StatusOK
}

package umad

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sma"
)

// adapter is a copy of what a host's driver knows of its adapter.
type adapter struct {
	host string
	sma.Identity
	ports []adapterPort
}

type adapterPort struct {
	guid     mad.GUID
	info     mad.PortInfo
	speed    mad.Speed
	pkeys    []mad.PKey
	counters [mad.CounterCount]uint64
	guids    []mad.GUID
	// wide is nil unless the adapter has 64-bit counters.
	wide []uint64
	// answers and answersWide say whether the PMA gives counters and wide.
	answers, answersWide bool
}

func (a *adapter) read(host *lab.Host) error {
	chip := host.Chip()
	*a = adapter{host: host.Name, Identity: chip.Identity}
	a.Description = chip.Description()
	for port := range chip.Node().Ports {
		if len(a.ports) < maxPorts {
			a.ports = append(a.ports, readPort(chip, port))
		}
	}
	return nil
}

func readPort(chip *sma.Agent, port *fabric.Port) adapterPort {
	node := make(mad.NodeInfo, mad.NodeInfoSize)
	chip.ReadNodeInfo(port, node)
	p := adapterPort{
		guid: node.PortGUID(), info: make(mad.PortInfo, mad.PortInfoSize), speed: port.Speed(),
		pkeys: make([]mad.PKey, min(node.PartitionCap(), maxPKeys)), guids: chip.GUIDs(port), wide: chip.WideCounters(port),
		answers: chip.AnswersCounters(port, mad.AttrPortCounters), answersWide: chip.AnswersCounters(port, mad.AttrPortCountersExtended),
	}
	chip.ReadPortInfo(port, p.info)
	for index := range p.pkeys {
		p.pkeys[index] = port.PKey(index)
	}
	for counter := range mad.CounterCount {
		p.counters[counter] = chip.Counter(port, counter)
	}
	return p
}

func (p *adapterPort) gbps() float64 { return p.speed.Gbps(p.info.WidthActive()) }

// device returns the name that Linux gives the adapter, which is its driver's.
func (a *adapter) device() string {
	driver := mad.DriverOf(a.DeviceID)
	if driver == mad.MTHCA {
		return string(driver) + "0"
	}
	return string(driver) + "_0"
}

func (a *adapter) model() string    { return fmt.Sprintf("MT%d", a.DeviceID) }
func (a *adapter) revision() string { return fmt.Sprintf("%x", a.Revision) }

func (a *adapter) encoded() *wireAdapter {
	w := &wireAdapter{NodeGUID: a.NodeGUID, SystemGUID: a.SystemImageGUID, NodeType: uint32(mad.NodeCA), PortCount: uint32(len(a.ports))}
	w.VendorID, w.DeviceID, w.HardwareVersion = a.VendorID, uint32(a.DeviceID), a.Revision
	setCString(w.Device[:], a.device())
	setCString(w.Firmware[:], a.Firmware)
	setCString(w.Model[:], a.model())
	setCString(w.Revision[:], a.revision())
	for i, port := range a.ports {
		info := port.info
		w.Ports[i] = wirePort{
			Prefix: info.SubnetPrefix(), GUID: port.guid,
			LID: uint32(info.LID()), LMC: uint32(info.LMC()), SMLID: uint32(info.SMLID()), SMSL: uint32(info.SMSL()),
			State: uint32(info.State()), PhysState: uint32(info.PhysState()), Gbps: uint32(port.gbps()),
			Caps: uint32(info.Capabilities()), KeysLen: uint32(len(port.pkeys)),
			MaxMTU: uint8(info.MTUCap()), ActiveMTU: uint8(info.NeighborMTU()), Width: uint8(info.WidthActive()), Speed: verbsSpeeds[port.speed.String()],
			VLCap: info.VLCap(), SubnetTimeout: info.SubnetTimeout(),
			Caps2: info.Capabilities2(), PKeyViolations: info.PKeyViolations(), QKeyViolations: info.QKeyViolations(),
		}
		copy(w.Ports[i].GUIDs[:], port.guids)
		for index, key := range port.pkeys {
			w.Ports[i].PKeys[index] = uint16(key)
		}
	}
	return w
}

var verbsSpeeds = map[string]uint8{"SDR": 1, "DDR": 2, "QDR": 4, "FDR10": 8, "FDR": 16, "EDR": 32, "HDR": 64, "NDR": 128}

package umad

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// tree is what Linux shows of an adapter, by path from the root.
type tree map[string]entry

// entry is a file, or a symbolic link to its content.
type entry struct {
	content string
	mode    fs.FileMode
}

func (t tree) show(path, format string, args ...any) {
	t[path] = entry{fmt.Sprintf(format+"\n", args...), 0o444}
}

func (t tree) link(path, target string) { t[path] = entry{target, fs.ModeSymlink} }

const (
	pciAddress = "15b3:00:02.0"
	pciDevice  = "devices/" + wire.PCIBus + "/" + pciAddress + "/"
	pciFolder  = "sys/" + pciDevice
)

var (
	physStateNames = map[mad.PhysState]string{mad.PhysTraining: "PortConfigurationTraining"}
	counterFiles   = [mad.CounterCount]string{
		"symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors", "port_rcv_remote_physical_errors",
		"port_rcv_switch_relay_errors", "port_xmit_discards", "port_xmit_constraint_errors", "port_rcv_constraint_errors",
		"local_link_integrity_errors", "excessive_buffer_overrun_errors", "VL15_dropped",
		"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets", "port_xmit_wait",
	}
	wideCounterFiles = []string{
		"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets", "unicast_xmit_packets", "unicast_rcv_packets",
	}
	driverNames = map[string]string{"mthca0": "ib_mthca", "mlx4_0": "mlx4_core", "mlx5_0": "mlx5_core"}
	// transportCounters are a driver's hw_counters. They count what befalls queue pairs, which a lab's hosts do not have.
	transportCounters = map[string]string{
		"mlx4_0": `rq_num_lle sq_num_lle rq_num_lqpoe sq_num_lqpoe rq_num_lpe sq_num_lpe rq_num_wrfe sq_num_wrfe sq_num_mwbe
			sq_num_bre rq_num_lae sq_num_rire rq_num_rire sq_num_rae rq_num_rae sq_num_roe sq_num_tree sq_num_rree rq_num_rnr
			sq_num_rnr rq_num_oos sq_num_oos`,
		"mlx5_0": `duplicate_request implied_nak_seq_err local_ack_timeout_err out_of_buffer out_of_sequence packet_seq_err
			req_cqe_error req_cqe_flush_error req_remote_access_errors req_remote_invalid_request resp_cqe_error
			resp_cqe_flush_error resp_local_length_error resp_remote_access_errors rnr_nak_retry_err rx_atomic_requests
			rx_read_requests rx_write_requests`,
	}
)

func (a *adapter) folder() string { return pciFolder + "infiniband/" + a.device() + "/" }

func (a *adapter) descriptionFile() string { return a.folder() + "node_desc" }

func (a *adapter) tree() tree {
	t, device := tree{}, a.folder()
	t.link("sys/infiniband", "class/infiniband")
	t.link("sys/infiniband_mad", "class/infiniband_mad")
	t.link("sys/class/infiniband/"+a.device(), "../../"+pciDevice+"infiniband/"+a.device())
	t.link(device+"device", "../../../"+pciAddress)
	t.show("sys/class/infiniband_mad/abi_version", "5")
	t.show(device+"node_type", "1: CA")
	t[a.descriptionFile()] = entry{fmt.Sprintf("%s\n", a.Description[:min(len(a.Description), descriptionBytes)]), 0o644}
	t.show(device+"node_guid", "%s", grouped(uint64(a.NodeGUID)))
	t.show(device+"sys_image_guid", "%s", grouped(uint64(a.SystemImageGUID)))
	t.show(device+"fw_ver", "%s", a.Firmware)
	t.show(device+"hca_type", "%s", a.model())
	t.show(device+"hw_rev", "%s", a.revision())
	t.show(device+"board_id", "SIM_%010d", a.DeviceID)
	t.show(device+"uevent", "NAME=%s", a.device())
	a.addPCI(t)
	for i, port := range a.ports {
		a.addDevice(t, fmt.Sprint("umad", i), i, i+1)
		a.addDevice(t, fmt.Sprint("issm", i), wire.FirstISSMMinor+i, i+1)
		folder := fmt.Sprintf("%sports/%d/", device, i+1)
		port.addFiles(t, folder)
		for name := range strings.FieldsSeq(transportCounters[a.device()]) {
			t.show(folder+"hw_counters/"+name, "0")
			t.show(folder+"hw_counters/lifespan", "10")
		}
	}
	return t
}

func (a *adapter) addPCI(t tree) {
	const mellanox, infiniBandClass = 0x15b3, 0x0c0600
	t.show(pciFolder+"vendor", "0x%04x", mellanox)
	t.show(pciFolder+"device", "0x%04x", a.DeviceID)
	t.show(pciFolder+"subsystem_vendor", "0x%04x", mellanox)
	t.show(pciFolder+"subsystem_device", "0x%04x", a.DeviceID)
	t.show(pciFolder+"class", "0x%06x", infiniBandClass)
	t.show(pciFolder+"revision", "0x%02x", uint8(a.Revision))
	t.show(pciFolder+"numa_node", "-1")
	t.show(pciFolder+"modalias", "pci:v%08Xd%08Xsv%08[1]Xsd%08[2]Xbc0Csc06i00", mellanox, a.DeviceID)
	t.show(pciFolder+"uevent", "DRIVER=%s\nPCI_CLASS=%X\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=%s",
		driverNames[a.device()], infiniBandClass, mellanox, a.DeviceID, pciAddress)
}

// addDevice adds a character device. Its file in dev only holds the place; opening it is caught on the way.
func (a *adapter) addDevice(t tree, name string, minor, port int) {
	folder := pciFolder + "infiniband_mad/" + name + "/"
	t["dev/infiniband/"+name] = entry{mode: 0o666}
	t.link("sys/class/infiniband_mad/"+name, "../../"+pciDevice+"infiniband_mad/"+name)
	t.link(folder+"device", "../../../"+pciAddress)
	t.show(folder+"ibdev", "%s", a.device())
	t.show(folder+"port", "%d", port)
	t.show(folder+"dev", "%d:%d", wire.DeviceMajor, minor)
	t.show(folder+"uevent", "MAJOR=%d\nMINOR=%d\nDEVNAME=infiniband/%s", wire.DeviceMajor, minor, name)
}

func (p *adapterPort) addFiles(t tree, folder string) {
	info := p.info
	physState, renamed := physStateNames[info.PhysState()]
	if !renamed {
		physState = info.PhysState().String()
	}
	t.show(folder+"lid", "%#x", info.LID())
	t.show(folder+"lid_mask_count", "%d", info.LMC())
	t.show(folder+"sm_lid", "%#x", info.SMLID())
	t.show(folder+"sm_sl", "%d", info.SMSL())
	t.show(folder+"state", "%d: %s", info.State(), strings.ToUpper(info.State().String()))
	t.show(folder+"phys_state", "%d: %s", info.PhysState(), physState)
	t.show(folder+"rate", "%g Gb/sec (%v %v)", p.gbps(), info.WidthActive(), p.speed)
	t.show(folder+"cap_mask", "0x%08x", info.Capabilities())
	t.show(folder+"link_layer", "InfiniBand")
	t.show(folder+"has_smi", "1")
	for index, guid := range p.guids {
		t.show(fmt.Sprintf("%sgids/%d", folder, index), "%s:%s", grouped(info.SubnetPrefix()), grouped(uint64(guid)))
	}
	t.show(folder+"gid_attrs/types/0", "IB/RoCE v1")
	for index, key := range p.pkeys {
		t.show(fmt.Sprintf("%spkeys/%d", folder, index), "0x%04x", key)
	}
	p.addCounters(t, folder+"counters/")
}

func (p *adapterPort) addCounters(t tree, folder string) {
	show := func(name string, value uint64, answered bool) {
		if answered {
			t.show(folder+name, "%d", value)
		} else {
			t[folder+name] = entry{wire.NoPMA, 0o444}
		}
	}
	for counter, name := range counterFiles {
		show(name, p.counters[counter], p.answers)
	}
	for field, value := range p.wide {
		show(wideCounterFiles[field], value, p.answersWide)
	}
	if p.wide != nil { // all that is counted is unicast
		show("multicast_xmit_packets", 0, p.answersWide)
		show("multicast_rcv_packets", 0, p.answersWide)
	}
}

func grouped(value uint64) string {
	return fmt.Sprintf("%04x:%04x:%04x:%04x", value>>48, value>>32&0xffff, value>>16&0xffff, value&0xffff)
}

package umad

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/mad"
)

// sysfs keeps a copy of each host's /sys/class/infiniband, which the library
// has refreshed whenever a program names a path in it.
type sysfs struct {
	dir   labdir.Dir
	mutex sync.Mutex
	// written is by host.
	written map[string]tree
}

// tree is the contents of files, by path.
type tree map[string]string

func (s *sysfs) refresh(read func(*adapter) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var a adapter
	if err := read(&a); err != nil {
		return err
	}
	root, wanted, written := s.dir.Path(hostFolder(a.host), "sys"), a.tree(), s.written[a.host]
	delete(s.written, a.host)
	if len(written) != len(wanted) || written[devicePath] != wanted[devicePath] {
		// An earlier lab's, or another kind of adapter's.
		if err := os.RemoveAll(root); err != nil {
			return err
		}
		written = nil
	}
	for path, content := range wanted {
		if old, exists := written[path]; !exists || old != content {
			if err := writeWhole(root, path, content+"\n"); err != nil {
				return fmt.Errorf("cannot write %s's sysfs: %w", a.host, err)
			}
		}
	}
	if s.written == nil {
		s.written = map[string]tree{}
	}
	s.written[a.host] = wanted
	return nil
}

// writeWhole never lets a reader see half a file.
func writeWhole(root, path, content string) error {
	draft, target := filepath.Join(root, "draft"), filepath.Join(root, path)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(draft, []byte(content), 0o444); err != nil {
		return err
	}
	return os.Rename(draft, target)
}

const devicePath = "infiniband_mad/umad0/ibdev"

var (
	physStateNames = map[mad.PhysState]string{mad.PhysTraining: "PortConfigurationTraining"}
	counterFiles   = [mad.CounterCount]string{
		"symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors", "port_rcv_remote_physical_errors",
		"port_rcv_switch_relay_errors", "port_xmit_discards", "port_xmit_constraint_errors", "port_rcv_constraint_errors",
		"local_link_integrity_errors", "excessive_buffer_overrun_errors", "VL15_dropped",
		"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets", "port_xmit_wait",
	}
)

func (a *adapter) tree() tree {
	device := "infiniband/" + a.device() + "/"
	files := tree{
		"infiniband_mad/abi_version": "5",
		device + "node_type":         "1: CA",
		device + "node_desc":         a.Description,
		device + "node_guid":         grouped(uint64(a.NodeGUID)),
		device + "sys_image_guid":    grouped(uint64(a.SystemImageGUID)),
		device + "fw_ver":            a.Firmware,
		device + "hca_type":          a.model(),
		device + "hw_rev":            a.revision(),
	}
	for i, port := range a.ports {
		for _, kind := range []string{"umad", "issm"} {
			files[fmt.Sprintf("infiniband_mad/%s%d/ibdev", kind, i)] = a.device()
			files[fmt.Sprintf("infiniband_mad/%s%d/port", kind, i)] = fmt.Sprint(i + 1)
		}
		port.addFiles(files, fmt.Sprintf("%sports/%d/", device, i+1))
	}
	return files
}

func (p *adapterPort) addFiles(files tree, folder string) {
	info := p.info
	physState, renamed := physStateNames[info.PhysState()]
	if !renamed {
		physState = info.PhysState().String()
	}
	files[folder+"lid"] = fmt.Sprintf("%#x", info.LID())
	files[folder+"lid_mask_count"] = fmt.Sprint(info.LMC())
	files[folder+"sm_lid"] = fmt.Sprintf("%#x", info.SMLID())
	files[folder+"sm_sl"] = fmt.Sprint(info.SMSL())
	files[folder+"state"] = fmt.Sprintf("%d: %s", info.State(), strings.ToUpper(info.State().String()))
	files[folder+"phys_state"] = fmt.Sprintf("%d: %s", info.PhysState(), physState)
	files[folder+"rate"] = fmt.Sprintf("%g Gb/sec (%v %v)", p.gbps(), info.WidthActive(), p.speed)
	files[folder+"cap_mask"] = fmt.Sprintf("0x%08x", info.Capabilities())
	files[folder+"link_layer"] = "InfiniBand"
	files[folder+"gids/0"] = grouped(info.SubnetPrefix()) + ":" + grouped(uint64(p.guid))
	for index, key := range p.pkeys {
		files[fmt.Sprintf("%spkeys/%d", folder, index)] = fmt.Sprintf("0x%04x", key)
	}
	for counter, name := range counterFiles {
		files[folder+"counters/"+name] = fmt.Sprint(p.counters[counter])
	}
}

func grouped(value uint64) string {
	return fmt.Sprintf("%04x:%04x:%04x:%04x", value>>48, value>>32&0xffff, value>>16&0xffff, value&0xffff)
}

// hostFolder, inside the lab's, holds what a real host has under /sys and /var.
func hostFolder(host string) string {
	return filepath.Join("hosts", strings.ReplaceAll(url.PathEscape(host), ".", "%2E"))
}

package room

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/sma"
)

// placeSeenSM runs the SM on the host or plain switch that a twin's was seen on.
func (r *Room) placeSeenSM(guid mad.GUID) {
	for _, host := range r.hosts {
		for port := range host.Chip().Node().Ports {
			if host.Chip().PortGUID(port) == guid {
				r.runSM(&hostSM{host: host, boundPort: int(port.Number())})
				return
			}
		}
	}
	for chip := range r.Chips {
		if chip.Node().IsSwitch() && chip.Identity.NodeGUID == guid {
			r.runSM(&hostSM{switchChip: chip})
		}
	}
}

// managers returns the emulated SMs that are running.
func (r *Room) managers() (all []*sm.Manager) {
	for _, c := range r.chassis {
		if c.SM() != nil {
			all = append(all, c.SM())
		}
	}
	if r.hostSM != nil && r.hostSM.manager != nil {
		all = append(all, r.hostSM.manager)
	}
	return all
}

// RunsSM reports whether an emulated SM is running.
func (r *Room) RunsSM() bool { return len(r.managers()) > 0 }

// loadTwinAfterBoot has the end of the boot put a twin into the state in which its fabric was seen. The SM first sets
// the subnet up and the hosts join it, as once happened to the real one. Then the chips are overwritten, and the SM accepts that.
func (r *Room) loadTwinAfterBoot(wanted *spec.Lab) {
	// By the GUIDs that they have now, which a fault may yet change.
	built := map[mad.GUID]*sma.Agent{}
	for chip := range r.Chips {
		built[chip.Identity.NodeGUID] = chip
	}
	eachChip := func(visit func(*sma.Agent, *spec.Chip, *spec.Running)) {
		for described := range wanted.Chips {
			if chip := built[described.GUID]; chip != nil && chip.Node().Powered() {
				visit(chip, described, cmp.Or(wanted.Twin.Chips[described.GUID], &spec.Running{}))
			}
		}
	}
	restoreGroups := func() {
		for _, manager := range r.managers() {
			if manager.SA() != nil {
				manager.SA().TakeOver(wanted.Twin.SM.Groups)
			}
		}
	}
	restoreChips := func() {
		if r.RunsSM() && hasUnseenLink(built, wanted.Twin) {
			return
		}
		r.loadingTwin = !r.RunsSM()
		eachChip(loadRunning)
		r.loadingTwin = false
		for _, manager := range r.managers() {
			manager.AcceptFabric()
		}
	}
	r.bootSteps = []func(){restoreGroups, restoreChips}
	r.AfterBoot(func() { eachChip(loadCounters) })
}

// hasUnseenLink reports a link that is up and that the twin has no state for, as when a lab file adds a host to it. The SM's own routes then stand.
func hasUnseenLink(built map[mad.GUID]*sma.Agent, twin *spec.Twin) bool {
	for guid, chip := range built {
		for port := range chip.Node().Ports {
			if port.State() != mad.PortDown && twin.Chips[guid].StateOf(int(port.Number())) == 0 {
				return true
			}
		}
	}
	return false
}

// loadCounters takes back all that the boot has counted.
func loadCounters(chip *sma.Agent, described *spec.Chip, running *spec.Running) {
	node := chip.Node()
	for number := range node.Spec().Ports + 1 {
		port := node.Port(number)
		for counter := mad.Counter(0); port != nil && counter < mad.CounterCount; counter++ {
			port.Count(counter, -port.Total(counter))
			if chip.Counter(port, counter) != 0 { // the SM has cleared it meanwhile
				chip.ClearCounter(port, counter)
			}
		}
	}
	for _, port := range described.Ports {
		for counter, value := range port.Counters {
			chip.StartCounter(node.Port(port.Number), counter, value)
		}
	}
	for number, packets := range running.MulticastPackets {
		if port := node.Port(number); port != nil {
			chip.SetMulticastPackets(port, packets)
		}
	}
}

func loadRunning(chip *sma.Agent, described *spec.Chip, running *spec.Running) {
	node := chip.Node()
	if node.IsSwitch() {
		loadTables(node, running)
	}
	for number := range node.Spec().Ports + 1 {
		port, state := node.Port(number), running.StateOf(number)
		if port == nil {
			continue
		}
		if port.IsEndPort() {
			loadKeys(port, running.PKeys[number])
		}
		// Only a link that drops leaves Active, and that would be news to the SM.
		if state != 0 && port.State() != mad.PortDown && port.State() != state && (number != 0 || node.Spec().EnhancedPort0) {
			port.Enter(state)
		}
		hadLID := slices.ContainsFunc(described.Ports, func(seen spec.Port) bool { return seen.Number == number && seen.LID != 0 })
		if port.IsEndPort() && !hadLID && (state != mad.PortActive || number == 0) {
			port.SetAddress(0, 0)
		}
	}
}

func loadTables(node *fabric.Node, running *spec.Running) {
	if len(running.Routes) > 0 {
		node.SetLinearTop(mad.LID(len(running.Routes) - 1))
		for block := 0; block*mad.LinearBlockSize < len(running.Routes); block++ {
			node.SetLinearBlock(block, running.Routes[block*mad.LinearBlockSize:])
		}
	}
	for lid := mad.FirstMulticastLID; running.Multicast != nil && lid < mad.FirstMulticastLID+spec.MaxGroups; lid++ {
		node.SetMulticastPorts(lid, running.Multicast[lid])
	}
}

// loadKeys takes nil for the factory's table. The switch port in front of an adapter gets the same keys, since it may enforce them.
func loadKeys(port *fabric.Port, keys []mad.PKey) {
	if keys == nil {
		keys = []mad.PKey{mad.DefaultPKey}
	}
	for index := range spec.MaxPKeys {
		var key mad.PKey
		if index < len(keys) {
			key = keys[index]
		}
		port.SetPKey(index, key)
		if edge := port.Peer(); edge != nil && edge.Node().IsSwitch() {
			edge.SetPKey(index, key)
		}
	}
}

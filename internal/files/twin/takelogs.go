package twin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// findModules tells the importer which switches are in enclosures: those that the blades of an OA's log are linked to.
func (b *builder) findModules() {
	enclosed := map[*topofile.Node]bool{}
	for _, log := range b.logs {
		if !log.isEnclosure {
			continue
		}
		// byPort has the switches by the blade's port that leads to them.
		var byPort [2]*topofile.Node
		for port := range b.graph.Ports {
			if !port.Node.Switch && port.Peer != nil && port.Number <= len(byPort) && port.Peer.Node.Switch && log.hasBlade(port) {
				byPort[port.Number-1] = port.Peer.Node
			}
		}
		if switches := b.switches(); byPort[0] == nil && len(switches) == 1 && len(log.guids) == 0 {
			byPort[0] = switches[0]
		}
		log.module = byPort[0]
		if log.module != nil && !enclosed[log.module] {
			enclosed[log.module] = true
			b.graph.Enclose(slices.DeleteFunc(slices.Compact(byPort[:]), func(node *topofile.Node) bool { return node == nil }))
		}
	}
}

// hasBlade knows an adapter's port by its GUID, or by its host's name in the bay that it is linked to.
func (log *chassisLog) hasBlade(port *topofile.Port) bool {
	if slices.Contains(log.guids, port.OwnGUID()) {
		return true
	}
	blade := log.parts["blade"+strconv.Itoa(port.Peer.Number)]
	if blade == nil || blade.server == "" || port.Node.Description == nil {
		return false
	}
	host, _, _ := strings.Cut(*port.Node.Description, " ")
	short := func(name string) string { return strings.ToLower(strings.Split(name, ".")[0]) }
	return short(host) == short(blade.server)
}

// chassisOfLog goes by a GUID, or takes the only chassis that the log can be of. It returns nil if there is none.
func (b *builder) chassisOfLog(log *chassisLog) *spec.Chassis {
	if log.isEnclosure {
		if log.module != nil && b.chassisOf(log.module).Slots["module"].Model != "" {
			return b.chassisOf(log.module)
		}
		return nil
	}
	var managed []*spec.Chassis
	for index := range b.lab.Chassis {
		if c := &b.lab.Chassis[index]; c.HasSM(b.lab.Catalog) {
			managed = append(managed, c)
		}
	}
	for _, c := range managed {
		if slices.ContainsFunc(log.guids, func(guid mad.GUID) bool {
			return guid != 0 && (guid == c.GUID || b.nodes[guid] != nil && b.chassisOf(b.nodes[guid]) == c)
		}) {
			return c
		}
	}
	if len(managed) == 1 && len(log.guids) == 0 {
		return managed[0]
	}
	return nil
}

func (b *builder) takeLogs() {
	slices.SortStableFunc(b.logs, func(x, y *chassisLog) int { return compareTimes(x.at.section, y.at.section) })
	for _, log := range b.logs {
		c := b.chassisOfLog(log)
		if c == nil {
			b.refuse(log.at.section, log.at.errorf("no chassis of %s is known to be this one; add the output of %s", b.main.file,
				map[bool]string{false: "module-firmware show", true: "show server port map all"}[log.isEnclosure]))
			continue
		}
		log.at.gives("the parts and settings of " + c.Name)
		if b.lab.AmbientCelsius == nil && log.celsius != nil && *log.celsius >= 0 && *log.celsius <= 60 {
			b.lab.AmbientCelsius = log.celsius
		}
		b.takeParts(log, c)
		for _, f := range log.faults {
			b.takeFault(f, c)
		}
		b.takeSettings(log, c)
	}
}

func (b *builder) takeFault(f loggedFault, c *spec.Chassis) {
	fault := spec.Fault{Kind: f.kind, Target: spec.SlotName(c.Name, f.target)}
	if f.kind == "" {
		b.infer(f.at, fmt.Sprintf("%.80q names no cause, so the twin shows it only if its other faults lead to it", f.seen))
	} else if err := b.try(*c, fault); err != nil {
		b.warn(f.at, "%s, which the twin cannot have: %v", f.seen, err)
	} else {
		b.fault(f.at, f.seen, fault.Kind, fault.Target)
	}
}

// try builds a lab of one chassis, so that a line which the model refuses costs only itself.
func (b *builder) try(c spec.Chassis, faults ...spec.Fault) error {
	built, err := lab.New(spec.Lab{Catalog: b.lab.Catalog, Chassis: []spec.Chassis{c}, Faults: faults}, lab.Options{WithoutSM: true})
	if err == nil {
		built.Clock.Close()
	}
	return err
}

func (b *builder) takeParts(log *chassisLog, c *spec.Chassis) {
	before, darkBlades := *c, b.darkBlades
	c.Serial, c.Slots = cmp.Or(log.serial, c.Serial), maps.Clone(c.Slots)
	for _, slot := range slices.Sorted(maps.Keys(log.parts)) {
		b.takePart(log, c, slot)
	}
	if err := b.try(*c); err != nil {
		*c, b.darkBlades = before, darkBlades
		b.warn(log.at, "the parts in this log are passed over: %v", err)
	}
}

func (b *builder) takePart(log *chassisLog, c *spec.Chassis, name string) {
	seen := log.parts[name]
	model, _ := b.lab.Catalog.Chassis(c.Model) // the importer has chosen it
	index := slices.IndexFunc(model.Slots(), func(slot hwprofiles.Slot) bool { return slot.Name == name })
	part, described := c.Slots[name]
	if index < 0 && !described {
		b.warn(seen.at, "the %s has no slot %.40q", c.Model, name)
		return
	}
	var slot hwprofiles.Slot
	if index >= 0 {
		slot = model.Slots()[index]
	}
	isDark := seen.is(absent) || seen.is(failed) || seen.is(unpowered) || seen.is(unseated) || seen.is(switchedOff)
	// The topology decides on the parts that have chips.
	hasChips := described && slot.Kind != hwprofiles.PSU || slot.Kind == hwprofiles.Line
	switch inFabric := hasChips && part.Model != "" && (part.Chips != nil || slot.Kind == hwprofiles.Server); {
	case inFabric && isDark:
		b.warn(seen.at, "%s is not running here, but is in %s, which stands", spec.SlotName(c.Name, name), b.main.file)
		return
	case inFabric:
		part.Serial = cmp.Or(seen.serial, part.Serial)
		c.Slots[name] = part
		return
	case seen.is(absent):
		c.Slots[name] = spec.Part{}
		return
	case slot.Accepts == nil || hasChips && !isDark && part.Model == "" && slot.Kind != hwprofiles.Server:
		return
	}
	part.Model, part.Serial = cmp.Or(part.Model, slot.Accepts[0]), cmp.Or(seen.serial, part.Serial)
	if slices.Contains(slot.Accepts, seen.model) {
		part.Model = seen.model
	}
	part.Uncorded, part.Unseated = seen.is(unpowered) && slot.Kind == hwprofiles.PSU, seen.is(unseated)
	part.Off = seen.is(switchedOff) && !seen.is(failed) && slot.Kind != hwprofiles.Server && slot.Kind != hwprofiles.PSU && slot.Kind != hwprofiles.FanUnit
	if slot.Kind == hwprofiles.Server && part.Model != c.Slots[name].Model {
		b.addDarkBlade(c, name, seen)
	}
	c.Slots[name] = part
	if seen.is(failed) && slot.Kind == hwprofiles.PSU {
		log.fault(seen.states[failed], "a PSU has failed", "psu-failure", name)
	} else if seen.is(failed) {
		log.fault(seen.states[failed], "a part has failed", "board-failure", name)
	}
}

// addDarkBlade is for a blade that is not in the topology. If it runs, it has no link.
func (b *builder) addDarkBlade(c *spec.Chassis, slot string, seen *loggedPart) {
	name := seen.server
	taken := slices.ContainsFunc(b.lab.Hosts, func(host spec.Host) bool { return strings.EqualFold(host.Name, name) }) ||
		slices.ContainsFunc(b.lab.Chassis, func(other spec.Chassis) bool { return strings.EqualFold(other.Name, name) })
	if taken || !topofile.IsUsableName(name) {
		name = c.Name + "-" + slot
	}
	if name != seen.server && seen.server != "" {
		b.infer(seen.at, fmt.Sprintf("the lab cannot take the name %.80q, so this blade is %s", seen.server, name))
	}
	b.darkBlades = append(b.darkBlades, spec.Host{Name: name, Bay: spec.SlotName(c.Name, slot), Off: seen.is(switchedOff) && !seen.is(failed)})
	if !seen.is(switchedOff) && !seen.is(failed) {
		c.Midplane = append(c.Midplane, spec.Trace{Pin: hwprofiles.Pin{Slot: slot, Chip: 1, Port: 1}, Broken: true})
		b.infer(seen.at, name+" runs and is not in the topology, so its midplane link is broken")
	}
}

func (b *builder) takeSettings(log *chassisLog, c *spec.Chassis) {
	if log.meantEmpty != nil {
		slots, _ := json.Marshal(log.meantEmpty) // strings can be
		log.settings = append(log.settings, loggedSetting{log.at, "empty_slots", slots})
	}
	accepts := func(all ...loggedSetting) error {
		var tried settings
		for _, s := range all {
			tried.set(s.path, s.value)
		}
		trial := *c
		trial.Config, _ = json.Marshal(&tried) // it holds only JSON
		return b.try(trial)
	}
	allSound := log.settings == nil || accepts(log.settings...) == nil
	for _, s := range log.settings {
		if allSound {
			entryOf(b.settings, c).set(s.path, s.value)
		} else if s.at.warnings > maxWarningsPerFile {
			break
		} else if err := accepts(s); err != nil {
			b.warn(s.at, "this setting is passed over: %v", err)
		} else {
			entryOf(b.settings, c).set(s.path, s.value)
		}
	}
	if log.smEnabled != nil {
		c.SMDisabled, b.smLogged[c] = !*log.smEnabled, true
	}
	b.takeLoggedPartitions(log, c)
}

// takeLoggedPartitions keeps the names, and the partitions themselves if the log has all their members.
func (b *builder) takeLoggedPartitions(log *chassisLog, c *spec.Chassis) {
	var partitions sm.Partitions
	whole := map[mad.PKey]bool{}
	for _, p := range log.partitions {
		index := slices.IndexFunc(partitions, func(other sm.Partition) bool { return other.PKey == p.PKey })
		if index < 0 {
			index, partitions = len(partitions), append(partitions, p.Partition)
		}
		if len(p.Members) == p.named {
			partitions[index], whole[p.PKey] = p.Partition, true
		}
	}
	if err := partitions.Validate(); err != nil {
		b.warn(log.partitions[0].at, "these partitions are passed over: %v", err)
		return
	}
	for _, p := range partitions {
		if b.partitionNames[p.PKey] == "" || !c.SMDisabled {
			b.partitionNames[p.PKey] = p.Name
		}
	}
	// partition show NAME lists only one, so a list without the default partition is not all.
	if len(whole) == len(partitions) && whole[mad.DefaultPKey.Base()] {
		b.loggedPartitions[c] = loggedPartitions{log.partitions[0].at, partitions}
	}
}

type loggedPartitions struct {
	at  place
	all sm.Partitions
}

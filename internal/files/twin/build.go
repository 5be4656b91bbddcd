package twin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// maxFaults leaves a lab room for faults that are added by hand.
const maxFaults = 5000

// builder lays the evidence against the main topology.
type builder struct {
	*evidence
	main  topology
	graph *topofile.Graph
	// origin is the port that the tools ran on, or nil.
	origin *topofile.Port
	// These two hold end ports.
	byGUID map[mad.GUID]*topofile.Port
	byLID  map[mad.LID]*topofile.Port
	routes map[*topofile.Node][]uint8
	// stateAt is where another file than the main one gave a port's state.
	stateAt      map[*topofile.Port]place
	unresponsive map[*topofile.Node]bool
	badCable     map[*topofile.Port]bool
	hungCounters map[*topofile.Port]bool
	// answered has the ports whose PortCounters some run did read.
	answered map[*topofile.Port]bool
	// waiting needs the lab's names.
	waiting []func()

	lab    spec.Lab
	twin   spec.Twin
	chips  map[mad.GUID]*spec.Chip
	faults map[string]bool
}

func (e *evidence) build(catalog *hwprofiles.Catalog, path string) (_ spec.Lab, err error) {
	if len(e.topologies) == 0 {
		return spec.Lab{}, e.noTopology(path)
	}
	// An archive's order is chance.
	slices.SortStableFunc(e.sections, func(a, b *section) int { return text.CompareNames(a.file, b.file) })
	slices.SortStableFunc(e.timeouts, func(a, b timeout) int { return text.CompareNames(a.at.file, b.at.file) })
	slices.SortStableFunc(e.tables, func(a, b *table) int { return compareTimes(a.at.section, b.at.section) })
	slices.SortStableFunc(e.counterRuns, func(a, b *counterRun) int { return compareTimes(a.section, b.section) })
	slices.SortStableFunc(e.topologies, func(a, b topology) int {
		return cmp.Or(b.rank-a.rank, len(b.graph.Nodes)-len(a.graph.Nodes), text.CompareNames(a.file, b.file))
	})
	b := &builder{
		evidence: e, main: e.topologies[0], graph: e.topologies[0].graph, twin: spec.Twin{Chips: map[mad.GUID]spec.Running{}},
		byGUID: map[mad.GUID]*topofile.Port{}, byLID: map[mad.LID]*topofile.Port{}, routes: map[*topofile.Node][]uint8{},
		stateAt: map[*topofile.Port]place{}, unresponsive: map[*topofile.Node]bool{}, badCable: map[*topofile.Port]bool{},
		hungCounters: map[*topofile.Port]bool{}, answered: map[*topofile.Port]bool{}, chips: map[mad.GUID]*spec.Chip{}, faults: map[string]bool{},
	}
	b.index()
	b.main.gave = fmt.Sprintf("the topology, with %s", text.Count(len(b.graph.Nodes), "node"))
	for _, other := range e.topologies[1:] {
		b.compare(other)
	}
	b.takeAddresses()
	b.takeTables()
	b.takeNames()
	if err := b.addUnresponsiveNodes(); err != nil {
		return spec.Lab{}, err
	}
	b.inferSlowLinks()
	b.lab, err = b.graph.Spec(catalog)
	if err != nil {
		return spec.Lab{}, err
	}
	for chip := range b.lab.Chips {
		b.chips[chip.GUID] = chip
	}
	for _, step := range b.waiting {
		step()
	}
	b.takeCounters()
	b.inferHungAgents()
	b.takeStates()
	b.takePartitions()
	b.takeMasters()
	for _, s := range e.sections {
		b.twin.Files = append(b.twin.Files, spec.Reading{File: s.file, Kind: s.kind, Gave: s.gave})
	}
	b.lab.Twin, b.lab.Warnings = &b.twin, append(b.lab.Warnings, e.warnings...)
	return b.lab, nil
}

func compareTimes(a, b *section) int {
	return cmp.Or(a.taken.Compare(b.taken), text.CompareNames(a.file, b.file), a.before-b.before)
}

func (b *builder) index() {
	for _, node := range b.graph.Nodes {
		for _, port := range node.Ports() {
			end := port.EndPort()
			b.byGUID[end.OwnGUID()] = end
			b.claim(end)
			if node.GUID == b.graph.Origin && node.GUID != 0 && (b.origin == nil || end.OwnGUID() == b.graph.OriginPort) {
				b.origin = end
			}
		}
	}
	delete(b.byGUID, 0)
}

func (b *builder) claim(end *topofile.Port) {
	for offset := range mad.LID(1) << end.LMC {
		if end.LID != 0 {
			b.byLID[end.LID+offset] = end
		}
	}
}

// later runs a step once the lab has its names.
func (b *builder) later(step func()) { b.waiting = append(b.waiting, step) }

func (b *builder) seenAt(port *topofile.Port) place {
	return cmp.Or(b.stateAt[port], place{b.main.section, port.Line})
}

func (b *builder) infer(at place, what string) {
	b.twin.Inferred = append(b.twin.Inferred, spec.Inference{File: at.file, Line: at.line, Text: what})
}

// fault adds a fault once, and marks it as inferred from what was seen. Its settings are key=value.
func (b *builder) fault(at place, seen, kind, target string, settings ...string) {
	command := strings.Join(append([]string{kind, target}, settings...), " ")
	if b.faults[command] {
		return
	}
	if len(b.faults) == maxFaults {
		b.warn(at, "a twin has at most %d faults, so this is left out: %s", maxFaults, command)
		return
	}
	params := map[string]string{}
	for _, word := range settings {
		key, value := setting(word)
		params[key] = value
	}
	b.faults[command], b.lab.Faults = true, append(b.lab.Faults, spec.Fault{Kind: kind, Target: target, Params: params})
	b.infer(at, seen+": "+command)
}

// foreign refuses a section of which less than half is about this fabric.
func (b *builder) foreign(s *section, known, all int, what string) bool {
	if 2*known < all {
		b.refuse(s, fmt.Errorf("%s: %d of its %s are not in %s, so it is from another fabric", s.file, all-known, text.Count(all, what), b.main.file))
	}
	return s.refusal != nil
}

// usable returns the entries that are about this fabric, and has each of their sections say how many it gave.
func usable[T any](b *builder, entries []T, what string, locate func(T) (at place, known bool)) (kept []T) {
	type tally struct{ known, all int }
	tallies := map[*section]tally{}
	for _, entry := range entries {
		at, known := locate(entry)
		count := tallies[at.section]
		count.all++
		if known {
			count.known++
		}
		tallies[at.section] = count
	}
	for _, entry := range entries {
		at, known := locate(entry)
		count := tallies[at.section]
		if b.foreign(at.section, count.known, count.all, what) {
			continue
		}
		at.gave = text.Count(count.known, what)
		if known {
			kept = append(kept, entry)
		} else {
			b.warn(at, "this is about a node or port that is not in %s", b.main.file)
		}
	}
	return kept
}

func (b *builder) takeAddresses() {
	// OpenSM keeps the entries of ports that have gone, so those are no surprise.
	b.addresses = slices.DeleteFunc(b.addresses, func(a address) bool { return a.lid == 0 })
	known := map[*section]int{}
	for _, a := range b.addresses {
		end := b.byGUID[a.guid]
		if end == nil {
			continue
		}
		known[a.at.section]++
		a.at.gave = text.Count(known[a.at.section], "LID")
		switch {
		case end.LID == 0 && b.byLID[a.lid] == nil && end.LMC == 0:
			end.LID, b.byLID[a.lid] = a.lid, end
		case end.LID != a.lid:
			b.warn(a.at, "%s has LID %d here and %d in %s, which stands", a.guid, a.lid, end.LID, b.main.file)
		}
	}
	b.addresses = slices.DeleteFunc(b.addresses, func(a address) bool {
		return known[a.at.section] == 0 && b.foreign(a.at.section, 0, len(b.addresses), "port")
	})
}

func (b *builder) takeNames() {
	nodes := map[mad.GUID]*topofile.Node{}
	for _, node := range b.graph.Nodes {
		nodes[node.GUID] = node
	}
	count := map[*section]int{}
	for _, entry := range b.names {
		if node := nodes[entry.guid]; node != nil && entry.guid != 0 {
			count[entry.at.section]++
			node.Name, entry.at.gave = entry.name, text.Count(count[entry.at.section], "name")
		}
	}
	for _, entry := range b.names {
		if count[entry.at.section] == 0 {
			b.foreign(entry.at.section, 0, len(b.names), "node")
		}
	}
}

// takeStates keeps the ports' states and the switches' tables.
func (b *builder) takeStates() {
	var assumed []*topofile.Port
	for _, node := range b.graph.Nodes {
		running := spec.Running{Routes: b.routes[node]}
		for _, port := range node.Ports() {
			state := port.State
			switch {
			case port.Disabled && b.chips[node.GUID] != nil && port.Peer == nil:
				b.chips[node.GUID].Port(port.Number).Disabled = true
			case state != 0:
			case port.Number == 0 && port.LID != 0:
				state = mad.PortActive
			case port.Peer == nil:
			case port.Peer.State != 0:
				state = port.Peer.State
			case port.EndPort().LID != 0 && port.Peer.EndPort().LID != 0:
				state, assumed = mad.PortActive, append(assumed, port)
			}
			switch state {
			case mad.PortActive:
				running.Active = append(running.Active, port.Number)
			case mad.PortArmed:
				running.Armed = append(running.Armed, port.Number)
			}
		}
		b.twin.Chips[node.GUID] = running
	}
	delete(b.twin.Chips, 0)
	if len(assumed) > 0 {
		b.infer(b.seenAt(assumed[0]), fmt.Sprintf("no file gives the state of %s with a LID at both ends, so they are Active", text.Count(len(assumed)/2, "link")))
	}
}

func (b *builder) takeMasters() {
	for _, master := range usable(b, b.masters, "SM", func(a address) (place, bool) { return a.at, b.byGUID[a.guid] != nil }) {
		master.at.gave = "the master SM was on " + b.graph.NameOf(b.byGUID[master.guid].Node)
	}
}

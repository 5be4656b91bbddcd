package twin

import (
	"cmp"
	"fmt"
	"maps"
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
	nodes  map[mad.GUID]*topofile.Node
	// These two hold end ports.
	byGUID map[mad.GUID]*topofile.Port
	byLID  map[mad.LID]*topofile.Port
	// unseen has the nodes that stand in for those which no file shows.
	unseen map[*topofile.Node]bool

	// compared has the topologies whose sightings count, and listed those switches of each that it has all links of.
	compared  []topology
	listed    map[*section][]listedSwitch
	unlinked  []unlinkedPort
	sightings map[*topofile.Port][]sighting
	// stateAt is where another file than the main one gave a port's state.
	stateAt  map[*topofile.Port]place
	flapping []flap
	// unstable has both ends of each link that has errors or flaps, and wentDown those of each that is no longer up.
	unstable, wentDown map[*topofile.Port]bool

	routes     map[*topofile.Node]*table
	lastTables map[mad.GUID]*table
	// deadEnds says that some table has a route that is missing or leads nowhere.
	deadEnds bool

	histories map[*topofile.Port]history
	scopes    map[*counterRun]scope
	// countersFailed has the nodes of which some query for counters failed, and lostQueries counts those queries.
	countersFailed map[*topofile.Node]bool
	lostQueries    int
	hungCounters   map[*topofile.Port]bool
	unexplained    []growth

	masterAt place
	settings map[*spec.Chassis]*settings
	// These come from the logs of switches and enclosures. smLogged has the chassis whose SM is known to be on or off.
	smLogged         map[*spec.Chassis]bool
	loggedPartitions map[*spec.Chassis]loggedPartitions
	partitionNames   map[mad.PKey]string
	darkBlades       []spec.Host

	// waiting needs the lab's names.
	waiting []func()

	lab    spec.Lab
	twin   spec.Twin
	chips  map[mad.GUID]*spec.Chip
	faults map[string]bool
}

func (e *evidence) newBuilder() *builder {
	// An archive's order is chance.
	slices.SortStableFunc(e.sections, func(a, b *section) int { return text.CompareNames(a.file, b.file) })
	slices.SortStableFunc(e.timeouts, func(a, b timeout) int { return text.CompareNames(a.at.file, b.at.file) })
	slices.SortStableFunc(e.tables, func(a, b *table) int { return compareTimes(a.at.section, b.at.section) })
	slices.SortStableFunc(e.multicastTables, func(a, b *multicastTable) int { return compareTimes(a.at.section, b.at.section) })
	slices.SortStableFunc(e.counterRuns, func(a, b *counterRun) int { return compareTimes(a.section, b.section) })
	for index, t := range e.topologies {
		for _, node := range t.graph.Nodes {
			if ports := node.Ports(); len(ports) > 0 && !ports[0].MadeUp() {
				e.topologies[index].identified++
			}
		}
	}
	slices.SortStableFunc(e.topologies, func(a, b topology) int {
		return cmp.Or(b.rank-a.rank, b.identified-a.identified, compareTimes(b.section, a.section))
	})
	// Of two that say as much of each node, one from another day does not give the shape, however large.
	for index, t := range e.topologies {
		if t.rank == e.topologies[0].rank && precedes(e.topologies[0].section, t.section, sittingTime) {
			e.topologies[0], e.topologies[index] = t, e.topologies[0]
		}
	}
	main := e.topologies[0]
	return &builder{
		evidence: e, main: main, graph: main.graph, compared: []topology{main}, twin: spec.Twin{Chips: map[mad.GUID]*spec.Running{}},
		nodes: map[mad.GUID]*topofile.Node{}, byGUID: map[mad.GUID]*topofile.Port{}, byLID: map[mad.LID]*topofile.Port{}, unseen: map[*topofile.Node]bool{},
		listed: map[*section][]listedSwitch{}, sightings: map[*topofile.Port][]sighting{}, stateAt: map[*topofile.Port]place{},
		unstable: map[*topofile.Port]bool{}, wentDown: map[*topofile.Port]bool{}, routes: map[*topofile.Node]*table{}, lastTables: map[mad.GUID]*table{},
		histories: map[*topofile.Port]history{}, scopes: map[*counterRun]scope{}, countersFailed: map[*topofile.Node]bool{}, hungCounters: map[*topofile.Port]bool{},
		smLogged: map[*spec.Chassis]bool{}, loggedPartitions: map[*spec.Chassis]loggedPartitions{},
		settings: map[*spec.Chassis]*settings{}, partitionNames: map[mad.PKey]string{}, chips: map[mad.GUID]*spec.Chip{}, faults: map[string]bool{},
	}
}

func (e *evidence) build(catalog *hwprofiles.Catalog, path string) (_ spec.Lab, err error) {
	if len(e.topologies) == 0 {
		return spec.Lab{}, e.noTopology(path)
	}
	b := e.newBuilder()
	if err := b.takeShape(); err != nil {
		return spec.Lab{}, err
	}
	b.lab, err = b.graph.Spec(catalog)
	if err != nil {
		return spec.Lab{}, err
	}
	b.takeCondition()
	b.takeHardware()
	for _, s := range e.sections {
		if !s.continues {
			b.twin.Files = append(b.twin.Files, spec.Reading{File: s.file, Kind: s.kind, Gave: cmp.Or(s.gave, "nothing")})
		}
	}
	b.lab.Twin, b.lab.Warnings = &b.twin, append(b.lab.Warnings, e.warnings...)
	return b.lab, nil
}

// takeShape settles the nodes and links, before they become a lab.
func (b *builder) takeShape() error {
	for _, node := range b.graph.Nodes {
		b.indexNode(node)
	}
	b.noteSightings(b.main)
	for _, other := range b.topologies[1:] {
		if err := b.merge(other); err != nil {
			return err
		}
	}
	b.main.gave = strings.TrimSuffix(fmt.Sprintf("the topology, with %s; %s", text.Count(len(b.graph.Nodes), "node"), b.main.gave), "; ")
	for _, t := range b.compared[1:] {
		if b.origin == nil {
			b.origin = b.byGUID[t.graph.OriginPort]
		}
		b.noteSightings(t)
	}
	b.noteAbsences()
	b.settleLinks()
	b.takeAddresses()
	b.takeTables()
	b.takeNames()
	b.takeSamples()
	if err := b.addUnseenNodes(); err != nil {
		return err
	}
	b.inferSlowLinks()
	b.findModules()
	return nil
}

// takeCondition gives the lab its counters, faults, states and tables. Each cause is found before what it may explain.
func (b *builder) takeCondition() {
	for chip := range b.lab.Chips {
		b.chips[chip.GUID] = chip
	}
	b.takeCounters()
	for _, f := range b.flapping {
		b.inferFlap(f.port, f.down, b.graph.NameOfPort(f.port)+" has no link here")
	}
	for _, step := range b.waiting {
		step()
	}
	b.takeStates()
	master := b.findMaster()
	b.forgetOutdatedRoutes()
	b.fillRoutes()
	b.inferOtherGrowth()
	b.inferHungAgents()
	b.takeLogs()
	b.takeMulticast()
	self := b.placeSM(master)
	b.takePartitions(self)
	b.configureSMs(self)
	b.takeDetails()
	b.lab.Hosts = append(b.lab.Hosts, b.darkBlades...) // last, since chips points into the hosts
	delete(b.twin.Chips, 0)
}

func (b *builder) indexNode(node *topofile.Node) {
	b.nodes[node.GUID] = node
	for _, port := range node.Ports() {
		end := port.EndPort()
		b.byGUID[end.OwnGUID()] = end
		b.claim(end)
		if node.GUID == b.graph.Origin && node.GUID != 0 && (b.origin == nil || end.OwnGUID() == b.graph.OriginPort) {
			b.origin = end
		}
	}
	delete(b.byGUID, 0)
	delete(b.nodes, 0)
}

func (b *builder) claim(end *topofile.Port) {
	for offset := range mad.LID(1) << end.LMC {
		if end.LID != 0 {
			b.byLID[end.LID+offset] = end
		}
	}
}

// lids returns those that are in use, in order.
func (b *builder) lids() []mad.LID { return slices.Sorted(maps.Keys(b.byLID)) }

// nodeAt returns the node that has a LID, or nil.
func (b *builder) nodeAt(lid mad.LID) *topofile.Node {
	if end := b.byLID[lid]; end != nil {
		return end.Node
	}
	return nil
}

func (b *builder) running(node *topofile.Node) *spec.Running {
	if b.twin.Chips[node.GUID] == nil {
		b.twin.Chips[node.GUID] = &spec.Running{PKeys: map[int][]mad.PKey{}, MulticastPackets: map[int][2]uint64{}}
	}
	return b.twin.Chips[node.GUID]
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

// foreign refuses a section of which nothing is about this fabric.
func (b *builder) foreign(s *section, known, all int, what string) bool {
	if known == 0 {
		b.refuse(s, fmt.Errorf("%s: none of its %s is in %s, so it is from another fabric", s.file, text.Count(all, what), b.main.file))
	}
	return s.refusal != nil
}

// usable returns the entries that are about this fabric, and has each of their sections say how many it gave.
func usable[T any](b *builder, entries []T, what string, locate func(T) (at place, known bool)) (kept []T) {
	type tally struct{ known, all int }
	tallies, told := map[*section]tally{}, map[*section]bool{}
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
		if !told[at.section] {
			told[at.section] = true
			at.gives(text.Count(count.known, what))
		}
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
	count := map[*section]int{}
	for _, entry := range b.names {
		if node := b.nodes[entry.guid]; node != nil {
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

// takeStates settles the state of each port, and keeps it.
func (b *builder) takeStates() {
	var assumed []*topofile.Port
	for _, node := range b.graph.Nodes {
		running := b.running(node)
		for _, port := range node.Ports() {
			switch {
			case port.Disabled && b.chips[node.GUID] != nil:
				b.chips[node.GUID].Port(port.Number).Disabled = true
			case port.State != 0:
			case port.Number == 0 && port.LID != 0:
				port.State = mad.PortActive
			case port.Peer == nil:
			case port.Peer.State != 0:
				port.State = port.Peer.State
			case b.isAddressed(port) && b.isAddressed(port.Peer):
				port.State, assumed = mad.PortActive, append(assumed, port)
			case len(b.byLID) > 0:
				port.State = mad.PortInit
			}
			switch port.State {
			case mad.PortActive:
				running.Active = append(running.Active, port.Number)
			case mad.PortArmed:
				running.Armed = append(running.Armed, port.Number)
			case mad.PortInit:
				running.Init = append(running.Init, port.Number)
			}
		}
	}
	if len(assumed) > 0 {
		b.infer(b.seenAt(assumed[0]), fmt.Sprintf("no file gives the state of %s with a LID at both ends, so they are Active", text.Count(len(assumed), "link")))
	}
}

func (b *builder) isAddressed(port *topofile.Port) bool {
	return port.EndPort().LID != 0 || b.unseen[port.Node]
}

// carries reports whether packets cross a port's link.
func (b *builder) carries(port *topofile.Port) bool {
	return port.Peer != nil && port.State == mad.PortActive && port.Peer.State == mad.PortActive
}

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
	nodes  map[mad.GUID]*topofile.Node
	// These two hold end ports.
	byGUID map[mad.GUID]*topofile.Port
	byLID  *[1 << 16]*topofile.Port
	// unseen has the nodes that stand in for those which no file shows.
	unseen map[*topofile.Node]bool

	// compared has the topologies whose sightings count, and listed those switches of each that it has all links of.
	compared  []topology
	listed    map[*section][]listedSwitch
	unlinked  []unlinkedPort
	sightings map[*topofile.Port][]sighting
	// stateAt is where another file than the main one gave a port's state.
	stateAt map[*topofile.Port]place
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
	// hasLossyTrunk says that some link between switches has errors or is not Active.
	hasLossyTrunk bool
	hungCounters  map[*topofile.Port]bool
	unexplained   []growth

	// unmeasured has the temperatures for which the lab has no sensor.
	unmeasured []place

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
			if node.Identified() != nil {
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
		nodes: map[mad.GUID]*topofile.Node{}, byGUID: map[mad.GUID]*topofile.Port{}, byLID: new([1 << 16]*topofile.Port), unseen: map[*topofile.Node]bool{},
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
	for port := range b.graph.Ports {
		if port.IsFirstEnd() {
			b.settleLink(port)
		}
	}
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
	var home *spec.Chassis
	if self != nil {
		home = b.chassisOf(self.Node)
	}
	b.takePartitions(self, b.loggedPartitions[home])
	b.configureSMs(home)
	b.listUnusedNames()
	b.lab.Hosts = append(b.lab.Hosts, b.darkBlades...) // last, since chips points into the hosts
	delete(b.twin.Chips, 0)
}

func (b *builder) indexNode(node *topofile.Node) {
	b.nodes[node.GUID] = node
	for port := range node.Ports {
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
func (b *builder) lids() (lids []mad.LID) {
	for lid, end := range b.byLID {
		if end != nil {
			lids = append(lids, mad.LID(lid))
		}
	}
	return lids
}

func (b *builder) switches() []*topofile.Node {
	return slices.DeleteFunc(slices.Clone(b.graph.Nodes), func(node *topofile.Node) bool { return !node.Switch })
}

// inMain returns where the main topology has a node.
func (b *builder) inMain(node *topofile.Node) place { return place{b.main.section, node.Line} }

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

// tally has each section say how many of its entries are about this fabric, and refuses one that has none.
func tally[T any](b *builder, entries []T, what string, locate func(T) (at place, known bool)) {
	var sections []*section
	known, all := map[*section]int{}, map[*section]int{}
	for _, entry := range entries {
		at, isKnown := locate(entry)
		if all[at.section] == 0 {
			sections = append(sections, at.section)
		}
		all[at.section]++
		if isKnown {
			known[at.section]++
		}
	}
	for _, s := range sections {
		if !b.foreign(s, known[s], all[s], what) {
			s.gives(text.Count(known[s], what))
		}
	}
}

// usable is tally that returns the entries which are about this fabric, and warns of the others.
func usable[T any](b *builder, entries []T, what string, locate func(T) (at place, known bool)) (kept []T) {
	tally(b, entries, what, locate)
	for _, entry := range entries {
		switch at, known := locate(entry); {
		case at.refusal != nil:
		case known:
			kept = append(kept, entry)
		default:
			b.warn(at, "this is about a node or port that is not in %s", b.main.file)
		}
	}
	return kept
}

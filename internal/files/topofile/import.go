package topofile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

// importer fits a graph's nodes into chassis and hosts.
type importer struct {
	*Graph
	spec lab.Spec
	// bare has the chips that are no switch of their own, and that no chassis could take either.
	bare map[*Node]bool
	// known holds the catalog's boards with chips, by their IDs.
	known map[partID][]*hwprofiles.Board
	// traces has what each model's midplane could link, by the two ports' numbers.
	traces map[*hwprofiles.Chassis]map[[2]int][]hwprofiles.Trace
	names  map[string]bool
	// bays has the slot of each host that is a server blade.
	bays map[*Node]string
}

type partID struct {
	vendor uint32
	device uint16
}

// Spec builds a lab that has the graph's links. Switches that the catalog knows
// become whole chassis, and all others plain ones.
func (g *Graph) Spec(catalog *hwprofiles.Catalog) (lab.Spec, error) {
	im := importer{
		Graph: g, spec: lab.Spec{Source: g.source, Catalog: catalog},
		known: map[partID][]*hwprofiles.Board{}, traces: map[*hwprofiles.Chassis]map[[2]int][]hwprofiles.Trace{},
		names: make(map[string]bool, len(g.Nodes)), bays: map[*Node]string{}, bare: map[*Node]bool{},
	}
	described := map[string][]*hwprofiles.Board{}
	for _, board := range catalog.BoardsForDumps() {
		if chips := board.Chips; chips != nil {
			id := partID{chips.VendorID, chips.DeviceID}
			im.known[id] = append(im.known[id], board)
			if chips.Switch || board.Kind == hwprofiles.Router {
				described[chips.Description] = append(described[chips.Description], board)
			}
		}
	}
	for _, node := range g.Nodes {
		if node.DeviceID != 0 {
			continue
		}
		if boards := describedAs(node, described); boards != nil && node.Switch == boards[0].Chips.Switch {
			identify(node, boards)
		}
	}
	im.warnOfUnknownVoltaire()
	im.addDirectors()
	im.addEnclosures()
	if err := cmp.Or(im.addPlainDirectors(), im.addSwitches(), im.addHosts()); err != nil {
		return lab.Spec{}, err
	}
	im.addCables()
	im.chooseLMC()
	im.warnOfIslands()
	im.spec.EnableOneSM(im.spec.Catalog)
	im.spec.Warnings = g.Warnings
	return im.spec, nil
}

// voltaireOUI starts the GUIDs of Voltaire's chips.
const voltaireOUI = 0x0008f1

// describedAs returns the boards whose factory description a node has. A node-name-map may have added to it.
func describedAs(node *Node, described map[string][]*hwprofiles.Board) []*hwprofiles.Board {
	if boards := described[node.description()]; boards != nil || node.GUID>>40 != voltaireOUI {
		return boards
	}
	longest := ""
	for factory := range described {
		// Of two that are equally long the first in the alphabet wins, whatever the map's order.
		isBetter := cmp.Or(cmp.Compare(len(factory), len(longest)), cmp.Compare(longest, factory)) > 0
		if isBetter && strings.Contains(node.description(), factory) {
			longest = factory
		}
	}
	return described[longest]
}

// warnOfUnknownVoltaire tells of switches whose model only the IDs that the dump lacks could have shown.
func (im *importer) warnOfUnknownVoltaire() {
	for _, node := range im.Nodes {
		// An early catalog has no 4036, and what came after that is a plain switch anyway.
		if node.Switch && node.GUID>>40 == voltaireOUI && node.DeviceID == 0 && node.PortCount <= 24 && !strings.Contains(node.description(), "4036") {
			im.warn(node.Line, "%.70q has a Voltaire GUID, but neither a device ID nor a factory description, so it and its like will be plain switches; "+
				"take the dump without -p or without a node-name-map", node.description())
			return
		}
	}
}

// identify gives a switch or a router blade the IDs that the -p format lacks, from the boards that have
// its description. Where several do, as with the 4X and 12X ISR 9024, its links decide.
func identify(node *Node, boards []*hwprofiles.Board) {
	fitting := slices.IndexFunc(boards, func(board *hwprofiles.Board) bool {
		return place{board: board, chip: 1}.misfit(node, func(*Port) bool { return board.Kind != hwprofiles.Base }) == nil
	})
	chips := boards[max(fitting, 0)].Chips
	node.VendorID, node.DeviceID, node.hasVendorID, node.hasDeviceID = chips.VendorID, chips.DeviceID, true, true
}

// boardOf returns the first model of one of some kinds that has a node's IDs, or nil.
func (im *importer) boardOf(node *Node, kinds ...hwprofiles.Kind) *hwprofiles.Board {
	for _, board := range im.known[partID{node.VendorID, node.DeviceID}] {
		if slices.Contains(kinds, board.Kind) && board.Chips.Switch == node.Switch {
			return board
		}
	}
	return nil
}

func chipSpec(node *Node) lab.ChipSpec {
	chip := lab.ChipSpec{
		GUID: node.GUID, SystemGUID: node.SystemGUID, Description: node.Description, EnhancedPort0: node.EnhancedPort0,
	}
	if node.hasVendorID {
		chip.VendorID = &node.VendorID
	}
	if node.hasDeviceID {
		chip.DeviceID = &node.DeviceID
	}
	for port := range node.Ports {
		spec := lab.PortSpec{Number: port.Number, LID: port.LID, LMC: port.LMC}
		if !node.Switch {
			spec.GUID = port.GUID
		}
		if node.Switch == (port.Number == 0) && (spec.LID != 0 || spec.GUID != 0) {
			chip.Ports = append(chip.Ports, spec)
		}
	}
	return chip
}

// IsUsableName reports whether a host or a chassis can have a name: up to 63 letters, digits, dots, hyphens and underscores, the first a letter or digit.
func IsUsableName(name string) bool {
	rest := cursor(name)
	return name != "" && rest.take(nameBytes) == name && len(name) <= 63 && (letters[name[0]] || digitBytes[name[0]])
}

// name takes the wished name if it is usable and free, or else the next of prefix1, prefix2, ….
func (im *importer) name(wish, prefix string, count int) string {
	for !IsUsableName(wish) || im.names[strings.ToLower(wish)] {
		count++
		wish = prefix + strconv.Itoa(count)
	}
	im.names[strings.ToLower(wish)] = true
	return wish
}

// plainFor returns a plain model that can carry all the links of some nodes, with as many ports as the first.
func plainFor(nodes ...*Node) labspec.Plain {
	plain := labspec.Plain{Switch: nodes[0].Switch, Ports: nodes[0].PortCount, Speed: mad.SDR}
	var widths mad.Width
	for _, node := range nodes {
		for port := range node.Links {
			plain.Speed, widths = max(plain.Speed, port.Speed, port.BestSpeed), widths|port.Width
		}
	}
	if plain.Speed >= mad.HDR {
		widths &^= mad.Width2X
	}
	plain.Wide = widths&^mad.Width4X.AndNarrower() != 0
	return plain
}

// plain adds a model for a node to the catalog, and returns its board.
func (im *importer) plain(node *Node) (_ *hwprofiles.Board, err error) {
	model := plainFor(node).Model()
	im.spec.Catalog, err = labspec.WithPlain(im.spec.Catalog, model)
	if err != nil {
		return nil, im.spec.Locate(node.Line, err)
	}
	return im.spec.Catalog.Board(model)
}

func (im *importer) addSwitches() error {
	bases := map[string]*hwprofiles.Chassis{}
	for _, model := range slices.Backward(im.spec.Catalog.ChassisForDumps()) {
		for _, slot := range model.Slots() {
			if slot.Kind == hwprofiles.Base && slot.Name == "" {
				bases[slot.Accepts[0]] = model
			}
		}
	}
	for _, node := range im.Nodes {
		if node.placed() || !node.Switch {
			continue
		}
		var model string
		board, chip := im.recogniseBase(node, bases), chipSpec(node)
		if board != nil {
			model = bases[board.Model].Model
			if board.Chips.ManagedChip != 0 {
				chip.EnhancedPort0 = nil // its card needs one
				im.spec.Regrouped = im.spec.Regrouped || im.spec.Catalog.IsLater(bases[board.Model])
			}
		} else {
			var err error
			board, err = im.plain(node)
			if err != nil {
				return err
			}
			model = board.Model
		}
		wish := cmp.Or(strings.Join(strings.Fields(node.Name), "-"), node.ID)
		if isGUIDName(wish) {
			wish = ""
		}
		name := im.name(wish, "sw", len(im.spec.Chassis))
		node.place = place{name + "/", board, 1}
		im.spec.Chassis = append(im.spec.Chassis, lab.ChassisSpec{
			Line: node.Line, Name: name, Model: model,
			Slots: map[string]lab.PartSpec{"": {Model: board.Model, Chips: []lab.ChipSpec{chip}}},
		})
	}
	return nil
}

// recogniseBase returns the board of the 1U switch that a node is, or nil. Models
// that share a device ID are told apart by their management port and their description.
func (im *importer) recogniseBase(node *Node, bases map[string]*hwprofiles.Chassis) (best *hwprofiles.Board) {
	var misfit error
	bestScore := -1
	for _, board := range im.known[partID{node.VendorID, node.DeviceID}] {
		if bases[board.Model] == nil || board.Chips.Count != 1 || im.bare[node] {
			continue
		}
		if err := (place{board: board, chip: 1}).misfit(node, never); err != nil {
			misfit = cmp.Or(misfit, err)
			continue
		}
		score := 0
		if node.EnhancedPort0 != nil && *node.EnhancedPort0 == (board.Chips.ManagedChip != 0) {
			score += 2
		}
		if node.Description != nil && *node.Description == board.Chips.Description {
			score++
		}
		if score > bestScore {
			best, bestScore = board, score
		}
	}
	if best == nil && misfit != nil {
		im.warn(node.Line, "%v; it will be a plain switch", misfit)
	}
	return best
}

// limit returns what holds a link to the dump's rate, where its ends could do better.
func (p *Port) limit() (rating lab.Rating) {
	bestWidth, bestSpeed := p.BestRate()
	if width := cmp.Or(p.Width, mad.Width4X); width != bestWidth {
		rating.Widths = width.AndNarrower()
	}
	if p.Speed != 0 && p.Speed != bestSpeed {
		rating.Speeds = p.Speed.AndSlower()
	}
	return rating
}

// addTrace makes the midplane link at a pin what the dump shows of its port, which is nil if it shows nothing. to is 0 for the usual far port.
func addTrace(c *lab.ChassisSpec, pin hwprofiles.Pin, port *Port, to int) {
	trace := lab.TraceSpec{Pin: pin, To: to, Broken: port == nil || port.Peer == nil}
	if !trace.Broken {
		trace.Rating = port.limit()
	}
	if trace != (lab.TraceSpec{Pin: pin}) {
		c.Midplane = append(c.Midplane, trace)
	}
}

func (im *importer) addCables() {
	// Most nodes are hosts, with a cable each, and a fat tree has at most as many again between its switches.
	im.spec.Cables = slices.Grow(im.spec.Cables, 2*len(im.spec.Hosts))
	for port := range im.Ports {
		if port.Peer != nil && port.IsFirstEnd() && port.HasSocket() {
			im.spec.Cables = append(im.spec.Cables, lab.CableSpec{Line: port.Line, From: port.LabName(), To: port.Peer.LabName(), Rating: port.limit()})
		}
	}
}

// chooseLMC gives the SM the adapters' LMC, of which a subnet has one.
func (im *importer) chooseLMC() {
	var first *Port
	for port := range im.Ports {
		switch {
		case port.Node.Switch || port.Node.grouped || port.LID == 0 || !port.listed:
		case first == nil:
			first, im.spec.LMC = port, port.LMC
		case port.LMC != first.LMC:
			im.warn(port.Line, "%s has LMC %d and %s has %d, which the SM will give to all", port, port.LMC, first, first.LMC)
			return
		}
	}
}

// noNodes returns an empty set of nodes, by their index.
func (g *Graph) noNodes() []bool { return make([]bool, len(g.Nodes)) }

// reach returns the nodes that links of some sort join to a first one, and marks them seen.
func reach(first *Node, seen []bool, follow func(*Port) bool) []*Node {
	seen[first.index] = true
	nodes := []*Node{first}
	for next := 0; next < len(nodes); next++ {
		for port := range nodes[next].Links {
			if peer := port.Peer.Node; !seen[peer.index] && follow(port) {
				seen[peer.index], nodes = true, append(nodes, peer)
			}
		}
	}
	return nodes
}

// warnOfIslands starts from the switches, since no packet passes through an adapter that is cabled to two subnets.
func (im *importer) warnOfIslands() {
	seen := im.noNodes()
	var first *Node
	for _, switches := range []bool{true, false} {
		for _, node := range im.Nodes {
			if seen[node.index] || node.Switch != switches {
				continue
			}
			reach(node, seen, func(port *Port) bool { return port.Node.Switch || !port.Peer.Node.Switch })
			first = cmp.Or(first, node)
			if first != node {
				im.warn(node.Line, "no link leads from %.70q to %.70q, so one SM cannot reach both", first.ID, node.ID)
			}
		}
	}
}

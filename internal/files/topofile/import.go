package topofile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// importer fits a graph's nodes into chassis and hosts.
type importer struct {
	*Graph
	spec lab.Spec
	// bare has the chips that are no switch of their own, and that no chassis could take either.
	bare map[*Node]bool
	// known holds the catalog's boards with chips, by their IDs.
	known map[partID][]*hwprofiles.Board
	names map[string]bool
	bays  map[*Node]bay
}

type partID struct {
	vendor uint32
	device uint16
}

// place is where a node went: a chip of a board, whose sockets' names start with prefix.
type place struct {
	prefix string
	board  *hwprofiles.Board
	chip   int
}

// label returns the socket in front of a port, or 0.
func (p place) label(port *Port) int {
	if p.board.Panel == nil {
		return 0
	}
	return slices.Index(p.board.Panel.Ports, [2]int{p.chip, port.Number}) + 1
}

// rating returns the best that a port of the node can do.
func (p place) rating(port *Port) (mad.Width, mad.Speed) {
	if p.label(port) == 0 {
		return mad.Width4X.AndNarrower(), p.board.Chips.Speed.AndSlower()
	}
	return p.board.Panel.Width.AndNarrower(), p.board.Chips.Speed.AndSlower()
}

// misfit says why a node cannot be that chip, or returns nil. inner reports a port on the midplane.
func (p place) misfit(node *Node, inner func(*Port) bool) error {
	if ports := p.board.Chips.Ports; node.PortCount > ports || node.recorded && node.PortCount != ports {
		return fmt.Errorf("%.70q has %d ports, and the %s has %d", node.ID, node.PortCount, p.board.Model, ports)
	}
	for _, port := range node.Links() {
		if p.label(port) == 0 && !inner(port) {
			return fmt.Errorf("%s on line %d has a link that the %s cannot have", port, port.Line, p.board.Model)
		}
		if widths, speeds := p.rating(port); port.Width&^widths != 0 || (port.Speed|port.BestSpeed)&^speeds != 0 {
			return fmt.Errorf("%s on line %d runs at %s %s, which the %s cannot", port, port.Line, port.Width, port.Speed, p.board.Model)
		}
	}
	return nil
}

func never(*Port) bool { return false }

// Spec builds a lab that has the graph's links. Switches that the catalog knows
// become whole chassis, and all others plain ones.
func (g *Graph) Spec(catalog *hwprofiles.Catalog) (lab.Spec, error) {
	g.places = make(map[*Node]place, len(g.Nodes))
	im := importer{
		Graph: g, spec: lab.Spec{Source: g.source, Catalog: catalog},
		known: map[partID][]*hwprofiles.Board{}, names: map[string]bool{}, bays: map[*Node]bay{}, bare: map[*Node]bool{},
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
		if boards := describedAs(node, described); boards != nil && node.Switch == boards[0].Chips.Switch && node.DeviceID == 0 {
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
	for _, port := range node.Ports() {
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

var usableName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// IsUsableName reports whether a host or a chassis can have a name.
func IsUsableName(name string) bool { return usableName.MatchString(name) }

// name takes the wished name if it is usable and free, or else the next of prefix1, prefix2, ….
func (im *importer) name(wish, prefix string, count int) string {
	for !usableName.MatchString(wish) || im.names[strings.ToLower(wish)] {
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
		for _, port := range node.Links() {
			plain.Speed, widths = max(plain.Speed, port.Speed, port.BestSpeed), widths|port.Width
		}
	}
	if plain.Speed >= mad.HDR {
		widths &^= mad.Width2X
	}
	plain.Wide = widths&^mad.Width4X.AndNarrower() != 0
	return plain
}

func (im *importer) plain(node *Node) (*hwprofiles.Board, error) {
	plain := plainFor(node)
	var err error
	im.spec.Catalog, err = labspec.WithPlain(im.spec.Catalog, plain.Model())
	if err != nil {
		return nil, im.spec.Locate(node.Line, err)
	}
	return im.spec.Catalog.Board(plain.Model())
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
		if _, placed := im.places[node]; placed || !node.Switch {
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
		if guidID.MatchString(wish) {
			wish = ""
		}
		name := im.name(wish, "sw", len(im.spec.Chassis))
		im.places[node] = place{name + "/", board, 1}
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
func (im *importer) limit(port *Port) (rating lab.Rating) {
	nearWidths, nearSpeeds := im.places[port.Node].rating(port)
	farWidths, farSpeeds := im.places[port.Peer.Node].rating(port.Peer)
	if width := cmp.Or(port.Width, mad.Width4X); width != (nearWidths & farWidths).Widest() {
		rating.Widths = width.AndNarrower()
	}
	if port.Speed != 0 && port.Speed != (nearSpeeds&farSpeeds).Fastest() {
		rating.Speeds = port.Speed.AndSlower()
	}
	return rating
}

func (im *importer) addCables() {
	done := map[*Port]bool{}
	socket := func(port *Port) string {
		at := im.places[port.Node]
		return at.prefix + strconv.Itoa(at.label(port))
	}
	for _, node := range im.Nodes {
		for _, port := range node.Links() {
			if !done[port] && im.places[node].label(port) != 0 {
				done[port.Peer] = true
				im.spec.Cables = append(im.spec.Cables, lab.CableSpec{Line: port.Line, From: socket(port), To: socket(port.Peer), Rating: im.limit(port)})
			}
		}
	}
}

// chooseLMC gives the SM the adapters' LMC, of which a subnet has one.
func (im *importer) chooseLMC() {
	var first *Port
	for _, node := range im.Nodes {
		for _, port := range node.Ports() {
			switch {
			case node.Switch || node.grouped || port.LID == 0 || !port.listed:
			case first == nil:
				first, im.spec.LMC = port, port.LMC
			case port.LMC != first.LMC:
				im.warn(port.Line, "%s has LMC %d and %s has %d, which the SM will give to all", port, port.LMC, first, first.LMC)
				return
			}
		}
	}
}

// reach returns the nodes that links of some sort join to a first one, and marks them seen.
func reach(first *Node, seen map[*Node]bool, follow func(*Port) bool) []*Node {
	seen[first] = true
	nodes := []*Node{first}
	for next := 0; next < len(nodes); next++ {
		for _, port := range nodes[next].Links() {
			if peer := port.Peer.Node; !seen[peer] && follow(port) {
				seen[peer], nodes = true, append(nodes, peer)
			}
		}
	}
	return nodes
}

// warnOfIslands starts from the switches, since no packet passes through an adapter that is cabled to two subnets.
func (im *importer) warnOfIslands() {
	seen := make(map[*Node]bool, len(im.Nodes))
	var first *Node
	for _, switches := range []bool{true, false} {
		for _, node := range im.Nodes {
			if seen[node] || node.Switch != switches {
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

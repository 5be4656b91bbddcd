package topofile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// director is chips being fitted into one chassis. No label is needed for that:
// the two port numbers of a midplane link say which slots and chips it joins.
type director struct {
	*importer
	model *hwprofiles.Chassis
	nodes []*Node
	seats map[*Node]seat
	taken map[seat]*Node
	// boards holds what each occupied slot has.
	boards map[string]*hwprofiles.Board
}

type seat struct {
	slot string
	chip int
}

func seatOf(pin hwprofiles.Pin) seat { return seat{pin.Slot, pin.Chip} }

// onMidplane reports a link between a fabric chip and a chip that has a way to one.
func onMidplane(port *Port) bool {
	near, far := port.Node.inner, port.Peer.Node.inner
	return near != nil && far != nil && (near.Kind == hwprofiles.Fabric) != (far.Kind == hwprofiles.Fabric)
}

func (im *importer) addDirectors() {
	for _, node := range im.Nodes {
		node.inner = im.boardOf(node, hwprofiles.Line, hwprofiles.Fabric, hwprofiles.Router)
	}
	seen := im.noNodes()
	for _, node := range im.Nodes {
		board := im.boardOf(node, hwprofiles.Fabric)
		if board == nil || seen[node.index] {
			continue
		}
		d := director{
			importer: im, model: im.directorFor(board), nodes: reach(node, seen, onMidplane),
			seats: map[*Node]seat{}, taken: map[seat]*Node{}, boards: map[string]*hwprofiles.Board{},
		}
		if d.model == nil {
			continue
		}
		if err := d.seatChips(); err != nil {
			im.warn(node.Line, "these %d chips are not wired as an %s, so they will be plain switches: %v", len(d.nodes), d.model.Product, err)
			continue
		}
		if slot := d.withoutSMChip(); slot != "" && len(im.spec.Chassis) == 0 {
			im.warn(node.Line, "these %d chips of an %s will be plain switches: the chip of %s that its SM would run on is not in the dump", len(d.nodes), d.model.Product, slot)
			continue
		}
		d.add()
	}
	for _, node := range im.Nodes {
		board := im.boardOf(node, hwprofiles.Line)
		if board != nil && !seen[node.index] && im.directorFor(board) != nil {
			im.warn(node.Line, "%.70q is a chip of an %s with no link to a fabric board; it will be a plain switch", node.ID, board.Model)
		}
	}
}

// directorFor returns the model with fabric boards that likes a board best, or nil.
func (im *importer) directorFor(board *hwprofiles.Board) (best *hwprofiles.Chassis) {
	bestRank := 0
	for _, model := range im.spec.Catalog.ChassisForDumps() {
		if !slices.ContainsFunc(model.SlotGroups, func(group hwprofiles.SlotGroup) bool { return group.Kind == hwprofiles.Fabric }) {
			continue
		}
		for _, group := range model.SlotGroups {
			if rank := slices.Index(group.Accepts, board.Model); rank >= 0 && (best == nil || rank < bestRank) {
				best, bestRank = model, rank
			}
		}
	}
	return best
}

// slot returns a zero one if the model has none of that name.
func (d *director) slot(name string) hwprofiles.Slot {
	for _, slot := range d.model.Slots() {
		if slot.Name == name {
			return slot
		}
	}
	return hwprofiles.Slot{}
}

// possibleTraces returns the links that the model's midplane could have, each with its fabric board's
// pin first, by their two port numbers. Links between the same two chips may come in any order.
func (d *director) possibleTraces() map[[2]int][]hwprofiles.Trace {
	byPorts, bundles := map[[2]int][]hwprofiles.Trace{}, map[[2]seat][]hwprofiles.Trace{}
	add := func(fabric, other hwprofiles.Pin) {
		ports := [2]int{fabric.Port, other.Port}
		byPorts[ports] = append(byPorts[ports], hwprofiles.Trace{fabric, other})
	}
	for _, trace := range d.model.Traces() {
		if d.slot(trace[0].Slot).Kind != hwprofiles.Fabric {
			trace[0], trace[1] = trace[1], trace[0]
		}
		add(trace[0], trace[1])
		chips := [2]seat{seatOf(trace[0]), seatOf(trace[1])}
		for _, parallel := range bundles[chips] {
			add(trace[0], parallel[1])
			add(parallel[0], trace[1])
		}
		bundles[chips] = append(bundles[chips], trace)
	}
	return byPorts
}

func (d *director) seatChips() error {
	if d.traces[d.model] == nil {
		d.traces[d.model] = d.possibleTraces()
	}
	traces := d.traces[d.model]
	// Line boards first: the ports of a router blade alone do not say where it is.
	for _, kind := range []hwprofiles.Kind{hwprofiles.Line, hwprofiles.Router} {
		for _, node := range d.nodes {
			for port := range node.Links {
				if node.inner.Kind != kind || !onMidplane(port) {
					continue
				}
				candidates := traces[[2]int{port.Peer.Number, port.Number}]
				index := slices.IndexFunc(candidates, func(trace hwprofiles.Trace) bool {
					at, seated := d.seats[port.Peer.Node]
					return strings.Contains(trace[1].Slot, "/") == (kind == hwprofiles.Router) && (!seated || at == seatOf(trace[0]))
				})
				if index < 0 {
					return fmt.Errorf("its midplane has no link like that from %s to %s on line %d", port, port.Peer, port.Line)
				}
				if err := cmp.Or(d.seat(port.Peer, candidates[index][0]), d.seat(port, candidates[index][1])); err != nil {
					return err
				}
			}
		}
	}
	for _, node := range d.nodes {
		at, seated := d.seats[node]
		if !seated {
			return errors.New("no link shows which slot the fabric board is in")
		}
		board := d.boards[at.slot]
		if err := (place{board: board, chip: at.chip}).misfit(node, onMidplane); err != nil {
			return err
		}
	}
	return nil
}

func (d *director) seat(port *Port, pin hwprofiles.Pin) error {
	node, at, board := port.Node, seatOf(pin), port.Node.inner
	if earlier, seated := d.seats[node]; seated && earlier != at {
		return fmt.Errorf("line %d puts %.70q in %s as chip %d, and other links in %s as chip %d", port.Line, node.ID, at.slot, at.chip, earlier.slot, earlier.chip)
	}
	if other := d.taken[at]; other != nil && other != node {
		return fmt.Errorf("line %d puts %.70q where %.70q is, in %s", port.Line, node.ID, other.ID, at.slot)
	}
	d.seats[node], d.taken[at] = at, node
	if parent, _, inBay := strings.Cut(at.slot, "/"); inBay {
		d.boards[at.slot] = board
		at.slot, board = parent, d.drawerFor(parent)
	}
	if held := d.boards[at.slot]; board == nil || held != nil && held != board || !slices.Contains(d.slot(at.slot).Accepts, board.Model) {
		return fmt.Errorf("line %d puts %.70q in %s, where it does not fit", port.Line, node.ID, at.slot)
	}
	d.boards[at.slot] = board
	return nil
}

// withoutSMChip returns the first fabric board's slot if the dump lacks the chip by which management reaches the fabric, or "".
func (d *director) withoutSMChip() string {
	for _, slot := range d.model.Slots() {
		if board := d.boards[slot.Name]; slot.Kind == hwprofiles.Fabric && board != nil && board.Chips.ManagedChip != 0 {
			if d.taken[seat{slot.Name, board.Chips.ManagedChip}] == nil {
				return slot.Name
			}
			break
		}
	}
	return ""
}

func (d *director) drawerFor(name string) *hwprofiles.Board {
	for _, model := range d.slot(name).Accepts {
		if board, err := d.spec.Catalog.Board(model); err == nil && board.Bays != nil {
			return board
		}
	}
	return nil
}

func (d *director) add() {
	c := lab.ChassisSpec{
		Line: d.nodes[0].Line, Name: d.name("", "sw", len(d.spec.Chassis)), Model: d.model.Model, Slots: map[string]lab.PartSpec{},
		GUID: d.systemGUID(),
	}
	for _, slot := range d.model.Slots() {
		if slot.Kind != hwprofiles.Line && slot.Kind != hwprofiles.Fabric {
			continue
		}
		d.fill(&c, slot.Name)
		if board := d.boards[slot.Name]; board != nil && board.Bays != nil {
			for _, bay := range board.Bays.Slots() {
				d.fill(&c, slot.Name+"/"+bay.Name)
			}
		}
	}
	crossed := d.crossedChips()
	for _, trace := range d.model.Traces() {
		if !d.hasPin(trace[0]) || !d.hasPin(trace[1]) {
			continue
		}
		port, to := d.linkAt(trace[0]), 0
		if port != nil && crossed[[2]seat{seatOf(trace[0]), seatOf(trace[1])}] {
			to = port.Peer.Number
		}
		addTrace(&c, trace[0], port, to)
	}
	d.spec.Chassis = append(d.spec.Chassis, c)
	d.spec.Regrouped = d.spec.Regrouped || d.spec.Catalog.IsLater(d.model)
}

// systemGUID returns the one that all the switch chips report, which a board gets whenever it is seated, or 0.
func (d *director) systemGUID() mad.GUID {
	guid := d.nodes[0].SystemGUID
	if slices.ContainsFunc(d.nodes, func(node *Node) bool { return node.Switch && node.SystemGUID != guid }) {
		return 0
	}
	return guid
}

// crossedChips returns the pairs of chips whose links come in another order than the model's.
func (d *director) crossedChips() map[[2]seat]bool {
	crossed := map[[2]seat]bool{}
	for _, trace := range d.model.Traces() {
		if port := d.linkAt(trace[0]); port != nil && port.Peer.Number != trace[1].Port {
			crossed[[2]seat{seatOf(trace[0]), seatOf(trace[1])}] = true
		}
	}
	return crossed
}

// linkAt returns the port at a pin if the dump shows it linked, or nil.
func (d *director) linkAt(pin hwprofiles.Pin) *Port {
	if node := d.taken[seatOf(pin)]; node != nil {
		if port := node.Mentioned(pin.Port); port != nil && port.Peer != nil {
			return port
		}
	}
	return nil
}

func (d *director) hasPin(pin hwprofiles.Pin) bool {
	board := d.boards[pin.Slot]
	return board != nil && board.Chips != nil
}

func (d *director) fill(c *lab.ChassisSpec, slot string) {
	var part lab.PartSpec
	board := d.boards[slot]
	if board != nil {
		part.Model = board.Model
	}
	for chip := 1; board != nil && board.Chips != nil && chip <= board.Chips.Count; chip++ {
		node := d.taken[seat{slot, chip}]
		if node == nil {
			d.warn(c.Line, "chip %d of %s/%s is not in the dump; its midplane links will stay down", chip, c.Name, slot)
			part.Chips = append(part.Chips, lab.ChipSpec{})
			continue
		}
		part.Chips = append(part.Chips, chipSpec(node))
		node.place = place{c.Name + "/" + slot + "/", board, chip}
	}
	c.Slots[slot] = part
}

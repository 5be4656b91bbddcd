package topofile

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
)

// Enclose says that one or two switches are the modules of a blade enclosure, which no dump shows. Spec then makes one of them.
func (g *Graph) Enclose(modules []*Node) { g.enclosures = append(g.enclosures, modules) }

func (im *importer) addEnclosures() {
	for _, modules := range im.enclosures {
		var misfit error
		for _, model := range im.spec.Catalog.AllChassis() {
			if !slices.ContainsFunc(model.Slots(), func(slot hwprofiles.Slot) bool { return slot.Kind == hwprofiles.Server }) {
				continue
			}
			misfit = im.addEnclosure(model, modules)
			if misfit == nil {
				break
			}
		}
		if misfit != nil {
			im.warn(modules[0].Line, "this switch is not wired as the module of an enclosure, so it will be a plain switch: %v", misfit)
		}
	}
}

// addEnclosure changes nothing if it returns an error. A blade's bay is the number of the module's port, and its own port that of the module.
func (im *importer) addEnclosure(model *hwprofiles.Chassis, modules []*Node) error {
	var lines, bays []hwprofiles.Slot
	for _, slot := range model.Slots() {
		switch slot.Kind {
		case hwprofiles.Line:
			lines = append(lines, slot)
		case hwprofiles.Server:
			bays = append(bays, slot)
		}
	}
	isDownlink := func(port *Port) bool {
		if !port.Node.Switch {
			port = port.Peer
		}
		return port.Number <= len(bays) && !port.Peer.Node.Switch && port.Peer.Number == slices.Index(modules, port.Node)+1
	}
	slots, blades := map[*Node]hwprofiles.Slot{}, make([]*Node, len(bays))
	for index, module := range modules[:min(len(modules), len(lines))] {
		slots[module] = lines[index]
		for port := range module.Links {
			if !isDownlink(port) {
				continue
			}
			blade := port.Peer.Node
			if other := blades[port.Number-1]; other != blade && (other != nil || slices.Contains(blades, blade)) {
				return fmt.Errorf("%s is not in the same bay on both modules", port.Peer)
			}
			blades[port.Number-1], slots[blade] = blade, bays[port.Number-1]
		}
	}
	nodes := slices.DeleteFunc(slices.Concat(modules, blades), func(node *Node) bool { return node == nil })
	boards := map[*Node]*hwprofiles.Board{}
	for _, node := range nodes {
		var err error
		boards[node], err = im.fitting(node, slots[node], isDownlink)
		if err != nil {
			return err
		}
	}
	if boards[modules[0]].Model != lines[0].Accepts[0] {
		return fmt.Errorf("the %s has another module", model.Model)
	}
	c := lab.ChassisSpec{Line: modules[0].Line, Name: im.name("", "sw", len(im.spec.Chassis)), Model: model.Model, Slots: map[string]lab.PartSpec{}}
	for _, slot := range bays {
		c.Slots[slot.Name] = lab.PartSpec{}
	}
	for _, node := range nodes {
		slot, part := slots[node].Name, lab.PartSpec{Model: boards[node].Model}
		node.place = place{c.Name + "/" + slot + "/", boards[node], 1}
		if node.Switch {
			part.Chips = []lab.ChipSpec{chipSpec(node)}
		} else {
			im.bays[node] = c.Name + "/" + slot
		}
		c.Slots[slot] = part
	}
	for index, module := range modules {
		for number, blade := range blades {
			if blade != nil && index < boards[blade].Chips.Ports {
				addTrace(&c, hwprofiles.Pin{Slot: lines[index].Name, Chip: 1, Port: number + 1}, module.Mentioned(number+1), 0)
			}
		}
	}
	im.spec.Chassis = append(im.spec.Chassis, c)
	return nil
}

// fitting returns the board of a slot that a node can be, and of several the one with its device ID.
func (im *importer) fitting(node *Node, slot hwprofiles.Slot, inner func(*Port) bool) (best *hwprofiles.Board, misfit error) {
	if node.placed() || slot.Accepts == nil {
		return nil, fmt.Errorf("%.70q has no place in the enclosure", node.ID)
	}
	for _, model := range slot.Accepts {
		board, err := im.spec.Catalog.Board(model)
		if err == nil {
			err = place{board: board, chip: 1}.misfit(node, inner)
		}
		if err != nil {
			misfit = err
		} else if best == nil || best.Chips.DeviceID != node.DeviceID && board.Chips.DeviceID == node.DeviceID {
			best = board
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, misfit
}

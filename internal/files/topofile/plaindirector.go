package topofile

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// addPlainDirectors makes one chassis of switch chips that are linked and have one system GUID. Of
// another maker's director nothing else is known, so each chip is a board of its own, and each link a cable.
func (im *importer) addPlainDirectors() error {
	if im.spec.Catalog.IsEarly() {
		return nil
	}
	free := func(node *Node) bool {
		return node.Switch && !node.placed() && node.SystemGUID != 0 && node.inner == nil
	}
	seen := im.noNodes()
	for _, node := range im.Nodes {
		if seen[node.index] || !free(node) {
			continue
		}
		chips := reach(node, seen, func(port *Port) bool { return port.Peer.Node.SystemGUID == node.SystemGUID && free(port.Peer.Node) })
		if len(chips) == 1 {
			continue
		}
		if err := im.addPlainDirector(chips); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) addPlainDirector(chips []*Node) error {
	first, plain := chips[0], plainFor(chips...)
	if len(chips) > spec.MaxPlainBoards || slices.ContainsFunc(chips, func(chip *Node) bool { return chip.PortCount != first.PortCount }) {
		im.warn(first.Line, "%d chips have the system GUID %s, but they are too many or too unlike for one chassis, so each will be a plain switch", len(chips), first.SystemGUID)
		for _, chip := range chips {
			im.bare[chip] = true
		}
		return nil
	}
	// By description, which has the slot in it: MF0;core1:CS7500/L01/U1.
	slices.SortFunc(chips, func(a, b *Node) int {
		return cmp.Or(text.CompareNames(a.description(), b.description()), cmp.Compare(a.GUID, b.GUID))
	})
	plain.Boards = len(chips)
	catalog, err := spec.WithPlain(im.spec.Catalog, plain.Model())
	if err != nil {
		return im.spec.Locate(first.Line, err)
	}
	model, err := catalog.Chassis(plain.Model())
	if err != nil {
		return err
	}
	board, err := catalog.Board(model.SlotGroups[0].Accepts[0])
	if err != nil {
		return err
	}
	c := lab.ChassisSpec{
		Line: first.Line, Name: im.name("", "sw", len(im.spec.Chassis)), Model: model.Model, GUID: first.SystemGUID, Slots: map[string]lab.PartSpec{},
	}
	for index, chip := range chips {
		slot := model.SlotGroups[0].Name + strconv.Itoa(index+1)
		c.Slots[slot] = lab.PartSpec{Model: board.Model, Chips: []lab.ChipSpec{chipSpec(chip)}}
		chip.place = place{c.Name + "/" + slot + "/", board, 1}
	}
	im.spec.Catalog, im.spec.Chassis, im.spec.Regrouped = catalog, append(im.spec.Chassis, c), true
	return nil
}

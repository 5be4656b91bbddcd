package spec

import (
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/firmware/card"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// MaxNodes is how many switch chips and hosts a lab can have: each needs a LID.
const MaxNodes = int(mad.LastUnicastLID)

// FatTree is two tiers of chassis: spines sw1, sw2, …, leaves leaf1, leaf2, …
// and hosts h1, h2, … spread evenly over the leaves, or over the spines if there are no leaves.
type FatTree struct {
	Spines, Leaves, Hosts int
	// Uplinks is how many cables join each leaf to the spines; 0 is as many as fit, up to half its ports.
	Uplinks               int
	SpineModel, LeafModel string
	// Adapter is "" for the usual one of the chassis that the hosts hang on.
	Adapter string
}

// Sockets returns the names of a chassis's panel ports, in panel order.
func (c *Chassis) Sockets(catalog *hwprofiles.Catalog) ([]string, error) {
	var sockets []string
	err := c.eachBoard(catalog, func(slot string, board *hwprofiles.Board) {
		if board.Panel != nil {
			prefix := SlotName(c.Name, slot) + "/"
			for index := range board.Panel.Outer() {
				sockets = append(sockets, prefix+strconv.Itoa(index+1))
			}
		}
	})
	return sockets, err
}

func (c *Chassis) eachBoard(catalog *hwprofiles.Catalog, visit func(slot string, board *hwprofiles.Board)) error {
	model, err := catalog.Chassis(c.Model)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	for _, slot := range model.Slots() {
		part, chosen := c.Slots[slot.Name]
		if !chosen && !slot.Empty {
			part.Model = slot.Accepts[0]
		}
		if part.Model == "" {
			continue
		}
		board, err := catalog.Board(part.Model)
		if err != nil {
			return fmt.Errorf("%s: %w", SlotName(c.Name, slot.Name), err)
		}
		visit(slot.Name, board)
	}
	return nil
}

// CountChips returns how many switch chips the spec's chassis have. It refuses a lab that is past MaxNodes.
func (s *Lab) CountChips(catalog *hwprofiles.Catalog) (chips int, err error) {
	blades := 0
	for _, c := range s.Chassis {
		err := c.eachBoard(catalog, func(_ string, board *hwprofiles.Board) {
			if board.Kind == hwprofiles.Server {
				blades++
			} else if board.Chips != nil {
				chips += board.Chips.Count
			}
		})
		if err == nil && chips+blades+len(s.Hosts) > MaxNodes {
			err = errTooManyNodes
		}
		if err != nil {
			return 0, s.Locate(c.Line, err)
		}
	}
	if len(s.Hosts) > MaxNodes {
		return 0, s.Locate(s.Hosts[MaxNodes].Line, errTooManyNodes)
	}
	return chips, nil
}

var errTooManyNodes = fmt.Errorf("a lab can have at most %d switch chips and hosts, as a subnet has that many LIDs", MaxNodes)

// Spec lays the tree out. Only the first managed chassis has its SM enabled.
func (t FatTree) Spec(catalog *hwprofiles.Catalog) (Lab, error) {
	var spec Lab
	if t.Spines < 1 || t.Leaves < 0 || t.Hosts < 0 || t.Uplinks < 0 {
		return Lab{}, fmt.Errorf("a fat tree needs a spine, and has %d", t.Spines)
	}
	if t.Spines+t.Leaves+t.Hosts > MaxNodes {
		return Lab{}, errTooManyNodes
	}
	for index := range t.Spines {
		spec.Chassis = append(spec.Chassis, Chassis{Name: "sw" + strconv.Itoa(index+1), Model: t.SpineModel})
	}
	for index := range t.Leaves {
		spec.Chassis = append(spec.Chassis, Chassis{Name: "leaf" + strconv.Itoa(index+1), Model: t.LeafModel})
	}
	spec.Hosts = make([]Host, t.Hosts)
	if _, err := spec.CountChips(catalog); err != nil {
		return Lab{}, err
	}
	spec.EnableOneSM(catalog)
	free := make([][]string, len(spec.Chassis))
	for index := range free {
		free[index], _ = spec.Chassis[index].Sockets(catalog) // CountChips has looked the models up
	}
	sockets := 0
	for _, row := range free {
		sockets += len(row)
	}
	spec.Cables = make([]Cable, 0, (sockets+t.Hosts)/2)
	edge := free
	if t.Leaves > 0 {
		edge = free[t.Spines:]
	}
	if err := t.addHosts(&spec, catalog, edge); err != nil {
		return Lab{}, err
	}
	if t.Leaves > 0 {
		return spec, t.addUplinks(&spec, free[:t.Spines], edge)
	}
	if t.Spines > 1 {
		return Lab{}, fmt.Errorf("nothing joins the %d spines; add leaves", t.Spines)
	}
	return spec, nil
}

// EnableOneSM disables the SM of every managed chassis but the first.
func (s *Lab) EnableOneSM(catalog *hwprofiles.Catalog) {
	found := false
	for index := range s.Chassis {
		c := &s.Chassis[index]
		managed := c.HasSM(catalog)
		c.SMDisabled, found = managed && found, found || managed
	}
}

// HasSM reports whether the chassis has a management card whose firmware has a subnet manager.
func (c *Chassis) HasSM(catalog *hwprofiles.Catalog) bool {
	if model, err := catalog.Chassis(c.Model); err == nil {
		if firmware, err := card.For(catalog, model); err == nil && !firmware.HasSM {
			return false
		}
	}
	return c.Managed(catalog)
}

// Managed reports whether the chassis has a management card.
func (c *Chassis) Managed(catalog *hwprofiles.Catalog) (managed bool) {
	// A model that is not known is reported when the lab is built.
	_ = c.eachBoard(catalog, func(_ string, board *hwprofiles.Board) { managed = managed || board.Kind == hwprofiles.Management })
	return managed
}

func (t FatTree) addHosts(spec *Lab, catalog *hwprofiles.Catalog, edge [][]string) error {
	model, err := catalog.Chassis(spec.Chassis[len(spec.Chassis)-1].Model)
	if err != nil {
		return err
	}
	if t.Adapter == "" {
		t.Adapter = model.Adapter
	}
	if ports := len(edge) * len(edge[0]); t.Hosts > ports {
		return fmt.Errorf("%d hosts do not fit the %d ports of %d %s; add leaves", t.Hosts, ports, len(edge), model.Model)
	}
	next := 0
	for index := range edge {
		share := (t.Hosts + len(edge) - 1 - index) / len(edge)
		for _, socket := range edge[index][:share] {
			name := "h" + strconv.Itoa(next+1)
			spec.Hosts[next] = Host{Name: name, Adapter: t.Adapter}
			spec.Cables = append(spec.Cables, Cable{From: socket, To: name + "/1"})
			next++
		}
		edge[index] = edge[index][share:]
	}
	return nil
}

// addUplinks joins the last ports of each leaf to the spines.
func (t FatTree) addUplinks(spec *Lab, spines, leaves [][]string) error {
	// The first leaf is the fullest.
	leafRoom, spineRoom := len(leaves[0]), len(spines)*len(spines[0])/len(leaves)
	if t.Uplinks == 0 {
		ports := leafRoom + (t.Hosts+len(leaves)-1)/len(leaves)
		t.Uplinks = max(1, min(leafRoom, spineRoom, ports/2))
	}
	switch {
	case t.Uplinks > leafRoom:
		return fmt.Errorf("its hosts leave a leaf %d ports, too few for %d uplinks; add leaves", leafRoom, t.Uplinks)
	case t.Uplinks > spineRoom:
		return fmt.Errorf("the spines have %d ports for each leaf, too few for %d uplinks; add spines", spineRoom, t.Uplinks)
	case t.Uplinks == 1 && len(spines) > 1:
		return fmt.Errorf("with one uplink a leaf, nothing joins the %d spines; use fewer spines or more uplinks", len(spines))
	}
	// Uplink by uplink, so that those of one leaf end on different boards.
	for uplink := range t.Uplinks {
		for index, sockets := range leaves {
			spine := t.spineFor(index, uplink)
			for len(spines[spine]) == 0 {
				spine = (spine + 1) % len(spines)
			}
			spec.Cables = append(spec.Cables, Cable{From: spines[spine][0], To: sockets[len(sockets)-t.Uplinks+uplink]})
			spines[spine] = spines[spine][1:]
		}
	}
	return nil
}

// spineFor spreads a leaf's uplinks over the spines. Where it cannot reach them
// all, the stride between its spines varies from leaf to leaf, so that any two
// spines have a leaf in common and paths stay short.
func (t FatTree) spineFor(leaf, uplink int) int {
	if t.Uplinks >= t.Spines {
		return (leaf*t.Uplinks + uplink) % t.Spines
	}
	stride := 1 + leaf/t.Spines%(t.Spines-1)
	return (leaf + uplink*stride) % t.Spines
}

// fabric721 is the preset of 721 LIDs: 653 hosts on 68 chips.
func fabric721(catalog *hwprofiles.Catalog) Preset {
	const name = "fabric-721"
	return Preset{Name: name, Title: "An ISR 9288 over 32 ISR 9024s: 68 switch chips and 653 hosts", Spec: func() (Lab, error) {
		spec, err := FatTree{Spines: 1, SpineModel: "isr9288", Leaves: 32, LeafModel: "isr9024", Hosts: 653}.Spec(catalog)
		spec.Name = name
		return spec, err
	}}
}

package web

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

// face is a profile's geometry with its grids laid out, its names in full and the fitted parts in their slots.
type face struct {
	Side  string     `json:"side,omitempty"`
	Size  [2]float64 `json:"size"`
	Marks []mark     `json:"marks"`
}

type mark struct {
	Draw    hwprofiles.Shape `json:"draw"`
	Name    string           `json:"name,omitempty"`
	Label   string           `json:"label,omitempty"`
	Box     [4]float64       `json:"box"`
	Upright bool             `json:"upright,omitempty"`
	Face    *face            `json:"face,omitempty"`
}

// painter lays out one chassis.
type painter struct {
	catalog *hwprofiles.Catalog
	slots   map[string]*chassis.Slot
}

func (p *Panel) faces(c *chassis.Chassis, _ bool) []face {
	return drawChassis(p.Lab.Catalog(), c)
}

// drawChassis uses the profile's geometry if that shows every part and port, and a plain layout if not.
func drawChassis(catalog *hwprofiles.Catalog, c *chassis.Chassis) []face {
	p := painter{catalog, map[string]*chassis.Slot{}}
	for _, slot := range c.Slots() {
		p.slots[slot.Name()] = slot
	}
	var faces []face
	for _, geometry := range catalog.Faces(c.Model().Model) {
		faces = append(faces, p.lay(geometry, c.Name(), c.Model().Product))
	}
	drawn := drawnNames(faces...)
	drawn[c.Name()] = true // a base board is the chassis's own face
	for item := range c.Items {
		if (item.Kind == chassis.PartItem || item.Kind == chassis.SocketItem) && !item.IsInner() && !drawn[item.Name] {
			return []face{p.lay(plainChassis(c), c.Name(), c.Model().Product)}
		}
	}
	return faces
}

func drawnNames(faces ...face) map[string]bool {
	names := map[string]bool{}
	for _, f := range faces {
		for _, m := range f.Marks {
			names[m.Name] = true
			if m.Face != nil {
				maps.Copy(names, drawnNames(*m.Face))
			}
		}
	}
	return names
}

func (p painter) lay(geometry hwprofiles.Face, owner, model string) face {
	laid := face{Side: geometry.Side, Size: geometry.Size, Marks: []mark{}}
	for _, grid := range geometry.Marks {
		for _, each := range grid.Expand() {
			m := mark{Draw: each.Draw, Label: each.Label, Box: each.Box, Upright: each.Upright}
			if each.Name != "" {
				m.Name = owner + "/" + each.Name
			} else if m.Draw == hwprofiles.InletShape {
				m.Name = owner
			}
			switch m.Draw {
			case hwprofiles.NameShape, hwprofiles.BadgeShape:
				m.Label = model
			case hwprofiles.PortShape, hwprofiles.JackShape:
				m.Label = each.Name
			case hwprofiles.SlotShape:
				slot := p.slots[m.Name]
				if slot == nil {
					continue
				}
				m.Label, m.Face = each.Name, p.part(slot)
			}
			laid.Marks = append(laid.Marks, m)
		}
	}
	return laid
}

func (p painter) part(slot *chassis.Slot) *face {
	part := slot.Part()
	if part == nil {
		return nil
	}
	label := part.Model.Model
	if spec := slot.Spec(); spec.Count > 0 {
		label = strconv.Itoa(spec.Number) + ": " + label
	}
	for _, geometry := range p.catalog.Faces(part.Model.Model) {
		laid := p.lay(geometry, slot.Name(), label)
		if ports := slices.DeleteFunc(slices.Clone(laid.Marks), func(m mark) bool { return m.Draw != hwprofiles.PortShape }); len(ports) == part.OuterSockets() {
			return &laid
		}
	}
	return new(p.lay(plainPart(slot), slot.Name(), label))
}

// The plain layout, for models without geometry, such as the switches of a fabric dump.
const (
	plainWidth  = 440
	plainAcross = 12
	plainRow    = 19
	rackEar     = 21
)

func plainChassis(c *chassis.Chassis) hwprofiles.Face {
	marks, top := []hwprofiles.Mark{{Draw: "rack"}}, 3.0
	for _, slot := range c.Slots() {
		name, part := strings.TrimPrefix(slot.Name(), c.Name()+"/"), plainPart(slot)
		if slot.Spec().Name != "" {
			part.Marks = []hwprofiles.Mark{{Draw: hwprofiles.SlotShape, Name: name, Box: [4]float64{0, 0, plainWidth, part.Size[1]}}}
		}
		for _, m := range part.Marks {
			m.Box[0], m.Box[1] = m.Box[0]+rackEar, m.Box[1]+top
			marks = append(marks, m)
		}
		top += part.Size[1] + 2
	}
	size := [2]float64{plainWidth + 2*rackEar, top + 1}
	marks[0].Box = [4]float64{0, 0, size[0], size[1]}
	return hwprofiles.Face{Side: "front", Size: size, Marks: marks}
}

// plainPart has the name, buttons and LEDs in a first row, and the ports below.
func plainPart(slot *chassis.Slot) hwprofiles.Face {
	plate := hwprofiles.Face{Size: [2]float64{plainWidth, plainRow + 4}, Marks: []hwprofiles.Mark{{Draw: hwprofiles.NameShape, Box: [4]float64{6, 5, 110, 12}}}}
	part := slot.Part()
	if part == nil {
		return plate
	}
	left := 130.0
	add := func(shape hwprofiles.Shape, name string) {
		if left < plainWidth-20 {
			plate.Marks = append(plate.Marks, hwprofiles.Mark{Draw: shape, Name: name, Label: path.Base(name), Box: [4]float64{left, 3, 7, 7}})
			left += 38
		}
	}
	if part.Model.Latch {
		add(hwprofiles.LatchShape, chassis.LatchButton)
	}
	for _, button := range part.Model.Buttons {
		add(hwprofiles.ButtonShape, button.Name)
	}
	for _, led := range part.Model.LEDs {
		if led.Each == "" {
			add(hwprofiles.LEDShape, led.Name)
		}
	}
	if count := part.Sockets(); count > 0 {
		plate.Marks = append(plate.Marks, hwprofiles.Mark{
			Draw: hwprofiles.PortShape, Name: "#", Box: [4]float64{8, plate.Size[1], 32, 14}, Count: count, Across: plainAcross, Step: [2]float64{35.5, plainRow},
		})
		plate.Size[1] += plainRow * float64((count+plainAcross-1)/plainAcross)
	}
	return plate
}

package chassis

import (
	"strconv"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/sma"
)

// ItemKind is a sort of thing in a chassis that has a name, and can be acted on.
type ItemKind string

const (
	PartItem   ItemKind = "part"
	SocketItem ItemKind = "port"
	ChipItem   ItemKind = "chip"
	// PinItem is a chip port without a socket, such as one that faces the midplane.
	PinItem    ItemKind = "chip-port"
	FanItem    ItemKind = "fan"
	ButtonItem ItemKind = "button"
	// JackItem is an Ethernet or Fibre Channel socket.
	JackItem ItemKind = "jack"
)

// Item is a slot, or something on the part that is in it.
type Item struct {
	Kind ItemKind
	// Name is the full name, such as sw1/line3/chip1/4.
	Name string
	Slot *Slot
	// Number is a socket's label or a fan's number.
	Number int
	// Button and Jack are the names on the part, such as reset and eth1.
	Button string
	Jack   string
	// Chip is set for a chip, socket or pin, and Port for the last two.
	Chip *sma.Agent
	Port *fabric.Port
}

// IsInner reports a socket inside the box, which no hand reaches.
func (i Item) IsInner() bool {
	return i.Kind == SocketItem && i.Slot != nil && i.Number > i.Slot.part.OuterSockets()
}

// Items yields every slot, each followed by what is on its part.
func (c *Chassis) Items(yield func(Item) bool) {
	for _, slot := range c.slots {
		for _, item := range slot.Items() {
			if !yield(item) {
				return
			}
		}
	}
}

// Items returns the slot itself and what is on its part.
func (s *Slot) Items() []Item {
	items := []Item{{Kind: PartItem, Name: s.Name(), Slot: s}}
	part, prefix := s.part, s.Name()+"/"
	if part == nil {
		return items
	}
	for label := 1; label <= part.Sockets(); label++ {
		chip := part.Chips[part.Model.Panel.Ports[label-1][0]-1]
		items = append(items, Item{Kind: SocketItem, Name: prefix + strconv.Itoa(label), Slot: s, Number: label, Chip: chip, Port: part.Socket(label)})
	}
	for index, chip := range part.Chips {
		items = append(items, Item{Kind: ChipItem, Name: chipName(s, index+1), Slot: s, Chip: chip})
		for port := range chip.Node().Ports {
			if number := int(port.Number()); part.SocketLabel(index+1, number) == 0 {
				items = append(items, Item{Kind: PinItem, Name: s.PortName(index+1, number), Slot: s, Chip: chip, Port: port})
			}
		}
	}
	for index := range part.Fans {
		items = append(items, Item{Kind: FanItem, Name: prefix + "fan" + strconv.Itoa(index+1), Slot: s, Number: index + 1})
	}
	for _, jack := range part.Model.Jacks {
		items = append(items, Item{Kind: JackItem, Name: prefix + jack.Name, Slot: s, Jack: jack.Name})
	}
	if part.Model.Latch {
		items = append(items, Item{Kind: ButtonItem, Name: prefix + LatchButton, Slot: s, Button: LatchButton})
	}
	for _, button := range part.Model.Buttons {
		items = append(items, Item{Kind: ButtonItem, Name: prefix + button.Name, Slot: s, Button: button.Name})
	}
	return items
}

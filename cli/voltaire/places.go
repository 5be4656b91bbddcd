package voltaire

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/names"
)

// local returns a name as the switch knows it: line3/7 for sw1/line3/7, and "chassis" for sw1.
func local(sw *chassis.Chassis, name string) string {
	if name == sw.Name() {
		return "chassis"
	}
	return strings.TrimPrefix(name, sw.Name()+"/")
}

// inLocalTerms does the same for an error that begins with a name.
func inLocalTerms(sw *chassis.Chassis, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(local(sw, err.Error()))
}

// typed brings a name into the form that local gives. The room's form, with the chassis in front, will do too.
func typed(sw *chassis.Chassis, word string) string {
	return strings.TrimPrefix(strings.ToLower(word), strings.ToLower(sw.Name())+"/")
}

func slotName(slot *chassis.Slot) string { return local(slot.Chassis(), slot.Name()) }

func slotNames(sw *chassis.Chassis) []string { return cli.Each(sw.Slots(), slotName) }

var slotParam = &cli.Param[*chassis.Slot]{
	Name: "slot", Help: "A part by its place, such as line3, fabric1 or psu2", Choices: slotNames,
	Parse: func(sw *chassis.Chassis, word string) (*chassis.Slot, error) {
		names := slotNames(sw)
		if index := slices.Index(names, typed(sw, word)); index >= 0 {
			return sw.Slots()[index], nil
		}
		return nil, errors.New("there is no such slot; the nearest is " + suggest.Or(suggest.Nearest(word, slices.Values(names))))
	},
}

// chosenSlots returns the slot that was named, or else all.
func chosenSlots(c *cli.Call, sw *chassis.Chassis) []*chassis.Slot {
	if slotParam.Given(c) {
		return slotParam.All(c)
	}
	return sw.Slots()
}

const maxPortList, maxPortsNamed = 64, 1024

var portRange = text.Pattern(`^(.*/)?(\d{1,3})-(\d{1,3})$`)

// portsParam is a port, a range, or all the panel ports of a board or ports of a chip.
var portsParam = &cli.Param[[]chassis.Item]{
	Name: "ports", Help: "Such as line3/7, line3/1-12, line[1-2]/[1,3], line3, line3/chip1/4, all, a GUID or lid:9/13; on a 1U switch, 7 or 1-12",
	Choices: func(sw *chassis.Chassis) []string {
		names := []string{"all"}
		for item := range sw.Items {
			if item.Kind == chassis.SocketItem || item.Kind == chassis.PinItem {
				names = append(names, local(sw, item.Name))
			}
		}
		return names
	},
	Parse: func(sw *chassis.Chassis, word string) ([]chassis.Item, error) {
		patterns := names.SplitList(word)
		expanded, err := names.ExpandAll(patterns)
		switch {
		case err != nil:
			return nil, err
		case len(patterns) == 0:
			return nil, errors.New("expected a port")
		case len(expanded) > maxPortsNamed:
			return nil, fmt.Errorf("the ranges stand for more than %d names", maxPortsNamed)
		case len(patterns) > maxPortList:
			return nil, fmt.Errorf("a list has at most %d names; use ranges", maxPortList)
		}
		var chosen []chassis.Item
		seen := map[string]bool{}
		for _, name := range expanded {
			items, err := portsNamed(sw, typed(sw, name))
			if err != nil {
				return nil, err
			}
			for _, item := range items {
				if !seen[item.Name] {
					chosen, seen[item.Name] = append(chosen, item), true
				}
			}
		}
		return chosen, nil
	},
}

// chosenPorts returns the ports that were named, or else all on the panels.
func chosenPorts(c *cli.Call, sw *chassis.Chassis) []chassis.Item {
	if portsParam.Given(c) {
		return portsParam.Of(c)
	}
	return itemsOf(sw.Slots(), chassis.SocketItem)
}

func itemsOf(slots []*chassis.Slot, kinds ...chassis.ItemKind) (items []chassis.Item) {
	for _, slot := range slots {
		if slot.Connected() != nil {
			items = append(items, slices.DeleteFunc(slot.Items(), func(item chassis.Item) bool { return !slices.Contains(kinds, item.Kind) })...)
		}
	}
	return items
}

func portsNamed(sw *chassis.Chassis, name string) ([]chassis.Item, error) {
	if name == "all" {
		return itemsOf(sw.Slots(), chassis.SocketItem), nil
	}
	if names.IsAddress(name) {
		return portsAt(sw, name)
	}
	slots := sw.Slots()
	if isDirector(sw) {
		first, _, _ := strings.Cut(name, "/")
		slot, err := slotParam.Parse(sw, first)
		if err != nil {
			return nil, err
		}
		if slot.Connected() == nil {
			return nil, fmt.Errorf("%s is %s", first, slot.Condition())
		}
		slots = slices.DeleteFunc(slots, func(other *chassis.Slot) bool { return other != slot && other.Parent() != slot })
	}
	ports := itemsOf(slots, chassis.SocketItem, chassis.PinItem)
	labels := make([]string, len(ports))
	var found []chassis.Item
	for index, port := range ports {
		labels[index] = local(sw, port.Name)
		// A fabric board has no panel, so its name stands for its midplane ports.
		onBoard := slotName(port.Slot) == name && (port.Kind == chassis.SocketItem || port.Slot.Part().Sockets() == 0)
		inDrawer := port.Slot.Parent() != nil && slotName(port.Slot.Parent()) == name
		if labels[index] == name || onBoard || inDrawer || local(sw, port.Chip.Node().Name) == name {
			found = append(found, port)
		}
	}
	if span := portRange().FindStringSubmatch(name); span != nil {
		first, _ := strconv.Atoi(span[2])
		last, _ := strconv.Atoi(span[3])
		if first > last {
			return nil, fmt.Errorf("the range runs backwards; write %s%d-%d", span[1], last, first)
		}
		for number := first; number <= last; number++ {
			index := slices.Index(labels, span[1]+strconv.Itoa(number))
			if index < 0 {
				return nil, fmt.Errorf("there is no port %s%d", span[1], number)
			}
			found = append(found, ports[index])
		}
	}
	switch {
	case len(ports) == 0:
		return nil, errors.New("that part has no InfiniBand ports")
	case len(found) == 0:
		return nil, noSuchPort(name, labels, len(itemsOf(slots, chassis.SocketItem)))
	}
	return found, nil
}

// portsAt returns the ports that a GUID or a LID stands for: those of one of the switch's own chips,
// or the port on which its subnet manager has found that adapter.
func portsAt(sw *chassis.Chassis, name string) (found []chassis.Item, err error) {
	address, err := names.ParseAddress(name)
	if err != nil {
		return nil, err
	}
	ports := itemsOf(sw.Slots(), chassis.SocketItem, chassis.PinItem)
	onChip := func(address names.Address) {
		for _, port := range ports {
			guid, end := port.Chip.Identity.NodeGUID, port.Port.EndPort()
			if address.Matches(guid, guid, end.LID(), end.LMC()) && (address.Port == 0 || address.Port == int(port.Port.Number())) {
				found = append(found, port)
			}
		}
	}
	onChip(address)
	if found != nil {
		return found, nil
	}
	administrator, err := runningSA(sw)
	if err != nil {
		return nil, errors.New("no port of this switch has that address, and only a master SM knows those of hosts")
	}
	for port := range administrator.Topology().EndPorts {
		if port.Peer != nil && address.Matches(port.Node.GUID(), port.GUID, port.LID, port.LMC) && (address.Port == 0 || address.Port == int(port.Number)) {
			onChip(names.Address{GUID: port.Peer.Node.GUID(), Port: int(port.Peer.Number)})
		}
	}
	if found == nil {
		return nil, errors.New("neither a port of this switch nor a host that is cabled to it has that address")
	}
	return found, nil
}

// noSuchPort answers a label with those that the panel has, since numbers that are spelt alike are no help.
func noSuchPort(name string, names []string, sockets int) error {
	board := strings.TrimRight(name, "0123456789")
	if board != name && sockets > 0 && !strings.Contains(board, "chip") && slices.Contains(names, board+decimal(sockets)) {
		return fmt.Errorf("there is no such port; the panel has %s1-%d", board, sockets)
	}
	return errors.New("there is no such port; the nearest is " + suggest.Or(suggest.Nearest(name, slices.Values(names))))
}

package room

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
)

// Beside the items of a chassis, these have names.
const (
	ChassisItem chassis.ItemKind = "chassis"
	HostItem    chassis.ItemKind = "host"
)

// Target is whatever a name stands for. Host is set for a host and its ports, Chassis for the rest.
type Target struct {
	chassis.Item
	Chassis *chassis.Chassis
	Host    *Host
}

// Socket returns the place of a target that is a port with a socket.
func (t Target) Socket() Socket { return Socket{Slot: t.Slot, Host: t.Host, Label: t.Number} }

// chassisTargets returns a chassis and what is in some of its slots.
func chassisTargets(c *chassis.Chassis, slots []*chassis.Slot) []Target {
	targets := []Target{{Item: chassis.Item{Kind: ChassisItem, Name: c.Name()}, Chassis: c}}
	for _, slot := range slots {
		for _, item := range slot.Items() {
			targets = append(targets, Target{Item: item, Chassis: c})
		}
	}
	return targets
}

func (h *Host) Target() Target {
	return Target{Item: chassis.Item{Kind: HostItem, Name: h.Name, Chip: h.Chip()}, Host: h}
}

// HostTargets returns a host, and then its ports.
func HostTargets(host *Host) []Target {
	targets := []Target{host.Target()}
	for port := range host.Chip().Node().Ports {
		socket := Socket{Host: host, Label: int(port.Number())}
		item := chassis.Item{Kind: chassis.SocketItem, Name: socket.Name(), Number: socket.Label, Chip: host.Chip(), Port: port}
		if socket.Port() == nil {
			item.Kind = chassis.PinItem // a blade's port faces the midplane
		}
		targets = append(targets, Target{Item: item, Host: host})
	}
	return targets
}

// Targets yields everything of the given kinds that has a name; with none given, of any kind.
func (r *Room) Targets(kinds ...chassis.ItemKind) iter.Seq[Target] {
	return func(yield func(Target) bool) {
		// To name every port takes long in a large lab.
		if slices.Equal(kinds, []chassis.ItemKind{HostItem}) {
			r.FindHost(func(host *Host) bool { return !yield(host.Target()) })
			return
		}
		offer := func(targets []Target) bool {
			return !slices.ContainsFunc(ofKinds(targets, kinds), func(t Target) bool { return !yield(t) })
		}
		for _, c := range r.chassis {
			if !offer(chassisTargets(c, c.Slots())) {
				return
			}
		}
		for _, host := range r.hosts {
			if !offer(HostTargets(host)) {
				return
			}
		}
	}
}

func ofKinds(targets []Target, kinds []chassis.ItemKind) []Target {
	return slices.DeleteFunc(targets, func(t Target) bool { return len(kinds) > 0 && !slices.Contains(kinds, t.Kind) })
}

// Resolve finds the thing of one of the given kinds that has a name, in any letter case. It also takes
// what the switch and the host tools print: a GUID, a LID, a node's description, or a place without its chassis.
func (r *Room) Resolve(name string, kinds ...chassis.ItemKind) (Target, error) {
	if r.isFullName(name) {
		return r.resolveName(name, kinds)
	}
	return r.resolvePrinted(name, kinds)
}

func (r *Room) resolveName(name string, kinds []chassis.ItemKind) (Target, error) {
	first, _, _ := strings.Cut(strings.ToLower(name), "/")
	var within []Target
	c := r.chassisNamed[first]
	if c != nil {
		// A director has thousands of names, which only a suggestion needs.
		within = chassisTargets(c, slices.DeleteFunc(slices.Clone(c.Slots()), func(slot *chassis.Slot) bool { return !text.Within(name, slot.Name()) }))
	} else if host := r.hostNamed[first]; host != nil {
		within = HostTargets(host)
	}
	var mismatch error
	for _, target := range within {
		switch {
		case !strings.EqualFold(target.Name, name):
			if slot := target.Slot; slot != nil && slot.Part() == nil && text.Within(name, slot.Name()) {
				return Target{}, fmt.Errorf("there is no %.80q: %s is empty", name, slot.Name())
			}
		case len(kinds) == 0 || slices.Contains(kinds, target.Kind):
			return target, nil
		case target.Host != nil && target.Host.bay != nil && target.Kind == chassis.PinItem:
			return Target{}, fmt.Errorf("%s has no cable: it is on the midplane; pull %s to take it away", target.Name, target.Host.bay.Name())
		case mismatch == nil:
			mismatch = fmt.Errorf("%s is a %s, not a %s", target.Name, target.Kind, suggest.Or(kinds))
		}
	}
	if c != nil {
		within = chassisTargets(c, c.Slots())
	}
	candidates := r.Targets(kinds...)
	if host := r.hostNamed[first]; host != nil && host.bay != nil {
		within = append(within, Target{Item: host.bay.Items()[0]})
	}
	// A name that exists is no misspelling of something elsewhere in the room.
	if near := ofKinds(within, kinds); len(near) > 0 || mismatch != nil {
		candidates = slices.Values(near)
	}
	known := func(yield func(string) bool) { candidates(func(t Target) bool { return yield(t.Name) }) }
	if mismatch == nil {
		return Target{}, suggest.Unknown(cmp.Or(suggest.Or(kinds), "such thing as"), name, known)
	}
	if nearest := suggest.Nearest(name, known); len(nearest) > 0 {
		return Target{}, fmt.Errorf("%w; did you mean %s?", mismatch, suggest.Or(nearest))
	}
	return Target{}, mismatch
}

// Chassis finds a chassis by name. "" means the first.
func (r *Room) Chassis(name string) (*chassis.Chassis, error) {
	if name == "" && len(r.chassis) > 0 {
		return r.chassis[0], nil
	}
	target, err := r.Resolve(name, ChassisItem)
	return target.Chassis, err
}

// Host finds a host by name. "" means the first.
func (r *Room) Host(name string) (*Host, error) {
	if name == "" && len(r.hosts) > 0 {
		return r.hosts[0], nil
	}
	target, err := r.Resolve(name, HostItem)
	return target.Host, err
}

// HostNamed returns the host with exactly this name, in any letter case, or nil.
func (r *Room) HostNamed(name string) *Host { return r.hostNamed[strings.ToLower(name)] }

// Socket finds a panel or host port by name.
func (r *Room) Socket(name string) (Socket, error) {
	if place := r.placeNamed(name); place.Port() != nil {
		return place, nil
	}
	target, err := r.Resolve(name, chassis.SocketItem)
	return target.Socket(), err
}

// placeNamed reads a socket's full name, and does not check its label. It is quicker than Resolve, for a lab with tens of thousands of cables.
func (r *Room) placeNamed(name string) (place Socket) {
	at := strings.LastIndexByte(name, '/')
	first, slot, _ := strings.Cut(strings.ToLower(name[:max(at, 0)]), "/")
	place.Label, _ = strconv.Atoi(name[at+1:])
	if c := r.chassisNamed[first]; c != nil {
		place.Slot = c.Slot(slot)
	} else if slot == "" {
		place.Host = r.hostNamed[first]
	}
	return place
}

// HostsNamed finds hosts by name. No names means all.
func (r *Room) HostsNamed(names []string) ([]*Host, error) {
	if len(names) == 0 {
		return r.hosts, nil
	}
	hosts := make([]*Host, len(names))
	for i, name := range names {
		target, err := r.Resolve(name, HostItem)
		if err != nil {
			return nil, err
		}
		hosts[i] = target.Host
	}
	return hosts, nil
}

func Distinct(hosts []*Host) []*Host {
	seen := map[*Host]bool{}
	return slices.DeleteFunc(slices.Clone(hosts), func(host *Host) bool {
		again := seen[host]
		seen[host] = true
		return again
	})
}

// NameOfPort returns the name by which users know a port, or the chip's for a port 0.
func (r *Room) NameOfPort(port *fabric.Port) string {
	node, number := port.Node(), int(port.Number())
	if number == 0 {
		return node.Name
	}
	if target, err := r.Resolve(node.Name, chassis.ChipItem, HostItem); err == nil && target.Host == nil {
		return target.Slot.PortName(slices.Index(target.Slot.Part().Chips, target.Chip)+1, number)
	}
	return node.Name + "/" + strconv.Itoa(number)
}

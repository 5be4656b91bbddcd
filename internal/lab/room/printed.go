package room

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/sma"
)

// isFullName reports whether a name is written as the lab writes it, beginning with a chassis or a host.
func (r *Room) isFullName(name string) bool {
	first, _, _ := strings.Cut(strings.ToLower(name), "/")
	return (r.chassisNamed[first] != nil || r.hostNamed[first] != nil) && !strings.ContainsAny(name, ` "[`)
}

// resolvePrinted refuses a name that fits several things, since acting on the wrong one is worse than being asked again.
func (r *Room) resolvePrinted(printed string, kinds []chassis.ItemKind) (Target, error) {
	name := names.Unwrap(printed)
	if r.isFullName(name) {
		return r.resolveName(name, kinds)
	}
	if names.IsAddress(name) {
		return r.resolveAddress(name, kinds)
	}
	described, err := r.described(name)
	if err != nil {
		return Target{}, err
	}
	if described != nil {
		return firstOfKinds(name, described, kinds)
	}
	if _, err := strconv.ParseUint(strings.Replace(name, "/", "", 1), 10, 32); err == nil {
		return Target{}, fmt.Errorf("there is no name %s; write lid:%[1]s for a LID, and put a port's switch or board before its number", name)
	}
	switch full := r.FullNames(name); len(full) {
	case 0:
		return r.resolveName(printed, kinds)
	case 1:
		return r.resolveName(full[0], kinds)
	default:
		return Target{}, fmt.Errorf("%.80s is in %d chassis; say which, as in %.80s or %.80s", name, len(full), full[0], full[1])
	}
}

// described returns what a node's description can mean, alone or with a port after a slash. It is nil if no node has it.
func (r *Room) described(name string) ([]Target, error) {
	having := func(description string) []holder {
		return r.holders(func(chip *sma.Agent, _ *fabric.Port) bool {
			return description != "" && strings.EqualFold(strings.Join(strings.Fields(chip.Description()), " "), description)
		})
	}
	// A description may have a slash of its own.
	holders, address := having(name), names.Address{}
	if port, err := strconv.ParseUint(path.Base(name), 10, 8); holders == nil && err == nil && port > 0 {
		holders, address.Port = having(path.Dir(name)), int(port)
	}
	switch len(holders) {
	case 0:
		return nil, nil
	case 1:
		return holders[0].targets(address)
	default:
		return nil, fmt.Errorf("%.80q describes %d nodes, such as %s and %s; give a name, a GUID or a LID", name, len(holders), holders[0].name(), holders[1].name())
	}
}

// FullNames returns what a place can stand for that is printed without its chassis, such as line3/7, or in words, or after
// the switch's own name or its model. The last steps of the name are not checked, so they may be an LED's or a sensor's.
func (r *Room) FullNames(printed string) (full []string) {
	place := names.Path(names.Unwrap(printed))
	if r.isFullName(place) {
		return []string{place}
	}
	first, _, _ := strings.Cut(place, "/")
	for _, c := range r.chassis {
		isAlias := strings.EqualFold(first, c.Model().Model) && first != place || c.Managed() && strings.EqualFold(first, c.Config().Name)
		if isAlias {
			full = append(full, c.Name()+place[len(first):])
		} else if own := placeIn(c, first); own != "" {
			full = append(full, own+place[len(first):])
		}
	}
	return full
}

// placeIn returns the full name of what a chassis calls by one word, or "".
func placeIn(c *chassis.Chassis, word string) string {
	name := c.Name() + "/" + word
	for _, slot := range c.Slots() {
		if text.Within(name, slot.Name()) && slices.ContainsFunc(slot.Items(), func(item chassis.Item) bool { return strings.EqualFold(item.Name, name) }) {
			return name
		}
		// An Onboard Administrator knows the InfiniBand modules by their bays.
		if bay := slot.Spec().FirstBay; bay != 0 && strings.EqualFold(word, "interconnect"+strconv.Itoa(bay)) {
			return slot.Name()
		}
	}
	return ""
}

package chassis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxDescriptionBytes is as much as SNMP's ifAlias and a node description hold.
const maxDescriptionBytes = 64

func checkPortDescriptions(descriptions map[string]string) error {
	if len(descriptions) > maxPortSettings {
		return fmt.Errorf("at most %d ports can have descriptions", maxPortSettings)
	}
	for _, name := range slices.Sorted(maps.Keys(descriptions)) {
		if err := cmp.Or(checkPortName(name), checkText("the description of "+name, descriptions[name], 1, maxDescriptionBytes)); err != nil {
			return err
		}
	}
	return nil
}

// describeChips has the master card give its running switch chips their node descriptions. A chip forgets its own when it restarts.
func (c *Chassis) describeChips() {
	if c.master == nil || !c.config.NameInFabric && !c.chipsDescribed {
		return
	}
	c.chipsDescribed = c.config.NameInFabric
	for _, slot := range c.slots {
		if slot.part == nil {
			continue
		}
		for _, chip := range slot.part.Chips {
			if node := chip.Node(); node.IsSwitch() && node.Powered() {
				chip.Describe(c.nodeDescription(slot, node.Name))
			}
		}
	}
}

// nodeDescription is the switch's name, followed in a director by the chip's place. It is "" for the factory's.
func (c *Chassis) nodeDescription(slot *Slot, chip string) string {
	if !c.config.NameInFabric {
		return ""
	}
	place := ""
	if slot.spec.Name != "" {
		place = " " + strings.TrimPrefix(chip, c.name+"/")
	}
	return c.config.Name[:max(min(len(c.config.Name), maxDescriptionBytes-len(place)), 0)] + place
}

package fault

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var _ = define[lostTable](Kind{
	Name: "lost-table", Summary: "a switch chip forgets its unicast routes, and tells nobody", group: ofChips,
	Target: switchChips, Items: switchChipItems, Passes: true, volatile: true,
	Repair: "restart OpenSM or the board; the embedded SM rewrites the table at its next sweep", Remedy: Restart,
}, nil)

type lostTable struct {
	inSwitchChips
	// Missing is how many of the chips have not had their table written again.
	Missing int
}

func (c *lostTable) begin(f *Fault) {
	c.Missing = len(c.chips)
	for _, chip := range c.chips {
		f.onEnd(chip.Node().LoseTable(func() {
			c.Missing--
			if c.Missing == 0 {
				f.endEpisode("the table was written again, or the chip restarted")
			}
		}))
	}
}

// The cause is assumed: the report that this follows found none.
var _ = define[badTableTop](Kind{
	Name: "bad-fdb-top", Summary: "a switch chip starts with a LinearFDBTop that is no unicast LID; OpenSM logs ERR 3610 and writes a right one", group: ofChips,
	Target: switchChips, Items: switchChipItems, Repair: newPartRepair, Passes: true,
}, nil)

type badTableTop struct {
	inSwitchChips
	// Before has each chip's right value, for as long as that chip keeps running.
	Before []mad.LID
}

func (c *badTableTop) begin(f *Fault) {
	c.Before = make([]mad.LID, len(c.chips))
	for index, chip := range c.chips {
		node := chip.Node()
		c.Before[index] = node.LinearTop()
		if node.Powered() {
			node.SetLinearTop(mad.FirstMulticastLID)
		}
		f.onEnd(node.PowerChanged.Watch(func(powered bool) {
			c.Before[index] = 0
			if powered {
				node.SetLinearTop(mad.FirstMulticastLID)
			}
		}))
	}
}

func (c *badTableTop) end(*Fault) {
	for index, chip := range c.chips {
		if chip.Node().LinearTop() == mad.FirstMulticastLID {
			chip.Node().SetLinearTop(c.Before[index])
		}
	}
}

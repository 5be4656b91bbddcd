package fault

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/sma"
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
		c.loss(f, chip).Begin()
	}
}

func (c *lostTable) resume(f *Fault) {
	for _, chip := range c.chips {
		c.loss(f, chip)
	}
}

func (c *lostTable) loss(f *Fault, chip *sma.Agent) *fabric.TableLoss {
	loss := chip.Node().TableLoss(func() {
		c.Missing--
		if c.Missing == 0 {
			f.endEpisode("the table was written again, or the chip restarted")
		}
	})
	f.keep(loss)
	return loss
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
	}
	c.resume(f)
}

func (c *badTableTop) resume(f *Fault) {
	c.Before = oneForEach(c.chips, c.Before)
	for index, chip := range c.chips {
		node := chip.Node()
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

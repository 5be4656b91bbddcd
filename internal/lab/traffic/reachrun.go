package traffic

import (
	"cmp"
	"context"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// switchesPerGroup is how many switches there may be to a group of senders before single walks are faster than fabric.Arrivals.
const switchesPerGroup = 32

// Run follows the packets. It reads nothing of the lab.
func (c *ReachCheck) Run(ctx context.Context) error {
	// Counting goes by LID, the order of the tables. Listing goes by host, and only where something fails.
	byLID := make([]*receiver, len(c.receivers))
	for index := range byLID {
		byLID[index] = &c.receivers[index]
	}
	slices.SortFunc(byLID, func(a, b *receiver) int { return cmp.Compare(a.lid, b.lid) })
	for len(byLID) > 0 && ctx.Err() == nil {
		block := byLID[0].lid / mad.LinearBlockSize
		end := slices.IndexFunc(byLID, func(to *receiver) bool { return to.lid/mad.LinearBlockSize != block })
		if end < 0 {
			end = len(byLID)
		}
		c.countBlock(int(block), byLID[:end])
		byLID = byLID[end:]
	}
	c.listing = true
	for index := 0; index < len(c.receivers) && ctx.Err() == nil; index++ {
		if to := &c.receivers[index]; to.missed == 0 || c.breaks.full() {
			c.result.Unlisted += to.missed
		} else {
			c.check(to)
			c.breaks.endReceiver(c, to.name)
		}
	}
	return ctx.Err()
}

// countBlock counts for the receivers whose LIDs are in one block of the tables.
func (c *ReachCheck) countBlock(block int, receivers []*receiver) {
	var wanted [mad.LinearBlockSize]*fabric.Port
	if len(c.groups)*switchesPerGroup >= c.tables.Switches() {
		for _, to := range receivers {
			wanted[to.lid%mad.LinearBlockSize] = to.port
		}
		c.arrivals.Find(c.tables, block, &wanted)
	}
	for _, to := range receivers {
		c.inArrivals = to.port != nil && wanted[to.lid%mad.LinearBlockSize] == to.port
		c.count(to)
	}
	c.inArrivals = false
}

func (c *ReachCheck) count(to *receiver) {
	pairs := len(c.senders) + c.downSenders
	if to.sends {
		pairs--
	}
	c.result.Pairs += pairs
	if to.port == nil {
		c.result.Unreachable += pairs
		return
	}
	to.missed = c.check(to)
	c.result.Unreachable += c.downSenders + to.missed
}

// check follows the packets of all senders to one receiver, and returns how many do not arrive.
func (c *ReachCheck) check(to *receiver) int {
	c.missed = 0
	if to.sends {
		c.setApart(to.asSender)
	}
	for _, owner := range c.owners[to.lid] {
		c.setApart(owner)
	}
	for index := range c.groups {
		group := &c.groups[index]
		if group.apart || !c.inArrivals || !c.arrivals.From(&group.link, to.lid) || !to.key.Admits(group.key) {
			c.checkGroup(group, to)
		}
	}
	c.checkRefused(to)
	return c.missed
}

func (c *ReachCheck) setApart(sender int32) {
	if group := c.senders[sender].group; group != noGroup {
		c.groups[group].apart = true
	}
}

func (c *ReachCheck) checkGroup(group *senderGroup, to *receiver) {
	if !group.apart {
		place := c.follow(&group.link, group.key, to)
		if place.why == fabric.Arrived {
			return
		}
		if len(group.members) == 1 || !c.tables.EndsAtFirstSwitch(&group.link, to.lid) {
			c.miss(place, wholeGroup(group.members[0]), len(group.members))
			return
		}
	}
	group.apart = false
	c.checkEach(group.members, to)
}

// checkRefused can count without a walk: these senders reach nobody.
func (c *ReachCheck) checkRefused(to *receiver) {
	if c.listing {
		c.checkEach(c.refused, to)
		return
	}
	c.missed += len(c.refused)
	if to.sends && c.senders[to.asSender].group == noGroup {
		c.missed--
	}
}

func (c *ReachCheck) checkEach(senders []int32, to *receiver) {
	owners := c.owners[to.lid]
	for _, index := range senders {
		var place stopPlace
		switch from := &c.senders[index]; {
		case to.sends && index == to.asSender:
		case from.key == 0:
			place = stopPlace{from.port, fabric.WrongPartition}
		case slices.Contains(owners, index):
			place = stopPlace{from.port, sameLID}
		default:
			place = c.follow(&from.link, from.key, to)
		}
		if place.why != fabric.Arrived {
			c.miss(place, senderSet(index), 1)
		}
	}
}

func (c *ReachCheck) follow(link *fabric.Exit, key mad.PKey, to *receiver) stopPlace {
	why, port := c.tables.Walk(link, to.lid)
	if why == fabric.Arrived {
		why = to.accepts(port, key)
	}
	return stopPlace{port, why}
}

func (c *ReachCheck) miss(place stopPlace, senders senderSet, pairs int) {
	c.missed += pairs
	if c.listing {
		c.breaks.add(place, senders)
	}
}

package fault

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/sim"
)

// The cause is assumed: the report that this follows found none.
var _ = define(Kind{
	Name: "refused-joins", Summary: "a switch chip keeps asking to join the IPoIB group at another rate than the group's; OpenSM logs ERR 1B12", group: ofChips,
	Target: switchChips, Items: switchChipItems, Repair: newPartRepair + ", or give the group that rate", ShowsWithin: fabric.Beat,
}, func(c *refusedJoins) []param.Setting {
	rates := map[string]mad.Rate{"2.5": mad.RateOf(2.5), "5": mad.RateOf(5), "10": mad.RateOf(10), "20": mad.RateOf(20), "40": mad.RateOf(40)}
	return []param.Setting{param.New("gbps", "2.5", "the rate that it insists on: 2.5, 5, 10, 20 or 40", &c.rate, param.OneOf(rates))}
})

type refusedJoins struct {
	inSwitchChips
	rate mad.Rate
	// Tries counts each chip's requests, for their transaction IDs.
	Tries []uint64
}

func (c *refusedJoins) begin(f *Fault) {
	c.Tries = make([]uint64, len(c.chips))
	f.tick.Start(sim.Background, fabric.Beat)
}

func (c *refusedJoins) resume(*Fault) { c.Tries = oneForEach(c.chips, c.Tries) }

func (c *refusedJoins) onTick(f *Fault) {
	f.tick.Start(sim.Background, fabric.Beat)
	for index, chip := range c.chips {
		port, info := chip.Node().Port(0), make(mad.PortInfo, mad.PortInfoSize)
		chip.ReadPortInfo(port, info)
		if port.State() != mad.PortActive || info.SMLID() == 0 {
			continue
		}
		message := make(mad.SA, mad.Size)
		message.Init(mad.MethodSet, mad.AttrMCMemberRecord,
			mad.MemberMGID|mad.MemberPortGID|mad.MemberPKey|mad.MemberJoinState|mad.MemberRateSelector|mad.MemberRate)
		c.Tries[index]++
		mad.MAD(message).SetTID(c.Tries[index])
		record := mad.MCMemberRecord(message.Data())
		record.SetMGID(mad.BroadcastGID(mad.DefaultPKey))
		record.SetPortGID(mad.NewGID(info.SubnetPrefix(), chip.PortGUID(port)))
		record.SetPKey(mad.DefaultPKey)
		record.SetJoinState(mad.JoinFull)
		record.SetRate(mad.Select(mad.SelectExactly, c.rate))
		port.Send(&mad.Packet{DLID: info.SMLID(), SL: info.SMSL(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, PKey: port.PKey(0), MAD: mad.MAD(message)})
	}
}

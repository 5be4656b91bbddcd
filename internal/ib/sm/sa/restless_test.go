package sa_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// So that small fabrics get partial sweeps.
func init() { sm.LargeFabric = 0 }

// restlessRoom has a host that stays and hears all reports, and some that come and go.
type restlessRoom struct {
	room
	watcher *client
	movers  []*client
}

func newRestlessRoom(t *testing.T) restlessRoom {
	r := restlessRoom{room: newRoom(t, "isr9024-m")}
	for number := 2; number <= 6; number++ {
		r.movers = append(r.movers, r.subscriber(number))
	}
	blue := partition("blue", 0x10, map[*client]sm.Membership{r.movers[0]: sm.FullMember, r.movers[1]: sm.LimitedMember})
	r.configure(func(c *sm.Config) { c.Partitions = append(c.Partitions, blue) })
	r.watcher = r.subscriber(1, subscription(64, 1), subscription(65, 1), subscription(66, 1), subscription(67, 1))
	r.watcher.key = 1
	return r
}

// register makes a host a member of two groups, one of them under an alias, and gives it a service and a subscription.
func (c *client) register(group mad.GID) {
	c.join(group, mad.JoinFull)
	alias := 0x02<<56 | mad.GUID(c.port.LID())
	aliases := mad.TableRecord(atLID(c.port.LID()))
	mad.GUIDInfo(aliases.Block()).Set(1, alias)
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrGUIDInfoRecord, mad.RecordLID|mad.GUIDRecordBlock|mad.GUIDRecordFirstGUID<<1, aliases)
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrMCMemberRecord, toCreate, membership(testGroup(9), mad.NewGID(mad.DefaultSubnetPrefix, alias), mad.JoinFull))
	service := make(mad.ServiceRecord, mad.ServiceLayout.Size())
	service.SetGID(c.gid())
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrServiceRecord, mad.ServiceID|mad.ServiceGID, service)
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrInformInfo, 0, subscription(64, 1))
}

func (r restlessRoom) stir(random *rand.Rand) {
	for _, c := range r.movers {
		if c.port.State() == mad.PortActive {
			c.register(testGroup(random.IntN(3)))
		}
	}
	for range 1 + random.IntN(2) {
		switch c := r.movers[random.IntN(len(r.movers))]; {
		case c.port.Peer() == nil:
			_, _ = r.Plug(c.host.Name+"/1", "") // it may be in already, and training
		case random.IntN(2) == 0:
			c.port.Restart(mad.PhysPolling)
		default:
			r.Must(r.Unplug(c.host.Name + "/1"))
		}
	}
}

// answers returns every record of the SA, and the reports that each host has had.
func (r restlessRoom) answers() (all []string) {
	for _, attribute := range []mad.Attribute{
		mad.AttrNodeRecord, mad.AttrPortInfoRecord, mad.AttrLinkRecord, mad.AttrSwitchInfoRecord, mad.AttrLinearRecord, mad.AttrMulticastRecord,
		mad.AttrPKeyRecord, mad.AttrGUIDInfoRecord, mad.AttrMCMemberRecord, mad.AttrServiceRecord, mad.AttrInformInfoRecord,
	} {
		for _, record := range r.watcher.table(attribute, 0, nil) {
			all = append(all, fmt.Sprintf("attribute %#x: %x", attribute, record))
		}
	}
	for _, c := range append(r.movers, r.watcher) {
		for _, notice := range c.reports {
			all = append(all, c.host.Name+" heard "+about(notice.Trap(), notice.Subject()))
		}
		c.reports = nil
	}
	slices.Sort(all)
	return all
}

func TestPartialSweepsLeaveTheSAAsWholeOnesWould(t *testing.T) {
	restless, calm := newRestlessRoom(t), newRestlessRoom(t)
	for step := range uint64(60) {
		for _, r := range []restlessRoom{restless, calm} {
			r.stir(rand.New(rand.NewPCG(step, 1)))
			if r.sa() == calm.sa() {
				// A sweep with another cause than a link is a whole one, and so are the next few.
				r.AllChassis()[0].SM().Notify()
			}
			r.Clock.RunFor(time.Second)
			r.Settle()
		}
		got, want := restless.answers(), calm.answers()
		for index := range min(len(got), len(want)) {
			if got[index] != want[index] {
				t.Fatalf("after step %d:\n got %s\nwant %s", step, got[index], want[index])
			}
		}
		expect(t, "the number of answers", len(got), len(want))
	}
	sent := func(r restlessRoom) uint64 { return r.AllChassis()[0].SM().Status().MADsSent }
	expect(t, "the sweeps were partial", sent(restless) < sent(calm)*3/4, true)
}

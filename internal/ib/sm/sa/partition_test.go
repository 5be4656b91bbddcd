package sa_test

import (
	"fmt"
	"testing"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func partition(name string, key mad.PKey, members map[*client]sm.Membership) sm.Partition {
	p := sm.NewPartition(name, key)
	for c, membership := range members {
		p.SetMembers(membership, c.guid())
	}
	return p
}

// fate says what becomes of a data packet that carries a key.
func fate(from, to *client, key mad.PKey) string {
	outcome := from.port.Walk(fabric.Header{DLID: to.port.LID(), PKey: key}, func(*fabric.Port) {})
	switch {
	case outcome.Port == from.port.Peer():
		return "stopped on the way in"
	case outcome.Stop != fabric.Arrived:
		return "stopped on the way out"
	case to.port.MatchPKey(key) < 0:
		return "refused by the adapter"
	default:
		return "delivered"
	}
}

func TestPartitionsAreEnforced(t *testing.T) {
	r := newRoom(t, "isr9096")
	server, one, other, outsider := r.client(1), r.client(30), r.client(60), r.client(90)
	storage := partition("storage", 0x10, map[*client]sm.Membership{server: sm.FullMember, one: sm.LimitedMember, other: sm.LimitedMember})
	storage.SL = 3
	r.configure(func(c *sm.Config) {
		c.Partitions[0].Others = sm.LimitedMember
		c.Partitions = append(c.Partitions, storage)
	})
	expect(t, "limited to full", fate(one, server, 0x0010), "delivered")
	expect(t, "limited to limited", fate(one, other, 0x0010), "refused by the adapter")
	expect(t, "from outside", fate(outsider, server, 0x8010), "stopped on the way in")
	expect(t, "to outside", fate(server, outsider, 0x8010), "stopped on the way out")
	expect(t, "joined", r.JoinedHosts(), 96)

	// The SA tells a port only of those that it can talk to.
	const ends = mad.PathSGID | mad.PathDGID
	path := mad.PathRecord(one.ask(mad.StatusOK, mad.MethodGet, mad.AttrPathRecord, ends, pathBetween(one.gid(), server.gid()))[0])
	expect(t, "the path's key", path.PKey(), 0x0010)
	expect(t, "the path's service level", path.SL(), 3)
	one.ask(mad.SANoRecords, mad.MethodGet, mad.AttrPathRecord, ends, pathBetween(one.gid(), other.gid()))
	expect(t, "nodes that a limited member sees", len(one.table(mad.AttrNodeRecord, 0, nil)), 3)
	expect(t, "nodes that an outsider sees", len(outsider.table(mad.AttrNodeRecord, 0, nil)), 2)

	group := membership(testGroup(1), outsider.gid(), mad.JoinFull)
	group.SetPKey(0x8010)
	outsider.ask(mad.SARequestInvalid, mad.MethodSet, mad.AttrMCMemberRecord, toCreate, group)
	group.SetPortGID(server.gid())
	server.ask(mad.StatusOK, mad.MethodSet, mad.AttrMCMemberRecord, toCreate, group)
	expect(t, "groups that a member sees", len(one.table(mad.AttrMCMemberRecord, 0, nil)), 2)
	expect(t, "groups that an outsider sees", len(outsider.table(mad.AttrMCMemberRecord, 0, nil)), 1)

	r.configure(func(c *sm.Config) { c.Partitions = c.Partitions[:1] })
	expect(t, "after the partition's end", fate(one, server, 0x0010), "stopped on the way in")
	expect(t, "groups after the partition's end", len(r.sa().Groups()), 1)
}

func TestKeysKeepTheirIndexAndComeBackAfterARestart(t *testing.T) {
	r := newRoom(t, "isr9096")
	c := r.client(5)
	in := map[*client]sm.Membership{c: sm.FullMember}
	r.configure(func(config *sm.Config) {
		config.Partitions = append(config.Partitions, partition("a", 1, in), partition("b", 2, in))
	})
	r.configure(func(config *sm.Config) { config.Enabled = false })
	r.configure(func(config *sm.Config) {
		config.Enabled, config.Partitions = true, sm.Partitions{sm.DefaultPartition(), partition("b", 2, in)}
	})
	table := func() string { return fmt.Sprintf("%x %x %x", c.port.PKey(0), c.port.PKey(1), c.port.PKey(2)) }
	expect(t, "the table", table(), "ffff 0 8002")

	c.host.SetPower(false)
	c.host.SetPower(true)
	r.Settle()
	expect(t, "the table after a restart", table(), "ffff 8002 0")
}

func TestMorePartitionsThanAPortCanHold(t *testing.T) {
	r := newRoom(t, "isr9096")
	from, to := r.client(1), r.client(96)
	r.configure(func(config *sm.Config) {
		for key := mad.PKey(1); key <= 70; key++ {
			config.Partitions = append(config.Partitions, partition(fmt.Sprint("p", key), key, map[*client]sm.Membership{from: sm.FullMember, to: sm.FullMember}))
		}
	})
	expect(t, "a key beyond the switch port's table", fate(from, to, 0x8000|63), "delivered")
	expect(t, "a key beyond the adapter's", fate(from, to, 0x8000|64), "refused by the adapter")
	expect(t, "warnings", r.logged("left out of 2 ports' tables"), 1)
}

func TestPartitionsComeBackFromFlash(t *testing.T) {
	options := lab.Options{Flash: flash.Folder(t.TempDir())}
	first := room{labtest.Preset(t, "isr9096", options), t}
	storage := partition("storage", 0x10, map[*client]sm.Membership{first.client(1): sm.FullMember})
	first.configure(func(config *sm.Config) { config.Partitions = sm.Partitions{storage} })

	second := room{labtest.Preset(t, "isr9096", options), t}
	expect(t, "a member's key", second.client(1).port.PKey(1), 0x8010)
	expect(t, "another port's", second.client(2).port.PKey(1), 0)
	expect(t, "groups without the default partition", len(second.sa().Groups()), 0)
}

// OpenSM's indx0 flag puts another partition first, in which the SA cannot be reached.
func TestAPortWhoseFirstKeyIsNotTheDefault(t *testing.T) {
	r := newRoom(t, "isr9096")
	c := r.client(5)
	storage := partition("storage", 0x10, map[*client]sm.Membership{c: sm.FullMember})
	storage.IPoIB = true
	r.configure(func(config *sm.Config) { config.Partitions = append(config.Partitions, storage) })
	c.port.SetPKey(0, 0x8010)
	c.port.SetPKey(1, mad.DefaultPKey)
	c.host.Chip().Reconfigured.Emit(c.port)
	r.Settle()
	group, _ := c.host.IPoIB(c.port).Group()
	expect(t, "the host's group", group, mad.BroadcastGID(0x10))
	expect(t, "joined", c.host.Joined(), true)

	r.configure(func(config *sm.Config) { config.Enabled = false })
	r.configure(func(config *sm.Config) { config.Enabled = true })
	expect(t, "the table under the embedded SM", fmt.Sprintf("%x %x", c.port.PKey(0), c.port.PKey(1)), "ffff 8010")
	r.expectBroadcast(96)
}

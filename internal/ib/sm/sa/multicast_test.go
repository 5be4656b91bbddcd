package sa_test

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/hoststack"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// flood follows a multicast packet through the chips' own tables. It returns
// the adapters reached, in order of name, and fails on a loop or a branch that leads nowhere.
func flood(t testing.TB, from *fabric.Port, lid mad.LID) []string {
	t.Helper()
	var reached []string
	seen := map[*fabric.Node]bool{}
	for queue := []*fabric.Port{from.Peer()}; len(queue) > 0; queue = queue[1:] {
		in := queue[0]
		node := in.Node()
		if seen[node] {
			t.Fatalf("MLID 0x%04x reaches %s twice", lid, node.Name)
		}
		seen[node] = true
		if !node.IsSwitch() {
			reached = append(reached, node.Name)
			continue
		}
		for out := range node.Ports {
			if out != in && node.MulticastPorts(lid).Has(out.Number()) {
				if out.State() != mad.PortActive {
					t.Fatalf("MLID 0x%04x leads to port %d of %s, which is %v", lid, out.Number(), node.Name, out.State())
				}
				queue = append(queue, out.Peer())
			}
		}
	}
	slices.Sort(reached)
	return reached
}

// expectBroadcast checks that so many hosts have joined, and that a packet from one reaches just the others.
func (r room) expectBroadcast(hosts int) {
	r.t.Helper()
	var joined []string
	var ports []*fabric.Port
	for _, host := range r.Hosts() {
		if host.Joined() {
			joined, ports = append(joined, host.Name), append(ports, host.Chip().Node().Port(1))
		}
	}
	expect(r.t, "hosts joined", len(joined), hosts)
	slices.Sort(joined)
	for _, from := range []*fabric.Port{ports[0], ports[len(ports)-1]} {
		_, lid := r.Target(from.Node().Name).Host.IPoIB(from).Group()
		reached := append(flood(r.t, from, lid), from.Node().Name)
		slices.Sort(reached)
		if !slices.Equal(reached, joined) {
			r.t.Fatalf("a broadcast from %s reaches %d of %d members: %v", from.Node().Name, len(reached), len(joined), reached)
		}
	}
}

func TestTheBroadcastTreeFollowsTheFabric(t *testing.T) {
	r := newRoom(t, "isr9288")
	r.expectBroadcast(288)
	for _, step := range []struct {
		act   func() (string, error)
		hosts int
	}{
		{func() (string, error) { return r.Pull("sw1/line3") }, 264},
		{func() (string, error) { return r.Unplug("h1/1") }, 263},
		// This board carries both the tree's root and the SM, whose successor knows no members.
		{func() (string, error) { return r.Pull("sw1/fabric1") }, 263},
		{func() (string, error) { return r.Plug("h1/1", "") }, 264},
	} {
		r.Must(step.act())
		r.Clock.RunFor(time.Minute)
		r.Settle()
		r.expectBroadcast(step.hosts)
	}
	expect(t, "refusals logged", r.logged("refused"), 0)
}

func TestTreesFollowRandomJoinsAndLeaves(t *testing.T) {
	const groups = 40 // more than one block of the table
	r, random := newRoom(t, "isr9096"), rand.New(rand.NewPCG(1, 2))
	var clients []*client
	for number := range r.Hosts() {
		clients = append(clients, r.client(number+1))
	}
	members, lids := make([][]*client, groups), make([]mad.LID, groups)
	for range 6 {
		for range 150 {
			group, c := random.IntN(groups), clients[random.IntN(len(clients)/8)*8]
			if index := slices.Index(members[group], c); index >= 0 {
				c.leave(testGroup(group), mad.JoinFull)
				members[group] = slices.Delete(members[group], index, index+1)
			} else {
				lids[group], members[group] = c.join(testGroup(group), mad.JoinFull), append(members[group], c)
			}
		}
		r.Settle()
		for group, in := range members {
			for _, from := range in {
				var want []string
				for _, to := range in {
					if to != from {
						want = append(want, to.host.Name)
					}
				}
				slices.Sort(want)
				if !slices.Equal(flood(t, from.port, lids[group]), want) {
					t.Fatalf("group %d from %s reaches %v, want %v", group, from.host.Name, flood(t, from.port, lids[group]), want)
				}
			}
		}
	}
	// A manager that starts afresh has to find the entries of these groups, and remove them.
	r.configure(func(c *sm.Config) { c.Enabled = false })
	r.configure(func(c *sm.Config) { c.Enabled = true })
	r.expectBroadcast(96)
	for _, c := range clients {
		for _, lid := range lids {
			expect(t, "a stale entry", c.port.Peer().Node().MulticastPorts(lid), fabric.PortSet{})
		}
	}
}

func TestASendOnlyMemberReceivesNothing(t *testing.T) {
	r := newRoom(t, "isr9096")
	listener, sender := r.client(1), r.client(96)
	lid := listener.join(testGroup(1), mad.JoinFull)
	sender.join(testGroup(1), mad.JoinSendOnly)
	r.Settle()
	expect(t, "reached from the sender", len(flood(t, sender.port, lid)), 1)
	expect(t, "reached from the listener", len(flood(t, listener.port, lid)), 0)

	// Only the port itself can end its membership, and the group ends with its last full member.
	sender.ask(mad.SARequestInvalid, mad.MethodDelete, mad.AttrMCMemberRecord, toJoin, membership(testGroup(1), listener.gid(), mad.JoinFull))
	listener.leave(testGroup(1), mad.JoinFull)
	r.Settle()
	expect(t, "groups", len(r.sa().Groups()), 1)
	expect(t, "the entry", sender.port.Peer().Node().MulticastPorts(lid), fabric.PortSet{})
}

func TestGroupsEndAtTheSwitchesCapacity(t *testing.T) {
	c := newRoom(t, "isr9096").client(1)
	for number := range 1023 {
		c.join(testGroup(number), mad.JoinFull)
	}
	c.ask(mad.SANoResources, mad.MethodSet, mad.AttrMCMemberRecord, toCreate, membership(testGroup(5000), c.gid(), mad.JoinFull))
	c.leave(testGroup(9), mad.JoinFull)
	expect(t, "the LID that was set free", c.join(testGroup(5000), mad.JoinFull), 0xc00a)
}

func TestASlowPortIsRefusedUntilItIsRepaired(t *testing.T) {
	r := newRoom(t, "isr9096")
	c := r.client(7)
	r.fault("dead-lanes", "h7/1", nil)
	r.Clock.RunFor(time.Hour)
	expect(t, "Active", c.host.Active(), true)
	expect(t, "IPoIB", c.host.IPoIB(c.port).State(), hoststack.Refused)
	expect(t, "lines in the switch's log", r.logged("the port runs at 2.5 Gb/s (1X SDR), the group at 10 Gb/s"), 1)
	expect(t, "the panel port is named", strings.Contains(r.sa().Refusals()[0].Name, "sw1/line1/7"), true)
	expect(t, "lines in the host's log", r.logged("IPoIB is down"), 1)
	r.Settle()
	r.expectBroadcast(95)

	r.Must(r.Replace("h7/1"))
	r.Settle()
	r.expectBroadcast(96)
	expect(t, "refusals", len(r.sa().Refusals()), 0)
}

func TestWithoutTheDefaultPartitionNobodyJoins(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.configure(func(c *sm.Config) { c.Partitions = nil })
	r.Clock.RunFor(time.Minute)
	expect(t, "Active", r.ActiveHosts(), 96)
	expect(t, "joined", r.JoinedHosts(), 0)
	expect(t, "lines of their own", r.logged("partition 0x7fff is not configured"), 8)
	expect(t, "summaries", r.logged("88 more multicast joins were refused"), 1)

	r.configure(func(c *sm.Config) { c.Partitions = sm.Partitions{sm.DefaultPartition()} })
	r.expectBroadcast(96)
}

func TestHostsJoinAlthoughMADsAreLost(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.configure(func(c *sm.Config) { c.Enabled = false })
	for _, board := range []string{"line1", "line2", "line3", "line4", "fabric1", "fabric2", "fabric3", "fabric4"} {
		r.fault("lossy-agent", "sw1/"+board, map[string]string{"loss": "20%"})
	}
	r.configure(func(c *sm.Config) { c.Enabled = true })
	r.Clock.RunFor(10 * time.Minute)
	r.ClearFaults()
	r.Clock.RunFor(10 * time.Minute)
	r.Settle()
	r.expectBroadcast(96)
}

func TestHostsJoinWhicheverManagerTakesOver(t *testing.T) {
	r := newRoom(t, "isr9096")
	master := r.AllChassis()[0].ManagementChip().Node().Name
	r.Must(r.Pull(path.Dir(master)))
	r.Clock.RunFor(time.Minute)
	expect(t, "members after the SM has moved", r.sa().Groups()[0].Members, 96)

	// With no managed chassis the SM runs on a host, whose own join never leaves its port.
	newRoom(t, "isr9024").expectBroadcast(24)
}

func TestARefusalFollowsItsPortToAnotherLID(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.fault("dead-lanes", "h7/1", nil)
	c := r.client(7)
	before := c.port.LID()
	r.configure(func(c *sm.Config) { c.LMC = 2 })
	expect(t, "the port has moved", c.port.LID() != before, true)
	expect(t, "the LID listed", r.sa().Refusals()[0].LID, c.port.LID())
}

package sa_test

import (
	"bytes"
	"encoding/binary"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

var layouts = map[mad.Attribute]mad.Layout{
	mad.AttrNodeRecord: mad.NodeLayout, mad.AttrPortInfoRecord: mad.PortInfoLayout, mad.AttrLinkRecord: mad.LinkLayout,
	mad.AttrSwitchInfoRecord: mad.SwitchInfoLayout, mad.AttrSMInfoRecord: mad.SMInfoLayout, mad.AttrLinearRecord: mad.LinearLayout,
	mad.AttrMulticastRecord: mad.MulticastLayout, mad.AttrGUIDInfoRecord: mad.GUIDInfoLayout,
}

func TestEachComponentSelectsTheRecordsThatShareIt(t *testing.T) {
	c := newRoom(t, "isr9096").client(1)
	for attribute, layout := range layouts {
		all := c.table(attribute, 0, nil)
		sample := all[len(all)/2]
		for component := range layout {
			mask, want := layout.Mask(1<<component), 0
			masked := func(record []byte) []byte {
				kept := bytes.Clone(record)
				for i := range kept {
					kept[i] &= mask[i]
				}
				return kept
			}
			for _, record := range all {
				if bytes.Equal(masked(record), masked(sample)) {
					want++
				}
			}
			if got := len(c.table(attribute, 1<<component, sample)); got != want {
				t.Errorf("attribute 0x%04x, component %d: %d records, want %d", attribute, component, got, want)
			}
		}
	}
}

func TestRequestsThatAreRefused(t *testing.T) {
	r := newRoom(t, "isr9096")
	c := r.client(1)
	c.ask(mad.SATooManyRecords, mad.MethodGet, mad.AttrNodeRecord, 0, nil)
	c.ask(mad.SANoRecords, mad.MethodGet, mad.AttrNodeRecord, mad.RecordLID, atLID(4000))
	c.ask(mad.StatusUnsupportedAttribute, mad.MethodSet, mad.AttrNodeRecord, 0, nil)
	c.ask(mad.StatusUnsupportedAttribute, mad.MethodGet, 0x00ee, 0, nil)
	c.ask(mad.SARequestInvalid, mad.MethodGetTable, mad.AttrPKeyRecord, 0, nil)
	expect(t, "records of an unknown LID", len(c.table(mad.AttrNodeRecord, mad.RecordLID, atLID(4000))), 0)

	message := mad.NewSA(mad.MethodGet, mad.AttrClassPortInfo, 0)
	mad.MAD(message).SetClassVersion(1)
	expect(t, "an old class version", mad.MAD(c.send(message)).Status(), mad.StatusBadVersion)

	r.configure(func(config *sm.Config) { config.SAKey = 7 })
	message = mad.NewSA(mad.MethodGet, mad.AttrClassPortInfo, 0)
	message.SetKey(1)
	expect(t, "bytes in answer to a wrong key", len(c.send(message)), 0)
	expect(t, "member records without the key", len(c.table(mad.AttrMCMemberRecord, 0, nil)), 1)
	c.key = 7
	expect(t, "member records with it", len(c.table(mad.AttrMCMemberRecord, 0, nil)), 96)
}

func TestAnEnormousAnswerIsRefused(t *testing.T) {
	r := newRoom(t, "fabric-721")
	c := r.client(1)
	c.ask(mad.SANoResources, mad.MethodGetTable, mad.AttrPathRecord, 0, nil)
	expect(t, "paths from one port", len(c.table(mad.AttrPathRecord, mad.PathSGID, pathBetween(c.gid(), mad.GID{}))), 721)
	r.expectBroadcast(653)
}

func TestForwardingRecordsAreWhatTheChipsHold(t *testing.T) {
	c := newRoom(t, "isr9096").client(40)
	chip := c.port.Peer().Node()
	query := atLID(chip.Port(0).LID())
	linear, multicast := c.table(mad.AttrLinearRecord, mad.RecordLID, query), c.table(mad.AttrMulticastRecord, mad.RecordLID, query)
	expect(t, "linear blocks", len(linear), 2)
	for block, record := range linear {
		expect(t, "a linear block", string(mad.TableRecord(record).Block()), string(chip.LinearBlock(block)))
	}
	var ports fabric.PortSet
	for position, record := range multicast {
		ports[position] = mad.Words(mad.TableRecord(record).Block()).At(0)
	}
	expect(t, "the broadcast entry", ports, chip.MulticastPorts(mad.FirstMulticastLID))
	expect(t, "it has the host", ports.Has(c.port.Peer().Number()), true)
}

func TestPathsMeetTheirSelectors(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.fault("dead-lanes", "h9/1", nil)
	c, fast, slow := r.client(1), r.client(90), r.client(9)
	for _, test := range []struct {
		to       *client
		selector mad.Selector
		gbps     float64
		want     float64
	}{
		{fast, mad.SelectBest, 0, 10}, {slow, mad.SelectBest, 0, 2.5},
		{fast, mad.SelectGreater, 5, 10}, {fast, mad.SelectGreater, 10, 0},
		{fast, mad.SelectLess, 10, 5}, {slow, mad.SelectLess, 2.5, 0},
		{fast, mad.SelectExactly, 2.5, 2.5}, {slow, mad.SelectExactly, 10, 0},
	} {
		query := pathBetween(c.gid(), test.to.gid())
		query.SetRate(mad.Select(test.selector, mad.RateOf(test.gbps)))
		var got float64
		for _, path := range c.table(mad.AttrPathRecord, mad.PathSGID|mad.PathDGID|mad.PathRateSelector|mad.PathRate, query) {
			got += mad.Rate(mad.PathRecord(path).Rate().Value()).Gbps()
		}
		if got != test.want {
			t.Errorf("to %s, selector %d of %g Gb/s: got %g, want %g", test.to.host.Name, test.selector, test.gbps, got, test.want)
		}
	}
	toGroup := c.table(mad.AttrPathRecord, mad.PathSGID|mad.PathDGID, pathBetween(c.gid(), mad.BroadcastGID(mad.DefaultPKey)))
	expect(t, "the group's LID", mad.PathRecord(toGroup[0]).DLID(), mad.FirstMulticastLID)
}

func TestPathsWithSeveralLIDsAPort(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.configure(func(config *sm.Config) { config.LMC = 2 })
	r.expectBroadcast(96)
	from, to := r.client(1), r.client(90)
	query := pathBetween(from.gid(), to.gid())
	expect(t, "all paths", len(from.table(mad.AttrPathRecord, mad.PathSGID|mad.PathDGID, query)), 16)
	query.SetNumbPath(3)
	paths := from.table(mad.AttrPathRecord, mad.PathSGID|mad.PathDGID|mad.PathNumbPath, query)
	expect(t, "the paths asked for", len(paths), 3)
	for offset, path := range paths {
		expect(t, "the source", mad.PathRecord(path).SLID(), from.port.LID()+mad.LID(offset))
		expect(t, "the destination", mad.PathRecord(path).DLID(), to.port.LID()+mad.LID(offset))
	}
	node := from.ask(mad.StatusOK, mad.MethodGet, mad.AttrNodeRecord, mad.RecordLID, atLID(to.port.LID()+3))[0]
	expect(t, "the record of a port's last LID", mad.Record(node).LID(), to.port.LID())
}

func TestTheMKeyGuardsPortsButNotFromTheSA(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.configure(func(config *sm.Config) { config.MKey, config.MKeyProtection = 0x1234, 2 })
	c := r.client(1)
	query := atLID(c.port.LID())
	expect(t, "lane tables", len(c.table(mad.AttrSLToVLRecord, mad.RecordLID, query)), 1)
	shown := func() uint64 {
		return mad.PortInfoRecord(c.table(mad.AttrPortInfoRecord, mad.RecordLID, query)[0]).Info().MKey()
	}
	expect(t, "the M_Key for anybody", shown(), 0)
	c.key = 1
	expect(t, "the M_Key for a trusted request", shown(), 0x1234)
}

func TestMultiPathsShareNoPortWhileTheyNeedNot(t *testing.T) {
	r := newRoom(t, "isr9096")
	const ends = 16 // more than one segment holds
	query := make(mad.MultiPathRecord, 24+16*ends)
	query.SetSGIDCount(ends / 2)
	query.SetDGIDCount(ends / 2)
	query.SetNumbPath(ends / 2)
	for index := range ends {
		query.SetGID(index, r.client(1+5*index).gid())
	}
	const counts, numbPath = mad.MultiPathSGIDCount | mad.MultiPathDGIDCount, 1 << 6
	c, used := r.client(1), map[mad.LID]bool{}
	for _, path := range c.ask(mad.StatusOK, mad.MethodGetMulti, mad.AttrMultiPathRecord, counts|numbPath, query) {
		used[mad.PathRecord(path).SLID()], used[mad.PathRecord(path).DLID()] = true, true
	}
	expect(t, "ports used", len(used), ends)
	expect(t, "all paths", len(c.ask(mad.StatusOK, mad.MethodGetMulti, mad.AttrMultiPathRecord, counts, query)), ends*ends/4)
	c.ask(mad.SARequestInvalid, mad.MethodGetMulti, mad.AttrMultiPathRecord, counts, query[:200])
	query.SetGID(3, mad.NewGID(mad.DefaultSubnetPrefix, 0x1234))
	c.ask(mad.SAInvalidGID, mad.MethodGetMulti, mad.AttrMultiPathRecord, counts, query)
}

func TestServiceLeasesExpireUnlessRenewed(t *testing.T) {
	c := newRoom(t, "isr9096").client(1)
	const given = mad.ServiceID | mad.ServiceGID | mad.ServiceKey | mad.ServiceLease
	record := make(mad.ServiceRecord, mad.ServiceLayout.Size())
	record.SetGID(c.gid())
	record.SetLeaseSeconds(60)
	copy(record.Key(), "secret")
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrServiceRecord, given, record)
	expect(t, "settled with a lease running", c.Clock.Settled(), true)
	c.Clock.RunFor(45 * time.Second)
	found := mad.ServiceRecord(c.table(mad.AttrServiceRecord, 0, nil)[0])
	expect(t, "the lease that is left", found.LeaseSeconds(), 15)
	expect(t, "the key is shown", bytes.Contains(found, []byte("secret")), false)

	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrServiceRecord, given, record)
	record.SetID(2)
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrServiceRecord, given&^mad.ServiceLease, record)
	c.Clock.RunFor(59 * time.Second)
	expect(t, "services after the renewal", len(c.table(mad.AttrServiceRecord, 0, nil)), 2)
	c.Clock.RunFor(time.Second)
	expect(t, "services after the lease", len(c.table(mad.AttrServiceRecord, 0, nil)), 1)
	c.ask(mad.StatusOK, mad.MethodDelete, mad.AttrServiceRecord, given, record)
	c.ask(mad.SANoRecords, mad.MethodDelete, mad.AttrServiceRecord, given, record)
}

func TestAliasGUIDs(t *testing.T) {
	r := newRoom(t, "isr9096")
	c, other := r.client(1), r.client(2)
	const alias mad.GUID = 0x0200000000000042
	const block, slot1, slot2 = mad.RecordLID | mad.GUIDRecordBlock, mad.GUIDRecordFirstGUID << 1, mad.GUIDRecordFirstGUID << 2
	set := func(c *client, slots mad.Components) mad.GUIDInfo {
		record := mad.TableRecord(atLID(c.port.LID()))
		mad.GUIDInfo(record.Block()).Set(1, alias)
		return mad.TableRecord(c.ask(mad.StatusOK, mad.MethodSet, mad.AttrGUIDInfoRecord, block|slots, record)[0]).Block()
	}
	inChip := func() mad.GUID {
		smp := make(mad.MAD, mad.Size)
		smp.Init(mad.ClassSubnetDirected, mad.MethodGet, mad.AttrGUIDInfo, 0)
		mad.SMP(smp).SetRoute(nil)
		c.channel.Send(&mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: smp})
		return mad.GUIDInfo(mad.SMP(c.answer).Data()).At(1)
	}
	expect(t, "the SA chose a GUID", set(c, slot1|slot2).At(2) != 0, true)
	expect(t, "the alias in the adapter", inChip(), alias)
	expect(t, "an alias that is taken", set(other, slot1).At(1), 0)

	c.host.SetPower(false)
	c.host.SetPower(true)
	r.Settle()
	expect(t, "the alias after a restart", inChip(), alias)

	gid := mad.NewGID(mad.DefaultSubnetPrefix, alias)
	paths := func() [][]byte {
		return other.table(mad.AttrPathRecord, mad.PathSGID|mad.PathDGID, pathBetween(other.gid(), gid))
	}
	expect(t, "the path's end", mad.PathRecord(paths()[0]).DLID(), c.port.LID())
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrMCMemberRecord, toCreate, membership(testGroup(1), gid, mad.JoinFull))
	c.ask(mad.SADenied, mad.MethodDelete, mad.AttrGUIDInfoRecord, block|slot1, atLID(c.port.LID()))
	c.ask(mad.StatusOK, mad.MethodDelete, mad.AttrMCMemberRecord, toJoin, membership(testGroup(1), gid, mad.JoinFull))
	c.ask(mad.StatusOK, mad.MethodDelete, mad.AttrGUIDInfoRecord, block|slot1, atLID(c.port.LID()))
	expect(t, "paths to a deleted alias", len(paths()), 0)
	expect(t, "the deleted alias in the adapter", inChip(), 0)
}

func TestAPortThatReturnsTakesItsGUIDBackFromAnAlias(t *testing.T) {
	r := newRoom(t, "isr9096")
	c, away := r.client(1), r.client(2)
	r.Must(r.Unplug("h2/1"))
	r.Settle()
	record := mad.TableRecord(atLID(c.port.LID()))
	mad.GUIDInfo(record.Block()).Set(1, away.guid())
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrGUIDInfoRecord, mad.RecordLID|mad.GUIDRecordBlock|mad.GUIDRecordFirstGUID<<1, record)
	r.Must(r.Plug("h2/1", ""))
	r.Settle()
	r.expectBroadcast(96)
	expect(t, "paths between the two", len(c.table(mad.AttrPathRecord, mad.PathSGID|mad.PathDGID, pathBetween(c.gid(), away.gid()))), 1)
	expect(t, "paths from one port", len(c.table(mad.AttrPathRecord, mad.PathSGID, pathBetween(c.gid(), mad.GID{}))), 108)
}

func TestAServiceMayBeInNoPartition(t *testing.T) {
	c := newRoom(t, "isr9096").client(1)
	const given = mad.ServiceID | mad.ServiceGID | mad.ServicePKey
	record := make(mad.ServiceRecord, mad.ServiceLayout.Size())
	record.SetGID(c.gid())
	c.ask(mad.StatusOK, mad.MethodSet, mad.AttrServiceRecord, given, record)
	record.SetPKey(0x8010)
	c.ask(mad.SARequestInvalid, mad.MethodSet, mad.AttrServiceRecord, given, record)
}

// FuzzRequests sends two requests, so that the second meets what the first has registered.
func FuzzRequests(f *testing.F) {
	c := newRoom(f, "isr9024-m").client(1)
	seed := func(method mad.Method, attribute mad.Attribute, components mad.Components, record []byte) []byte {
		return append(binary.BigEndian.AppendUint64([]byte{byte(method), byte(attribute)}, uint64(components)), record...)
	}
	multi := make(mad.MultiPathRecord, 56)
	multi.SetSGIDCount(1)
	multi.SetDGIDCount(1)
	multi.SetGID(0, c.gid())
	multi.SetGID(1, c.gid())
	join := membership(testGroup(1), c.gid(), mad.JoinFull)
	f.Add(seed(mad.MethodSet, mad.AttrMCMemberRecord, toCreate, join), seed(mad.MethodDelete, mad.AttrMCMemberRecord, toJoin, join))
	f.Add(seed(mad.MethodSet, mad.AttrInformInfo, 0, subscription(mad.AnyTrap, 1)), seed(mad.MethodSet, mad.AttrMCMemberRecord, toCreate, join))
	f.Add(seed(mad.MethodSet, mad.AttrGUIDInfoRecord, 0xfe3, atLID(c.port.LID())), seed(mad.MethodGetTable, mad.AttrPathRecord, mad.PathSGID, pathBetween(c.gid(), c.gid())))
	f.Add(seed(mad.MethodSet, mad.AttrServiceRecord, 0x13, nil), seed(mad.MethodGetMulti, mad.AttrMultiPathRecord, 3<<19, multi))
	for attribute := range mad.Attribute(0x40) {
		f.Add(seed(mad.MethodGetTable, attribute, 0, nil), seed(mad.MethodGet, attribute, 1, atLID(1)))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		r := newRoom(t, "isr9024-m")
		c := r.client(1)
		for _, input := range [][]byte{first, second} {
			if len(input) < 10 || mad.Method(input[0]).Response() {
				return
			}
			message := mad.NewSA(mad.Method(input[0]), mad.Attribute(input[1]), mad.Components(binary.BigEndian.Uint64(input[2:])))
			message.SetKey(uint64(len(input) % 2))
			answer := c.send(append(message[:mad.SAHeaderSize], input[10:]...))
			method := mad.Method(input[0])
			if answer == nil && method != mad.MethodTrap && method != mad.MethodSend {
				t.Fatal("no answer")
			}
			if answer != nil && len(answer) != mad.Size && len(answer.Data())%max(answer.RecordSize(), 1) != 0 {
				t.Fatalf("%d bytes of records that take %d each", len(answer.Data()), answer.RecordSize())
			}
		}
		r.Settle()
		expect(t, "node records afterwards", len(c.table(mad.AttrNodeRecord, 0, nil)), 25)
	})
}

func BenchmarkAllPathsOfAnISR9288(b *testing.B) {
	c := newRoom(b, "isr9288").client(1)
	for b.Loop() {
		c.table(mad.AttrPathRecord, 0, nil)
	}
}

func BenchmarkEveryHostJoinsAgain(b *testing.B) {
	r := newRoom(b, "fabric-721")
	for b.Loop() {
		for _, host := range r.Hosts() {
			host.Chip().Reregister.Emit(host.Chip().Node().Port(1))
		}
		r.Settle()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(r.Hosts())), "ns/host")
}

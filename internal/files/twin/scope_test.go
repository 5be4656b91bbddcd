package twin

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// with returns the topology of one switch and two hosts, and further files by name and content.
func with(t *testing.T, more ...string) files {
	t.Helper()
	seen := samples(t, "topology.txt")
	for pair := range slices.Chunk(more, 2) {
		seen[pair[0]] = pair[1]
	}
	return seen
}

func (f files) faults(t *testing.T) string {
	t.Helper()
	spec, err := f.spec()
	if err != nil {
		t.Fatal(err)
	}
	var faults []string
	for _, fault := range spec.Faults {
		faults = append(faults, strings.TrimSuffix(fmt.Sprint(fault.Kind, " ", fault.Target, " ", fault.Params), " map[]"))
	}
	return strings.Join(faults, "; ")
}

func queryErrors(date, rows string, nodes, ports int, ending string) string {
	return fmt.Sprintf("%s\n%s\n## Summary: %d nodes checked, 1 bad nodes found\n##          %d ports checked, %d ports have errors beyond threshold\n%s\n",
		date, rows, nodes, ports, strings.Count(rows, "GUID"), ending)
}

const overruns = "Errors for 0x2c90200000010 \"top\"\n   GUID 0x2c90200000010 port 1: [ExcessiveBufferOverrunErrors == 6]\n"

func TestACounterGrowsFromZeroOnlyIfAnEarlierRunHasReadIt(t *testing.T) {
	const grows, date = "growing-counter sw1/1 map[counter:ExcessiveBufferOverruns rate:0.1]", "2026-03-03 10:00:00"
	const failure = "ibwarn: [7] print_errors: IB_GSI_PORT_COUNTERS query failed on top, Lid 1 port 1"
	for name, c := range map[string]struct{ first, want string }{
		"all nodes":             {queryErrors(date, "", 3, 6, "## Suppressed:"), grows},
		"--switch":              {queryErrors(date, "", 1, 4, "## Suppressed:"), grows},
		"another is suppressed": {queryErrors(date, "", 3, 6, "## Thresholds: [ExcessiveBufferOverrunErrors = 0]\n## Suppressed: PortXmitWait"), grows},
		"--ca":                  {queryErrors(date, "", 2, 2, "## Suppressed:"), ""},
		"-G of a host":          {queryErrors(date, "", 1, 1, "## Suppressed:"), ""},
		"-s":                    {queryErrors(date, "", 3, 6, "## Suppressed: ExcessiveBufferOverrunErrors"), ""},
		"a threshold":           {queryErrors(date, "", 3, 6, "## Thresholds: [ExcessiveBufferOverrunErrors = 9]\n## Suppressed:"), ""},
		"a lost warning":        {queryErrors(date, "", 3, 6, "##          1 PMA query failures\n## Suppressed:"), ""},
		"a failed query":        {queryErrors(date, failure, 3, 6, "##          1 PMA query failures\n## Suppressed:"), ""},
		"through head":          {queryErrors(date, "", 3, 6, ""), ""},
		"through grep -v":       {strings.Replace(queryErrors(date, "", 3, 6, "## Suppressed:"), " 0 ports have", " 1 ports have", 1), ""},
	} {
		if got := with(t, "1", c.first, "2", queryErrors("2026-03-03 10:01:00", overruns, 3, 6, "## Suppressed:")).faults(t); got != c.want {
			t.Errorf("%s: the faults are %q", name, got)
		}
	}
}

func TestReceiveErrorsShowABadCableIfItsSymbolErrorsAreNotKnown(t *testing.T) {
	const row = "Errors for 0x2c90200000010 \"top\"\n   GUID 0x2c90200000010 port 1: [PortRcvErrors == 42]\n"
	for ending, want := range map[string]string{
		"## Suppressed: SymbolErrorCounter": "bad-cable sw1/1 map[rate:1]", "## Suppressed:": "growing-counter sw1/1 map[counter:RcvErrors rate:0.42]",
	} {
		if got := with(t, "1", queryErrors("2026-03-03 10:00:00", "", 3, 6, ending), "2", queryErrors("2026-03-03 10:01:40", row, 3, 6, ending)).faults(t); got != want {
			t.Errorf("%s: the faults are %q", ending, got)
		}
	}
}

func TestTimesAreComparedInTheirZones(t *testing.T) {
	second := queryErrors("# isrsim collect 1: taken 2026-03-03T04:01:00.000Z", overruns, 3, 6, "## Suppressed:")
	for _, date := range []string{
		"Mon Mar  2 23:00:00 EST 2026", "Tue Mar  3 05:00:00 AM CET 2026", "Tue 03 Mar 2026 01:00:00 PM JST", "Tue Mar  3 09:30:00 +0530 2026",
		"Tue Mar  3 07:00:00 +03 2026", "2026-03-03T05:00:00+01:00", "2026-03-02 20:00:00-08:00", "Tue, 03 Mar 2026 04:00:00 +0000", "2026-03-03 12:00:00 CST +0800",
	} {
		expectSaid(t, with(t, "1", queryErrors(date, "", 3, 6, "## Suppressed:"), "2", second).said(), "from 0 to 6 in 1m0s")
	}
	for _, date := range []string{"Mon Mar  2 22:00:00 CST 2026", "2026-03-03 04:00:00"} {
		seen := with(t, "1", queryErrors(date, "", 3, 6, "## Suppressed:"), "2", second)
		expectSaid(t, seen.said(), "time zones cannot be compared")
		if faults := seen.faults(t); faults != "" {
			t.Errorf("%s gives %s", date, faults)
		}
	}
}

func lft(first, last int, entries ...string) string {
	return fmt.Sprintf("Unicast lids [%#x-%#x] of switch Lid 1 guid 0x0002c90200000010 (top):\n  Lid  Out   Destination\n       Port     Info \n%s%d valid lids dumped \n",
		first, last, strings.Join(append(entries, ""), " \n"), len(entries))
}

func TestWhatATableDoesNotCoverIsFilledInAndNamed(t *testing.T) {
	whole := lft(0, 3, "0x0001 000", "0x0002 001", "0x0003 002")
	for name, table := range map[string]string{
		"a range":             lft(1, 2, "0x0001 000", "0x0002 001"),
		"a range from 0":      lft(0, 1, "0x0001 000"),
		"a failed block":      lft(0, 3, "0x0000 000", "0x0001 000", "0x0002 000", "0x0003 000"),
		"a failed SwitchInfo": lft(0, 0),
		"ibroute gives up":    whole[:strings.Index(whole, "0x0001 000")] + "ibroute: iberror: failed: dump tables\n",
		"cut short":           whole[:strings.Index(whole, "3 002")+4],
		"a lost line":         strings.Replace(whole, "0x0003 002 \n", "", 1),
	} {
		seen := with(t, "t", table)
		if spec, _ := seen.spec(); len(spec.Warnings) == 0 {
			t.Errorf("%s: there is no warning", name)
		}
		expectSaid(t, seen.said(), "shortest paths")
		if err := labtest.Unreachable(seen.start(t, true).Lab); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	interrupted := strings.Replace(whole, "0x0002 0", "0x0002 0ibwarn: [5] _do_madrpc: recv failed: Connection timed out\nibwarn: [5] more\n", 1)
	for _, table := range []string{interrupted, whole + "ibroute: iberror: failed: dump tables\n"} {
		if spec, err := with(t, "t", table).spec(); err != nil || len(spec.Warnings) > 0 || strings.Contains(fmt.Sprint(spec.Twin.Inferred), "shortest") {
			t.Errorf("%q gives %v, %v and %v", table, err, spec.Warnings, spec.Twin.Inferred)
		}
	}
}

func TestALaterBlockThatRepeatsTheOneBeforeIsNotKnown(t *testing.T) {
	seen := with(t, "t", lft(0, 0x43, "0x0001 000", "0x0002 001", "0x0041 000", "0x0042 001"))
	seen["topology.txt"] = strings.ReplaceAll(seen["topology.txt"], "lid 3", "lid 67")
	expectSaid(t, seen.said(), "the read of LIDs 64 to 67 of this table failed")
	if err := labtest.Unreachable(seen.start(t, true).Lab); err != nil {
		t.Error(err)
	}
}

func TestFilesThatDisagreeAboutALinkShowAFlapOrItsEnd(t *testing.T) {
	topology, links := sampleFile(t, "topology.txt"), sampleFile(t, "links.txt")
	up := strings.Replace(links, `( 1X           5.0 Gbps Active/  LinkUp)`, `(                Down/ Polling)`, 1)
	lines := strings.SplitAfter(up, "\n")
	down := lines[2] + lines[3] + "           1    2[  ] ==(                Down/ Polling)==>             [  ] \"\" ( )\n" + strings.Join(lines[5:], "")
	lines = strings.SplitAfter(topology, "\n")
	without := strings.Join(slices.Concat(lines[:9], lines[17:]), "")
	unrouted := lft(0, 3, "0x0001 000", "0x0002 001")
	for name, seen := range map[string]files{
		"down in the dump":    {"1": without, "2": up, "3": unrouted},
		"down in the listing": {"1": topology, "2": down, "3": unrouted},
		"down in between":     {"1": topology, "2": down, "3": down, "4": up},
	} {
		if got := seen.faults(t); got != "flapping-link sw1/2" {
			t.Errorf("%s: the faults are %q", name, got)
		}
		if room := seen.start(t, false); len(room.Hosts()) != 2 || labtest.Unreachable(room.Lab) != nil {
			t.Errorf("%s: %d hosts, %v", name, len(room.Hosts()), labtest.Unreachable(room.Lab))
		}
	}
	for name, seen := range map[string]files{
		"down for good": {"1": topology, "2": down, "3": down},
		"a day later":   {"1": "2026-03-03 10:00:00\n" + topology, "2": "2026-03-04 10:00:00\n" + down},
	} {
		room := seen.start(t, false)
		if got := seen.faults(t); got != "" || room.Target("n2/1").Port.State() != mad.PortDown {
			t.Errorf("%s: the faults are %q, and n2 is %v", name, got, room.Target("n2/1").Port.State())
		}
	}
}

func TestAQueryThatIsLostAtALinkWhichDroppedShowsNoHungAgent(t *testing.T) {
	const failure = "ibwarn: [7] query_cap_mask: classportinfo query failed on n2 HCA-1, Lid 3 port 1\n"
	const dropped = "Errors for 0x2c90200000010 \"top\"\n   GUID 0x2c90200000010 port 2: [LinkDownedCounter == 1] [PortXmitDiscards == 6]\n"
	for rows, want := range map[string]string{failure: "hung-agent n2 map[class:pma]", failure + dropped: ""} {
		if got := with(t, "e", queryErrors("", rows, 3, 6, "##          1 PMA query failures\n## Suppressed:")).faults(t); got != want {
			t.Errorf("%s: the faults are %q", rows, got)
		}
	}
}

func TestAQueryThatMayHaveTakenABadTrunkShowsNoHungAgent(t *testing.T) {
	row := func(near, port, far, farPort int, state string) string {
		return fmt.Sprintf("%#016x \"n%[1]x\" %[1]d %d[  ] ==( 4X 2.5 Gbps %s/ LinkUp)==> %#016x %[4]d %d[  ] \"n%[4]x\" ( )\n", near, port, state, far, farPort)
	}
	link := func(near, port, far, farPort int, state string) string {
		return row(far, farPort, near, port, state) + row(near, port, far, farPort, state)
	}
	const failure = "ibwarn: [7] query_cap_mask: classportinfo query failed on n30, Lid 48 port 1\n"
	for state, want := range map[string]string{"Active": "hung-agent n30 map[class:pma]", "Initialize": ""} {
		// Two switches with two links between them. The tools run on the last host.
		links := link(1, 5, 2, 5, "Active") + link(1, 6, 2, 6, state) + link(48, 1, 2, 1, "Active") + link(32, 1, 2, 2, "Active") + link(16, 1, 1, 1, "Active")
		if got := (files{"l": links, "w": failure}).faults(t); got != want {
			t.Errorf("with a trunk in %s, the faults are %q", state, got)
		}
	}
}

func TestAnAgentThatGaveCountersDoesNotHang(t *testing.T) {
	const failure = "ibwarn: [7] query_cap_mask: classportinfo query failed on top, Lid 1 port 0\n"
	const listed = "Errors for 0x2c90200000010 \"top\"\n   GUID 0x2c90200000010 port 2: [VL15Dropped == 1]\n"
	for rows, want := range map[string]string{failure: "hung-agent sw1/chip1 map[class:pma]", failure + listed: ""} {
		if got := with(t, "e", queryErrors("", rows, 3, 6, "##          1 PMA query failures\n## Suppressed:")).faults(t); got != want {
			t.Errorf("%s: the faults are %q", rows, got)
		}
	}
}

func TestOnlyAScanThatWentFurtherShowsAHungNode(t *testing.T) {
	links := sampleFile(t, "links.txt")
	if got := (files{"l": links}).faults(t); strings.Contains(got, "hung") {
		t.Errorf("a scan that may have had a limit gives %s", got)
	}
	expectSaid(t, files{"l": links}.said(), "the listing may have stopped short")
	further := strings.Replace(links, "(                Down/Disabled)==>             [  ] \"\"", "( 4X 5.0 Gbps Active/  LinkUp)==>  9  1[  ] \"n9\"", 1)
	expectSaid(t, files{"l": further}.faults(t), "hung-agent silent1")
}

func TestNoCounterLosesItsValue(t *testing.T) {
	const pm = "Port=2 Lid=0x0001 GUID=0x0002c90200000010\nsymbol_error_counter=0x0\nport_xmit_discard=0x0000ffff\nport_xmit_wait=0xffffffff\nport_rcv_pkts=0x0\n" +
		"port_xmit_discards_extended=0x0000000000030d40\nport_xmit_wait_extended=0x00000002540be400\nqp1_dropped_extended=0x3\n"
	seen := with(t, "a", pm, "b", "Data Counters for 0x2c90300000200 \"n2\"\n   GUID 0x2c90300000200 port 1: [PortXmitData == 20000000000000 (  infPB)]\n",
		"c", "# Port counters: Lid 3 port 1\nPortXmitData:....4294967295\nPortRcvPkts:....0\n",
		"d", "# Port extended counters: Lid 2 port 1\nPortXmitPkts:....1000\nPortRcvPkts:....2000\nPortMulticastXmitPkts:....100\nPortMulticastRcvPkts:....500\n")
	expectSaid(t, seen.said(), "no start value for qp1_dropped_extended")
	room := seen.start(t, false)
	top, n1 := room.Target("sw1/2").Port, room.Target("n1/1")
	got := fmt.Sprint(top.Total(mad.XmitDiscards), top.Total(mad.XmitWait), room.Target("n2/1").Port.Total(mad.XmitData), n1.Chip.MulticastPackets(n1.Port))
	if got != "200000 10000000000 20000000000000 [100 500]" || !room.Origin().ModernPMA {
		t.Errorf("the counters are %s", got)
	}
}

func TestAFileGivesTheSameAloneAndInAFolder(t *testing.T) {
	progress := strings.Repeat("DR path slid 0; dlid 0; 0,1 -> new Switch {0002c90200000010} portnum 0 lid 0-0 \"\"\n", 2000)
	topology := sampleFile(t, "topology.txt")
	for name, content := range map[string]string{
		"-s": progress + topology, "2>&1": sampleFile(t, "warnings.txt") + topology, "an odd line": strings.Replace(topology, "\n\nvendid", "\nYou have new mail\n\nvendid", 2),
		"several tools": topology + sampleFile(t, "links.txt") + sampleFile(t, "tables.txt") + queryErrors("", overruns, 3, 6, "## Suppressed:"),
	} {
		alone, err := OfText(hwprofiles.Builtin(), "f", content)
		packed, errPacked := files{"f": content}.spec()
		_, unread := publicFile([]byte(content))
		if err != nil || errPacked != nil || unread != "" {
			t.Fatalf("%s: %v, %v", name, err, errPacked)
		}
		if got, want := fmt.Sprint(len(alone.Hosts), alone.Faults, alone.Warnings), fmt.Sprint(len(packed.Hosts), packed.Faults, packed.Warnings); got != want {
			t.Errorf("%s: alone %s, and in a folder %s", name, got, want)
		}
		if name == "several tools" && len(packed.Twin.Files) != 4 {
			t.Errorf("the parts are %v", packed.Twin.Files)
		}
	}
}

func TestTheFormsOf2008AreRead(t *testing.T) {
	room := files{"l": `Switch 0x0002c90200000010 top (LT: 18):
      1    1[  ]  ==( 4X 5.0 Gbps Active /   LinkUp [1X or 4X/1X or 4X][2.5 Gbps or 5.0 Gbps/2.5 Gbps or 5.0 Gbps]) (HOQ:16 VL_Stall:7)==>       2    1[  ] "n1 HCA-1" (  )
           2[  ]  ==( 4X 2.5 Gbps   Down /  Polling)==>             [  ] "" (  )
`, "n": "0x0002c90200000010 rack 4 # no quotes\n"}.start(t, false)
	if room.Target("n1/1").Port.Speed() != mad.DDR || room.Target("rack-4/2").Port.PhysState() != mad.PhysPolling {
		t.Error("the listing or the name is misread")
	}
}

func TestIbdiagnet2sDatabaseAloneGivesATwin(t *testing.T) {
	seen := samples(t, "ibdiagnet2.db_csv")
	expectSaid(t, seen.said(), "SymbolErrors of sw1/2 went from 100 to 120 in 10s: bad-cable sw1/2 rate=2", "the master on sw1/chip1", "no start value for max_retransmission_rate",
		"sw1/2 runs at 4X SDR and its ends can do 4X DDR")
	room := seen.start(t, false)
	n1, n2, top := room.Target("n1/1").Port, room.Target("n2/1").Port, room.Target("sw1/2")
	got := fmt.Sprintf("%x %x %x %d %v %v", n1.PKey(0), n1.PKey(1), n2.PKey(0), top.Port.Total(mad.RcvErrors), top.Chip.MulticastPackets(top.Port), room.Target("sw1/4").Port.PhysState())
	if got != "ffff 8020 7fff 1000000 [100 500] Disabled" || !room.Target("n1").Host.Joined() {
		t.Errorf("got %s", got)
	}
	seen["c"] = sampleFile(t, "ibdiagnet2.cables")
	spec, _ := seen.spec()
	if got := fmt.Sprint(spec.Cables[0].Identity, spec.Cables[1].From, spec.Cables[1].Identity); got != "{S123  2 Acme, Inc. C-2 [0 0]}sw1/2{S456 optical 30 Acme O-30 [0 16]}" {
		t.Errorf("the cables are %s", got)
	}
	seen["c"] = strings.Replace(seen["c"], "850 nm VCSEL", "Copper cable", 1)
	expectSaid(t, seen.said(), "the lab has no sensor for 2 temperatures")
}

func TestEachListOfKeysGivesThePortsTheirs(t *testing.T) {
	for _, name := range []string{"ibdiagnet2.pkey", "pkey-records.txt"} {
		room := samples(t, "topology.txt", name).start(t, false)
		if port := room.Target("n1/1").Port; port.PKey(0) != 0xffff || port.PKey(1) != 0x8020 || room.Target("sw1/chip1").Chip.Node().Port(0).PKey(1) != 0 {
			t.Errorf("%s: n1 has the keys %#x and %#x", name, port.PKey(0), port.PKey(1))
		}
	}
}

func TestTheSMThatWasSeenLeavesTheFabricAsItStands(t *testing.T) {
	seen := samples(t, "topology.txt", "tables.txt", "ibdiagnet2.sm", "groups.txt", "multicast.txt")
	seen["topology.txt"] = strings.ReplaceAll(seen["topology.txt"], "SDR", "DDR")
	spec, _ := seen.spec()
	room := seen.start(t, false)
	node := room.Target("sw1/chip1").Chip.Node()
	state := func() string {
		return fmt.Sprint(node.Route(3), node.MulticastPorts(0xc000)[0], node.MulticastPorts(0xc003)[0], room.Target("n2").Host.Joined())
	}
	room.Clock.RunFor(time.Hour)
	if got := state(); got != "255 4 2 true" || *spec.Twin.SM.Priority != 12 || spec.Twin.SM.Port != 0x0002c90300000201 {
		t.Errorf("after an hour: %s, with the SM %+v", got, spec.Twin.SM)
	}

	room.Settle()
	checkpoint, err := room.Checkpoint(nil)
	if err != nil {
		t.Fatal(err)
	}
	restored, err := lab.Restore(spec, lab.Options{}, checkpoint, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer restored.Clock.Close()
	restored.Clock.RunFor(time.Hour)
	if port := restored.Hosts()[0].Chip().Node().Port(1).Peer().Node().Route(3); port != mad.NoRoute {
		t.Errorf("after a checkpoint LID 3 goes to port %d", port)
	}

	room.Must(room.Replace("sw1/1"))
	room.Clock.RunFor(time.Minute)
	room.Settle()
	if got := state(); got != "2 4 6 true" {
		t.Errorf("after a port has changed: %s", got)
	}
}

func TestNoSMRunsWhereNoneAnswered(t *testing.T) {
	room := with(t, "sm", "ibwarn: [3] mad_rpc: _do_madrpc failed; dport (Lid 2)\nsminfo: iberror: failed: query\n").start(t, false)
	if room.RunsSM() || labtest.Unreachable(room.Lab) != nil {
		t.Errorf("an SM runs, or %v", labtest.Unreachable(room.Lab))
	}
}

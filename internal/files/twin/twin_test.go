package twin

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func sampleFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

type files map[string]string

func samples(t testing.TB, names ...string) files {
	t.Helper()
	all := files{}
	for _, name := range names {
		all[name] = sampleFile(t, name)
	}
	return all
}

func (f files) tar() []byte {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name]))})
		_, _ = archive.Write([]byte(f[name]))
	}
	_ = archive.Close()
	return packed.Bytes()
}

func (f files) spec() (lab.Spec, error) { return OfArchive(hwprofiles.Builtin(), "seen", f.tar()) }

// said is all that a user is told.
func (f files) said() string {
	spec, err := f.spec()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(spec.Twin.Files, spec.Twin.Inferred, spec.Warnings)
}

func (f files) start(t *testing.T, withoutSM bool) labtest.Room {
	t.Helper()
	spec, err := f.spec()
	if err != nil {
		t.Fatal(err)
	}
	return labtest.New(t, spec, lab.Options{WithoutSM: withoutSM})
}

func expectSaid(t *testing.T, said string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(said, fragment) {
			t.Errorf("missing %q in:\n%s", fragment, said)
		}
	}
}

func TestEachFormOfTopologyGivesTheLinks(t *testing.T) {
	for _, name := range []string{"topology.txt", "links.txt", "links-2008.txt", "subnet.lst", "ibdiagnet2.db_csv", "ibdiagnet2.net_dump", "ibdiagnet2.ibnetdiscover"} {
		room := samples(t, name).start(t, true)
		port := room.Target("n2/1").Port
		if port.LID() != 3 || port.State() != mad.PortActive || port.Peer() != room.Target("sw1/2").Port || room.Target("n1/1").Port.Speed() != mad.DDR {
			t.Errorf("%s: n2 has LID %d and is %v", name, port.LID(), port.State())
		}
	}
}

func TestEachFormOfTableStandsWithoutAnSM(t *testing.T) {
	for _, name := range []string{"tables.txt", "opensm.fdbs", "opensm-lfts.dump"} {
		node := samples(t, "topology.txt", name).start(t, true).Target("sw1/chip1").Chip.Node()
		if got := node.LinearBlock(0)[:6]; !slices.Equal(got, []uint8{255, 0, 1, 255, 3, 255}) || node.LinearTop() != 4 {
			t.Errorf("%s: the table is %v up to %d", name, got, node.LinearTop())
		}
	}
}

func TestTheEntryThatTheToolLeavesOutIsInferred(t *testing.T) {
	seen := files{
		"topology": strings.ReplaceAll(sampleFile(t, "topology.txt"), "lid 3", "lid 64"),
		"tables":   strings.Replace(sampleFile(t, "tables.txt"), "0x4]", "0x40]", 1),
	}
	expectSaid(t, seen.said(), "tables:1: shortest paths are filled in for 1 route of 1 table")
	if port := seen.start(t, true).Target("sw1/chip1").Chip.Node().Route(64); port != 2 {
		t.Errorf("LID 64 goes out of port %d", port)
	}
}

func TestCountersStartAtTheirValuesAndGrowAtTheirRates(t *testing.T) {
	seen := samples(t, "topology.txt", "errors.txt", "perfquery.txt", "ibdiagnet.pm")
	expectSaid(t, seen.said(), "errors.txt:12: SymbolErrors of sw1/2 went from 100 to 350 in 1m40s: bad-cable sw1/2 rate=2.5",
		"errors.txt:11: VL15Dropped of sw1/1 went from 0 to 50 in 1m40s: growing-counter sw1/1 counter=VL15Dropped rate=0.5")
	for _, withoutSM := range []bool{true, false} {
		room := seen.start(t, withoutSM)
		expect := func(port string, counter mad.Counter, want uint64) {
			t.Helper()
			if got := room.Target(port).Chip.Counter(room.Target(port).Port, counter); got != want {
				t.Errorf("%s of %s is %d, want %d", counter, port, got, want)
			}
		}
		expect("sw1/2", mad.SymbolErrors, 350)
		expect("sw1/2", mad.RcvErrors, 90)
		expect("n2/1", mad.LinkErrorRecoveries, 2)
		expect("n2/1", mad.XmitData, 1234)
		expect("n1/1", mad.SymbolErrors, 16)
		expect("n1/1", mad.RcvPackets, 255)
		room.Clock.RunFor(100 * time.Second)
		expect("sw1/2", mad.SymbolErrors, 600)
		expect("sw1/1", mad.VL15Dropped, 100)
	}
}

func TestSilentNodesAndSlowLinksLastUntilTheirRepair(t *testing.T) {
	seen := samples(t, "topology.txt", "links.txt", "warnings.txt", "tables.txt", "guid2lid")
	expectSaid(t, seen.said(), "warnings.txt:1: NodeInfo on the route 0,1,3 timed out, so sw1/3 leads to a silent node",
		"warnings.txt:2: NodeDescription on the route 0,1,2 timed out: hung-agent n2 attribute=NodeDescription", "sw1/2 runs at 4X SDR and its ends can do 4X DDR")
	room := seen.start(t, true)
	silent, slow := room.Target("silent1/1"), room.Target("n2/1").Port
	if port := silent.Port; port.LID() != 4 || silent.Chip.PortGUID(port) != 0x0002c90300000901 || port.State() != mad.PortActive || port.Width() != mad.Width1X {
		t.Errorf("the silent port has LID %d, and is %v at %v", port.LID(), port.State(), port.Width())
	}
	if !slow.Degraded() || room.Target("sw1/4").Port.PhysState() != mad.PhysDisabled {
		t.Error("the slow link or the disabled port is lost")
	}
	room.Must(room.Replace("sw1/2"))
	room.Must(room.Replace("sw1/3"))
	room.Settle()
	if slow.Speed() != mad.DDR || silent.Port.Width() != mad.Width4X {
		t.Errorf("new cables run at %v and %v", slow.Speed(), silent.Port.Width())
	}
}

func TestUnreadCountersAreAFaultOnlyIfNothingElseExplainsThem(t *testing.T) {
	for _, c := range []struct {
		others []string
		faults int
	}{{nil, 1}, {[]string{"perfquery.txt"}, 0}, {[]string{"tables.txt"}, 0}} {
		seen := samples(t, append(c.others, "topology.txt")...)
		seen["warned"] = "ibwarn: [7] print_errors: IB_GSI_PORT_COUNTERS query failed on n2 HCA-1, Lid 3 port 1\n"
		if spec, err := seen.spec(); err != nil || len(spec.Faults) != c.faults {
			t.Errorf("with %v: the faults are %v (%v)", c.others, spec.Faults, err)
		}
	}
}

func TestNamesAndPartitionsAreKept(t *testing.T) {
	for _, withoutSM := range []bool{true, false} {
		room := samples(t, "topology.txt", "names.map", "partitions.conf").start(t, withoutSM)
		if port := room.Target("db2/1").Port; port.PKey(0) != 0x7fff || port.PKey(1) != 0x10 || port.Peer() != room.Target("rack-4/2").Port {
			t.Errorf("db2 has the keys %#x and %#x", port.PKey(0), port.PKey(1))
		}
		if key := samples(t, "topology.txt", "pkeys.txt").start(t, withoutSM).Target("n1/1").Port.PKey(1); key != 0x8020 {
			t.Errorf("n1 has the key %#x", key)
		}
	}
}

func TestADamagedOrForeignFileIsNamed(t *testing.T) {
	for _, c := range []struct{ name, from, to, want string }{
		{"tables.txt", "3 valid lids dumped", "", "tables.txt:1: this table has no end"},
		{"tables.txt", "0x0004 003 : (unknown node and type)\n", "", "tables.txt:6: the table has 2 entries"},
		{"tables.txt", "Adapter portguid", "Adapter\nportguid", "tables.txt:6: this is no line of a forwarding table"},
		{"tables.txt", "guid 0x0002c90200000010 (", "guid 0x0002c90200000099 (", "from another fabric"},
		{"tables.txt", "0x0001 000", "0x0003 000", "they are from different times"},
		{"errors.txt", "350] [", "350]\n[", "errors.txt:13: this is no line of ibqueryerrors"},
		{"errors.txt", "== 350]", "==\n350]", "errors.txt:12: this line of ibqueryerrors is not whole"},
		{"errors.txt", "## Summary", "#", "has no summary here"},
		{"errors.txt", "== 350", "== 35", "it was cleared"},
		{"errors.txt", "Tue Mar", "#", "the time between them is not known"},
		{"errors.txt", "0x2c90200000010", "0x2c90200000099", "from another fabric"},
		{"perfquery.txt", "RcvPkts:.........................56\n", "", "stop before their end"},
		{"perfquery.txt", "56\n", "5", "may be cut short"},
		{"perfquery.txt", "port 1", "port 255", "a sum over ports"},
		{"ibdiagnet.pm", "port_rcv_pkts = 0xff\n", "", "stop before their end"},
		{"links.txt", `"n1 HCA-1" ( )`, "\n\"n1 HCA-1\" ( )", "links.txt:4: this line of iblinkinfo is cut short"},
		{"links.txt", "2.5 Gbps Active", "5.0 Gbps Active", "runs at 4X DDR here and at 4X SDR at topology.txt:10"},
		{"links.txt", "0x0002c9", "0x0002c8", "from another fabric"},
		{"subnet.lst", " PHY", "\nPHY", "subnet.lst:1: this line of a link list is cut short"},
		{"partitions.conf", "limited;", "lim", "partitions.conf:4: the last partition has no closing semicolon"},
		{"names.map", `"db2"`, `"db`, "names.map:3: a line of a node-name-map"},
		{"guid2lid", "0x0002 0x0002", "0x0009 0x0009", "has LID 9 here and 2 in topology.txt"},
		{"warnings.txt", "0,1,3", "0,1,2,7", "leads nowhere"},
		{"pkeys.txt", "0x8020", "0x8~20", "pkeys.txt:2: this is no line of a P_Key table"},
		{"pkey-records.txt", "0x8020", "0x8~20", "this record is cut short or garbled"},
		{"pkey-records.txt", "Port.......................2", "P~rt.......................2", "pkey-records.txt:2: this record is cut short or garbled"},
		{"groups.txt", "Mtu.....................0x83", "M~u.....................0x83", "groups.txt:11: this field of a group is garbled"},
		{"perfquery.txt", "Lid 3", "DR path 0,1", "have no heading with a LID"},
		{"ibdiagnet.pm", "n1/P1", "n1/~1", "have no heading with a LID"},
		{"ibdiagnet2.db_csv", ",2,120,", ",2,1~0,", "this row of PM_INFO has a garbled number"},
		{"pkeys.txt", "64 pkeys capacity for this port", "", "has no end"},
	} {
		seen := samples(t, "topology.txt", c.name)
		seen[c.name] = strings.ReplaceAll(seen[c.name], c.from, c.to)
		expectSaid(t, seen.said(), c.want)
	}
}

func TestFilesThatGiveNothingAreNamedAsWhatTheyAre(t *testing.T) {
	seen := files{"a": "-I- Discovering\n", "b": "CA 'mlx4_0'\n", "c": "Dear list,\n", "d": "\x1f\x8b..."}
	expectSaid(t, seen.said(), "there is no topology", "ibdiagnet's log", "ibstat", unknownFile, "has to be unpacked")
}

func TestArchivesStayWithinTheirFolderAndTheLimits(t *testing.T) {
	topology := sampleFile(t, "topology.txt")
	expectSaid(t, files{"../t": topology}.said(), "leaves the archive's folder")
	expectSaid(t, files{"/t": topology}.said(), "leaves the archive's folder")
	many := files{}
	for index := range maxFiles + 1 {
		many[fmt.Sprint(index)] = ""
	}
	expectSaid(t, many.said(), "more than 20000 files")

	var huge, gzipped, zipped bytes.Buffer
	_ = tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "t", Size: maxTarBytes + 1})
	zipper := gzip.NewWriter(&gzipped)
	_, _ = zipper.Write(files{"t": topology}.tar())
	_ = zipper.Close()
	archive := zip.NewWriter(&zipped)
	entry, _ := archive.Create("day/t")
	_, _ = entry.Write([]byte(topology))
	_ = archive.Close()
	for want, data := range map[string][]byte{
		"more than 4 GiB": huge.Bytes(), "cut short or damaged": gzipped.Bytes()[:gzipped.Len()-4], "<nil> 2": gzipped.Bytes(), "nil> 2": zipped.Bytes(),
	} {
		spec, err := OfArchive(hwprofiles.Builtin(), "seen", data)
		expectSaid(t, fmt.Sprint(err, len(spec.Hosts)), want)
	}
}

func TestAFileThatIsTooLargeCostsOnlyItself(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := errors.Join(os.WriteFile(folder+"/t", []byte(sampleFile(t, "topology.txt")), 0o600), os.WriteFile(folder+"/core", nil, 0o600),
		os.Truncate(folder+"/core", maxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	var tarred, zipped bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&tarred, gzip.BestSpeed)
	archive, other := tar.NewWriter(zipper), zip.NewWriter(&zipped)
	// Nothing reads such an entry of a zip, so it only has to claim its size.
	_, errClaim := other.CreateRaw(&zip.FileHeader{Name: "core", UncompressedSize64: 3 * maxFileBytes})
	entry, errEntry := other.Create("t")
	_, _ = entry.Write([]byte(sampleFile(t, "topology.txt")))
	packed, errPack := Pack(folder)
	if err := errors.Join(errPack, errClaim, errEntry, other.Close(), archive.AddFS(os.DirFS(folder)), archive.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{packed, tarred.Bytes(), zipped.Bytes()} {
		spec, err := OfArchive(hwprofiles.Builtin(), "seen", data)
		expectSaid(t, fmt.Sprint(err, len(spec.Hosts), spec.Warnings), "<nil> 2 [core: this is a file that is larger than 256 MiB, so it is not read")
	}
}

func TestAFolderIsPackedWithoutItsOtherFiles(t *testing.T) {
	folder := t.TempDir()
	outside, _ := filepath.Abs("testdata/tables.txt")
	if err := errors.Join(os.Mkdir(folder+"/day", 0o700), os.WriteFile(folder+"/day/t", []byte(sampleFile(t, "topology.txt")), 0o600),
		os.WriteFile(folder+"/diary", []byte("private"), 0o600), os.Symlink(outside, folder+"/link")); err != nil {
		t.Fatal(err)
	}
	packed, err := Pack(folder)
	held := map[string]bool{}
	if err := errors.Join(err, eachFile("", packed, func(f file) { held[f.name] = len(f.content) > 0 })); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(held, map[string]bool{"day/t": true, "diary": false, "link": false}) {
		t.Errorf("the archive holds %v", held)
	}
}

// FuzzReaders gives each reader its sample to start from, alone and beside a topology. What is accepted has to build.
func FuzzReaders(f *testing.F) {
	entries, _ := os.ReadDir("testdata")
	for _, entry := range entries {
		if !entry.IsDir() {
			f.Add(sampleFile(f, entry.Name()), true)
			f.Add(sampleFile(f, entry.Name()), false)
		}
	}
	others := samples(f, "topology.txt", "tables.txt")
	f.Fuzz(func(t *testing.T, content string, alone bool) {
		seen := files{"x": content}
		if !alone {
			maps.Copy(seen, others)
		}
		expectToBuild(t, seen, len(content)%2 == 0)
	})
}

func expectToBuild(t *testing.T, seen files, withoutSM bool) {
	t.Helper()
	spec, refusal := seen.spec()
	if refusal != nil {
		return
	}
	built, err := lab.New(spec, lab.Options{WithoutSM: withoutSM})
	if err != nil {
		t.Fatalf("accepted, but: %v", err)
	}
	defer built.Clock.Close()
	built.Clock.Settle(time.Minute)
}

func FuzzArchives(f *testing.F) {
	f.Add(samples(f, "subnet.lst").tar())
	f.Add([]byte("PK\x03\x04"))
	f.Add([]byte("\x1f\x8b\x08"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = eachFile("seen", data, func(f file) {
			if !filepath.IsLocal(f.name) {
				t.Errorf("took %q", f.name)
			}
		})
	})
}

var mutations = flag.Int("mutations", 150, "how many damaged samples to read")

// TestADamagedSampleIsRefusedOrBuilds changes whole lines and numbers, which a fuzzer seldom hits.
func TestADamagedSampleIsRefusedOrBuilds(t *testing.T) {
	entries, _ := os.ReadDir("testdata")
	entries = slices.DeleteFunc(entries, os.DirEntry.IsDir)
	random, word := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`\w+`)
	odd := []string{"0", "1", "2", "3", "5", "254", "255", "65535", "0xc000", "0xffff", "99999999999999999999", "", "0x0002c90200000010", "0x0002c90300000101", "failed", "psu2", "Off"}
	topologies := []string{sampleFile(t, "topology.txt"), asSwitch(t, "0x8f1", "0x5a31"), asSwitch(t, "0x2c9", "0xb924"), ""}
	for round := range *mutations {
		seen := files{"topology": topologies[random.IntN(len(topologies))]}
		for range 1 + random.IntN(3) {
			name := entries[random.IntN(len(entries))].Name()
			lines := strings.SplitAfter(sampleFile(t, name), "\n")
			for range random.IntN(4) {
				at := random.IntN(len(lines))
				words := word.FindAllStringIndex(lines[at], -1)
				if random.IntN(4) == 0 || words == nil {
					lines[at] = lines[random.IntN(len(lines))]
					continue
				}
				span := words[random.IntN(len(words))]
				lines[at] = lines[at][:span[0]] + odd[random.IntN(len(odd))] + lines[at][span[1]:]
			}
			seen[name] = strings.Join(lines, "")
		}
		if !t.Run(fmt.Sprint(round), func(t *testing.T) { expectToBuild(t, seen, round%2 == 0) }) {
			t.Fatalf("the files are %q", seen)
		}
	}
}

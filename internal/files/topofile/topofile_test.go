package topofile

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

func read(text string) (lab.Spec, error) {
	graph, err := parseOutput("f", text)
	if err != nil {
		return lab.Spec{}, err
	}
	return graph.Spec(hwprofiles.Builtin())
}

func start(t *testing.T, text string) labtest.Room {
	t.Helper()
	spec, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	return labtest.New(t, spec, lab.Options{})
}

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDumpBecomesALab(t *testing.T) {
	room := start(t, sample(t, "mixed.topo"))
	want := `from,from_guid,from_port,from_lid,from_description,to,to_guid,to_port,to_lid,to_description,state,width,speed
sw1/1,0x0008f10400411000,1,3,"rack 7 # ""top""",h2/1,0x0002c90300000100,1,8,'=old HCA-1,active,1X,SDR
sw1/24,0x0008f10400411000,24,3,"rack 7 # ""top""",sw2/1,0x0002c90200009000,1,5,core,active,4X,DDR
sw2/2,0x0002c90200009000,2,5,core,n1/1,0x0002c90300000200,1,10,n1 mlx4_0,active,4X,FDR10
sw2/3,0x0002c90200009000,3,5,core,n1/2,0x0002c90300000200,2,12,n1 mlx4_0,active,4X,FDR
`
	if got := string(Capture(room.Lab).Write(CSV)); got != want {
		t.Errorf("the cables are\n%s", got)
	}
	got := fmt.Sprintln(room.AllChassis()[0].Model().Model, room.Hosts()[0].Name, room.Target("n1/2").Port.LMC(), room.Origin().Warnings)
	if got != "isr9024d-m n1 1 []\n" {
		t.Errorf("model, first host, LMC and warnings: %s", got)
	}
}

func TestPortsFormat(t *testing.T) {
	spec, err := read(`DR path slid 0; dlid 0; 0,1 -> new Switch {0000000000000020} portnum 0 lid 0-0 ""
CA 4 1 0x0000000000000011 4x QDR - SW 2 7 0x0000000000000020 ( 'a HCA-1' - 's # 1' )
CA 5 2 0x0000000000000012 1x DDR - SW 2 8 0x0000000000000020 ( ‘a HCA-1’ - ‘s # 1’ )
CA 6 1 0x0000000000000011 4x QDR - SW 2 9 0x0000000000000020 ( 'b HCA-1' - 's # 1' )
SW 2 36 0x0000000000000020 4x ???      's # 1'`)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(spec.Chassis[0].Model, spec.Hosts[0].Adapter, spec.Hosts[0].Chip.GUID, spec.Hosts[1].Name, spec.Cables[1].Rating, spec.Warnings)
	want := "switch-36-qdr hca-2-qdr 0x0000000000000010 b {1X SDR,DDR} [f:4: 0x0000000000000011 has LID 4 on line 2; the adapter with LID 6 will get a GUID of its own]\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestAToolsWarningLeavesNothingBehind(t *testing.T) {
	const row = "SW 2 4 0x20 4x SDR - CA 4 1 0x11 ( 's' - 'a' )\n"
	for _, folder := range []string{"src/", "libibnetdisc/", "./libibnetdisc/", "../libibnetdisc/", "/build/rdma-core-44.0/libibnetdisc/"} {
		warning := folder + "query_smp.c:186; umad (DR path slid 0; dlid 0; 0,1,8 Attr 0x11:0) bad status 110\n"
		for _, text := range []string{warning + row, row[:16] + warning + row[16:]} {
			if spec, err := read(text); err != nil || len(spec.Cables) != 1 {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
}

func TestAPortThatCouldNotBeReadHasItsPeersRate(t *testing.T) {
	spec, err := read("CA 0 1 0x11 ?? ??? - SW 2 4 0x20 ( 'a' - 's' )\nSW 2 4 0x20 4x DDR - CA 0 1 0x11 ( 's' - 'a' )")
	if err != nil || spec.Hosts[0].Adapter != "hca-1-ddr" || len(spec.Warnings) != 1 || !strings.Contains(spec.Warnings[0], "has no LID") {
		t.Errorf("%+v, %v", spec, err)
	}
}

func TestFDR10ThatOneEndShowsAsQDRIsFDR10(t *testing.T) {
	spec, err := read("CA 4 1 0x11 4x QDR - SW 2 4 0x20 ( 'a' - 's' )\nSW 2 4 0x20 4x FDR10 - CA 4 1 0x11 ( 's' - 'a' )")
	if err != nil || spec.Hosts[0].Adapter != "hca-1-fdr10" || len(spec.Warnings) > 0 {
		t.Errorf("%+v, %v", spec, err)
	}
}

func TestPortsFormatTellsModelsOfOneDescriptionApart(t *testing.T) {
	for width, want := range map[string]string{"4x": "isr9024", "12x": "isr9024-12x"} {
		spec, err := read("SW 2 4 0x20 " + width + " SDR - RT 4 1 0x11 ( 'ISR9024 Voltaire' - 'a' )")
		if err != nil || spec.Chassis[0].Model != want || !spec.Hosts[0].Router || len(spec.Warnings) > 0 {
			t.Errorf("%s: %+v, %v", width, spec, err)
		}
	}
}

func TestAnAdapterDoesNotJoinTwoSubnets(t *testing.T) {
	spec, err := read("Hca 2 \"h\"\n[1] \"a\"[1]\n[2] \"b\"[1]\nSwitch 8 \"a\"\n[1] \"h\"[1]\nSwitch 8 \"b\"\n[1] \"h\"[2]\n")
	if err != nil || len(spec.Warnings) != 1 || !strings.Contains(spec.Warnings[0], `f:6: no link leads from "a" to "b"`) {
		t.Error(spec.Warnings, err)
	}
}

func TestANetFileMeansWhatItDoesToIbsim(t *testing.T) {
	room := start(t, `speed=3
Switch 8 "a"
[1] "x"
[2] "y"[2] w=1 s=7
[3] "b"[1] w=3 e=3
hcaguids=0x500
Hca 2 "x"
[1] "a"[1]
Hca 2 "y"
[2] "a"[2] w=1 s=7
extspeed=3
Switch 8 "b"
[1] "a"[3]
`)
	want := `a/1,0x0000000000200000,1,2,a,x/1,0x0000000000000500,1,1,x,active,4X,DDR
a/2,0x0000000000200000,2,2,a,y/2,0x0000000000000503,2,4,y,active,1X,QDR
a/3,0x0000000000200000,3,2,a,b/1,0x0000000000200001,1,3,b,active,4X,EDR
`
	if _, got, _ := strings.Cut(string(Capture(room.Lab).Write(CSV)), "\n"); got != want || len(room.Origin().Warnings) > 0 {
		t.Errorf("the cables are\n%s%s", got, room.Origin().Warnings)
	}
}

func TestWhatANetFileCannotSayGetsAWarning(t *testing.T) {
	const pair = "Hca 2 \"H-0000000000000001\"\n[2] \"H-0000000000000002\"[1]%s\nHca 2 \"H-0000000000000002\"\n[1] \"H-0000000000000001\"[2]\n%s"
	for want, parts := range map[string][2]string{
		"f:2: s=9 is none of":                     {" s=9"},
		"f:5: width=wide is none of":              {1: "width=wide"},
		"f:5: ibsim's module lines are not":       {1: `module="rack1"`},
		"f:5: ibsim's relative GUID lines are":    {1: "hcaguids+4"},
		"has the GUID 0x0000000000000003 of \"H-": {},
	} {
		if spec, err := read(fmt.Sprintf(pair, parts[0], parts[1])); !strings.Contains(fmt.Sprint(spec.Warnings), want) {
			t.Errorf("want %q in %q, %v", want, spec.Warnings, err)
		}
	}
}

func TestACountedGUIDGivesWayToAGivenOne(t *testing.T) {
	spec, err := read("Switch 8 \"a\"\n[1] \"b\"[1]\nswitchguid=0x200000\nSwitch 8 \"b\"\n[1] \"a\"[1]\n")
	if err != nil || spec.Chassis[0].Slots[""].Chips[0].GUID != 0 || spec.Chassis[1].Slots[""].Chips[0].GUID != 0x200000 {
		t.Errorf("%+v, %v", spec.Chassis, err)
	}
}

func TestRoutersStayRouters(t *testing.T) {
	dump := string(Capture(start(t, string(Capture(start(t, sample(t, "router.topo")).Lab).Write(Ibnetdiscover))).Lab).Write(Ibnetdiscover))
	if !strings.Contains(dump, "rtguid=0xb8cef60300000300\nRt\t1 \"R-b8cef60300000300\"") {
		t.Error(dump)
	}
}

func TestOldestFormat(t *testing.T) {
	room := start(t, "switchguids=0x8f10400410015\nSwitch 8 \"S-0008f10400410015\" # SW-6IB4 Voltaire port 0 lid 5\n[6] \"H-0008f10403960984\"[1]\n\n"+
		"hcaguids=0x8f10403960984\nHca 2 \"H-0008f10403960984\" # MT23108 InfiniHost\n[1] \"S-0008f10400410015\"[6] # lid 16 lmc 0\n")
	if got := string(Capture(room.Lab).Write(CSV)); !strings.Contains(got, ",6,5,SW-6IB4 Voltaire,MT23108/1,0x0008f10403960984,1,16,") {
		t.Errorf("the cables are\n%s", got)
	}
}

func TestADumpThatIsCutBetweenRecordsSaysSoFirst(t *testing.T) {
	dump := string(Capture(labtest.Preset(t, "isr9096", lab.Options{}).Lab).Write(Ibnetdiscover))
	spec, err := read(dump[:strings.LastIndex(dump[:len(dump)/2], "\n\n")])
	if err != nil || len(spec.Warnings) == 0 || !strings.Contains(spec.Warnings[0], "it is cut short") {
		t.Errorf("%v, %q", err, spec.Warnings)
	}
}

func TestContradictionsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`lid 3 4xDDR`, `lid 3 4xSDR`, "f:15: the link at \"S-0002c90200009000\"[1] is SDR here and DDR on line 9"},
		{`"S-0008f10400411000"[24]`, `"S-0008f10400411000"[23]`, "f:15: \"S-0002c90200009000\"[1] is linked to"},
		{"Switch\t24", "Switch\t12", "f:9: there is no"},
		{"lid 8 lmc 1", "lid 10 lmc 1", "has a LID of"},
		{"lid 8 lmc 1", "lid 9 lmc 1", "LID 9 does not go with LMC 1"},
		{"4xDDR", "4xQDR", "it will be a plain switch"},
		{"\n[24]\t", "\n> [24]\t", "f:9: this looks like a line of the dump"},
		{"4xDDR", "4xZDR", "f:9: \"4xZDR\" is not a rate"},
		{"(2c90300000101)", "(2c90300000201)", `f:16: "H-0002c90300000200"[1] has the GUID 0x0002c90300000201 of`},
		{"4xFDR10", "4xXDR", "<nil> [f:16: \"4xXDR\" is not a rate from 1xSDR to 12xNDR; links that have it will run at NDR]"},
		{"lid 8 ", "lid 65535 ", "<nil> [f:8: \"H-0002c90300000100\"[1] has no LID"},
		{"caguid=0x2c90300000200", "caguid=0x2c90300000100", "has the GUID 0x0002c90300000100 of"},
		{"\"S-0002c90200009000\"[3]", "\"S-0002c902", "f:31: this link is cut short"},
	} {
		spec, err := read(strings.ReplaceAll(sample(t, "mixed.topo"), c.from, c.to))
		if said := fmt.Sprint(err, spec.Warnings); !strings.Contains(said, c.want) {
			t.Errorf("with %s: %s", c.to, said)
		}
	}
}

func directors(t *testing.T) labtest.Room {
	t.Helper()
	spec, err := labspec.FatTree{Spines: 2, SpineModel: "isr9288", Leaves: 2, LeafModel: "isr9096-ddr", Uplinks: 2, Hosts: 6}.Spec(hwprofiles.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	spec.Chassis[0].Slots = map[string]lab.PartSpec{
		"fabric1": {}, "line7": {}, "line8": {Model: "sLB-8"}, "line12": {Model: "sRBD"}, "line12/blade2": {Model: "FCR"}, "line12/blade3": {},
	}
	spec.Chassis[1].Midplane = []lab.TraceSpec{{Pin: hwprofiles.Pin{Slot: "line2", Chip: 1, Port: 4}, Broken: true}}
	return labtest.New(t, spec, lab.Options{})
}

func population(l *lab.Lab) (parts []string) {
	for _, c := range l.AllChassis() {
		for _, slot := range c.Slots() {
			if part := slot.Part(); part != nil && len(part.Chips) > 0 {
				parts = append(parts, fmt.Sprintln(c.Model().Model, slot.Spec().Name, part.Model.Model, part.Chips[0].Identity.NodeGUID))
			}
		}
	}
	return slices.Sorted(slices.Values(parts))
}

func TestDirectorsAreRecognisedByTheirWiring(t *testing.T) {
	first := directors(t)
	dump := string(Capture(first.Lab).Write(Ibnetdiscover))
	second := start(t, dump)
	if got, want := population(second.Lab), population(first.Lab); !slices.Equal(got, want) || len(second.Origin().Warnings) > 0 {
		t.Errorf("parts:\n%s\nwant:\n%s\nwarnings: %s", got, want, second.Origin().Warnings)
	}
	sorted := func(dump string) []string { return slices.Sorted(strings.Lines(dump)) }
	if !slices.Equal(sorted(dump), sorted(string(Capture(second.Lab).Write(Ibnetdiscover)))) {
		t.Error("the links differ")
	}
}

func TestAReseatedBoardStaysInItsImportedDirector(t *testing.T) {
	first := labtest.Preset(t, "isr9096", lab.Options{WithoutSM: true})
	first.Must(first.Replace("sw1/fabric1"))
	first.Settle()
	second := start(t, string(Capture(first.Lab).Write(Ibnetdiscover)))
	second.Must(second.Pull("sw1/line2"))
	second.Must(second.Insert("sw1/line2", lab.Insertion{}))
	if got, want := second.Target("sw1/line2/chip1").Chip.Identity.SystemImageGUID, first.AllChassis()[0].GUID(); got != want {
		t.Errorf("its system image GUID is %v, and that of the others %v", got, want)
	}
}

func TestADirectorWithMixedSpeedsIsStillOne(t *testing.T) {
	spec, err := labspec.OfPreset(hwprofiles.Builtin(), "isr9096")
	if err != nil {
		t.Fatal(err)
	}
	spec.Chassis[0].Slots = map[string]lab.PartSpec{"line2": {Model: "sLB-24D"}}
	first := labtest.New(t, spec, lab.Options{})
	second := start(t, string(Capture(first.Lab).Write(Ibnetdiscover)))
	if got, want := population(second.Lab), population(first.Lab); !slices.Equal(got, want) {
		t.Errorf("parts:\n%s\nwant:\n%s\nwarnings: %s", got, want, second.Origin().Warnings)
	}
}

func TestMiswiredDirectorBecomesPlainSwitches(t *testing.T) {
	graph, err := parseOutput("f", string(Capture(labtest.Preset(t, "isr9096", lab.Options{}).Lab).Write(Ibnetdiscover)))
	if err != nil {
		t.Fatal(err)
	}
	fabricChip := graph.Nodes[slices.IndexFunc(graph.Nodes, func(node *Node) bool { return node.DeviceID == 0x5a0b })]
	a, b := fabricChip.Mentioned(1), fabricChip.Mentioned(7)
	a.Peer, b.Peer = b.Peer, a.Peer
	a.Peer.Peer, b.Peer.Peer = a, b
	spec, err := graph.Spec(hwprofiles.Builtin())
	if err != nil || len(spec.Chassis) != 12 || len(spec.Warnings) != 1 || !strings.Contains(spec.Warnings[0], "not wired as an ISR 9096") {
		t.Fatalf("%d chassis, warnings %s: %v", len(spec.Chassis), spec.Warnings, err)
	}
	if active := labtest.New(t, spec, lab.Options{}).ActiveHosts(); active != 96 {
		t.Errorf("%d hosts are active", active)
	}
}

func TestADirectorWithoutItsSMsChipStillComesUp(t *testing.T) {
	spec, err := labspec.FatTree{Spines: 1, SpineModel: "isr9288", Hosts: 2}.Spec(hwprofiles.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	for port := 1; port <= 24; port++ {
		spec.Chassis[0].Midplane = append(spec.Chassis[0].Midplane, lab.TraceSpec{Pin: hwprofiles.Pin{Slot: "fabric1", Chip: 1, Port: port}, Broken: true})
	}
	room := start(t, string(Capture(labtest.New(t, spec, lab.Options{}).Lab).Write(Ibnetdiscover)))
	if warnings := room.Origin().Warnings; room.ActiveHosts() != 2 || len(warnings) != 1 || !strings.Contains(warnings[0], "chip of fabric1") {
		t.Errorf("%d active hosts, and warnings %q", room.ActiveHosts(), warnings)
	}
}

func TestA9096IsRecognisedInAnyOrderOfItsParallelLinks(t *testing.T) {
	spec, err := labspec.OfPreset(hwprofiles.Builtin(), "isr9096")
	if err != nil {
		t.Fatal(err)
	}
	spec.Name = "" // as that of a dump, for the same heading
	pin := func(port int) hwprofiles.Pin { return hwprofiles.Pin{Slot: "line2", Chip: 1, Port: port} }
	spec.Chassis[0].Midplane = []lab.TraceSpec{{Pin: pin(1), To: 9}, {Pin: pin(2), To: 7}, {Pin: pin(4), To: 8}, {Pin: pin(5), Broken: true}}
	first := labtest.New(t, spec, lab.Options{})
	dump := string(Capture(first.Lab).Write(Ibnetdiscover))
	second := start(t, dump)
	if got, want := population(second.Lab), population(first.Lab); !slices.Equal(got, want) || len(second.Origin().Warnings) > 0 {
		t.Errorf("parts:\n%s\nwant:\n%s\nwarnings: %s", got, want, second.Origin().Warnings)
	}
	again := string(Capture(second.Lab).Write(Ibnetdiscover))
	if far := second.Target("sw1/line2/chip1/3").Port.Peer().Number(); far != 8 || !slices.Equal(slices.Sorted(strings.Lines(dump)), slices.Sorted(strings.Lines(again))) {
		t.Errorf("the links differ; port 3 leads to port %d", far)
	}
}

// Whatever the reader accepts must be a lab that can be built.
func FuzzDump(f *testing.F) {
	f.Add(sample(f, "mixed.topo"))
	f.Add("CA 4 1 0x11 4x QDR - SW 2 7 0x20 ( 'a HCA-1' - 's' )\nSW 2 8 0x20 4x ??? 's'\n")
	f.Add("vendid=0x8f1\ndevid=0x5a0b\nSwitch 24 \"f\"\n[1] \"l\"[1] w=1\nvendid=0x8f1\ndevid=0x5a09\nSwitch 24 \"l\"\n[13] \"h\"[1]\n")
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := read(text)
		if err != nil {
			return
		}
		built, err := lab.New(spec, lab.Options{})
		if err != nil {
			t.Fatal(err)
		}
		built.Clock.Close()
	})
}

// parseOutput takes the tools' warnings out first, as a twin does.
func parseOutput(source, mixed string) (*Graph, error) {
	dump, _ := SeparateStreams(mixed)
	return Parse(source, dump)
}

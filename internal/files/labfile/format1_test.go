package labfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// The files under testdata stand for those that users have. Never change or
// regenerate one: if a test here fails, a stored lab has changed its meaning.

// values flattens a document into the values at paths such as /hosts/h1/lid.
func values(node *yaml.Node, path string, into map[string]string) map[string]string {
	switch node.Kind {
	case yaml.MappingNode:
		for _, p := range must(yamlfile.Pairs(node)) {
			values(p.Value, path+"/"+p.Key.Value, into)
		}
	case yaml.SequenceNode:
		for index, item := range node.Content {
			values(item, path+"/"+strconv.Itoa(index), into)
		}
	default:
		into[path] = node.Value
	}
	return into
}

func TestASavedLabOfFormat1LosesNothing(t *testing.T) {
	const path = "testdata/format-1-saved.yaml"
	room := labtest.New(t, must(Open(nil, path)), lab.Options{})
	again := values(must(dialect.Parse(must(Capture(room.Lab).YAML()))), "", map[string]string{})
	moving := regexp.MustCompile(`/(Xmit|Rcv)(Data|Packets)$`)
	for key, want := range values(must(dialect.Parse(must(os.ReadFile(path)))), "", map[string]string{}) {
		if got := again[key]; got != want && !moving.MatchString(key) {
			t.Errorf("%s is %q, and was %q", key, got, want)
		}
	}
	if admin, _ := room.AllChassis()[0].Config().Access.Account("admin"); !room.AllChassis()[0].Firmware().Accepts(admin, "frozen-1") {
		t.Error("the saved password does not work")
	}
}

// outline leaves out the cables of the trunk from edge1, which are many.
func outline(spec lab.Spec) string {
	var lines []string
	for _, c := range spec.Chassis {
		empty := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Slots)), func(slot string) bool { return c.Slots[slot].Model != "" })
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(c.Name, c.Model, empty, c.Software.Version)))
	}
	for _, host := range spec.Hosts {
		lines = append(lines, host.Name+" "+host.Adapter+" "+*cmp.Or(host.Chip.Description, new("-")))
	}
	for _, cable := range spec.Cables {
		if !strings.HasPrefix(cable.To, "core/line1/") {
			lines = append(lines, fmt.Sprint(cable.From, " ", cable.To, " ", cable.Loose))
		}
	}
	for _, fault := range spec.Faults {
		lines = append(lines, fmt.Sprint(fault.Kind, " ", fault.Target, " ", fault.Params))
	}
	for _, flow := range spec.Traffic {
		lines = append(lines, fmt.Sprint(flow.Pattern, " ", flow.Hosts, flow.Params))
	}
	return fmt.Sprintf("%s on %q, %d cables\n%s", spec.Name, spec.Listen.Address, len(spec.Cables), strings.Join(lines, "\n"))
}

func TestWrittenLabsOfFormat1MeanTheSame(t *testing.T) {
	for name, want := range map[string]string{
		"written": `by-hand on "127.0.0.1", 30 cables
site switch-8-sdr []
edge1 isr9024d []
edge2 isr9024d []
core isr9096 [line2 line4] 3.3.0
old hca-2-sdr renamed
node08 Mellanox-PCIe-DDR -
node09 Mellanox-PCIe-DDR -
node10 Mellanox-PCIe-DDR -
io1 Mine -
io2 HCA-400 -
site/1 old/1 [false false]
edge2/24 core/line3/1 [false false]
core/line3/2 io2/1 [false false]
core/line3/3 site/8 [true true]
edge1/23 node08/1 [false false]
edge1/24 node09/1 [false false]
edge2/1 node10/1 [false false]
edge2/2 io1/1 [false false]
dead-lanes node09/1 map[start:5m]
dead-lanes node10/1 map[start:5m]
all-to-all [node08 node09 node10] map[for:1h]`,
		"tree": `format-1-tree on "", 7 cables
sw1 isr9024d-m []
sw2 isr9024d-m []
leaf1 switch-8-ddr []
leaf2 switch-8-ddr []
h1 hca-1-ddr -
h2 hca-1-ddr -
h3 hca-1-ddr -
leaf1/1 h1/1 [false false]
leaf1/2 h2/1 [false false]
leaf2/1 h3/1 [false false]
sw1/1 leaf1/7 [false false]
sw1/2 leaf2/7 [false false]
sw2/1 leaf1/8 [false false]
sw2/2 leaf2/8 [false false]`,
	} {
		spec := must(Open(nil, "testdata/format-1-"+name+".yaml"))
		if got := outline(spec); got != want {
			t.Errorf("%s is\n%s", name, got)
		}
		labtest.New(t, spec, lab.Options{})
	}
}

// keysOf calls visit with each key of a schema, or with those that a node uses.
// A key that several places share, such as a chip's guid, is known by its description.
func keysOf(s *schema, node *yaml.Node, path string, visit func(key string)) {
	var others schema
	_ = json.Unmarshal(s.Others, &others) // false leaves it empty
	descend := func(key string, value *yaml.Node) {
		if known := s.Properties[key]; known != nil {
			visit(key + ": " + cmp.Or(known.Description, path))
			keysOf(known, value, path+"/"+key, visit)
		} else if others.Properties != nil {
			keysOf(&others, value, path, visit)
		}
	}
	switch {
	case node == nil && s.Items != nil:
		keysOf(s.Items, nil, path, visit)
	case node == nil:
		for _, key := range append(slices.Collect(maps.Keys(s.Properties)), "") {
			descend(key, nil)
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			keysOf(s.Items, item, path, visit)
		}
	case node.Kind == yaml.MappingNode:
		for _, p := range must(yamlfile.Pairs(node)) {
			descend(p.Key.Value, p.Value)
		}
	}
}

func TestTheFrozenFilesUseEveryKey(t *testing.T) {
	var root schema
	if err := json.Unmarshal(Schema(), &root); err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{}
	for _, path := range must(filepath.Glob("testdata/format-*.yaml")) {
		keysOf(&root, must(dialect.Parse(must(os.ReadFile(path)))), "", func(key string) { used[key] = true })
	}
	keysOf(&root, nil, "", func(key string) {
		if !used[key] {
			t.Errorf("no frozen file has the key %q; add a file that does, and leave the others as they are", key)
		}
	})
}

func TestATwinOfFormat1KeepsWhatWasSeen(t *testing.T) {
	room := labtest.New(t, must(Open(nil, "testdata/format-1-twin.yaml")), lab.Options{})
	if key := room.Target("h1/1").Port.PKey(1); key != 0x8001 || !room.AllChassis()[0].Config().Syslog.ConsoleAlarms {
		t.Errorf("the second key is %#x, or the alarms are off", uint16(key))
	}
	if saved := string(must(Capture(room.Lab).YAML())); !strings.Contains(saved, "topology.txt") || strings.Contains(saved, "wait_for_reset") {
		t.Errorf("it is saved as\n%s", saved)
	}
}

func TestAnEnclosureKeepsItsHTTPSAddress(t *testing.T) {
	room := labtest.New(t, must(Open(nil, "testdata/format-1-https.yaml")), lab.Options{})
	saved := values(must(dialect.Parse(must(Capture(room.Lab).YAML()))), "", map[string]string{})
	if got := saved["/chassis/enc/listen/https"]; got != "127.0.0.1:8444" {
		t.Errorf("it is saved as %q", got)
	}
}

func TestASavedTwinKeepsItsSMAndItsTables(t *testing.T) {
	const path = "testdata/format-1-twin-sm.yaml"
	room := labtest.New(t, must(Open(nil, path)), lab.Options{})
	again := values(must(dialect.Parse(must(Capture(room.Lab).YAML()))), "", map[string]string{})
	for key, want := range values(must(dialect.Parse(must(os.ReadFile(path)))), "", map[string]string{}) {
		if got := again[key]; got != want && strings.HasPrefix(key, "/twin") {
			t.Errorf("%s is %q, and was %q", key, got, want)
		}
	}
	if h2 := room.Target("h2/1"); !h2.Chip.AnnouncesSM(h2.Port) {
		t.Error("the SM does not run on h2")
	}
}

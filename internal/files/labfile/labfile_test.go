package labfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, text string) labtest.Room {
	t.Helper()
	spec, err := Parse(nil, "test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return labtest.New(t, spec, lab.Options{})
}

func manualExamples() (examples []string) {
	manual := must(os.ReadFile("../../../docs/reference/lab-files.md"))
	for _, found := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
		examples = append(examples, string(found[1]))
	}
	return examples
}

func TestManualExamplesRun(t *testing.T) {
	var active []int
	for _, example := range manualExamples() {
		active = append(active, start(t, example).ActiveHosts())
	}
	// The third loses the hosts of two line slots, a disabled port, a host that is off and one that is unplugged.
	if want := []int{96, 42, 288 - 48 - 3, 150}; !slices.Equal(active, want) {
		t.Errorf("active hosts: %v, want %v", active, want)
	}
}

func TestPublishedSchemaIsCurrent(t *testing.T) {
	const path = "../../../docs/lab-file.schema.json"
	if !bytes.Equal(must(os.ReadFile(path)), Schema()) {
		t.Error("run: go run ./cmd/isrsim schema > docs/lab-file.schema.json")
	}
}

func TestFatTreeSizes(t *testing.T) {
	for name, want := range map[string][3]int{
		"hosts-288": {288, 36, 288}, "hosts-653": {653, 68, 653 + 96}, "hosts-3456": {3456, 720, 2 * 3456},
		"hosts-12960": {12960, 972, 12960 + 2592}, "lids-45000": {41820, 3180, 41820 + 8400},
	} {
		spec := must(Open(nil, "../../../examples/labs/"+name+".yaml"))
		if got := [3]int{len(spec.Hosts), must(spec.CountChips(spec.Catalog)), len(spec.Cables)}; got != want {
			t.Errorf("%s has hosts, chips and cables %v, want %v", name, got, want)
		}
	}
	room := labtest.New(t, must(Open(nil, "fabric-721")), lab.Options{})
	if err := labtest.Unreachable(room.Lab); err != nil || room.ActiveHosts() != 653 {
		t.Errorf("%d hosts are active: %v", room.ActiveHosts(), err)
	}
}

func TestOneSMInATree(t *testing.T) {
	room := start(t, "format: 1\nfat_tree: {spines: 3, spine_model: isr9024-m, leaves: 4, hosts: 8, uplinks: 2}")
	for index, c := range room.AllChassis() {
		if (c.SM() != nil) != (index == 0) || room.ActiveHosts() != 8 {
			t.Errorf("%s runs an SM: %t, with %d active hosts", c.Name(), c.SM() != nil, room.ActiveHosts())
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for level := 1; level < 10; level++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d, ", level-1), 10))
	}
	return text
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"title: x\nticket: y":                                        ":3: this is no lab file but an exercise",
		"Ca\t : 0x0002c90300100020 ports 2":                          "test.yaml: this is output of ibnodes",
		"CA: a:\n 0x10 1 1[  ] ==( 4X 2.5 Gbps Active/ LinkUp)==> 2": "test.yaml:3: this line of iblinkinfo is cut short",
		"chasis: {}":                                 `:2: there is no key "chasis"; did you mean chassis?`,
		"chassis:\n  sw1: isr9289":                   `:3: there is no chassis model "isr9289"`,
		"chassis:\n  sw1: isr9288\n  sw1: isr9096":   `:4: "sw1" is already given on line 3`,
		"chassis:\n  s[1-2]: isr9288\n  s2: isr9096": `:4: the model of s2 is "isr9096" here and "isr9288" on line 3`,
		"chassis:\n  ../x: isr9288":                  `:3: "../x" cannot be a name`,
		"chassis:\n\tsw1: isr9288":                   ":3: YAML does not allow tabs",
		"hosts: {h[1-2]: HCA-400}":                   ":2: inside { } or [ ], put a name with a range in quotes",
		"hosts:\n  h[1-99999]:":                      ":3: in \"h[1-99999]\", the ranges stand for more than 49151",
		"hosts:\n  h[1-2]: {guid: 0x10}":             ":3: h2 has the GUID 0x0000000000000010 of h1",
		"hosts:\n  h1: {lid: 49152}":                 ":3: \"49152\" is not a whole number from 1 to 49151",
		"chassis:\n  s[1-2000]: isr9288":             ":3: a lab can have at most 49151",
		"profiles:\n  - format: 1\n\n    boards:\n      - {model: x,\n         wats: 3}": `test.yaml:7: there is no key "wats"`,
		"fat_tree: {leaves: 2, hosts: 49}":                                               ":2: 49 hosts do not fit",
		"ambient: " + strings.Repeat("[", 40) + strings.Repeat("]", 40):                  ":2: values are nested more than 32 deep",
		"hosts: &loop {h1: *loop}":                                                       "nested more than 32 deep",
		aliasBomb():                                                                      "aliases stand for more than",
		"base: isr9024\ncables:\n  sw1/[1-3]: h[1-2]":                                    ":4: \"sw1/[1-3]\" is 3 ports",
		"base: isr9024\ncables:\n  sw1/1: h1\n  sw1/2: h1":                               ":5: \"h1/1\" already has a cable, from line 4",
		"base: isr9288\nchassis: {sw1: isr9096}":                                         "test.yaml: a cable of its base no longer fits: there is no port",
		"base: isr9024\ncables:\n  sw1/25: h1":                                           ":4: there is no",
		"base: isr9024\nfaults:\n  - {kind: bad-cabel, target: h1/1}":                    ":4: ",
		"hosts:\n  h1: {ports: {1: {counters: {XmitData: 18446744073709551615}}}}":       ":3: XmitData can start at 9223372036854775807 at most",
		"base: isr9096\nchassis:\n  sw1: {config: {ports: {line9/1: {disabled: true}}}}": ":4: configuration of sw1: the ISR 9096 has no place for the port line9/1",
		"base: isr9096\nchassis:\n  sw1:\n    config:\n      sm: {prio: 1}":              `:6: there is no key "prio"`,
	} {
		spec, err := Parse(nil, "test.yaml", []byte("format: 1\n"+text))
		if err == nil {
			_, err = lab.New(spec, lab.Options{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %s", text, err, want)
		}
	}
}

const smallDump = "Switch\t8 \"s\"\n[1]\t\"a\"[1]\n\nHca\t2 \"a\"\n[1]\t\"s\"[1]\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{manualExamples()[1], smallDump} {
		text = "\n" + text
		want := must(Parse(nil, "f", []byte(text)))
		for name, variant := range map[string]string{
			"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(text, "\n", "\r"),
			"BOM":             "\ufeff" + text,
			"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
			"spaces":          strings.ReplaceAll(text, "\t", "    "),
			"no-break spaces": strings.ReplaceAll(text, " ", "\u00a0"),
			"colours":         "\x1b[01;32m" + text + "\x1b[0m",
			"fence":           "```yaml" + text + "```\n",
			"prompt":          "[root@head ~]# cat f" + text + "[root@head ~]# ",
		} {
			if got, err := Parse(nil, "f", []byte(variant)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("with %s, %.20q reads differently: %v", name, text, err)
			}
		}
	}
}

func TestDumpAsBaseAndOwnProfile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"site.net":  smallDump,
		"mine.yaml": "format: 1\nboards:\n  - {model: Mine, like: HCA-400}\n",
		"lab.yaml":  "format: 1\nbase: site.net\nprofiles: [mine.yaml]\nhosts:\n  b: {adapter: Mine, switch: s}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	room := labtest.New(t, must(Open(nil, filepath.Join(dir, "lab.yaml"))), lab.Options{})
	again := start(t, string(must(Capture(room.Lab).YAML())))
	if model := again.Hosts()[1].Adapter().Model.Model; again.ActiveHosts() != 2 || model != "Mine" {
		t.Errorf("%d active hosts, the second with a %s", again.ActiveHosts(), model)
	}
}

func TestWhatIsUnlikelyToBeMeantGetsAWarning(t *testing.T) {
	for text, want := range map[string]string{
		"base: isr9024\nhosts: {h1: {power: off}}":                           "h1 is switched off",
		"base: isr9024\ncables: {sw1/1: {to: h1, loose: to}}":                "h1 is not plugged in",
		"base: c7000-ddr\nchassis: {sw1: {slots: {blade1: empty}}}":          "h1 is not seated",
		"base: isr9024\nhosts: {h25: {power: off}}":                          "f:3: the base has no host h25",
		"base: fabric-721\nlmc: 7":                                           "653 hosts need more than the 49151 LIDs",
		"chassis:\n  s[1-3]: {model: isr9024-m, listen: {ssh: 2200}}":        "f:3: s1's ssh and s2's ssh both ask for :2200",
		"chassis:\n  s: {model: isr9024-m, listen: {ssh: 2200, snmp: 2200}}": "",
		"base: isr9024\nhosts: {spare: HCA-400, io: }\ncables: {io: sw1/24}": "",
		"base: isr9024\nhosts: {h2: {power: off}}":                           "",
		"base: isr9024-m\nhosts: {h1: {power: off}}":                         "",
		"base: c7000-ddr": "",
	} {
		said := strings.Join(must(Parse(nil, "f", []byte("format: 1\n"+text))).Warnings, "")
		if !strings.Contains(said, want) || want == "" && said != "" {
			t.Errorf("%s: %q", text, said)
		}
	}
}

func TestADumpWithPrefixedLinesIsToldSo(t *testing.T) {
	_, err := Parse(nil, "f", []byte("n1: vendid=0x8f1\nn1: Switch\t24 \"S-0008f104003f0009\"\t\t# \"a\" base port 0 lid 2 lmc 0\n"))
	if err == nil || !strings.Contains(err.Error(), "in front of each line") {
		t.Error(err)
	}
}

func TestALinksRatingIsAnUpperLimit(t *testing.T) {
	room := start(t, `format: 1
base: isr9096
chassis: {sw1: {midplane: {line1/chip1/1: {speed: DDR}}}}
cables: {sw1/line1/2: {to: h2, width: 12X, speed: QDR}}`)
	for _, name := range []string{"h2/1", "sw1/line1/chip1/1"} {
		if state := room.Target(name).Port.State(); state != mad.PortActive {
			t.Errorf("%s is %s", name, state)
		}
	}
}

func TestAPulledPartWasNeverBadlySeated(t *testing.T) {
	for _, e := range start(t, "format: 1\nbase: isr9096\nchassis: {sw1: {slots: {line2: {pulled: true}}}}").Journal.After(0) {
		if strings.Contains(e.Text, "badly seated") {
			t.Error(e.Source, e.Text)
		}
	}
}

func TestSettingsForAnUnmanagedSwitchGetAWarning(t *testing.T) {
	spec := must(Parse(nil, "f", []byte("format: 1\nchassis:\n  a[1-2]: {model: isr9024, config: {name: x}}\n  b: {model: isr9024-m, config: {name: x}}")))
	if len(spec.Warnings) != 1 || !strings.HasPrefix(spec.Warnings[0], "f:3: a1 has no management card") {
		t.Error(spec.Warnings)
	}
}

func FuzzLabFile(f *testing.F) {
	for _, example := range manualExamples() {
		f.Add(example)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "profiles") || regexp.MustCompile(`base[^\n]*[/\\]`).MatchString(text) {
			t.Skip("it could name any file")
		}
		spec, err := Parse(nil, filepath.Join(t.TempDir(), "f"), []byte(text))
		if err != nil || len(spec.Hosts)+len(spec.Chassis) > 400 {
			return
		}
		if built, err := lab.New(spec, lab.Options{}); err == nil {
			defer built.Clock.Close()
			if _, err := Parse(nil, "saved", must(Capture(built).YAML())); err != nil {
				t.Errorf("the lab cannot be read back: %v", err)
			}
		}
	})
}

func BenchmarkBuild(b *testing.B) {
	const hosts = 12960
	b.ReportAllocs()
	for b.Loop() {
		must(lab.New(must(Open(nil, "../../../examples/labs/hosts-12960.yaml")), lab.Options{})).Clock.Close()
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*hosts), "µs/host")
}

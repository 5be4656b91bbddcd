package hwprofiles

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

func example(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("testdata/edge8.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAModelStartsFromAnotherAndLeavesItAlone(t *testing.T) {
	catalog, err := Builtin().Load("edge8.yaml", []byte("\ufeff"+strings.NewReplacer("\n", "\r\n", "ports: 8", `ports: "8"`).Replace(example(t))))
	if err != nil {
		t.Fatal(err)
	}
	own, _ := catalog.Board("EDGE8-base")
	if own.Chips.Speed != mad.QDR || own.Chips.DeviceID != 0x5a31 || len(own.Panel.Ports) != 8 || len(own.Panel.LEDs) != 2 {
		t.Errorf("chips %+v, panel %+v", own.Chips, own.Panel)
	}
	if base, _ := catalog.Board(own.Like); base.Chips.Speed != mad.DDR || len(base.Panel.Ports) != 24 {
		t.Errorf("%s has changed: %+v", base.Model, base.Chips)
	}
	if _, err := Builtin().Chassis("edge8"); err == nil {
		t.Error("the built-in catalog has changed")
	}
}

func TestTheManualShowsTheExample(t *testing.T) {
	manual, err := os.ReadFile("../docs/reference/profiles.md")
	if err != nil || !strings.Contains(string(manual), example(t)) {
		t.Errorf("docs/reference/profiles.md does not hold testdata/edge8.yaml: %v", err)
	}
}

func TestWithChecksModelsMadeInCode(t *testing.T) {
	usual, _ := Builtin().Board("base-9024")
	board := *usual
	board.Model = "plain"
	model := Chassis{Model: "plain", Product: "Plain", SlotGroups: []SlotGroup{{Kind: Base, Fixed: true, Accepts: []string{"plain"}}}}
	catalog, err := Builtin().With([]*Board{&board}, []*Chassis{&model})
	if err != nil {
		t.Fatal(err)
	}
	if found, err := catalog.Chassis("plain"); err != nil || len(found.Slots()) != 1 {
		t.Errorf("got %v, %v", found, err)
	}
	board.Chips = nil
	if _, err := Builtin().With([]*Board{&board}, nil); err == nil || !strings.Contains(err.Error(), "needs chips") {
		t.Errorf("got %v", err)
	}
}

func TestFlawsAreToldWithFileLineAndReason(t *testing.T) {
	const board = "format: 1\nboards:\n  - model: x\n    like: sLB-24\n"
	const chassis = "format: 1\nchassis:\n  - model: x\n    like: isr9096\n"
	const wiring = chassis + "    wiring:\n      - {from: line1/chip1/1, to: fabric1/chip1/1}\n"
	for _, c := range []struct{ name, text, want string }{
		{"empty file", "", `:1: the file is empty`},
		{"no format", "boards: []", `:1: .*format: 1`},
		{"later format", "# new\nformat: 2\nracks: []", `:2: .*format: 1`},
		{"no models", "format: 1", `:1: .*no models`},
		{"not YAML", board + "    watts: 1: 2\n", `:5: this is not YAML`},
		{"not a profile", "just words", `:1: `},
		{"two documents", "format: 1\n---\nformat: 1", `:3: .*one YAML document`},
		{"wrong key", board + "    wats: 3\n", `:5: .*no key "wats".*did you mean watts`},
		{"wrong inner key", board + "    chips:\n      count: 2\n      sped: DDR\n", `:7: .*no key "sped".*speed`},
		{"doubled key", board + "    watts: 3\n    watts: 4\n", `:6: .*watts`},
		{"wrong type", board + "    watts: lots\n", `:5: .*lots`},
		{"fraction", board + "    chips:\n      count: 2.5\n", `:6: .*2\.5`},
		{"octal", board + "    watts: 010\n", `:5: "010" is not a number`},
		{"tab", board + "\twatts: 1\n", `:5: YAML does not allow tabs`},
		{"too large", board + "    chips:\n      device_id: 0x10000\n", `:6: .*0x10000`},
		{"wrong speed", board + "    chips:\n      count: 2\n      speed: XDR\n", `:7: .*XDR`},
		{"wrong duration", board + "    buttons:\n      - name: reset\n        holds: [{at_least: 3, resets: chassis}]\n", `:7: .*3`},
		{"not a number", board + "    watts: .nan\n", `:5: .*watts`},
		{"alias", board + "    watts: &w 3\n    supply_watts: *w\n", `:[56]: .*like`},
		{"empty entry", "format: 1\nboards:\n  -\n", `:\d: `},
		{"taken name", "format: 1\nboards:\n  - model: SLB-24\n    like: sLB-8\n", `:3: .*exists already`},
		{"unknown base", "format: 1\nboards:\n  - model: x\n    like: sLB24\n", `:4: .*did you mean sLB-24`},
		{"doubled port", board + "    panel:\n      ports:\n        - [1, 13]\n        - [1, 13]\n", `:8: x: sockets 1 and 2 both lead to port 13 of chip 1`},
		{"12X overlap", board + "    panel:\n      width: 12X\n      ports: [[1, 13], [1, 15]]\n", `:7: .*both lead to port 15`},
		{"port beyond the chip", board + "    panel: {ports: [[1, 25]]}\n", `:5: .*port 25`},
		{"three numbers", board + "    panel: {ports: [[1, 13, 2]]}\n", `:5: .*2 `},
		{"limits out of order", board + "    heat: {alarm_celsius: 90}\n", `:5: .*must rise`},
		{"unknown signal", board + "    leds:\n      - {name: a, color: green, shows: luck}\n", `:6: .*"luck".*power-good`},
		{"LED of no port", board + "    leds:\n      - {name: a, color: green, shows: logical-link}\n", `:6: .*needs "each"`},
		{"GUIDs overlap", board + "    chips: {count: 3}\n", `:5: .*guids.block`},
		{"unknown part", chassis + "    slots:\n      - {name: a, kind: line, accepts: [sLB-42]}\n", `:6: .*no part model "sLB-42"`},
		{"wrong kind", chassis + "    slots:\n      - {name: a, kind: line, accepts: [sPSU]}\n", `:6: .*of kind psu`},
		{"doubled slot", chassis + "    slots:\n      - {name: psu, count: 2, kind: psu, accepts: [sPSU]}\n      - {name: psu2, kind: psu, accepts: [sPSU]}\n", `:7: .*two slots named "psu2"`},
		{"a switch that can be pulled", chassis + "    slots:\n      - {kind: base, accepts: [base-9024]}\n", `:6: .*give it "fixed: true"`},
		{"doubled pin", wiring + "      - {from: line2/chip1/1, to: fabric1/chip1/1}\n", `:7: .*fabric1/chip1/1 is wired twice`},
		{"pin with a socket", wiring + "      - {from: line1/chip1/13, to: fabric1/chip1/2}\n", `:7: .*also to socket 6`},
		{"no such slot", wiring + "      - {from: line5/chip1/1, to: fabric1/chip1/2}\n", `:7: .*no slot "line5"`},
		{"no such chip", wiring + "      - {from: line1/chip3/1, to: fabric1/chip1/2}\n", `:7: .*has that chip port`},
		{"loop", wiring + "      - {from: line1/chip1/2, to: line1/chip1/2}\n", `:7: .*to itself`},
		{"bad formula", wiring + "      - {for: {a: 2}, from: 'line{b}/chip1/2', to: fabric1/chip1/2}\n", `:7: .*\{b\} is not a formula`},
		{"endless rule", wiring + "      - {for: {a: 9999, b: 9999}, from: a, to: b}\n", `:7: .*16384 traces`},
		{"huge file", board + strings.Repeat("#\n", yamlfile.MaxBytes), `:1: .*larger than 256 KB`},
		{"deep nesting", "format: " + strings.Repeat("[", 100_000), `:1: `},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Builtin().Load("own.yaml", []byte(c.text))
			if err == nil || !regexp.MustCompile(`^own\.yaml`+c.want).MatchString(err.Error()) {
				t.Errorf("got %v\nwant own.yaml%s", err, c.want)
			}
		})
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(example(f))
	f.Add("format: 1\nchassis:\n  - {model: x, like: isr9096, wiring: [{for: {a: 2}, from: 'line{a}/chip1/1', to: 'fabric{a}/chip1/1'}]}")
	located := regexp.MustCompile(`^own\.yaml:[1-9]\d*: .`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Builtin().Load("own.yaml", []byte(text)); err != nil && !located.MatchString(err.Error()) {
			t.Errorf("no file and line in %q", err)
		}
	})
}

func BenchmarkReadBuiltin(b *testing.B) {
	for b.Loop() {
		readBuiltin()
	}
}

// The program reads its own files without the check of their wiring.
func TestTheBuiltinFilesPassEveryCheck(t *testing.T) {
	checked := &Catalog{}
	for _, name := range builtinOrder {
		var err error
		checked, err = checked.Load(name, textOf(name))
		if err != nil {
			t.Fatal(err)
		}
	}
	for index, model := range Builtin().AllChassis() {
		if !slices.Equal(model.Traces(), checked.AllChassis()[index].Traces()) {
			t.Errorf("%s has other traces", model.Model)
		}
	}
}

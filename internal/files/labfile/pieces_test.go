package labfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// largeLab has several pieces in each section, with some text in the middle of its hosts.
func largeLab(middle string) string {
	var chassis, hosts, cables strings.Builder
	for number := range 1300 {
		if number == 1000 {
			hosts.WriteString(middle)
		}
		fmt.Fprintf(&chassis, "  s%d:\n    model: isr9024\n", number)
		fmt.Fprintf(&hosts, "  h%d:\n    # a remark\n    ports:\n      1: {counters: {XmitData: %[1]d}}\n", number)
		fmt.Fprintf(&cables, "  s%d/1: {to: h%[1]d, width: 1X}\n", number)
	}
	return "format: 1\nchassis:\n" + chassis.String() + "\nhosts:\n" + hosts.String() + "ambient: 20\ncables:\n" + cables.String() + "lmc: 1\n"
}

func TestALargeFileMeansTheSameInPiecesAsWhole(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("  looks: like an entry\n", 2000)
	for middle, inPieces := range map[string]bool{
		"": true,
		"# a remark\n\n  \"q\": {description: x}\n": true,
		"  h1: HCA-400\n":                false,
		"  x: {lid: many}\n":             false,
		"  x: [\n":                       false,
		" x: HCA-400\n":                  false,
		"\tx: HCA-400\n":                 false,
		"  - x\n":                        false,
		"  x: &a {lid: 5}\n  y: *a\n":    false,
		"  <<: {x: HCA-400}\n":           false,
		"  x: {description: \"a\nb\"}\n": false,
		"  x: {adapter: \"a\n" + filler + "  b\"}\n": false,
		"name: \"a\ncables:\n  x: y\n\"\ntraffic:\n": false,
		"hosts:\n":      false,
		"---\nhosts:\n": false,
	} {
		source := largeLab(middle)
		root, errWhole := dialect.ParseText(source)
		var whole *file
		if errWhole == nil {
			whole, errWhole = decodeRoot(root)
		}
		got, err := decodeFile(source)
		if fmt.Sprint(err) != fmt.Sprint(errWhole) || !reflect.DeepEqual(got, whole) {
			t.Errorf("with %.60q it reads differently: %v, want %v", middle, err, errWhole)
		}
		if _, err := decodeInPieces(source); (err == nil) != inPieces {
			t.Errorf("with %.60q, reading in pieces gives %v", middle, err)
		}
	}
}

func TestALineWithinQuotesOpensNoSection(t *testing.T) {
	source := "format: 1\nname: \"a\nhosts:\n  h1: x\n\"\n#" + strings.Repeat("-", 40_000)
	if f := must(decodeFile(source)); f.Hosts != nil || f.Name != "a hosts: h1: x " {
		t.Errorf("the name is %q, and the hosts are %v", f.Name, f.Hosts)
	}
}

func TestALineWithinQuotesAddsNothingToAnEarlierSection(t *testing.T) {
	source := "format: 1\nhosts:\n  h1: x\nname: \"a\nhosts:\n  h2: x\n\"\n#" + strings.Repeat("-", 40_000)
	if f := must(decodeFile(source)); len(f.Hosts) != 1 || f.Name != "a hosts: h2: x " {
		t.Errorf("the name is %q, and the hosts are %v", f.Name, f.Hosts)
	}
}

func BenchmarkReadingASavedLabOf12960Hosts(b *testing.B) {
	room := labtest.New(b, must(Open(nil, "../../../examples/labs/hosts-12960.yaml")), lab.Options{})
	saved := must(Capture(room.Lab).YAML())
	for b.Loop() {
		must(Parse(nil, "saved.yaml", saved))
	}
}

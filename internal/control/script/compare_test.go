package script

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestComparisons(t *testing.T) {
	for _, want := range []struct {
		value, expected string
		holds           bool
	}{
		{`5`, ">= 5", true}, {`5`, "> 5", false}, {`5`, "<5.5", true}, {`-1`, "< 0", true}, {`1e3`, "== 1000", true},
		{`5`, "> 1, < 9", true}, {`9`, "> 1, < 9", false}, {`5`, "!= 5", false}, {`0.1`, "<= 0.1", true},
		{`18446744073709551615`, "> 18446744073709551614", true}, {`18446744073709551614`, ">= 18446744073709551615", false},
		{`"Down"`, "!= Active", true}, {`"Down"`, "!= Down", false}, {`true`, "!= false", true},
		{`"> 5"`, "> 5", true}, {`"7"`, "> 5", false}, {`null`, "< 5", false}, {`5`, "=> 1", false},
	} {
		if got := satisfies(json.RawMessage(want.value), want.expected); got != want.holds {
			t.Errorf("%s against %q: %v", want.value, want.expected, got)
		}
	}
}

func TestACommaInsideANumberIsRefused(t *testing.T) {
	for expected, refused := range map[string]bool{"> 1,096": true, "!= 1,096": true, "> 0, <= 2,000": true, "< 1,5": true, "> 1,< 9": false, "> 1, < 9": false} {
		step := Step{Do: Words{"status"}, Expect: Expectation{JSON: map[string]string{"hosts": expected}}}
		inJSON, inMADs := step.Check(), new(Bound).UnmarshalText([]byte(expected))
		if (inJSON != nil) != refused || (inMADs != nil) != refused {
			t.Errorf("%q: %v, %v", expected, inJSON, inMADs)
		}
	}
	if err := new(Bound).UnmarshalText([]byte("2,000")); err == nil {
		t.Error("2,000 is taken for 2 and 0")
	}
}

func TestCurlyQuotesDoNotMakeLacksPass(t *testing.T) {
	if complaints := (Expectation{Lacks: List{"“fabric2”", "“fabric3”"}}).unmet(Output{Stdout: "sw1/fabric2"}); len(complaints) != 1 {
		t.Errorf("%q", complaints)
	}
}

func TestCurlyQuotesDoNotMakeAnAbsenceAlwaysHold(t *testing.T) {
	for _, expected := range []Expectation{
		{Lacks: List{"“Down”"}}, {Count: map[string]int{"“Down”": 0}}, {JSON: map[string]string{"state": "!= “Down”"}},
	} {
		if len(expected.unmet(Output{Stdout: `{"state": "Down"}`})) != 1 || len(expected.unmet(Output{Stdout: `{"state": "Active"}`})) != 0 {
			t.Errorf("%+v does not tell Down from Active", expected)
		}
	}
}

func TestAMistypedValueDoesNotDifferFromEverything(t *testing.T) {
	for _, c := range []struct {
		value, expected string
		want            bool
	}{
		{"96", "!= 0x60", false}, {"96", "!= 96, 97", false}, {"96", "!= 5 < 10", false}, {"true", "!= True", false},
		{"96", "!= 97", true}, {"96", "!= null", true}, {"true", "!= false", true}, {"null", "!= Active", true}, {"[1]", "!= []", true},
	} {
		if satisfies([]byte(c.value), c.expected) != c.want {
			t.Errorf("%s %s: want %v", c.value, c.expected, c.want)
		}
	}
}

func TestAReadyStepThatChecksNothingIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "script.yaml")
	const content = "format: 1\nsteps:\n  - exec: daemon\n    background: true\n    ready:\n      do: status\n      expect:\n        contains: # Active\n"
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "expect.contains is empty") {
		t.Errorf("got %v", err)
	}
}

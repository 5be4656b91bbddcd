package launcher

import (
	"strings"
	"testing"
)

func TestArgumentsAreCountedByTheUsageLine(t *testing.T) {
	for line, want := range map[string]string{
		"power off":                    "power needs HOST|CHASSIS",
		"fault add":                    "fault add needs KIND and TARGET",
		"exec --host h2 --":            "exec needs COMMAND",
		"pull sw1/line1 sw1/line2":     `"sw1/line2" is an argument too many`,
		"status now":                   `"now" is an argument too many`,
		"reach h1 h2 h3":               `"h3" is an argument too many`,
		"fault clear 1 2":              `"2" is an argument too many`,
		"reach":                        "",
		"reach h1":                     "",
		"fault clear --all":            "",
		"fault add kind part a=1 b=2":  "",
		"exec --host h2 -- ibstat a b": "",
		"cli sw1 one two three":        "",
	} {
		got := ""
		if err := checkUsage(strings.Fields(line)); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// Nothing is bound here.
func TestListenTakesAnAddressOrLocalhostAndNothingLikeIt(t *testing.T) {
	for written, want := range map[string]string{"localhost": "127.0.0.1", "::1": "::1", "localhost5": "", "127.0.0.1:22": "", "localhost:22": ""} {
		class, classErr := (&classFlags{listen: written}).parse()
		_, upErr := (&upFlags{listen: written, clock: "real", sm: "auto"}).parse()
		if want == "" && (classErr == nil || upErr == nil) || want != "" && (class.Listen.String() != want || upErr != nil) {
			t.Errorf("--listen %s gives a class %v (%v), and up says %v", written, class.Listen, classErr, upErr)
		}
	}
}

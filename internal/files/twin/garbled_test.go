package twin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// outcome is the lab that some files give, and what the user is told apart from counts.
func (f files) outcome(t *testing.T) (built, told string) {
	t.Helper()
	spec, err := f.spec()
	if err != nil {
		return "", err.Error()
	}
	told = fmt.Sprint(spec.Warnings)
	for _, file := range spec.Twin.Files {
		told += file.Kind
	}
	for _, c := range spec.Chassis {
		built += string(c.Config)
	}
	if inferred := fmt.Sprint(spec.Twin.Inferred); strings.Contains(inferred, spoiler) {
		told += inferred
	}
	spec.Catalog, spec.Warnings, spec.Twin.Files, spec.Twin.Inferred = nil, nil, nil, nil
	encoded, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	return built + lineNumbers.ReplaceAllString(string(encoded), ""), told
}

const spoiler = "~"

var lineNumbers = regexp.MustCompile(`"Line":\d+`)

// TestNoGarbledWordGoesUnnoticed spoils each word of each sample in turn. The twin is then the same, or it has the word as text, or the user is told.
func TestNoGarbledWordGoesUnnoticed(t *testing.T) {
	// Nothing tells these from sound lines: a command line that is quoted, a name that is only a label, and the one line by which a command's output is known.
	undetectable := regexp.MustCompile(`^"IBDIAGNET|^sto~age=|^ser.al num.er `)
	entries, _ := os.ReadDir("testdata")
	for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			sample := sampleFile(t, entry.Name())
			seen := files{"x": sample}
			switch _, err := seen.spec(); {
			case strings.HasPrefix(entry.Name(), "voltaire"):
				seen["a"] = asSwitch(t, "0x8f1", "0x5a31")
			case entry.Name() == "oa.log":
				seen["a"] = asSwitch(t, "0x2c9", "0xb924")
			case err != nil:
				seen["a"] = sampleFile(t, "topology.txt")
			}
			want, usual := seen.outcome(t)
			for _, word := range regexp.MustCompile(`\w+`).FindAllStringIndex(sample, -1) {
				middle := (word[0] + word[1]) / 2
				garbled := sample[:middle] + spoiler + sample[middle+1:]
				line, _, _ := strings.Cut(garbled[strings.LastIndexByte(garbled[:middle], '\n')+1:], "\n")
				public, _ := publicFile([]byte(garbled)) // as a folder is read
				seen["x"] = cmp.Or(string(public), "?")
				if got, told := seen.outcome(t); got != want && told == usual && !strings.Contains(got, spoiler) && !undetectable.MatchString(line) {
					t.Errorf("silently misread: %s", line)
				}
			}
		})
	}
}

package scenario

import (
	"os"
	"testing"

	"github.com/isrsim/isrsim/internal/base/labdir"
)

func TestTheListMarksTheAttemptsThatTheDiskLacks(t *testing.T) {
	dir := labdir.Dir(t.TempDir())
	results, err := OpenResults(dir)
	if err != nil {
		t.Fatal(err)
	}
	add := func(id string) (unsaved string) {
		results.update(Attempt{ID: id}, func(*Attempt) {})
		for _, attempt := range results.Attempts() {
			if attempt.Unsaved != "" {
				unsaved += attempt.ID
			}
		}
		return unsaved
	}
	add("a")
	if err := os.Remove(dir.Path("results.json")); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(dir.Path("results.json", "in-the-way"), 0o700); err != nil {
		t.Fatal(err)
	}
	add("b")
	if unsaved := add("c"); unsaved != "bc" {
		t.Errorf("%q are marked as not saved, want b and c", unsaved)
	}
	if err := os.RemoveAll(dir.Path("results.json")); err != nil {
		t.Fatal(err)
	}
	if unsaved := add("d"); unsaved != "" {
		t.Errorf("%q are still marked as not saved", unsaved)
	}
}

package labfile

import (
	"bytes"
	"testing"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestCarriedFilesOutlastAPresetAndAModelThatAreGone(t *testing.T) {
	open := func(files *text.Files, name string) lab.Spec {
		t.Helper()
		profiles, err := LoadProfiles(files, nil)
		if err != nil {
			t.Fatal(err)
		}
		spec, err := profiles.Open(files, name)
		if err != nil {
			t.Fatal(err)
		}
		return spec
	}
	kept := &text.Files{}
	open(kept, "isr9024d-m")
	// Make them those of a release that had a model of another name, and had two cables of its preset the other way round.
	earlier := &text.Files{Content: map[string][]byte{}, Closed: true}
	for name, content := range kept.Content {
		for _, change := range [][2]string{{"isr9024d-m", "gone"}, {`"sw1/1","h1/1"`, `"sw1/1","h2/1"`}, {`"sw1/2","h2/1"`, `"sw1/2","h1/1"`}} {
			content = bytes.ReplaceAll(content, []byte(change[0]), []byte(change[1]))
		}
		earlier.Content[string(bytes.ReplaceAll([]byte(name), []byte("isr9024d-m"), []byte("gone")))] = content
	}
	spec := open(earlier, "gone")
	if active := labtest.New(t, spec, lab.Options{}).ActiveHosts(); active != 24 || spec.Chassis[0].Model != "gone" || spec.Cables[0].To != "h2/1" {
		t.Errorf("%d hosts are Active in %+v", active, spec)
	}
}

package labfile

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestTheWriterSaysWhatTheLibraryWouldSay(t *testing.T) {
	room := labtest.New(t, must(Open(nil, "testdata/format-1-saved.yaml")), lab.Options{})
	f := Capture(room.Lab).file
	ours := values(must(dialect.Parse(must(write(&f)))), "", map[string]string{})
	theirs := values(must(dialect.Parse(must(yaml.Marshal(new(encoder).encode(reflect.ValueOf(&f)))))), "", map[string]string{})
	if len(ours) == 0 || !maps.Equal(ours, theirs) {
		t.Errorf("the writer has %d values and the library %d, or they differ", len(ours), len(theirs))
	}
}

func TestAnyTextIsWrittenAsText(t *testing.T) {
	pieces := []string{
		"a", "Z", "0", "7", "1e3", "0x1f", "true", "NULL", "~", ".inf", "2008-01-24", " ", ".", "/", "_", "-", ": ", " #", ",", "[", "]", "{", "}",
		"'", `"`, `\`, "&", "*", "!", "|", ">", "%", "@", "?", "\n", "\r", "\t", "\x00", "\u0085", "\u2028", "\ufeff", "é",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		var w writer
		w.pair(w.text(text), w.text(text), 0)
		w.pair(w.plain("list"), compact(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{w.text(text)}}), 0)
		var document yaml.Node
		if err := yaml.Unmarshal(w.Bytes(), &document); err != nil || w.err != nil {
			t.Fatalf("%q was written as %q: %v, %v", text, w.String(), err, w.err)
		}
		read := document.Content[0].Content
		for _, node := range []*yaml.Node{read[0], read[1], read[3].Content[0]} {
			if node.Value != text || node.ShortTag() != textTag {
				t.Fatalf("%q was written as %q", text, w.String())
			}
		}
	}
}

func BenchmarkSaveAt12960Hosts(b *testing.B) {
	room := labtest.New(b, must(Open(nil, "../../../examples/labs/hosts-12960.yaml")), lab.Options{})
	b.Run("inside the world", func(b *testing.B) {
		for b.Loop() {
			Capture(room.Lab)
		}
	})
	b.Run("outside", func(b *testing.B) {
		snapshot := Capture(room.Lab)
		for b.Loop() {
			b.SetBytes(int64(len(must(snapshot.YAML()))))
		}
	})
}

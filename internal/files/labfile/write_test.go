package labfile

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestWhatIsWrittenIsReadAsTheSame(t *testing.T) {
	for _, name := range []string{"saved", "twin-sm", "written", "enclosure", "cables", "plugs"} {
		room := labtest.New(t, must(Open(nil, "testdata/format-1-"+name+".yaml")), lab.Options{})
		saved := Capture(room.Lab).file
		written := string(must(write(&saved)))
		// JSON shows every field, by another way than the writer's. It writes settings in base64, where their order would count.
		lines := regexp.MustCompile(`"Line":\d+|"config":"[^"]*"|"Params":(null|{})`)
		show := func(f *file) string { return lines.ReplaceAllString(string(must(json.Marshal(f))), "") }
		if got, want := show(must(decodeFile(written))), show(&saved); got != want {
			t.Errorf("%s is read as\n%s\nwant\n%s", name, got, want)
		}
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
		key := w.scalar(text, textTag).text
		printable := strings.Map(func(r rune) rune { return min(max(r, ' '), '~') }, text) // as settings have to be
		config := settings(must(json.Marshal(map[string]string{"name": printable})))
		written := key + ": " + key + "\nlist: " + w.value(reflect.ValueOf([]string{text}), "").text + "\nconfig:\n  " + w.value(reflect.ValueOf(config), step).text
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(written), &document); err != nil || w.err != nil {
			t.Fatalf("%q was written as %q: %v, %v", text, written, err, w.err)
		}
		read := document.Content[0].Content
		if name := read[5].Content[1]; name.Value != printable {
			t.Fatalf("the setting %q was written as %q", printable, written)
		}
		for _, node := range []*yaml.Node{read[0], read[1], read[3].Content[0]} {
			if node.Value != text || node.ShortTag() != textTag {
				t.Fatalf("%q was written as %q", text, written)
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

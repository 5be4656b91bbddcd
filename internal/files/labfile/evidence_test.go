package labfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/isrsim/isrsim/internal/base/text"
)

func TestEvidenceIsKeptWithoutItsSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	const evidence = "Switch 8 \"top\"\n[1] \"n1\"[1]\n\nHca 1 \"n1\"\n[1] \"top\"[1]\n$ cat opensm.conf\nm_key hush\n"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte(evidence))
	_ = zipper.Close()
	for name, content := range map[string][]byte{"seen.txt": []byte(evidence), "seen.gz": zipped.Bytes()} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile("lab.yaml", []byte("format: 1\nbase: "+name+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, argument := range []string{name, "lab.yaml"} {
			files := &text.Files{}
			_, err := Profiles{}.Open(files, argument)
			kept := files.Content[name]
			if unzipper, notZipped := gzip.NewReader(bytes.NewReader(kept)); notZipped == nil {
				kept, _ = io.ReadAll(unzipper)
			}
			files.Closed = true
			again, errAgain := Profiles{}.Open(files, argument)
			if err != nil || errAgain != nil || len(again.Hosts) != 1 || bytes.Contains(kept, []byte("hush")) {
				t.Errorf("%s: %v, %v; it keeps %q", argument, err, errAgain, kept)
			}
		}
	}
}

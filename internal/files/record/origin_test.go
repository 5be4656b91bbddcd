package record

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func TestTheLabsFilesAreNoPartOfAnyInputAndSoMayBeLargerThanOne(t *testing.T) {
	key, path := newKey(t), filepath.Join(t.TempDir(), FileName)
	// In JSON the evidence would be a third longer, and beyond the limit.
	files := map[string][]byte{"evidence/": make([]byte, maxInputBytes*7/8), "lab.yaml": []byte("ftp: {password: open sesame}\n")}
	recording := New(Origin{Lab: "lab.yaml", Files: files}, nil, key)
	recording.Publish(path)
	var portable bytes.Buffer
	if err := cmp.Or(recording.Export(&portable), recording.Close(), os.WriteFile(path+".saved", portable.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for path, password := range map[string]string{path: "open sesame", path + ".saved": redact.StandIn} {
		opened, err := Import(path, key)
		if err != nil {
			t.Fatal(err)
		}
		found := opened.Origin.Files
		if !bytes.Equal(found["evidence/"], files["evidence/"]) || !bytes.Contains(found["lab.yaml"], []byte(password)) || opened.HasStandIns != (password == redact.StandIn) {
			t.Errorf("%s has %d bytes of evidence, and %q", path, len(found["evidence/"]), found["lab.yaml"])
		}
		opened.Close()
		if stored, _ := os.ReadFile(path); bytes.Contains(stored, []byte("sesame")) {
			t.Errorf("%s has the password in the clear", path)
		}
	}
}

func TestOnlySomebodyElsesBlockIsTooLarge(t *testing.T) {
	recording := New(Origin{}, nil, Key{})
	recording.addEntry(&Entry{Entry: input.Entry{Note: input.Note{Command: []string{strings.Repeat("x", 2<<20)}}}})
	step := recording.snapshot().steps[0]
	if _, err := recording.content(step, 1<<20); err != nil {
		t.Error(err)
	}
	recording.Origin.Imported = true
	if _, err := recording.content(step, 1<<20); err == nil || !strings.Contains(err.Error(), "more than 1 MiB") {
		t.Errorf("imported: %v", err)
	}
}

func TestAnInputWithMillionsOfValuesIsRefused(t *testing.T) {
	encoded := (&Entry{Entry: input.Entry{Note: input.Note{Command: make([]string, 2<<20)}}}).encode()
	if _, err := decodeEntry(encoded, 0); err == nil {
		t.Error("it is decoded")
	}
}

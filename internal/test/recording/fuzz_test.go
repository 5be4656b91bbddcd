package recording_test

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// rawBlock is a block as package record's comment describes it, with its body unpacked. It shares no code with the reader.
type rawBlock struct {
	// head is the kind, the flags, the steps and the time.
	head, note, body []byte
}

const firstLine = "isrsim-recording 2\n"

func splitBlocks(t testing.TB, file []byte) (blocks []rawBlock) {
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	for rest := file[len(firstLine):]; len(rest) > 0; {
		noteEnd := 34 + int(binary.LittleEndian.Uint32(rest[18:]))
		end := noteEnd + int(binary.LittleEndian.Uint32(rest[22:]))
		b := rawBlock{rest[:18], rest[34:noteEnd], rest[noteEnd:end]}
		if b.head[1]&1 != 0 {
			var err error
			b.head[1] &^= 1
			b.body, err = decoder.DecodeAll(b.body, nil)
			if err != nil {
				t.Fatal(err)
			}
		}
		blocks, rest = append(blocks, b), rest[end:]
	}
	return blocks
}

func (b rawBlock) appendTo(file []byte) []byte {
	table, start := crc32.MakeTable(crc32.Castagnoli), len(file)
	file = append(file, b.head...)
	for _, number := range []uint32{uint32(len(b.note)), uint32(len(b.body)), crc32.Update(crc32.Checksum(b.note, table), table, b.body)} {
		file = binary.LittleEndian.AppendUint32(file, number)
	}
	file = binary.LittleEndian.AppendUint32(file, crc32.Checksum(file[start:], table))
	return append(append(file, b.note...), b.body...)
}

func must(t testing.TB, dir labdir.Dir, args ...string) string {
	t.Helper()
	output := launcher.Capture(context.Background(), dir, args)
	if output.Status != 0 {
		t.Fatalf("%v: %+v", args, output)
	}
	return output.Stdout
}

// FuzzSomebodyElsesRecording overwrites some bytes of one block and mends the checksums. It then starts a whole lab from
// the file, and goes back in it. The lab may refuse any of that, but may not crash or write outside its folder.
func FuzzSomebodyElsesRecording(f *testing.F) {
	author := labdir.Dir(testenv.ShortDir(f))
	running := start(f, author, "isr9024d-m")
	for _, args := range [][]string{
		{"cli", "sw1", "port disable 3", "running-config export copy"}, {"fault", "add", "flapping-link", "h2/1"}, {"wait"}, {"snapshot", "a"},
		{"traffic", "start", "pair", "h5", "h6"}, {"i2c", "sw1", "--transfer", "w1@0x70 1"}, {"advance", "1m"}, {"unplug", "h7/1"}, {"wait"},
	} {
		launcher.Capture(f.Context(), author, args)
	}
	saved := author.Path("saved.isrsim")
	must(f, author, "history", "--save", saved)
	running.Close()
	file, err := os.ReadFile(saved)
	if err != nil {
		f.Fatal(err)
	}
	blocks := splitBlocks(f, file)
	for index := range blocks {
		f.Add(uint8(index), uint8(index), uint32(index*index*997), []byte{0xff, byte(index)})
	}
	f.Fuzz(func(t *testing.T, which, part uint8, offset uint32, patch []byte) {
		changed := []byte(firstLine)
		for index, b := range blocks {
			if index == int(which)%len(blocks) {
				target := []*[]byte{&b.head, &b.note, &b.body, &b.body}[part%4]
				*target = append([]byte{}, *target...)
				copy((*target)[int(offset)%(len(*target)+1):], patch)
			}
			changed = b.appendTo(changed)
		}
		outer := testenv.ShortDir(t)
		path, dir := filepath.Join(outer, "theirs.isrsim"), labdir.Dir(filepath.Join(outer, "lab"))
		if err := os.WriteFile(path, changed, 0o600); err != nil {
			t.Fatal(err)
		}
		// A changed time can ask for years of replay, which the user may interrupt.
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		if running, err := launcher.StartLab(ctx, dir, io.Discard, []string{path}); err == nil {
			for _, args := range [][]string{{"history"}, {"history", "--script", "-"}, {"advance", "10s"}, {"undo"}, {"rewind", "a"}, {"show"}} {
				launcher.Capture(ctx, dir, args)
			}
			running.Close()
		}
		if entries, _ := os.ReadDir(outer); len(entries) > 2 {
			t.Errorf("beside the lab's folder there are %v", entries)
		}
	})
}

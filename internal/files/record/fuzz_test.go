package record

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// withSums mends the checksums of format 2 as far as the lengths lead, or no change would get past them.
func withSums(blocks []byte) []byte {
	file := append([]byte(firstLine), blocks...)
	for rest := file[len(firstLine):]; len(rest) >= headerBytes; {
		size := min(headerBytes+int(le.Uint32(rest[noteSizeAt:]))+int(le.Uint32(rest[bodySizeAt:])), len(rest))
		le.PutUint32(rest[sumAt:], checksum(nil, rest[headerBytes:size]))
		le.PutUint32(rest[headerSumAt:], crc32.Checksum(rest[:headerSumAt], castagnoli))
		rest = rest[size:]
	}
	return file
}

// FuzzRead does all to a file that needs no lab. internal/test/recording starts whole labs from such files.
func FuzzRead(f *testing.F) {
	r := story(f, Key{})
	for index, cut := range []bool{false, true, false} {
		if err := r.recording.AddCheckpoint(r.recorder.Checkpoint([]byte("state"), flash.Files{"sw1/a": {byte(index)}})); err != nil {
			f.Fatal(err)
		}
		if cut && r.recording.Cut(Point{3, time.Minute}) == nil {
			r.recording.Publish(r.path)
		}
		r.poll()
	}
	var thinned bytes.Buffer
	x := r.recording.snapshot()
	x = x.thinned(0, x.end)
	if _, _, err := r.recording.copyTo(&thinned, x.inOrder()); err != nil {
		f.Fatal(err)
	}
	var items batch
	items.addEntry(&Entry{Entry: input.Entry{Kind: originKind, Value: []byte("{}")}})
	items.addPacket(time.Second, make([]byte, 300))
	f.Add(false, r.file(f)[len(firstLine):])
	f.Add(false, thinned.Bytes()[len(firstLine):])
	f.Add(true, items.data)

	f.Fuzz(func(t *testing.T, isFormat1 bool, content []byte) {
		file := withSums(content)
		if isFormat1 {
			block := append(append(le.AppendUint32(nil, uint32(len(content))), 0), content...)
			file = append([]byte(magic+"1\n"), le.AppendUint32(block, checksum(nil, block))...)
		}
		recording, err := read(file, Key{})
		if err != nil {
			return
		}
		defer recording.Close()
		for _, failure := range []error{errors.New("not this one"), nil} {
			history := recording.History()
			history.Lines()
			history.Reach()
			_, _ = history.Snapshot("a")
			_, _, _ = history.BeforeLastAction()
			_ = recording.EachItem(Point{}, func(Item) error { return nil })
			_ = recording.Export(io.Discard)
			thinned := history.index.thinned(1000, history.End)
			thinned.inOrder()
			if c, _, err := recording.Load(func(*Checkpoint) error { return failure }); err == nil && !c.At.isWithin(recording.End()) {
				t.Errorf("a checkpoint at %v is beyond the end, %v", c.At, recording.End())
			}
			_ = recording.Cut(history.Nearest(history.End.Time / 2))
		}
	})
}

package record

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
)

// DamageError says that a recording is not as it was written.
type DamageError struct {
	Offset  int64
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the recording is damaged after byte %d: %s", e.Offset, e.Problem)
}

// IsCutShort reports that the file only lacks its end, so that it holds nothing beyond what has been read.
func (e *DamageError) IsCutShort() bool { return e.Problem == cutShort }

const (
	cutShort = "it is cut short"
	wrongSum = "a checksum is wrong"
)

var (
	// ErrStopped is what is wrong with a recording whose lab went on without it.
	ErrStopped  = errors.New("the recording had stopped before its lab did, since the disk took no more")
	errNoOrigin = errors.New("the recording is damaged or cut short, and does not even say which lab it is of")
)

// IsRecording reports whether the file at a path starts as a recording does. A pipe is not looked into.
func IsRecording(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// Open reads the recording at a path, and changes no file until Publish. The caller closes it.
func Open(path string, key Key) (*Recording, error) { return open(path, key, false) }

// Import is Open for a recording of unknown hands, which it marks as that.
func Import(path string, key Key) (*Recording, error) { return open(path, key, true) }

func open(path string, key Key, isImport bool) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := newRecording(key)
	r.file, r.Origin.Imported = file, isImport
	info, err := file.Stat()
	if err == nil {
		err = r.read(io.NewSectionReader(file, 0, info.Size()))
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

func (r *Recording) read(source *io.SectionReader) error {
	const bufferBytes = 256 << 10
	buffered := bufio.NewReaderSize(source, bufferBytes)
	line, err := buffered.ReadSlice('\n')
	version, isOurs := strings.CutPrefix(string(line), magic)
	version = strings.TrimSuffix(version, "\n")
	switch {
	case err != nil || !isOurs:
		return errors.New("this is not a recording")
	case strings.HasSuffix(version, "\r"):
		return errors.New("this recording was copied as text, which has changed its line ends; copy it again as a binary file")
	case version == "1":
		return r.convert(buffered)
	case string(line) != firstLine:
		return fmt.Errorf("the recording's format is %.20q, and this release of isrsim reads formats up to %d", version, Version)
	}
	r.source, r.size = source, int64(len(firstLine))
	r.scan(buffered, source.Size())
	r.gathered.time = r.index.end.Time
	// Damage in the middle has to be left behind, where a missing end can simply be written again.
	damage, isDamaged := errors.AsType[*DamageError](r.Problem)
	r.inFile = !isDamaged || damage.IsCutShort()
	return r.readOrigin()
}

// scan indexes the blocks. It goes on after one whose header is sound, since a later checkpoint makes up for it.
func (r *Recording) scan(source *bufio.Reader, fileSize int64) {
	note := func(problem string) {
		if r.Problem == nil {
			r.Problem = &DamageError{r.size, problem}
		}
	}
	header := make([]byte, headerBytes)
	for range maxBlocks {
		if _, err := io.ReadFull(source, header); err != nil {
			note(cutShort)
			return
		}
		b, noteSize := parseHeader(header)
		if b == nil {
			note(wrongSum)
			return
		}
		b.offset = r.size + headerBytes + noteSize
		if b.offset+b.bodySize > fileSize {
			note(cutShort)
			return
		}
		b.note = make([]byte, noteSize)
		switch {
		case !b.check(source):
			note(wrongSum)
			r.index.end.Steps = max(r.index.end.Steps, b.at.Steps)
		case !r.index.add(b):
			note("a block is out of order")
			return
		case b.kind == endBlock && b.has(stoppedFlag) && r.Problem == nil:
			r.Problem = ErrStopped
			return
		case b.kind == endBlock:
			return
		}
		r.size += b.size()
	}
	note("it has too many blocks")
}

// check reads the note, passes over the body, and reports whether both are as they were written.
func (b *block) check(source *bufio.Reader) bool {
	if _, err := io.ReadFull(source, b.note); err != nil {
		return false
	}
	sum := crc32.Checksum(b.note, castagnoli)
	for left := int(b.bodySize); left > 0; {
		if _, err := source.Peek(1); err != nil {
			return false
		}
		piece, _ := source.Peek(min(left, source.Buffered())) // that much is there
		sum, left = crc32.Update(sum, castagnoli, piece), left-len(piece)
		_, _ = source.Discard(len(piece))
	}
	return sum == b.sum
}

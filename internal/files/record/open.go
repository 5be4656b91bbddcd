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
func Open(path string, key Key) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	var r *Recording
	if err == nil {
		r, err = Read(io.NewSectionReader(file, 0, info.Size()), key)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	r.file = file
	return r, nil
}

// Read is Open for a recording that need not be a file.
func Read(source *io.SectionReader, key Key) (*Recording, error) {
	const bufferBytes = 256 << 10
	buffered := bufio.NewReaderSize(source, bufferBytes)
	line, err := buffered.ReadSlice('\n')
	version, isOurs := strings.CutPrefix(string(line), magic)
	version = strings.TrimSuffix(version, "\n")
	r := newRecording(key)
	switch {
	case err != nil || !isOurs:
		return nil, errors.New("this is not a recording")
	case strings.HasSuffix(version, "\r"):
		return nil, errors.New("this recording was copied as text, which has changed its line ends; copy it again as a binary file")
	case version == "1":
		return r, r.convert(buffered)
	case string(line) != firstLine:
		return nil, fmt.Errorf("the recording's format is %.20q, and this release of isrsim reads formats up to %d", version, Version)
	}
	r.source, r.size = source, int64(len(firstLine))
	r.scan(buffered, source.Size())
	r.gathered.time = r.index.end.Time
	// Damage in the middle has to be left behind, where a missing end can simply be written again.
	damage, isDamaged := errors.AsType[*DamageError](r.Problem)
	r.inFile = !isDamaged || damage.IsCutShort()
	return r, r.readOrigin()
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

// storedBody returns a block's body as it is stored. The caller holds maintaining, so that the file stays.
func (r *Recording) storedBody(b *block) ([]byte, error) {
	r.mutex.Lock()
	body, source, offset := b.body, r.source, b.offset
	r.mutex.Unlock()
	if body != nil || b.bodySize == 0 {
		return body, nil
	}
	body = make([]byte, b.bodySize)
	if _, err := source.ReadAt(body, offset); err != nil {
		return nil, fmt.Errorf("the recording cannot be read: %w", err)
	}
	if checksum(b.note, body) != b.sum {
		return nil, &DamageError{offset, wrongSum}
	}
	return body, nil
}

// content returns a block's body unpacked, unless that is longer than limit.
func (r *Recording) content(b *block, limit int) ([]byte, error) {
	body, err := r.storedBody(b)
	if err != nil {
		return nil, err
	}
	return b.unpack(body, limit)
}

// checkUnpacked keeps a small file from filling the memory. The folder's own lab has held that much before, and must open.
func (r *Recording) checkUnpacked(bytes int, what string) error {
	if r.Origin.Imported && bytes > r.unpackLimit {
		return fmt.Errorf("the recording unpacks to more than %d MiB of %s", r.unpackLimit>>20, what)
	}
	return nil
}

func (r *Recording) entryOf(b *block) (*Entry, error) {
	content, err := r.content(b, maxBodyBytes)
	if err != nil {
		return nil, err
	}
	return decodeEntry(content, b.at.Time)
}

// eachItem calls visit with the inputs of a step, up to the first error. It may not keep a packet.
func (r *Recording) eachItem(step *block, visit func(Item) error) error {
	if step.kind == entryBlock {
		e, err := r.entryOf(step)
		if err != nil {
			return err
		}
		return visit(Item{Time: e.Time, Entry: e})
	}
	content, err := r.content(step, maxBodyBytes)
	for rest := (batch{data: content}); err == nil && len(rest.data) > 0; {
		var item Item
		item, err = rest.next()
		if err == nil {
			item.Time = min(item.Time, step.at.Time)
			err = visit(item)
		}
	}
	return err
}

// EachItem calls visit with every input after a point, up to the first error. It may not keep a packet.
func (r *Recording) EachItem(after Point, visit func(Item) error) error {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	x := r.snapshot()
	for _, step := range x.between(after, x.end) {
		if err := r.eachItem(step, visit); err != nil {
			return err
		}
	}
	return nil
}

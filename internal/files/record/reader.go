package record

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"os"
	"strconv"
	"strings"
	"time"
)

// DamageError ends a recording that cannot be read to its end. All before it is sound.
type DamageError struct {
	Offset  int64
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the recording is damaged after byte %d: %s", e.Offset, e.Problem)
}

// Reader reads a recording's items in order.
type Reader struct {
	// Stopped is set at the end of a recording whose lab went on without it.
	Stopped bool

	source *bufio.Reader
	// offset is where the present block starts, and next where the one after it does.
	offset, next int64
	block        bytes.Buffer
	unpacked     bytes.Buffer
	unpacker     io.ReadCloser
	rest         payload
	packet       []byte
	time         time.Duration
}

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

// NewReader checks the first line.
func NewReader(source io.Reader) (*Reader, error) {
	r := &Reader{source: bufio.NewReaderSize(source, 64<<10)}
	line, err := r.source.ReadSlice('\n')
	version, isOurs := strings.CutPrefix(string(line), magic)
	version = strings.TrimSuffix(version, "\n")
	switch {
	case err != nil || !isOurs:
		return nil, errors.New("this is not a recording")
	case strings.HasSuffix(version, "\r"):
		return nil, errors.New("this recording was copied as text, which has changed its line ends; copy it again as a binary file")
	case version != strconv.Itoa(Version):
		return nil, fmt.Errorf("the recording's format is %.20q, and this release of isrsim reads format %d", version, Version)
	}
	r.next = int64(len(line))
	return r, nil
}

func (r *Reader) damage(problem string) error { return &DamageError{r.offset, problem} }

// Next returns io.EOF at the end, or a *DamageError. The item's packet is good until the next call.
func (r *Reader) Next() (item Item, err error) {
	for len(r.rest.data) == 0 {
		if err := r.readBlock(); err != nil {
			return item, err
		}
	}
	tag := r.take(1)[0]
	passed, sound := r.number(uint64(maxTime - r.rest.time))
	r.rest.time += time.Duration(passed)
	if !sound || r.rest.time < r.time {
		return item, r.damage("a time is out of order")
	}
	item.Time, r.time = r.rest.time, r.rest.time
	switch tag {
	case timeTag:
	case entryTag:
		size, sound := r.number(uint64(len(r.rest.data)))
		item.Entry = new(Entry)
		if !sound || json.Unmarshal(r.take(size), item.Entry) != nil {
			return item, r.damage("an input cannot be read")
		}
		item.Entry.Time = item.Time
	case packetTag:
		item.Packet = r.readPacket()
		if item.Packet == nil {
			return item, r.damage("a packet cannot be read")
		}
	default:
		return item, r.damage("an item is of no known kind")
	}
	return item, nil
}

// take returns nil if there are fewer bytes.
func (r *Reader) take(count uint64) (taken []byte) {
	if count <= uint64(len(r.rest.data)) {
		taken, r.rest.data = r.rest.data[:count], r.rest.data[count:]
	}
	return taken
}

func (r *Reader) number(limit uint64) (value uint64, sound bool) {
	value, size := binary.Uvarint(r.rest.data)
	if size <= 0 || value > limit {
		return 0, false
	}
	r.take(uint64(size))
	return value, true
}

func (r *Reader) readPacket() []byte {
	size, hasSize := r.number(maxBlockBytes)
	changed, hasMask := r.number(1<<deltaWords - 1)
	differing := uint64(bits.OnesCount64(changed) * wordBytes)
	tail := size - min(size, deltaBytes)
	if !hasSize || !hasMask || size == 0 || differing+tail > uint64(len(r.rest.data)) {
		return nil
	}
	for ; changed != 0; changed &= changed - 1 {
		word := r.rest.previous[bits.TrailingZeros64(changed)*wordBytes:]
		le.PutUint64(word, le.Uint64(word)^le.Uint64(r.take(wordBytes)))
	}
	r.packet = append(append(r.packet[:0], r.rest.previous[:size-tail]...), r.take(tail)...)
	return r.packet
}

func (r *Reader) readBlock() error {
	r.offset = r.next
	r.block.Reset()
	// The buffer grows with what arrives, and not with what a length claims.
	if got, err := io.CopyN(&r.block, r.source, blockHeaderBytes); got == 0 && errors.Is(err, io.EOF) {
		return io.EOF
	} else if err != nil {
		return r.damage("it is cut short")
	}
	size, flags := int64(le.Uint32(r.block.Bytes())), r.block.Bytes()[blockHeaderBytes-1]
	if size > maxBlockBytes {
		return r.damage("a block's length is wrong")
	}
	if _, err := io.CopyN(&r.block, r.source, size+checksumBytes); err != nil {
		return r.damage("it is cut short")
	}
	whole := r.block.Bytes()[:blockHeaderBytes+size]
	if crc32.Checksum(whole, castagnoli) != le.Uint32(r.block.Bytes()[len(whole):]) {
		return r.damage("a checksum is wrong")
	}
	r.next, r.Stopped, r.rest = r.offset+int64(r.block.Len()), flags&stoppedFlag != 0, payload{data: whole[blockHeaderBytes:]}
	if flags&packedFlag == 0 {
		return nil
	}
	packed := bytes.NewReader(r.rest.data)
	if resetter, exists := r.unpacker.(flate.Resetter); !exists || resetter.Reset(packed, nil) != nil {
		r.unpacker = flate.NewReader(packed)
	}
	r.unpacked.Reset()
	if _, err := io.CopyN(&r.unpacked, r.unpacker, maxBlockBytes+1); !errors.Is(err, io.EOF) {
		r.rest.data = nil
		return r.damage("a block cannot be unpacked")
	}
	r.rest.data = r.unpacked.Bytes()
	return nil
}

// Package record keeps a lab's past: its checkpoints, and all that was done to it in between.
//
// Version 2 of the format is the line "isrsim-recording 2" and blocks. A block's header has these little-endian
// fields, and its note and body follow: kind (1 byte), flags (1), steps so far (8), virtual nanoseconds (8), the note's
// length (4), the body's (4), CRC-32C of both (4), and CRC-32C of the header (4). Flag 1 marks a body packed with Zstandard.
//
//   - Kind 1 is the origin. Its note is JSON: the hash of each file that the lab is built from. Its body is JSON: the
//     lab's name, seed and release.
//   - Kind 2 is a step of one input. Its note is its line of the history, and its body JSON: kind, source, value and outcome.
//   - Kind 3 is a step of host programs. Its note is each host's count of MADs, and its body has items, each a tag
//     and a time. A packet is stored as the words that differ from the one before.
//   - Kind 4 is a checkpoint. Its note is JSON: the hash of each file of flash, and refused inputs. Its body is the
//     model's state, or empty for a lab that has just been built.
//   - Kind 5 is a file. Its note is its SHA-256, and its body its content.
//   - Kinds 6, 7 and 8 are a gap, a rewind and the end, and have neither note nor body.
//
// Version 1 had only blocks of items, and is converted when it is opened.
package record

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// Version is that of the recordings that this release writes.
	Version = 2
	// FileName is that of a lab's own recording, in its folder.
	FileName = "recording.isrsim"
	// magic starts a recording, and is followed by the version and a line feed.
	magic     = "isrsim-recording "
	firstLine = magic + "2\n"
	// The next four bound what somebody else's recording may unpack to. The folder's own lab has held its content before, and must open.
	// An input is JSON, which takes several times its size to decode. A file that the lab is built from may be the whole evidence of a twin.
	maxInputBytes  = 128 << 20
	maxBodyBytes   = 512 << 20
	maxSourceBytes = 640 << 20
	// maxUnpackedBytes is for each of these: the lab's files, a checkpoint's flash, and the inputs that are replayed after it.
	maxUnpackedBytes = 1 << 30
	// maxBlocks bounds the index of a file, which may be anybody's.
	maxBlocks = 4 << 20
	// maxTime is the life of a lab's clock.
	maxTime = 250 * 365 * 24 * time.Hour
	// A body below packFromBytes is not worth packing.
	packFromBytes = 1024
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Point is a place in a recording: after so many of its steps, at a time that is no earlier than theirs.
// A step is one input, or a batch of what host programs did.
type Point struct {
	Steps int
	Time  time.Duration
}

// isWithin reports whether the lab has passed p by the time that it is at limit.
func (p Point) isWithin(limit Point) bool { return p.Steps <= limit.Steps && p.Time <= limit.Time }

type blockKind byte

const (
	originBlock blockKind = iota + 1
	// entryBlock and batchBlock are the steps.
	entryBlock
	batchBlock
	checkpointBlock
	// fileBlock has the content of a file of flash, which checkpoints name by its hash.
	fileBlock
	// gapBlock says that nothing can be replayed from its point up to the next checkpoint.
	gapBlock
	// cutBlock is a rewind: it takes back all earlier blocks that lie beyond its point.
	cutBlock
	// endBlock ends the file, and is overwritten by the next block.
	endBlock
)

type blockFlags byte

const (
	packedFlag blockFlags = 1 << iota
	// These say of an entry what would otherwise have to be read from it.
	listedFlag
	actionFlag
	snapshotFlag
	readyFlag
	lastingFlag
	// thinnedFlag is on a step of which only the note is left.
	thinnedFlag
	// stoppedFlag is on the end of a file that could not take more, while its lab went on.
	stoppedFlag
)

// Where a block's header has its fields. The note and the body follow it.
const (
	kindAt, flagsAt, stepsAt, timeAt, noteSizeAt, bodySizeAt, sumAt, headerSumAt = 0, 1, 2, 10, 18, 22, 26, 30

	headerBytes = 34
)

// block is a piece of a recording. Its note is small and stays in memory, and its body is read when it is needed.
type block struct {
	kind  blockKind
	flags blockFlags
	at    Point
	note  []byte
	// bodySize counts the body as it is stored, and sum covers the note and that.
	bodySize int64
	sum      uint32

	// The recording's mutex guards where the body is: in memory until it has been written, and then at an offset.
	body   []byte
	offset int64
}

// newBlock does not keep content.
func newBlock(kind blockKind, flags blockFlags, at Point, note, content []byte) *block {
	if len(content) >= packFromBytes {
		content, flags = packer().EncodeAll(content, nil), flags|packedFlag
	} else {
		content = bytes.Clone(content)
	}
	return &block{kind: kind, flags: flags, at: at, note: note, body: content, bodySize: int64(len(content)), sum: checksum(note, content)}
}

func checksum(note, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(note, castagnoli), castagnoli, body)
}

func (b *block) has(flags blockFlags) bool { return b.flags&flags != 0 }

func (b *block) size() int64 { return headerBytes + int64(len(b.note)) + b.bodySize }

// appendHead adds all of a block but its body.
func (b *block) appendHead(to []byte) []byte {
	start := len(to)
	to = append(to, byte(b.kind), byte(b.flags))
	to = le.AppendUint64(to, uint64(b.at.Steps))
	to = le.AppendUint64(to, uint64(b.at.Time))
	to = le.AppendUint32(to, uint32(len(b.note)))
	to = le.AppendUint32(to, uint32(b.bodySize))
	to = le.AppendUint32(to, b.sum)
	to = le.AppendUint32(to, crc32.Checksum(to[start:], castagnoli))
	return append(to, b.note...)
}

// parseHeader returns nil for one that is not sound.
func parseHeader(header []byte) (b *block, noteSize int64) {
	steps, at := le.Uint64(header[stepsAt:]), le.Uint64(header[timeAt:])
	b = &block{
		kind: blockKind(header[kindAt]), flags: blockFlags(header[flagsAt]), at: Point{int(steps), time.Duration(at)},
		bodySize: int64(le.Uint32(header[bodySizeAt:])), sum: le.Uint32(header[sumAt:]),
	}
	const maxSteps = 1 << 60
	sound := crc32.Checksum(header[:headerSumAt], castagnoli) == le.Uint32(header[headerSumAt:])
	if !sound || steps > maxSteps || at > uint64(maxTime) {
		return nil, 0
	}
	return b, int64(le.Uint32(header[noteSizeAt:]))
}

// The packer has two workers if there are two cores, so that a batch of MADs never waits for a checkpoint.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), 2)),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true)) // the options are valid
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)) // the options are valid
		return decoder
	})
)

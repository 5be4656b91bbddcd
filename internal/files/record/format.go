// Package record keeps all that was done to a lab, and plays it again. docs/recording.md has the format.
package record

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"time"

	"github.com/isrsim/isrsim/internal/sim/input"
)

const (
	// Version is that of the recordings that this release writes.
	Version = 1
	// FileName is that of a lab's own recording, in its folder.
	FileName = "recording.isrsim"
	// magic starts a recording, and is followed by the version and a line feed.
	magic = "isrsim-recording "
	// MaxBytes is the size at which a lab stops recording.
	MaxBytes = 1 << 30
	// maxBlockBytes bounds a block, packed or not. The largest is the first, with the flash of the start.
	maxBlockBytes = 512 << 20
	// maxTime is the life of a lab's clock.
	maxTime = 250 * 365 * 24 * time.Hour
)

// A block is its payload's length, its flags, the payload and a checksum of all that.
const (
	blockHeaderBytes = 5
	checksumBytes    = 4

	packedFlag = 1 << 0
	// stoppedFlag is on the last block of a recording whose lab went on without it.
	stoppedFlag = 1 << 1
)

// A payload is items: a tag, the time since the item before it in the block, and what the tag calls for.
const (
	entryTag = iota + 1
	packetTag
	timeTag
)

// A packet's first words are kept as their differences from those of the packet before it in the block.
const (
	wordBytes  = 8
	deltaWords = 40
	deltaBytes = deltaWords * wordBytes
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Entry is an input as the file has it.
type Entry struct {
	input.Entry
	// Concealed says that Value has stand-ins for passwords. Sealed is then the true value, encrypted.
	Concealed bool   `json:"concealed,omitempty"`
	Sealed    []byte `json:"sealed,omitempty"`
	// State is the lab after the input.
	State Digest `json:"state,omitempty"`
}

// Item is an entry, or a packet, or neither and only a time.
type Item struct {
	Time   time.Duration
	Entry  *Entry
	Packet []byte
}

// payload gathers the items of one block.
type payload struct {
	data     []byte
	time     time.Duration
	previous [deltaBytes]byte
}

func (p *payload) begin(tag byte, at time.Duration) {
	p.data = binary.AppendUvarint(append(p.data, tag), uint64(at-p.time))
	p.time = at
}

func (p *payload) addEntry(e *Entry) {
	encoded, _ := json.Marshal(e) // its value is JSON that has been written or read already
	p.begin(entryTag, e.Time)
	p.data = append(binary.AppendUvarint(p.data, uint64(len(encoded))), encoded...)
}

func (p *payload) addPacket(at time.Duration, packet []byte) {
	p.begin(packetTag, at)
	var padded [deltaBytes]byte
	rest := packet[copy(padded[:], packet):]
	var changed uint64
	var differences [deltaBytes]byte
	size := 0
	for word := range deltaWords {
		if difference := le.Uint64(padded[word*wordBytes:]) ^ le.Uint64(p.previous[word*wordBytes:]); difference != 0 {
			le.PutUint64(differences[size:], difference)
			changed, size = changed|1<<word, size+wordBytes
		}
	}
	p.previous = padded
	p.data = binary.AppendUvarint(binary.AppendUvarint(p.data, uint64(len(packet))), changed)
	p.data = append(append(p.data, differences[:size]...), rest...)
}

func appendBlock(to []byte, flags byte, content []byte) []byte {
	start := len(to)
	to = append(append(le.AppendUint32(to, uint32(len(content))), flags), content...)
	return le.AppendUint32(to, crc32.Checksum(to[start:], castagnoli))
}

// appendTimeBlock adds the block that ends a file. All are of one length, so that each can take another's place.
func appendTimeBlock(to []byte, flags byte, at time.Duration) []byte {
	content := [1 + binary.MaxVarintLen64 - 1]byte{timeTag}
	for index, rest := 1, uint64(at); index < len(content); index, rest = index+1, rest>>7 {
		content[index] = byte(rest & 0x7f)
		if index < len(content)-1 {
			content[index] |= 0x80
		}
	}
	return appendBlock(to, flags, content[:])
}

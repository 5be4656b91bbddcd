package record

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/sim/input"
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

func (e *Entry) encode() []byte {
	encoded, _ := json.Marshal(e) // its value is JSON that has been written or read already
	return encoded
}

func decodeEntry(encoded []byte, at time.Duration) (*Entry, error) {
	// No input has that many values, and a list of empty ones would take twenty times its size to decode.
	const maxValues = 1 << 20
	e := new(Entry)
	if bytes.Count(encoded, []byte(",")) > maxValues || json.Unmarshal(encoded, e) != nil {
		return nil, errors.New("an input cannot be read")
	}
	e.Time = at
	return e, nil
}

// Item is an entry, or a packet, or neither and only a time.
type Item struct {
	Time   time.Duration
	Entry  *Entry
	Packet []byte
	// step is the one that it was read from.
	step Point
}

// A batch is items: a tag, the time since the item before it, and what the tag calls for.
const (
	entryTag = iota + 1
	packetTag
	timeTag
)

// A packet's first words are kept as their differences from those of the packet before it in the batch.
const (
	wordBytes  = 8
	deltaWords = 40
	deltaBytes = deltaWords * wordBytes
)

// batch is items that are being gathered, or the rest of those that are being read.
type batch struct {
	data     []byte
	time     time.Duration
	previous [deltaBytes]byte
	packet   []byte
}

func (b *batch) begin(tag byte, at time.Duration) {
	b.data = binary.AppendUvarint(append(b.data, tag), uint64(at-b.time))
	b.time = at
}

func (b *batch) addEntry(e *Entry) {
	encoded := e.encode()
	b.begin(entryTag, e.Time)
	b.data = append(binary.AppendUvarint(b.data, uint64(len(encoded))), encoded...)
}

func (b *batch) addPacket(at time.Duration, packet []byte) {
	b.begin(packetTag, at)
	var padded [deltaBytes]byte
	rest := packet[copy(padded[:], packet):]
	var changed uint64
	var differences [deltaBytes]byte
	size := 0
	for word := range deltaWords {
		if difference := le.Uint64(padded[word*wordBytes:]) ^ le.Uint64(b.previous[word*wordBytes:]); difference != 0 {
			le.PutUint64(differences[size:], difference)
			changed, size = changed|1<<word, size+wordBytes
		}
	}
	b.previous = padded
	b.data = binary.AppendUvarint(binary.AppendUvarint(b.data, uint64(len(packet))), changed)
	b.data = append(append(b.data, differences[:size]...), rest...)
}

// next reads an item from a batch that is not empty. Its packet is good until the next call.
func (b *batch) next() (item Item, err error) {
	tag := b.take(1)[0]
	passed, sound := b.number(uint64(maxTime - b.time))
	if !sound {
		return item, errors.New("a time is out of range")
	}
	b.time += time.Duration(passed)
	item.Time = b.time
	switch tag {
	case timeTag:
	case entryTag:
		size, _ := b.number(uint64(len(b.data))) // or else there is nothing to decode
		item.Entry, err = decodeEntry(b.take(size), item.Time)
	case packetTag:
		item.Packet = b.readPacket()
		if item.Packet == nil {
			err = errors.New("a packet cannot be read")
		}
	default:
		err = errors.New("an item is of no known kind")
	}
	return item, err
}

// take returns nil if there are fewer bytes.
func (b *batch) take(count uint64) (taken []byte) {
	if count <= uint64(len(b.data)) {
		taken, b.data = b.data[:count], b.data[count:]
	}
	return taken
}

func (b *batch) number(limit uint64) (value uint64, sound bool) {
	value, size := binary.Uvarint(b.data)
	if size <= 0 || value > limit {
		return 0, false
	}
	b.take(uint64(size))
	return value, true
}

func (b *batch) readPacket() []byte {
	size, hasSize := b.number(maxBodyBytes)
	changed, hasMask := b.number(1<<deltaWords - 1)
	differing := uint64(bits.OnesCount64(changed) * wordBytes)
	tail := size - min(size, deltaBytes)
	if !hasSize || !hasMask || size == 0 || differing+tail > uint64(len(b.data)) {
		return nil
	}
	for ; changed != 0; changed &= changed - 1 {
		word := b.previous[bits.TrailingZeros64(changed)*wordBytes:]
		le.PutUint64(word, le.Uint64(word)^le.Uint64(b.take(wordBytes)))
	}
	b.packet = append(append(b.packet[:0], b.previous[:size-tail]...), b.take(tail)...)
	return b.packet
}

// tally counts the MADs that each host sent. It is a batch's note, so that the history needs no MAD itself.
type tally []hostTally

type hostTally struct {
	host       string
	mads, sets uint64
}

func (t *tally) add(more hostTally) {
	index := slices.IndexFunc(*t, func(known hostTally) bool { return known.host == more.host })
	if index < 0 {
		*t = append(*t, more)
		return
	}
	(*t)[index].mads += more.mads
	(*t)[index].sets += more.sets
}

func (t tally) encode() (note []byte) {
	for _, one := range t {
		note = append(binary.AppendUvarint(note, uint64(len(one.host))), one.host...)
		note = binary.AppendUvarint(binary.AppendUvarint(note, one.mads), one.sets)
	}
	return note
}

// decodeTally reads as much as is sound.
func decodeTally(note []byte) (t tally) {
	const maxMADs = 1 << 48
	for rest := (batch{data: note}); len(rest.data) > 0; {
		size, hasSize := rest.number(uint64(len(rest.data)))
		host := rest.take(size)
		mads, hasMADs := rest.number(maxMADs)
		sets, hasSets := rest.number(maxMADs)
		if !hasSize || !hasMADs || !hasSets {
			break
		}
		t = append(t, hostTally{string(host), mads, sets})
	}
	return t
}

// Package state writes a model's state down, and reads it back. A component has one Persist method that names each
// of its fields once, and that serves both ways, so that saving and loading cannot drift apart.
//
// Fields are found by name. One that a checkpoint lacks keeps the value that construction gave it, and one that
// nobody asks for is skipped. So a checkpoint opens under a later model, provided that a name never changes its meaning.
//
// lab.Restore builds a lab from its origin, so that construction wires the closures, and a slot that the model has gained
// gets a new part. Then each component takes its own fields, timers and random streams. Settings and files are not
// in a checkpoint: flash is the truth about them. A checkpoint may be anybody's, so state with Require whatever the model
// relies on. Every pending timer must be persisted, or be an observer's; otherwise the checkpoint is refused as busy.
//
// A checkpoint is the line "isrsim-checkpoint 1", the fields of the outermost group as a block, and the fields' names,
// each ended by a newline. A block is a length of 4 bytes, little-endian, and that many bytes. A field is a varint
// of its name's number times 8 plus its wire type, and then its value.
package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const (
	formatName = "isrsim-checkpoint "
	header     = formatName + "1\n"
	// bytesPerThing is about how much a checkpoint has for each thing that is defined.
	bytesPerThing = 512
	maxNames      = 1 << 16
)

type wireType uint8

const (
	// wireNumber is a zigzag varint, and wireFloat 8 bytes of IEEE 754.
	wireNumber wireType = iota
	wireFloat
	// wireBytes is a varint length and the bytes.
	wireBytes
	// wireGroup is a block of fields, and wireList a block of such blocks.
	wireGroup
	wireList
	// wireNone has no value. It stands for nil, and for a timer that is not running.
	wireNone

	wireTypeBits = 3
	wireTypeMask = 1<<wireTypeBits - 1
	lengthBytes  = 4
)

// ErrBusy marks the refusal of a checkpoint while something is under way that cannot be written down.
var ErrBusy = errors.New("the lab cannot be written down at this moment")

// Archive is a checkpoint that is being saved or loaded.
type Archive struct {
	loading bool
	finally []func()

	// These are for saving.
	written []byte
	numbers map[string]int
	// follower has for each name the one that came after it last, which saves nearly every look-up.
	follower []int
	previous int
	ids      map[reference]int

	// These are for loading. group is the one that is being read, and rest is what follows its last field that was read.
	group, rest []byte
	defined     map[int]reference

	names []string
}

// failure is the panic that carries an error out of the Persist methods, which so need not pass errors on.
type failure struct{ err error }

// Save returns the checkpoint that persist describes. sizeHint is about how long it will be.
func Save(sizeHint int, persist func(*Archive)) ([]byte, error) {
	var buffer []byte
	if used, exists := recycled.Get().(*[]byte); exists {
		buffer = *used
	}
	a := &Archive{written: slices.Grow(buffer[:0], sizeHint), numbers: map[string]int{}, follower: []int{0}, ids: make(map[reference]int, sizeHint/bytesPerThing)}
	a.written = append(a.written, header...)
	start := a.beginBlock()
	if err := a.run(persist); err != nil {
		Recycle(a.written)
		return nil, err
	}
	a.endBlock(start)
	for _, name := range a.names {
		a.written = append(append(a.written, name...), '\n')
	}
	return a.written, nil
}

var recycled sync.Pool

// Recycle lets the next Save write over a checkpoint that is no longer needed. A new buffer of
// that size would often start a collection, which then lengthens the lab's pause by half.
func Recycle(checkpoint []byte) { recycled.Put(&checkpoint) }

// Load has persist take up a checkpoint. After an error, whatever it has built is unusable.
func Load(checkpoint []byte, persist func(*Archive)) error {
	body, known := bytes.CutPrefix(checkpoint, []byte(header))
	if !known && bytes.HasPrefix(checkpoint, []byte(formatName)) {
		return errors.New("the checkpoint is of a later format; open it with a later isrsim")
	} else if !known {
		return errors.New("that is no checkpoint")
	}
	a := &Archive{loading: true, defined: make(map[int]reference, len(checkpoint)/bytesPerThing)}
	return a.run(func(a *Archive) {
		fields, names := a.cutBlock(body)
		a.names = strings.SplitN(string(names), "\n", maxNames)
		a.group, a.rest = fields, fields
		persist(a)
	})
}

func (a *Archive) run(persist func(*Archive)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		case runtime.Error:
			// What a checkpoint says may contradict itself in a way that no check has foreseen.
			if !a.loading {
				panic(cause)
			}
			err = fmt.Errorf("the checkpoint is damaged: %w", cause)
		default:
			panic(cause)
		}
	}()
	persist(a)
	for index := 0; index < len(a.finally); index++ { //nolint:intrange // a step may add more
		a.finally[index]()
	}
	return nil
}

// Loading reports which way the state goes.
func (a *Archive) Loading() bool { return a.loading }

// Finally runs a step once all components have had their turn. The step may use no fields.
func (a *Archive) Finally(step func()) { a.finally = append(a.finally, step) }

// Busy ends a save, since something such as "a sweep" is under way.
func (a *Archive) Busy(what string) {
	panic(failure{fmt.Errorf("%w: %s is under way", ErrBusy, what)})
}

// Must ends the save or the load if there is an error.
func (a *Archive) Must(err error) {
	if err != nil {
		panic(failure{fmt.Errorf("the checkpoint does not fit the lab: %w", err)})
	}
}

// Require ends a load unless something holds that the model relies on. A checkpoint may be anybody's.
func (a *Archive) Require(holds bool, otherwise string) {
	if a.loading && !holds {
		panic(failure{errors.New("the checkpoint is damaged: " + otherwise)})
	}
}

func (a *Archive) put(name string, kind wireType) {
	number := a.follower[a.previous]
	if number >= len(a.names) || a.names[number] != name {
		number = a.numberOf(name)
		a.follower[a.previous] = number
	}
	a.previous = number
	a.putUvarint(uint64(number)<<wireTypeBits | uint64(kind))
}

func (a *Archive) numberOf(name string) int {
	number, known := a.numbers[name]
	if !known {
		number = len(a.names)
		a.numbers[name], a.names, a.follower = number, append(a.names, name), append(a.follower, 0)
	}
	return number
}

// putUvarint appends in place, which binary.AppendUvarint cannot: its result would have to pass the garbage collector's write barrier.
func (a *Archive) putUvarint(number uint64) {
	for ; number >= 0x80; number >>= 7 {
		a.written = append(a.written, byte(number)|0x80)
	}
	a.written = append(a.written, byte(number))
}

func zigzag(number int64) uint64 { return uint64(number<<1) ^ uint64(number>>63) }

func (a *Archive) beginBlock() (start int) {
	a.written = append(a.written, 0, 0, 0, 0)
	return len(a.written)
}

func (a *Archive) endBlock(start int) {
	binary.LittleEndian.PutUint32(a.written[start-lengthBytes:], uint32(len(a.written)-start))
}

const cutShort = "a field is cut short"

func (a *Archive) cutBlock(data []byte) (block, rest []byte) {
	a.Require(len(data) >= lengthBytes, cutShort)
	return a.cut(data[lengthBytes:], uint64(binary.LittleEndian.Uint32(data)))
}

func (a *Archive) cut(data []byte, length uint64) (value, rest []byte) {
	a.Require(length <= uint64(len(data)), cutShort)
	return data[:length], data[length:]
}

// cutField takes the first field off some.
func (a *Archive) cutField(data []byte) (name string, kind wireType, value, rest []byte) {
	tag, size := binary.Uvarint(data)
	a.Require(size > 0 && tag>>wireTypeBits < uint64(len(a.names)), "a field has no name")
	name, kind, rest = a.names[tag>>wireTypeBits], wireType(tag&wireTypeMask), data[size:]
	switch kind {
	case wireNumber, wireBytes:
		number, size := binary.Uvarint(rest)
		a.Require(size > 0, cutShort)
		value, rest = rest[:size], rest[size:]
		if kind == wireBytes {
			value, rest = a.cut(rest, number)
		}
	case wireFloat:
		value, rest = a.cut(rest, 8)
	case wireGroup, wireList:
		value, rest = a.cutBlock(rest)
	default:
		a.Require(kind == wireNone, "a field is of an unknown type")
	}
	return name, kind, value, rest
}

// presence is what a checkpoint has under a name.
type presence uint8

const (
	missing presence = iota
	none
	present
)

// find looks a field up in the present group. It is nearly always the next.
func (a *Archive) find(name string, wanted wireType) ([]byte, presence) {
	if value, next := a.takeNext(name, wanted); next {
		return value, present
	}
	for _, rest := range [...][]byte{a.rest, a.group} {
		for len(rest) > 0 {
			found, kind, value, after := a.cutField(rest)
			rest = after
			if found != name {
				continue
			}
			a.rest = after
			if kind == wireNone {
				return nil, none
			}
			if kind != wanted {
				a.Require(false, name+" is of the wrong type")
			}
			return value, present
		}
	}
	return nil, missing
}

// takeNext is the short way for the usual field: the next one, with a tag of two bytes and a small number.
func (a *Archive) takeNext(name string, wanted wireType) ([]byte, bool) {
	next := a.rest
	if wanted != wireNumber || len(next) < 3 || next[0] < 0x80 || next[1] >= 0x80 || next[2] >= 0x80 {
		return nil, false
	}
	tag := int(next[0]&0x7f) | int(next[1])<<7
	if number := tag >> wireTypeBits; wireType(tag&wireTypeMask) != wireNumber || number >= len(a.names) || a.names[number] != name {
		return nil, false
	}
	a.rest = a.rest[3:]
	return next[2:3], true
}

// enter has persist read the fields of a block.
func (a *Archive) enter(block []byte, persist func()) {
	group, rest := a.group, a.rest
	a.group, a.rest = block, block
	persist()
	a.group, a.rest = group, rest
}

package record

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// Format 1 had no checkpoints. Its blocks are batches: the length, flags, the batch, and a checksum of all that.
const (
	header1Bytes   = 5
	checksum1Bytes = 4

	deflatedFlag1 = 1 << 0
	stoppedFlag1  = 1 << 1
)

// reader1 reads the items of format 1 in order.
type reader1 struct {
	source *bufio.Reader
	// offset is where the present block starts, and next where the one after it does.
	offset, next int64
	// limit bounds a block, packed or not.
	limit    int64
	flags    byte
	block    bytes.Buffer
	inflater io.ReadCloser
	rest     batch
}

// convert makes an empty recording that of a file of format 1, of which the first line has been read.
func (r *Recording) convert(source *bufio.Reader) error {
	old := &reader1{source: source, next: int64(len(firstLine)), limit: maxBodyBytes}
	item, err := old.nextItem()
	if err != nil || item.Entry == nil {
		return errNoOrigin
	}
	var origin struct {
		Origin
		Flash flash.Files `json:"flash"`
	}
	entry, whole := r.key.Restore(item.Entry)
	if json.Unmarshal(entry.Value, &origin) != nil || entry.Kind != originKind {
		return errNoOrigin
	}
	// Only an export lacked its folder.
	origin.Imported = origin.Imported || r.Origin.Imported || origin.Folder == ""
	r.HasStandIns = !whole
	r.begin(origin.Origin, origin.Flash)()
	if origin.Imported {
		old.limit = maxInputBytes
	}
	for hasSet := false; ; {
		before := item
		item, err = old.nextItem()
		switch {
		case errors.Is(err, io.EOF) && (before.Entry != nil || before.Packet != nil):
			r.Problem = &DamageError{old.offset, cutShort}
		case errors.Is(err, io.EOF) && old.flags&stoppedFlag1 != 0:
			r.Problem = ErrStopped
		case errors.Is(err, io.EOF):
		case err != nil:
			r.Problem = &DamageError{old.offset, err.Error()}
		case item.Time < before.Time || r.hasOutgrownFormat1():
			r.Problem = &DamageError{old.offset, "a time is out of order, or there are too many inputs"}
		default:
			// A rewind takes a batch back whole, so a Set may not share one with what came later.
			if hasSet && item.Time > before.Time {
				r.Flush()
				hasSet = false
			}
			hasSet = hasSet || hostport.Summarize(item.Packet).IsSet
			r.addConverted(item)
			continue
		}
		r.Flush()
		return nil
	}
}

// hasOutgrownFormat1 bounds the conversion, which is in memory. No file of that format was larger than 1 GiB.
func (r *Recording) hasOutgrownFormat1() bool {
	const maxConvertedBytes = 2 << 30
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.index.steps) > maxBlocks || r.unwrittenBytes > maxConvertedBytes
}

func (r *Recording) addConverted(item Item) {
	e := item.Entry
	if e != nil {
		e.State = nil // the digests are of another model
	}
	if e == nil || e.Kind == hostport.Kind && !e.Concealed {
		r.gather(item)
	} else {
		r.addEntry(e)
	}
}

func (r *reader1) nextItem() (Item, error) {
	for len(r.rest.data) == 0 {
		if err := r.readBlock(); err != nil {
			return Item{}, err
		}
	}
	return r.rest.next()
}

func (r *reader1) readBlock() error {
	r.offset = r.next
	r.block.Reset()
	// The buffer grows with what arrives, and not with what a length claims.
	if got, err := io.CopyN(&r.block, r.source, header1Bytes); got == 0 && errors.Is(err, io.EOF) {
		return io.EOF
	} else if err != nil {
		return errors.New(cutShort)
	}
	size := int64(le.Uint32(r.block.Bytes()))
	r.flags = r.block.Bytes()[header1Bytes-1]
	if size > r.limit {
		return errors.New("a block's length is wrong")
	}
	if _, err := io.CopyN(&r.block, r.source, size+checksum1Bytes); err != nil {
		return errors.New("a block reaches beyond the end of the file")
	}
	whole := r.block.Bytes()[:header1Bytes+size]
	if crc32.Checksum(whole, castagnoli) != le.Uint32(r.block.Bytes()[len(whole):]) {
		return errors.New(wrongSum)
	}
	r.next, r.rest = r.offset+int64(r.block.Len()), batch{data: whole[header1Bytes:]}
	if r.flags&deflatedFlag1 == 0 {
		return nil
	}
	// It is unpacked once only to be measured, since a buffer that grows would take several times its size.
	packed := r.rest.data
	size, err := io.CopyN(io.Discard, r.inflate(packed), r.limit+1)
	if !errors.Is(err, io.EOF) {
		return errors.New("a block is too large, or cannot be unpacked")
	}
	r.rest.data = make([]byte, size)
	_, err = io.ReadFull(r.inflate(packed), r.rest.data)
	return err
}

func (r *reader1) inflate(packed []byte) io.Reader {
	source := bytes.NewReader(packed)
	if resetter, exists := r.inflater.(flate.Resetter); !exists || resetter.Reset(source, nil) != nil {
		r.inflater = flate.NewReader(source)
	}
	return r.inflater
}

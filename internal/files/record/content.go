package record

import (
	"errors"
	"fmt"
	"math"

	"github.com/klauspost/compress/zstd"
)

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

// content returns a block's body unpacked. In somebody else's recording it may be no longer than limit.
func (r *Recording) content(b *block, limit uint64) ([]byte, error) {
	body, err := r.storedBody(b)
	if err != nil {
		return nil, err
	}
	header := zstd.Header{FrameContentSize: uint64(len(body))}
	if !r.Origin.Imported {
		limit = math.MaxUint32
	}
	switch {
	case b.has(packedFlag) && header.Decode(body) != nil:
		return nil, errors.New("a block of the recording cannot be unpacked")
	case header.FrameContentSize > limit:
		return nil, fmt.Errorf("a block of the recording unpacks to more than %d MiB", limit>>20)
	case !b.has(packedFlag):
		return body, nil
	}
	// The decoder is faster with a little room to spare.
	const spare = 64
	return unpacker().DecodeAll(body, make([]byte, 0, header.FrameContentSize+spare))
}

// checkUnpacked keeps a small file from filling the memory.
func (r *Recording) checkUnpacked(bytes int, what string) error {
	if r.Origin.Imported && bytes > r.unpackLimit {
		return fmt.Errorf("the recording unpacks to more than %d MiB of %s", r.unpackLimit>>20, what)
	}
	return nil
}

func (r *Recording) entryOf(b *block) (*Entry, error) {
	content, err := r.content(b, maxInputBytes)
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
		return visit(Item{Time: e.Time, Entry: e, step: step.at})
	}
	content, err := r.content(step, maxInputBytes)
	for rest := (batch{data: content}); err == nil && len(rest.data) > 0; {
		var item Item
		item, err = rest.next()
		if err == nil {
			item.Time, item.step = min(item.Time, step.at.Time), step.at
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

package record

import (
	"encoding/json"
	"io"
	"slices"
)

// Export writes the recording for someone else: without sealed passwords, without what rewinds have
// taken back, and without the path of its lab. Wherever it is opened, it counts as imported.
func (r *Recording) Export(to io.Writer) (err error) {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	x := r.snapshot()
	origin := r.Origin
	origin.Folder, origin.Imported = "", true
	first := Key{}.store(origin.entry())
	first.Concealed = first.Concealed || r.HasStandIns
	x.origin = newBlock(originBlock, 0, Point{}, nil, first.encode())
	x.steps, x.marks = slices.Clone(x.steps), slices.Clone(x.marks)
	for _, blocks := range [][]*block{x.steps, x.marks} {
		for place, b := range blocks {
			blocks[place], err = r.withoutSeals(b)
			if err != nil {
				return err
			}
		}
	}
	_, _, err = r.copyTo(to, append(x.inOrder(), &block{kind: endBlock, at: x.end}))
	return err
}

// withoutSeals leaves batches as they are, since no input with a password is gathered.
func (r *Recording) withoutSeals(b *block) (*block, error) {
	switch {
	case b.kind == entryBlock && !b.has(thinnedFlag):
		e, err := r.entryOf(b)
		if err != nil || e.Sealed == nil {
			return b, err
		}
		e.Sealed = nil
		return newBlock(entryBlock, flagsOf(e), b.at, b.note, e.encode()), nil
	case b.kind == checkpointBlock:
		note, err := noteOfCheckpoint(b)
		if err != nil {
			return nil, err
		}
		for name, file := range note.Files {
			file.Sealed = ""
			note.Files[name] = file
		}
		public := &block{kind: b.kind, flags: b.flags, at: b.at, bodySize: b.bodySize}
		public.note, _ = json.Marshal(note) // it is plain data
		public.body, err = r.storedBody(b)
		public.sum = checksum(public.note, public.body)
		return public, err
	}
	return b, nil
}

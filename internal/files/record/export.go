package record

import (
	"cmp"
	"io"
	"os"
	"slices"
)

// Export writes the recording for someone else: without sealed passwords, without what rewinds have
// taken back, and without the path of its lab. Wherever it is opened, it counts as imported.
func (r *Recording) Export(to io.Writer) (err error) {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	x, origin := r.snapshot(), r.Origin
	origin.Folder, origin.Imported = "", true
	x.origin, err = r.withoutSeals(origin.block(x.origin.note, r.HasStandIns))
	if err != nil {
		return err
	}
	x.steps, x.marks = slices.Clone(x.steps), slices.Clone(x.marks)
	for _, blocks := range [][]*block{x.steps, x.marks} {
		for place, b := range blocks {
			blocks[place], err = r.withoutSeals(b)
			if err != nil {
				return err
			}
		}
	}
	return r.writeWhole(to, x)
}

func (r *Recording) writeWhole(to io.Writer, x index) error {
	_, _, err := r.copyTo(to, append(x.inOrder(), &block{kind: endBlock, at: x.end}))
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
	case b.kind == checkpointBlock || b.kind == originBlock:
		note, err := noteOfCheckpoint(b)
		if err != nil {
			return nil, err
		}
		for name, file := range note.Files {
			file.Sealed = ""
			note.Files[name] = file
		}
		public := &block{kind: b.kind, flags: b.flags, at: b.at, note: note.encode(), bodySize: b.bodySize}
		public.body, err = r.storedBody(b)
		public.sum = checksum(public.note, public.body)
		return public, err
	}
	return b, nil
}

// asideBudget is how much of its past a copy has beyond what it was made for.
const asideBudget = 4 << 20

// PrepareCopy returns a function that writes the recording as it is now to a path, whole from a point on and thinned before.
// That may run beside a Cut and a replay, and has to end before the next Publish or Maintain.
func (r *Recording) PrepareCopy(wholeFrom Point) (write func(path string) error) {
	x := r.snapshot()
	return func(path string) error {
		file, err := os.OpenFile(draftOf(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		err = cmp.Or(r.writeWhole(file, x.thinned(asideBudget, wholeFrom)), file.Close())
		if err != nil {
			_ = os.Remove(draftOf(path))
			return err
		}
		return os.Rename(draftOf(path), path)
	}
}

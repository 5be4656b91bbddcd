package record

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
)

const (
	// maxBytes is the size beyond which a recording is thinned, to half of that.
	maxBytes = 64 << 20
	// retryInterval is how often a disk that has refused something is tried again.
	retryInterval = 2 * time.Second
	pageBytes     = 4096
)

// disk is how much of a recording its file has.
type disk struct {
	// path is "" while nothing is to be written.
	path string
	// source has the bodies that are not in memory. It reads file, if there is one.
	source io.ReaderAt
	file   *os.File
	// inFile says that the file and unwritten together make the index, so that appending is enough.
	inFile bool
	// size is where the file's end block stands, and writtenEnd the point that it names.
	size       int64
	writtenEnd Point

	unwritten      []*block
	unwrittenBytes int64
	out            []byte
	// failure is why the disk lacks the newest blocks, and failedAt when it was last tried.
	failure  error
	failedAt time.Time

	// limit is the size that is asked for, and thinnedSize what the last thinning left.
	limit, thinnedSize int64
	// acknowledged counts the inputs that have to outlast a crash of the machine, and synced those that would.
	acknowledged, synced int
	syncing              sync.Mutex
}

// Publish makes the file at a path the recording's own. It goes on in place if it was opened from there.
// A failure loses nothing while the process lasts: Unsaved tells of it, and Maintain tries again.
func (r *Recording) Publish(path string) {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	_ = os.Remove(draftOf(path)) // a lab that was killed may have left one
	r.mutex.Lock()
	r.path = path
	r.inFile = r.inFile && r.reopen()
	inFile := r.inFile
	r.write()
	r.mutex.Unlock()
	if !inFile {
		r.rewrite(r.snapshot())
	}
}

// reopen makes the file writable, if it is the one at the path.
func (r *Recording) reopen() bool {
	file, err := os.OpenFile(r.path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	opened, openedErr := r.file.Stat()
	found, foundErr := file.Stat()
	if openedErr != nil || foundErr != nil || !os.SameFile(opened, found) || file.Chmod(0o600) != nil {
		file.Close()
		return false
	}
	r.file.Close()
	r.file, r.source, r.writtenEnd = file, file, Point{Steps: -1}
	return true
}

// write takes what is new to the file, unless that has refused something before. The caller holds mutex.
func (r *Recording) write() {
	if len(r.unwritten) == 0 && r.index.end == r.writtenEnd {
		return
	}
	wake.Notify(r.Changed)
	if r.path != "" && r.inFile && r.failure == nil {
		r.writeUnwritten()
	}
}

func (r *Recording) writeUnwritten() {
	r.fail(r.append(r.unwritten))
	if r.failure == nil {
		clear(r.unwritten)
		r.unwritten, r.unwrittenBytes = r.unwritten[:0], 0
		return
	}
	// Even a full disk has room for this, since it overwrites the end block.
	stopped := block{kind: endBlock, flags: stoppedFlag, at: Point{Time: r.writtenEnd.Time}}
	_, _ = r.file.WriteAt(stopped.appendHead(nil), r.size)
}

func (r *Recording) fail(cause error) {
	if pathError, is := errors.AsType[*fs.PathError](cause); is {
		cause = pathError.Err
	}
	r.failure, r.failedAt = cause, time.Now()
}

// append writes all the blocks or none. The caller holds mutex.
func (r *Recording) append(blocks []*block) error {
	out := r.out[:0]
	for _, b := range blocks {
		out = append(b.appendHead(out), b.body...)
	}
	end := block{kind: endBlock, at: r.index.end}
	out = end.appendHead(out)
	if cap(out) <= 2*gatherBytes {
		r.out = out
	}
	// A kill or a full disk ends a write between two pages. So the old end block is overwritten last.
	first := len(out)
	var err error
	if int(r.size%pageBytes)+len(out) > pageBytes {
		first = headerBytes
		_, err = r.file.WriteAt(out[first:], r.size+headerBytes)
	}
	if err == nil {
		_, err = r.file.WriteAt(out[:first], r.size)
	}
	if err != nil {
		_ = r.file.Truncate(r.size + headerBytes) // only to give the room back
		return err
	}
	for _, b := range blocks {
		r.size += b.size()
		b.body, b.offset = nil, r.size-b.bodySize
	}
	r.writtenEnd = r.index.end
	return nil
}

// Sync returns when the actions so far would outlast a crash of the machine, or says why they would not. The lab runs on meanwhile.
func (r *Recording) Sync() error {
	r.syncing.Lock()
	defer r.syncing.Unlock()
	r.mutex.Lock()
	file, wanted, failure := r.file, r.acknowledged, r.failure
	isDue := r.path != "" && r.inFile && failure == nil && r.synced < wanted
	r.mutex.Unlock()
	if !isDue {
		return failure
	}
	err := file.Sync()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case err == nil:
		r.synced = max(r.synced, wanted)
	case file == r.file:
		// After a failed sync the system may have dropped what it was given.
		r.fail(err)
		r.inFile = false
	}
	return r.failure
}

// Unsaved returns why the disk lacks the newest part of the recording, or nil.
func (r *Recording) Unsaved() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.failure
}

// Maintain thins the recording if it has grown beyond its limit, and tries a disk again that has refused something.
func (r *Recording) Maintain() {
	r.maintaining.Lock()
	r.mutex.Lock()
	// What can never be dropped may be more than the limit, and thinning it again at once would gain nothing.
	isLarge := r.path != "" && r.size+r.unwrittenBytes > max(r.limit, r.thinnedSize+r.limit/2)
	isRetryDue := r.failure != nil && time.Since(r.failedAt) > retryInterval
	limit := r.limit
	r.mutex.Unlock()
	if isLarge {
		x := r.snapshot()
		r.rewrite(x.thinned(limit/2, x.end))
	}
	r.maintaining.Unlock()
	if isRetryDue && !isLarge {
		r.catchUp()
	}
}

// catchUp tries a disk again that has refused something.
func (r *Recording) catchUp() {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	r.mutex.Lock()
	isBehind, inFile := r.path != "" && r.failure != nil, r.inFile
	if isBehind && inFile {
		r.writeUnwritten()
	}
	r.mutex.Unlock()
	if isBehind && !inFile {
		r.rewrite(r.snapshot())
	}
}

// draftOf names the file that is written to take another's place.
func draftOf(path string) string { return path + ".draft" }

// copyTo writes a file's first line and some blocks, and returns where the body of each begins, and where they end.
func (r *Recording) copyTo(to io.Writer, blocks []*block) (offsets []int64, size int64, err error) {
	buffered := bufio.NewWriterSize(to, gatherBytes/4)
	_, _ = buffered.WriteString(firstLine) // Flush reports every failure
	size = int64(len(firstLine))
	for _, b := range blocks {
		body, err := r.storedBody(b)
		if err != nil {
			return nil, 0, err
		}
		_, _ = buffered.Write(b.appendHead(buffered.AvailableBuffer()))
		if _, err := buffered.Write(body); err != nil {
			return nil, 0, err
		}
		size += b.size()
		offsets = append(offsets, size-b.bodySize)
	}
	return offsets, size, buffered.Flush()
}

// rewrite replaces the index by one that was made from a snapshot of it, and the file by one that has just that.
// The lab adds steps meanwhile, and waits only while those are copied. The caller holds maintaining.
func (r *Recording) rewrite(next index) {
	blocks := next.inOrder()
	_, statErr := os.Stat(r.path)
	replaces := statErr == nil
	_ = os.Remove(draftOf(r.path)) // whatever is in the way makes the next call fail
	draft, err := os.OpenFile(draftOf(r.path), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	var offsets []int64
	var size int64
	if err == nil {
		offsets, size, err = r.copyTo(draft, blocks)
	}
	if err == nil && replaces {
		err = draft.Sync()
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	added := r.index.between(next.end, r.index.end)
	for _, step := range added {
		next.add(step)
	}
	next.end = r.index.end
	var tail []byte
	for _, step := range added {
		body := step.body
		if body == nil && err == nil {
			body = make([]byte, step.bodySize)
			_, err = r.source.ReadAt(body, step.offset)
		}
		tail = append(step.appendHead(tail), body...)
		size += step.size()
		offsets = append(offsets, size-step.bodySize)
	}
	if err == nil {
		end := block{kind: endBlock, at: next.end}
		_, err = draft.Write(end.appendHead(tail))
	}
	if err == nil && replaces && slices.ContainsFunc(added, func(b *block) bool { return b.has(listedFlag) }) {
		err = draft.Sync() // the old file may have had those on the disk already
	}
	if err == nil {
		err = os.Rename(draftOf(r.path), r.path)
	}
	if err != nil {
		draft.Close()
		_ = os.Remove(draftOf(r.path))
		r.giveUpRewrite(next, err)
		return
	}
	for place, b := range append(blocks, added...) {
		b.body, b.offset = nil, offsets[place]
	}
	next.files = filesAmong(blocks)
	// Closing the last name of a large file frees its blocks, which takes a while.
	go func(old *os.File, folder string) {
		old.Close()
		syncFolder(folder)
	}(r.file, filepath.Dir(r.path))
	r.index, r.file, r.source, r.inFile = next, draft, draft, true
	r.size, r.writtenEnd, r.thinnedSize = size, next.end, size
	r.unwritten, r.unwrittenBytes, r.failure = nil, 0, nil
	r.acknowledged++
}

// giveUpRewrite goes on with the old file as long as that takes more. Otherwise it is memory that has to be thinned.
func (r *Recording) giveUpRewrite(next index, cause error) {
	if !r.inFile || r.failure != nil {
		r.fail(cmp.Or(r.failure, cause))
		if r.unwrittenBytes > r.limit/2 {
			next.files = filesAmong(next.inOrder())
			r.index, r.inFile, r.unwritten, r.unwrittenBytes = next, false, nil, 0
		}
	}
	r.thinnedSize = r.size + r.unwrittenBytes
}

func filesAmong(blocks []*block) map[string]*block {
	files := map[string]*block{}
	for _, b := range blocks {
		if b.kind == fileBlock {
			files[string(b.note)] = b
		}
	}
	return files
}

// syncFolder makes a renaming outlast a crash. The data is in place, so a folder that cannot be synced fails nothing.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

package twin

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/isrsim/isrsim/internal/base/text"
)

// The limits of a folder, and of an archive once it is unpacked.
const (
	maxFiles      = 20_000
	maxFileBytes  = 256 << 20
	maxTotalBytes = 512 << 20
	// maxTarBytes bounds the time for files that are not read, since a tar has to be unpacked to get past them.
	maxTarBytes = 4 << 30
)

// passedOver is the key under which Pack notes what a file is that it has left out.
const passedOver = "ISRSIM.passed-over"

// file is one file of a folder or an archive.
type file struct {
	name     string
	modified time.Time
	content  []byte
	// unread says what the file is, if its content is not there.
	unread string
}

const (
	notAFile    = "a link or a special file"
	tooLarge    = "a file that is larger than 256 MiB"
	unknownFile = "no tool output that isrsim knows"
)

// budget counts files against the limits, before they are read.
type budget struct{ files, bytes int64 }

// admit marks a file that is not to be read.
func (b *budget) admit(f *file, mode fs.FileMode, size int64) error {
	b.files++
	switch {
	case !mode.IsRegular():
		f.unread = notAFile
	case size > maxFileBytes || size < 0:
		f.unread = tooLarge
	default:
		b.bytes += size
	}
	switch {
	case b.files > maxFiles:
		return fmt.Errorf("there are more than %d files and folders; put the tools' output in a folder of its own", maxFiles)
	case b.bytes > maxTotalBytes:
		return fmt.Errorf("the files have more than %d MiB together; leave some out", maxTotalBytes>>20)
	}
	return nil
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }
func isZip(data []byte) bool  { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }
func isTar(data []byte) bool  { return len(data) > 262 && string(data[257:262]) == "ustar" }

// IsArchive reports whether a file's content is tar, gzip or zip.
func IsArchive(data []byte) bool { return isGzip(data) || isZip(data) || isTar(data) }

// Pack returns a folder as an archive for a recording, with only what a twin reads. Links are not followed.
func Pack(folder string) ([]byte, error) {
	return pack(folder, func(visit func(file)) error { return eachInFolder(folder, visit) })
}

// Repack is Pack for an archive.
func Repack(path string, data []byte) ([]byte, error) {
	return pack(path, func(visit func(file)) error { return eachFile(path, data, visit) })
}

// pack keeps only the name of a file that is no tool output.
func pack(source string, each func(visit func(file)) error) ([]byte, error) {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(zipper)
	var failure error
	err := each(func(f file) {
		if f.unread == "" {
			f.content, f.unread = publicFile(f.content)
		}
		header := &tar.Header{Name: f.name, Mode: 0o600, Size: int64(len(f.content)), ModTime: f.modified, Format: tar.FormatPAX}
		if f.unread != "" {
			header.Size, header.PAXRecords = 0, map[string]string{passedOver: f.unread}
		}
		errHeader := archive.WriteHeader(header)
		_, errContent := archive.Write(f.content[:header.Size])
		failure = cmp.Or(failure, errHeader, errContent)
	})
	err = cmp.Or(err, failure, archive.Close(), zipper.Close())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return packed.Bytes(), nil
}

// eachInFolder reads no file before it knows that all are within the limits.
func eachInFolder(folder string, visit func(file)) error {
	var found []file
	var spent budget
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		f := file{name: name, modified: info.ModTime()}
		err = spent.admit(&f, info.Mode(), info.Size())
		if !entry.IsDir() {
			found = append(found, f)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, f := range found {
		if f.unread == "" {
			f.content, err = text.ReadFile(filepath.Join(folder, f.name), maxFileBytes, "leave it out")
		}
		if err != nil {
			return err
		}
		visit(f)
	}
	return nil
}

// textOf decodes a file, or says why it cannot be a tool's output.
func textOf(content []byte) (decoded, unread string) {
	switch {
	case IsArchive(content):
		return "", "an archive or a compressed file, which has to be unpacked first"
	case len(content) == 0:
		return "", "an empty file"
	}
	decoded, err := text.OfFile(content)
	if err != nil {
		return "", unknownFile
	}
	return decoded, ""
}

// unpacker reads an archive in memory, one file at a time. Nothing is written, so its paths are only names.
type unpacker struct {
	budget
	visit func(file)
}

func eachFile(name string, data []byte, visit func(file)) error {
	u := unpacker{visit: visit}
	switch {
	case isZip(data):
		return u.readZip(data)
	case isGzip(data):
		return u.readGzip(name, data)
	default:
		return u.readTar(bytes.NewReader(data))
	}
}

func (u *unpacker) take(f file, mode fs.FileMode, size int64, content io.Reader) error {
	if err := u.admit(&f, mode, size); err != nil || mode.IsDir() {
		return err
	}
	if !filepath.IsLocal(f.name) {
		return fmt.Errorf("the path %.200q leaves the archive's folder; pack the files again from within it", f.name)
	}
	f.name = path.Clean(f.name)
	if f.modified.Unix() == 0 { // as tar writes a time that is not known
		f.modified = time.Time{}
	}
	if f.unread == "" {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if _, err := buffer.ReadFrom(content); err != nil {
			return damaged(err)
		}
		f.content = buffer.Bytes()
	}
	u.visit(f)
	return nil
}

func (u *unpacker) readGzip(name string, data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return damaged(err)
	}
	stream := bufio.NewReader(unzipped)
	// An archive without files is all zeros.
	if head, _ := stream.Peek(512); isTar(head) || len(bytes.Trim(head, "\x00")) == 0 {
		return u.readTar(stream)
	}
	content, err := io.ReadAll(io.LimitReader(stream, maxFileBytes+1))
	if err != nil {
		return damaged(err)
	}
	return u.take(file{name: strings.TrimSuffix(filepath.Base(name), ".gz")}, 0, int64(len(content)), bytes.NewReader(content))
}

func (u *unpacker) readTar(stream io.Reader) error {
	archive, left := tar.NewReader(stream), int64(maxTarBytes)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20)) // gzip checks its sum at its very end
			return damaged(err)
		} else if err != nil {
			return damaged(err)
		}
		left -= max(header.Size, 0)
		if left < 0 {
			return fmt.Errorf("the archive holds more than %d GiB; pack it again without %.200q and its like", maxTarBytes>>30, header.Name)
		}
		mode := fs.ModeIrregular
		switch header.Typeflag {
		case tar.TypeReg:
			mode = 0
		case tar.TypeDir, tar.TypeXGlobalHeader:
			mode = fs.ModeDir
		}
		if err := u.take(file{name: header.Name, modified: header.ModTime, unread: header.PAXRecords[passedOver]}, mode, header.Size, archive); err != nil {
			return err
		}
	}
}

func (u *unpacker) readZip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err != nil {
			return damaged(err)
		}
		err = u.take(file{name: entry.Name, modified: entry.Modified}, entry.Mode(), int64(entry.UncompressedSize64), content)
		content.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the archive is cut short or damaged (%w); get it again", err)
}

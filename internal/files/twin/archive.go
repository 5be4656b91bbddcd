package twin

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
)

// The limits of a folder, and of an archive once it is unpacked.
const (
	maxFiles      = 20_000
	maxFileBytes  = 256 << 20
	maxTotalBytes = 512 << 20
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

// budget counts files against the limits, before they are read.
type budget struct{ files, bytes int64 }

func (b *budget) spend(name string, size int64) error {
	b.files++
	b.bytes += size
	switch {
	case b.files > maxFiles:
		return fmt.Errorf("there are more than %d files and folders; put the tools' output in a folder of its own", maxFiles)
	case size > maxFileBytes || size < 0:
		return fmt.Errorf("%.200q is larger than %d MiB; dump_fts -n writes much smaller tables", name, maxFileBytes>>20)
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

// Public returns a file or an archive for a recording, with only what a twin reads.
func Public(path string, data []byte) ([]byte, error) {
	if IsArchive(data) {
		return pack(path, func(visit func(file)) error { return eachFile(path, data, visit) })
	}
	public, _ := publicFile(data)
	return public, nil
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

const notAFile = "a link or a special file"

// eachInFolder reads no file before it knows that all are within the limits.
func eachInFolder(folder string, visit func(file)) error {
	var found []file
	var spent budget
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return cmp.Or(err, spent.spend(name, 0))
		}
		if !entry.Type().IsRegular() {
			found = append(found, file{name: name, unread: notAFile})
			return spent.spend(name, 0)
		}
		found = append(found, file{name: name, modified: info.ModTime()})
		return spent.spend(name, info.Size())
	})
	for _, f := range found {
		if err == nil && f.unread == "" {
			f.content, err = text.ReadFile(filepath.Join(folder, f.name), maxFileBytes, "leave it out")
		}
		if err != nil {
			break
		}
		visit(f)
	}
	return err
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

const unknownFile = "no tool output that isrsim knows"

// eachFile unpacks an archive in memory, one file at a time. Nothing is written, so its paths are only names.
func eachFile(name string, data []byte, visit func(file)) error {
	var spent budget
	take := func(f file, regular bool, size int64, content io.Reader) error {
		if !filepath.IsLocal(f.name) {
			return fmt.Errorf("the path %.200q leaves the archive's folder; pack the files again from within it", f.name)
		}
		f.name = path.Clean(f.name)
		if f.modified.Unix() == 0 { // as tar writes a time that is not known
			f.modified = time.Time{}
		}
		if !regular {
			f.unread = notAFile
		}
		if err := spent.spend(f.name, size); err != nil {
			return err
		}
		var buffer bytes.Buffer
		buffer.Grow(int(size) + bytes.MinRead)
		if _, err := buffer.ReadFrom(content); err != nil {
			return damaged(err)
		}
		f.content = buffer.Bytes()
		visit(f)
		return nil
	}
	if isZip(data) {
		return eachZipped(data, &spent, take)
	}
	var stream io.Reader = bytes.NewReader(data)
	if isGzip(data) {
		unzipped, err := gzip.NewReader(stream)
		if err != nil {
			return damaged(err)
		}
		buffered := bufio.NewReader(unzipped)
		// An archive without files is all zeros.
		if head, _ := buffered.Peek(512); !isTar(head) && len(bytes.Trim(head, "\x00")) > 0 {
			content, err := io.ReadAll(io.LimitReader(buffered, maxFileBytes+1))
			if err != nil {
				return damaged(err)
			}
			return take(file{name: strings.TrimSuffix(filepath.Base(name), ".gz")}, true, int64(len(content)), bytes.NewReader(content))
		}
		stream = buffered
	}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20)) // gzip checks its sum at its very end
			return damaged(err)
		case err != nil:
			return damaged(err)
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			err = spent.spend(header.Name, 0)
		default:
			err = take(file{name: header.Name, modified: header.ModTime, unread: header.PAXRecords[passedOver]}, header.Typeflag == tar.TypeReg, header.Size, archive)
		}
		if err != nil {
			return err
		}
	}
}

func eachZipped(data []byte, spent *budget, take func(file, bool, int64, io.Reader) error) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	for _, entry := range archive.File {
		if entry.Mode().IsDir() {
			if err := spent.spend(entry.Name, 0); err != nil {
				return err
			}
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return damaged(err)
		}
		err = take(file{name: entry.Name, modified: entry.Modified}, entry.Mode().IsRegular(), int64(entry.UncompressedSize64), content)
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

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
	"regexp"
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

// Pack returns a folder as an archive, which is small enough for a recording.
// Of a file that is no tool output, it holds only the name. Links are not followed.
func Pack(folder string) ([]byte, error) {
	var found []*tar.Header
	var spent budget
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return cmp.Or(err, spent.spend(name, 0))
		}
		header := &tar.Header{Name: name, Mode: 0o600, Size: info.Size(), ModTime: info.ModTime(), Format: tar.FormatPAX}
		found = append(found, header)
		if !entry.Type().IsRegular() {
			header.Size, header.PAXRecords = 0, map[string]string{passedOver: notAFile}
		}
		return spent.spend(name, header.Size)
	})
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(zipper)
	for _, header := range found {
		if err == nil {
			err = packFile(archive, header, filepath.Join(folder, header.Name))
		}
	}
	err = cmp.Or(err, archive.Close(), zipper.Close())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return packed.Bytes(), nil
}

const notAFile = "a link or a special file"

func packFile(archive *tar.Writer, header *tar.Header, path string) error {
	if header.PAXRecords != nil {
		return archive.WriteHeader(header)
	}
	content, err := text.ReadFile(path, maxFileBytes, "leave it out")
	if err != nil {
		return err
	}
	if what := whyUnread(content); what != "" {
		header.PAXRecords, content = map[string]string{passedOver: what}, nil
	}
	content = withoutSecrets(content)
	header.Size = int64(len(content))
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = archive.Write(content)
	return err
}

// secretLine is a line of a switch's log that may have a secret in it. A twin reads none of them.
var secretLine = regexp.MustCompile(`(?im)^.*(?:pass(?:word|phrase)|community|communities|\b(?:sm|sa|m)[ _-]key|user (?:restore|add)|snmp\.(?:users|traps)|trap add|trapreceiver).*$`)

// withoutSecrets empties those lines, so that they stay out of the lab's recording.
func withoutSecrets(content []byte) []byte {
	const largestLog = 2 << 20
	if len(content) > largestLog {
		return content
	}
	decoded, _ := textOf(content)
	for s := range split(file{}, decoded) {
		if k := kindOf(s.content); k != nil && (k.mark == voltaireMark || k.mark == oaMark) {
			return []byte(secretLine.ReplaceAllString(decoded, ""))
		}
	}
	return content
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

// whyUnread says what a file is that has nothing for a twin, or returns "". Most files show what they are at their start.
func whyUnread(content []byte) string {
	if head, _ := textOf(content[:min(len(content), headBytes)]); kindOf(head) != nil {
		return ""
	}
	decoded, unread := textOf(content)
	for s := range split(file{}, decoded) {
		if kindOf(s.content) != nil {
			return ""
		}
	}
	return cmp.Or(unread, unknownFile)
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

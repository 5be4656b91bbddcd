package labfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/files/twin"
	"github.com/isrsim/isrsim/internal/lab"
)

// maxFileBytes is the size of the largest file that is read.
const maxFileBytes = 64 << 20

// Open returns the lab that an argument names: a preset, or else the path of a
// lab file or a fabric dump. "" is the default preset, and a nil catalog the built-in one.
func Open(catalog *hwprofiles.Catalog, argument string) (lab.Spec, error) {
	return Profiles{Catalog: catalog}.Open(nil, argument)
}

// Parse reads a lab file or a fabric dump, told apart by content. The path
// names the lab and its errors, and other files are looked for beside it.
func Parse(catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	return Profiles{Catalog: catalog}.Parse(nil, path, data)
}

// opener reads every file through files, so that a recording can keep them.
type opener struct {
	files   *text.Files
	catalog *hwprofiles.Catalog
	// isBase is set for what a lab file starts from, which cannot be another lab file.
	isBase bool
}

func (o opener) open(argument, folder string) (lab.Spec, error) {
	spec, err := carriedPreset(o.files, o.catalog, argument)
	unknown, isUnknown := errors.AsType[*suggest.UnknownError](err)
	if !isUnknown || unknown.Name != argument {
		return spec, err
	}
	path := within(folder, argument)
	if o.files.IsFolder(path) {
		packed, err := o.files.Keep(path+"/", func() ([]byte, error) { return twin.Pack(path) })
		if err != nil {
			return lab.Spec{}, err
		}
		return o.buildTwin(path, packed)
	}
	data, err := readFile(o.files, path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(argument, "./"):
		unknown.What = "preset or file"
		return lab.Spec{}, unknown
	case err != nil:
		return lab.Spec{}, err
	}
	return o.parse(path, data)
}

func within(folder, path string) string {
	if folder == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func readFile(files *text.Files, path string) ([]byte, error) {
	return files.Read(path, maxFileBytes, "no lab file or dump can be that large")
}

func (o opener) parse(path string, data []byte) (lab.Spec, error) {
	if twin.IsArchive(data) {
		return o.parseArchive(path, data)
	}
	written, err := text.Decode(data)
	if err != nil {
		return lab.Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	source := text.Unpaste(written)
	if topofile.IsDump(source) || o.isBase && twin.IsToolOutput(source) {
		return o.parseOutput(path, source)
	}
	if o.isBase {
		return lab.Spec{}, fmt.Errorf("%s is not a fabric dump, and a base is a dump or a preset", path)
	}
	r := reader{opener: o, path: path}
	switch err := r.read(written); {
	case err == nil:
		_, err = r.spec.CountChips(r.spec.Catalog)
		return r.spec, err
	case twin.IsToolOutput(source):
		return o.parseOutput(path, source)
	case topofile.IsPrefixed(source):
		return lab.Spec{}, fmt.Errorf("%s: this looks like a dump with something in front of each line, such as a host's name or a time; take that away", path)
	default:
		return lab.Spec{}, yamlfile.InFile(path, err)
	}
}

// isRecording reports a file that is being kept. A recording keeps only what a twin reads, and the lab is built of just that.
func (o opener) isRecording(path string) bool {
	return o.files != nil && !o.files.Closed && o.files.Content[path] != nil
}

// parseOutput reads the tools' output in one file. Most lose nothing to a recording, so the lab is built while that is checked.
func (o opener) parseOutput(path, source string) (lab.Spec, error) {
	public := source
	var check sync.WaitGroup
	if o.isRecording(path) {
		check.Go(func() { public = twin.PublicText(source) })
	}
	spec, err := twin.OfText(o.catalog, path, source)
	check.Wait()
	if public != source {
		o.files.Content[path] = []byte(public)
		spec, err = twin.OfText(o.catalog, path, public)
	}
	spec.Name = nameAfter(path)
	return spec, err
}

func (o opener) parseArchive(path string, data []byte) (_ lab.Spec, err error) {
	if o.isRecording(path) {
		data, err = twin.Repack(path, data)
		if err != nil {
			return lab.Spec{}, err
		}
		o.files.Content[path] = data
	}
	return o.buildTwin(path, data)
}

func (o opener) buildTwin(path string, archive []byte) (lab.Spec, error) {
	spec, err := twin.OfArchive(o.catalog, path, archive)
	spec.Name = nameAfter(strings.TrimSuffix(path, ".gz"))
	return spec, err
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// nameAfter makes a lab's name of its file's.
func nameAfter(path string) string {
	base := filepath.Base(path)
	name := strings.Trim(notInName.ReplaceAllString(strings.TrimSuffix(base, filepath.Ext(base)), "-"), "._-")
	return cmp.Or(name[:min(len(name), 63)], "lab")
}

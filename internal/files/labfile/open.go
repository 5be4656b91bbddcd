package labfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"go.yaml.in/yaml/v3"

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
	return OpenFrom(nil, catalog, argument)
}

// OpenFrom is Open that reads every file through files, so that a recording can keep them.
func OpenFrom(files *text.Files, catalog *hwprofiles.Catalog, argument string) (lab.Spec, error) {
	return open(files, cmp.Or(catalog, hwprofiles.Builtin()), cmp.Or(argument, labspec.DefaultPreset), "", ParseFrom)
}

type parser func(*text.Files, *hwprofiles.Catalog, string, []byte) (lab.Spec, error)

func open(files *text.Files, catalog *hwprofiles.Catalog, argument, folder string, parse parser) (lab.Spec, error) {
	spec, err := carriedPreset(files, catalog, argument)
	unknown, isUnknown := errors.AsType[*suggest.UnknownError](err)
	if !isUnknown || unknown.Name != argument {
		return spec, err
	}
	path := within(folder, argument)
	if files.IsFolder(path) {
		return openFolder(files, catalog, path)
	}
	data, err := readFile(files, path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(argument, "./"):
		unknown.What = "preset or file"
		return lab.Spec{}, unknown
	case err != nil:
		return lab.Spec{}, err
	}
	return parse(files, catalog, path, data)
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

// Parse reads a lab file or a fabric dump, told apart by content. The path
// names the lab and its errors, and other files are looked for beside it.
func Parse(catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	return ParseFrom(nil, catalog, path, data)
}

// ParseFrom is to Parse as OpenFrom is to Open.
func ParseFrom(files *text.Files, catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	catalog = cmp.Or(catalog, hwprofiles.Builtin())
	if twin.IsArchive(data) {
		return parseOutput(files, catalog, path, data)
	}
	written, err := text.Decode(data)
	if err != nil {
		return lab.Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	source := text.Unpaste(written)
	if topofile.IsDump(source) {
		return parseOutput(files, catalog, path, data)
	}
	spec, err := parseLab(files, catalog, path, written)
	if err != nil {
		if twin.IsToolOutput(source) {
			return parseOutput(files, catalog, path, data)
		} else if topofile.IsPrefixed(source) {
			err = errors.New("this looks like a dump with something in front of each line, such as a host's name or a time; take that away")
		}
		return lab.Spec{}, yamlfile.InFile(path, err)
	}
	_, err = spec.CountChips(spec.Catalog)
	return spec, err
}

// parseBase reads a file that a lab file starts from.
func parseBase(files *text.Files, catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	if twin.IsArchive(data) {
		return parseOutput(files, catalog, path, data)
	}
	source, err := text.OfFile(data)
	if err != nil || !topofile.IsDump(source) && !twin.IsToolOutput(source) {
		return lab.Spec{}, fmt.Errorf("%s is not a fabric dump, and a base is a dump or a preset", path)
	}
	return parseOutput(files, catalog, path, data)
}

func parseLab(files *text.Files, catalog *hwprofiles.Catalog, path, source string) (lab.Spec, error) {
	if err := checkWhole(text.WithPlainSpaces(source)); err != nil {
		return lab.Spec{}, err
	}
	root, err := dialect.ParseText(source)
	if err != nil {
		return lab.Spec{}, err
	}
	if err := checkFormat(root); err != nil {
		return lab.Spec{}, err
	}
	var f file
	if err := decode(root, &f); err != nil {
		return lab.Spec{}, err
	}
	r := reader{files: files, path: path, catalog: catalog}
	err = r.read(&f)
	return r.spec, err
}

// otherFiles are the other YAML files of isrsim, by a key that gives each away.
var otherFiles = map[string]string{
	"ticket": "an exercise; start it with `isrsim scenario start`",
	"steps":  "a script; play it with `isrsim run`",
	"boards": "a profile; give it to --profile",
}

// checkFormat comes before all other checks: a later format may have other keys.
func checkFormat(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return yamlfile.Errorf(root.Line, "this is neither a lab file, which starts with \"format: %d\", nor a fabric dump", Format)
	}
	entries, err := yamlfile.Pairs(root)
	if err != nil {
		return err
	}
	for _, p := range entries {
		if other, found := otherFiles[p.Key.Value]; found {
			return yamlfile.Errorf(p.Key.Line, "this is no lab file but %s", other)
		}
	}
	for _, p := range entries {
		switch {
		case p.Key.Value != "format":
		case p.Value.Value == fmt.Sprint(Format):
			return nil
		default:
			return yamlfile.Errorf(p.Key.Line, "the format is %.20q, and this release of isrsim reads format %d", p.Value.Value, Format)
		}
	}
	return yamlfile.Errorf(root.Line, "a lab file needs the line \"format: %d\"", Format)
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// nameAfter makes a lab's name of its file's.
func nameAfter(path string) string {
	base := filepath.Base(path)
	name := strings.Trim(notInName.ReplaceAllString(strings.TrimSuffix(base, filepath.Ext(base)), "-"), "._-")
	return cmp.Or(name[:min(len(name), 63)], "lab")
}

package labfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/suggest"
	"github.com/isrsim/isrsim/internal/topofile"
)

// mostFileBytes is the size of the largest file that is read.
const mostFileBytes = 64 << 20

// Open returns the lab that an argument names: a preset, or else the path of a
// lab file or a fabric dump. "" is the default preset, and a nil catalog the built-in one.
func Open(catalog *hwprofiles.Catalog, argument string) (lab.Spec, error) {
	return open(cmp.Or(catalog, hwprofiles.Builtin()), cmp.Or(argument, lab.DefaultPreset), "", Parse)
}

func open(catalog *hwprofiles.Catalog, argument, folder string, parse func(*hwprofiles.Catalog, string, []byte) (lab.Spec, error)) (lab.Spec, error) {
	spec, err := lab.PresetSpec(catalog, argument)
	unknown, isUnknown := errors.AsType[*suggest.UnknownError](err)
	if !isUnknown || unknown.Name != argument {
		return spec, err
	}
	path := within(folder, argument)
	data, err := readFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(argument, "./"):
		unknown.What = "preset or file"
		return lab.Spec{}, unknown
	case err != nil:
		return lab.Spec{}, err
	}
	return parse(catalog, path, data)
}

func within(folder, path string) string {
	if folder == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func readFile(path string) ([]byte, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, mostFileBytes+1))
	if len(data) > mostFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB, the most that a lab file or dump can be", path, mostFileBytes>>20)
	}
	return data, err
}

// Files come by way of mail, web pages and terminal logs.
var (
	whitespace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	decoration = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	codeFence  = regexp.MustCompile("\n```\\w*")
)

// toText reads UTF-8, or UTF-16 with a byte-order mark.
func toText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	plain := decoration.ReplaceAllString(whitespace.Replace(string(text)), "")
	return codeFence.ReplaceAllString("\n"+plain, "\n")[1:], err
}

// Parse reads a lab file or a fabric dump, told apart by content. The path
// names the lab and its errors, and other files are looked for beside it.
func Parse(catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	catalog = cmp.Or(catalog, hwprofiles.Builtin())
	text, err := toText(data)
	if err != nil {
		return lab.Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	if topofile.IsDump(text) {
		return parseDump(catalog, path, text)
	}
	spec, err := parseLab(catalog, path, text)
	if located, has := errors.AsType[*lineError](err); has {
		return lab.Spec{}, fmt.Errorf("%s:%d: %w", path, located.line, located.err)
	} else if err != nil {
		return lab.Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	_, err = spec.CountChips(spec.Catalog)
	return spec, err
}

// parseBase reads a file that a lab file starts from.
func parseBase(catalog *hwprofiles.Catalog, path string, data []byte) (lab.Spec, error) {
	text, err := toText(data)
	if err != nil || !topofile.IsDump(text) {
		return lab.Spec{}, fmt.Errorf("%s is not a fabric dump, and a base is a dump or a preset", path)
	}
	return parseDump(catalog, path, text)
}

func parseDump(catalog *hwprofiles.Catalog, path, text string) (lab.Spec, error) {
	graph, err := topofile.Parse(path, text)
	if err != nil {
		return lab.Spec{}, err
	}
	spec, err := graph.Spec(catalog)
	spec.Name = nameAfter(path)
	return spec, err
}

func parseLab(catalog *hwprofiles.Catalog, path, text string) (lab.Spec, error) {
	root, err := parseDocument(text)
	if err != nil {
		return lab.Spec{}, err
	}
	if err := checkFormat(root); err != nil {
		return lab.Spec{}, err
	}
	var f file
	if err := decode(root, reflect.ValueOf(&f).Elem(), ""); err != nil {
		return lab.Spec{}, err
	}
	r := reader{path: path, catalog: catalog}
	err = r.read(&f)
	return r.spec, err
}

// checkFormat comes before all other checks: a later format may have other keys.
func checkFormat(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return errorAt(root.Line, "this is neither a lab file, which starts with \"format: %d\", nor a fabric dump", Format)
	}
	entries, err := pairs(root)
	if err != nil {
		return err
	}
	for _, p := range entries {
		switch {
		case p.key.Value != "format":
		case p.value.Value == fmt.Sprint(Format):
			return nil
		default:
			return errorAt(p.key.Line, "the format is %.20q, and this release of isrsim reads format %d", p.value.Value, Format)
		}
	}
	return errorAt(root.Line, "a lab file needs the line \"format: %d\"", Format)
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// nameAfter makes a lab's name of its file's.
func nameAfter(path string) string {
	base := filepath.Base(path)
	name := strings.Trim(notInName.ReplaceAllString(strings.TrimSuffix(base, filepath.Ext(base)), "-"), "._-")
	return cmp.Or(name[:min(len(name), 63)], "lab")
}

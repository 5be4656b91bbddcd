// Package yamlfile reads the YAML files that people write: lab files, profiles,
// scripts and exercises. Unlike a YAML library's own decoder it keeps lines and
// order, takes short forms, suggests keys, and bounds what a file can cost.
package yamlfile

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/text"
)

// MaxBytes is the size of the largest file, unless its dialect says otherwise.
const MaxBytes = 256 << 10

// Dialect holds what differs between the sorts of file.
type Dialect struct {
	// Tag is the struct tag that gives the keys.
	Tag string
	// MaxBytes and MaxValues bound the file; IfTooLarge is the remedy.
	MaxBytes, MaxValues int
	IfTooLarge          string
	// NoAliases refuses YAML aliases, and says what to do in their place.
	NoAliases string
	// NotYAML introduces a syntax error.
	NotYAML string
	// Padded reads 010 as ten. Otherwise it is refused, because YAML would take it for octal.
	Padded bool
}

// Small returns the dialect of files of up to MaxBytes.
func Small() Dialect {
	return Dialect{
		Tag: "yaml", MaxBytes: MaxBytes, MaxValues: MaxBytes, IfTooLarge: "split it",
		NoAliases: "write the value out", NotYAML: "this is not YAML",
	}
}

// Large returns the dialect of lab files, which takes all that any other does.
func Large() Dialect {
	return Dialect{
		Tag: "json", MaxBytes: 32 << 20, MaxValues: 4_000_000, IfTooLarge: "ranges and fat_tree keep a lab file short",
		NotYAML: "this is neither a fabric dump nor valid YAML", Padded: true,
	}
}

// Read returns a small file's content.
func Read(path string) ([]byte, error) { return ReadFrom(nil, path) }

// ReadFrom is Read for a file that is to be kept, or has been.
func ReadFrom(files *text.Files, path string) ([]byte, error) {
	return files.Read(path, MaxBytes, Small().IfTooLarge)
}

// Document is a file that has been decoded.
type Document struct {
	name string
	root *yaml.Node
}

// Decode fills in a value from a small file's content, and refuses keys that it does not have.
func Decode[T any](name string, content []byte, into *T) (Document, error) {
	return DecodeWith(name, content, into, nil)
}

// DecodeWith is Decode, after expand has rewritten every key and value.
func DecodeWith[T any](name string, content []byte, into *T, expand func(string) (string, error)) (Document, error) {
	dialect := Small()
	root, err := dialect.Parse(content)
	if err == nil && expand != nil {
		err = rewrite(root, expand)
	}
	if err == nil {
		err = dialect.Decode(root, reflect.ValueOf(into).Elem())
	}
	return Document{name, root}, InFile(name, err)
}

func rewrite(node *yaml.Node, expand func(string) (string, error)) (err error) {
	if node.Kind == yaml.ScalarNode {
		node.Value, err = expand(node.Value)
		return At(node.Line, err)
	}
	for _, child := range node.Content {
		if err := rewrite(child, expand); err != nil {
			return err
		}
	}
	return nil
}

// At returns an error about what stands at a path such as steps.3.expect.
func (d Document) At(path string, err error) error {
	return InFile(d.name, At(d.Line(path), err))
}

// IsEmpty reports a path that is there with no value, as when # has made a comment of it.
func (d Document) IsEmpty(path string) bool {
	_, end := Follow(d.root, path)
	return end != nil && IsNull(end)
}

// Line returns the line of a path, or of as much of it as the file has.
func (d Document) Line(path string) int {
	line, _ := Follow(d.root, path)
	return line
}

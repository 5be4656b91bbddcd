package labfile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/cores"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

// The keys are JSON's, because a chassis.Config is part of the format.
var dialect = yamlfile.Large()

func decode[T any](node *yaml.Node, into *T) error {
	return dialect.Decode(node, reflect.ValueOf(into).Elem())
}

func (n *named[T]) ReadYAML(node *yaml.Node) error {
	entries, err := yamlfile.Pairs(node)
	*n = make(named[T], len(entries))
	for index, p := range entries {
		item := &(*n)[index]
		item.Key, item.Line = p.Key.Value, p.Key.Line
		if err := decode(p.Value, &item.Value); err != nil {
			return err
		}
	}
	return err
}

func (p *profile) ReadYAML(node *yaml.Node) error {
	p.node = node
	return nil
}

// decodeFile reads a large file in pieces. If that fails, only reading it whole finds its first mistake.
func decodeFile(source string) (*file, error) {
	if err := checkWhole(text.WithPlainSpaces(source)); err != nil {
		return nil, err
	}
	if f, err := decodeInPieces(source); err == nil {
		return f, nil
	}
	root, err := dialect.ParseText(source)
	if err != nil {
		return nil, err
	}
	return decodeRoot(root)
}

func decodeRoot(root *yaml.Node) (*file, error) {
	if err := checkFormat(root); err != nil {
		return nil, err
	}
	f := new(file)
	f.nameLine, _ = yamlfile.Follow(root, "name")
	f.baseLine, _ = yamlfile.Follow(root, "base")
	return f, decode(root, f)
}

func decodeInPieces(source string) (*file, error) {
	root, pieces, err := dialect.ParseOutline(source, "chassis", "hosts", "cables")
	if err != nil {
		return nil, err
	}
	f, err := decodeRoot(root)
	if err != nil {
		return nil, err
	}
	return f, cmp.Or(f.Chassis.readPieces(pieces["chassis"]), f.Hosts.readPieces(pieces["hosts"]), f.Cables.readPieces(pieces["cables"]))
}

func (n *named[T]) readPieces(pieces []yamlfile.Piece) error {
	if pieces == nil {
		return nil
	}
	decoded, errs := make([]named[T], len(pieces)), make([]error, len(pieces))
	cores.Each(len(pieces), func(index int) {
		mapping, err := dialect.ParsePiece(pieces[index])
		if err == nil {
			err = decoded[index].ReadYAML(mapping)
		}
		errs[index] = err
	})
	*n = slices.Concat(decoded...)
	keys := make(map[string]bool, len(*n))
	for _, e := range *n {
		keys[e.Key] = true
	}
	if len(keys) < len(*n) {
		return errors.New("two pieces have the same key")
	}
	return cmp.Or(errs...)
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

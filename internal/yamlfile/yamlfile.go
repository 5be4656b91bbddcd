// Package yamlfile reads the small YAML files that people write, and puts a
// file's name and line in front of each complaint.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 256 << 10

// Read returns a file's content, or as much as shows that it is too large.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Document is a file that has been decoded.
type Document struct {
	name string
	root ast.Node
}

// Decode fills in a value from a file's content, and refuses keys that it does not have.
func Decode[T any](name string, content []byte, into *T) (Document, error) {
	return DecodeWith(name, content, into, func(value string) (string, error) { return value, nil })
}

// DecodeWith is Decode with every string passed through a filter first.
func DecodeWith[T any](name string, content []byte, into *T, filter func(string) (string, error)) (Document, error) {
	root, err := Parse(content)
	if err == nil {
		for _, node := range ast.Filter(ast.StringType, root) {
			if text, isText := node.(*ast.StringNode); isText {
				if text.Value, err = filter(text.Value); err != nil {
					return Document{}, fmt.Errorf("%s:%d: %w", name, text.Token.Position.Line, err)
				}
			}
		}
	}
	if err == nil {
		err = yaml.NodeToValue(root, into, yaml.Strict())
	}
	if err != nil {
		line, err := Locate(err, root)
		return Document{}, fmt.Errorf("%s:%d: %w", name, max(line, 1), err)
	}
	return Document{name, root}, nil
}

// At returns an error about what stands at a path such as steps.3.expect.
func (d Document) At(path string, err error) error {
	return fmt.Errorf("%s:%d: %w", d.name, Line(d.root, path), err)
}

// Locate takes the line out of the YAML library's error, or else gives that of the node being read.
func Locate(err error, within ast.Node) (int, error) {
	if unknown, is := errors.AsType[*yaml.UnknownFieldError](err); is {
		return unknown.Token.Position.Line, fmt.Errorf("there is no key %.40q here", unknown.Token.Value)
	}
	if wrong, is := errors.AsType[*yaml.TypeError](err); is {
		return wrong.Token.Position.Line, fmt.Errorf("%.40q is not a value of type %s", wrong.Token.Value, wrong.DstType.Kind())
	}
	if located, is := errors.AsType[yaml.Error](err); is && located.GetToken() != nil {
		return located.GetToken().Position.Line, errors.New(located.GetMessage())
	}
	return Line(within, ""), err
}

// mostBrackets bounds the depth of nesting, whose cost to the parser is quadratic.
const mostBrackets = 20000

// Parse returns the one document of a file of at most MaxBytes, in UTF-8 or, with a byte-order mark, UTF-16.
func Parse(content []byte) (ast.Node, error) {
	if len(content) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d KB; split it", MaxBytes>>10)
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		return nil, err
	}
	if bytes.Count(content, []byte("["))+bytes.Count(content, []byte("{")) > mostBrackets {
		return nil, fmt.Errorf("the file has more than %d brackets; split it", mostBrackets)
	}
	file, err := parser.ParseBytes(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), 0)
	if err != nil {
		return nil, err
	}
	var root ast.Node
	for _, document := range file.Docs {
		switch body := document.Body; {
		case body == nil || body.Type() == ast.DirectiveType:
		case root != nil:
			return body, errors.New("the file must hold one YAML document")
		default:
			root = body
		}
	}
	if root == nil {
		return nil, errors.New("the file is empty")
	}
	for _, shorthand := range []ast.NodeType{ast.AliasType, ast.TagType} {
		if found := ast.Filter(shorthand, root); len(found) > 0 {
			return found[0], errors.New("YAML aliases and tags are not read; write the value out")
		}
	}
	return root, nil
}

// Line follows a path such as panel.ports.3 as far as the file has it.
func Line(node ast.Node, path string) int {
	if node == nil {
		return 0
	}
	line := node.GetToken().Position.Line
	for step := range strings.SplitSeq(path, ".") {
		var next ast.Node
		switch node := node.(type) {
		case *ast.MappingNode:
			for _, pair := range node.Values {
				if key := pair.Key.GetToken(); key.Value == step {
					next, line = pair.Value, key.Position.Line
				}
			}
		case *ast.SequenceNode:
			if index, err := strconv.Atoi(step); err == nil && index < len(node.Values) {
				next, line = node.Values[index], node.Values[index].GetToken().Position.Line
			}
		}
		node = next
	}
	return line
}

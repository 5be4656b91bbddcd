package hwprofiles

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/isrsim/isrsim/internal/text"
)

// MaxFileBytes is the size of the largest profile file that Load reads.
const MaxFileBytes = 256 << 10

// profileFile leaves the models undecoded, because each is laid over the one that it is like.
type profileFile struct {
	Format  int        `yaml:"format"`
	Boards  []ast.Node `yaml:"boards"`
	Chassis []ast.Node `yaml:"chassis"`
	Faces   []Face     `yaml:"faces"`
}

// Load returns a new catalog that also has the models of a profile file.
// An error starts with the file's name and the line at fault.
func (c *Catalog) Load(name string, content []byte) (*Catalog, error) {
	extended := c.clone()
	if line, err := extended.read(content); err != nil {
		return nil, errors.New(text.Printable(fmt.Sprintf("%s:%d: %.400v", name, max(line, 1), err)))
	}
	return extended, nil
}

func (c *Catalog) read(content []byte) (line int, err error) {
	root, err := parse(content)
	if err != nil {
		return locate(err, root)
	}
	var file profileFile
	if err := yaml.NodeToValue(root, &file, yaml.Strict()); err != nil {
		return locate(err, root)
	}
	switch {
	case file.Format != Format:
		return lineOf(root, "format"), fmt.Errorf("this release reads files that say \"format: %d\"", Format)
	case len(file.Boards)+len(file.Chassis) == 0:
		return lineOf(root, ""), errors.New("the file has no models; list them under boards or chassis")
	}
	boards := make([]*Board, len(file.Boards))
	for index, node := range file.Boards {
		if boards[index], line, err = decodeModel(node, c.Board); err != nil {
			return line, err
		}
		if found := c.addBoard(boards[index]); found != nil {
			return lineOf(node, found.path), found.err
		}
	}
	for index, board := range boards {
		if found := c.checkBays(board); found != nil {
			return lineOf(file.Boards[index], found.path), found.err
		}
	}
	for _, node := range file.Chassis {
		model, line, err := decodeModel(node, c.Chassis)
		if err != nil {
			return line, err
		}
		if found := c.addChassis(model); found != nil {
			return lineOf(node, found.path), found.err
		}
	}
	for index, face := range file.Faces {
		if found := face.check(); found != nil {
			return lineOf(root, "faces."+strconv.Itoa(index)+"."+found.path), found.err
		}
	}
	c.faces = append(file.Faces, c.faces...)
	return 0, nil
}

// mostBrackets bounds the depth of nesting, whose cost to the parser is quadratic.
const mostBrackets = 20000

func parse(content []byte) (ast.Node, error) {
	if len(content) > MaxFileBytes {
		return nil, fmt.Errorf("the file is larger than %d KB; split it", MaxFileBytes>>10)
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
			return body, errors.New("a profile file holds one YAML document")
		default:
			root = body
		}
	}
	if root == nil {
		return nil, fmt.Errorf("the file is empty; a profile starts with \"format: %d\"", Format)
	}
	for _, shorthand := range []ast.NodeType{ast.AliasType, ast.TagType} {
		if found := ast.Filter(shorthand, root); len(found) > 0 {
			return found[0], errors.New("profiles have no YAML aliases or tags; start a model from another with \"like\"")
		}
	}
	return root, nil
}

// decodeModel lays a model's keys over a copy of the model that it is like. A list replaces the other's whole.
func decodeModel[T Board | Chassis](node ast.Node, find func(string) (*T, error)) (model *T, line int, err error) {
	var head struct {
		Like string `yaml:"like"`
	}
	model = new(T)
	if _, isMap := node.(*ast.MappingNode); !isMap {
		return nil, lineOf(node, ""), errors.New("each entry of the list is a model, with keys such as model and title")
	}
	if err := yaml.NodeToValue(node, &head); err == nil && head.Like != "" {
		base, err := find(head.Like)
		if err != nil {
			return nil, lineOf(node, "like"), err
		}
		*model = *base
	}
	if err := yaml.NodeToValue(node, model, yaml.Strict()); err != nil {
		line, err = locate(err, node)
		return nil, line, err
	}
	return model, 0, nil
}

// locate takes the line out of the YAML library's error, or else gives that of the node being read.
func locate(err error, within ast.Node) (int, error) {
	if unknown, is := errors.AsType[*yaml.UnknownFieldError](err); is {
		return unknown.Token.Position.Line, fmt.Errorf("there is no key %.40q here; docs/profiles.md lists the keys", unknown.Token.Value)
	}
	if wrong, is := errors.AsType[*yaml.TypeError](err); is {
		return wrong.Token.Position.Line, fmt.Errorf("%.40q is not a value of type %s", wrong.Token.Value, wrong.DstType.Kind())
	}
	if located, is := errors.AsType[yaml.Error](err); is && located.GetToken() != nil {
		return located.GetToken().Position.Line, errors.New(located.GetMessage())
	}
	return lineOf(within, ""), err
}

// lineOf follows a path such as panel.ports.3 as far as the file has it.
func lineOf(node ast.Node, path string) int {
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

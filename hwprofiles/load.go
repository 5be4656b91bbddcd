package hwprofiles

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/text"
)

// MaxFileBytes is the size of the largest profile file that Load reads.
const MaxFileBytes = 256 << 10

// profileFile leaves the models undecoded, because each is laid over the one that it is like.
type profileFile struct {
	Format  int          `yaml:"format"`
	Boards  []*yaml.Node `yaml:"boards"`
	Chassis []*yaml.Node `yaml:"chassis"`
	Faces   []*yaml.Node `yaml:"faces"`
}

// Load returns a new catalog that also has the models of a profile file.
// An error starts with the file's name and the line at fault.
func (c *Catalog) Load(name string, content []byte) (*Catalog, error) {
	extended := c.clone()
	if failure := extended.read(content); failure != nil {
		return nil, errors.New(text.Printable(fmt.Sprintf("%s:%d: %.400v", name, max(failure.line, 1), failure.err)))
	}
	return extended, nil
}

func (c *Catalog) read(content []byte) *lineError {
	root, failure := parse(content)
	if failure != nil {
		return failure
	}
	// Before all else, because a later format may have other keys.
	if line, format := follow(root, "format"); format == nil || format.Value != strconv.Itoa(Format) {
		return &lineError{line, fmt.Errorf("this release reads profiles that say \"format: %d\"", Format)}
	}
	var file profileFile
	if failure := decode(root, reflect.ValueOf(&file).Elem()); failure != nil {
		return failure
	}
	if len(file.Boards)+len(file.Chassis) == 0 {
		return errorAt(root, "the file has no models; list them under boards or chassis")
	}
	boards, failure := readModels(file.Boards, c.Board, c.addBoard)
	if failure != nil {
		return failure
	}
	for index, board := range boards {
		if found := c.checkBays(board); found != nil {
			return found.in(file.Boards[index])
		}
	}
	if _, failure = readModels(file.Chassis, c.Chassis, c.addChassis); failure != nil {
		return failure
	}
	return c.readFaces(file.Faces)
}

func (c *Catalog) readFaces(nodes []*yaml.Node) *lineError {
	for _, node := range nodes {
		var face Face
		if failure := decode(node, reflect.ValueOf(&face).Elem()); failure != nil {
			return failure
		}
		if found := face.check(); found != nil {
			return found.in(node)
		}
		c.faces = append([]Face{face}, c.faces...)
	}
	return nil
}

func parse(content []byte) (*yaml.Node, *lineError) {
	if len(content) > MaxFileBytes {
		return nil, &lineError{err: fmt.Errorf("the file is larger than %d KB; split it", MaxFileBytes>>10)}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &lineError{err: fmt.Errorf("the file is empty; a profile starts with \"format: %d\"", Format)}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, content)
		case document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, errorAt(document.Content[0], "a profile file holds one YAML document")
		default:
			root = document.Content[0]
		}
	}
}

// readModels lays each model's keys over a copy of the model that it is like, and adds it.
func readModels[T Board | Chassis](nodes []*yaml.Node, find func(string) (*T, error), add func(*T) *flaw) ([]*T, *lineError) {
	var models []*T
	for _, node := range nodes {
		if node.Kind != yaml.MappingNode {
			return nil, errorAt(node, "each item of the list is a model, with keys such as model and title")
		}
		model := new(T)
		if line, like := follow(node, "like"); like != nil {
			base, err := find(like.Value)
			if err != nil {
				return nil, &lineError{line, err}
			}
			*model = *base
			reflect.ValueOf(model).Elem().FieldByName("Model").SetZero()
		}
		if failure := decode(node, reflect.ValueOf(model).Elem()); failure != nil {
			return nil, failure
		}
		if found := add(model); found != nil {
			return nil, found.in(node)
		}
		models = append(models, model)
	}
	return models, nil
}

func (f *flaw) in(model *yaml.Node) *lineError {
	line, _ := follow(model, f.path)
	return &lineError{line, f.err}
}

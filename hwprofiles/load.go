package hwprofiles

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

// profileFile leaves the models undecoded, because each is laid over the one that it is like.
type profileFile struct {
	Format  int          `yaml:"format"`
	Boards  []*yaml.Node `yaml:"boards"`
	Chassis []*yaml.Node `yaml:"chassis"`
	Faces   []*yaml.Node `yaml:"faces"`
}

func dialect() yamlfile.Dialect {
	small := yamlfile.Small()
	small.NoAliases = `start a model from another with "like"`
	return small
}

// Load returns a new catalog that also has the models of a profile file of up to 256 KB.
// An error starts with the file's name and the line at fault.
func (c *Catalog) Load(name string, content []byte) (*Catalog, error) {
	extended := c.clone()
	err := extended.read(content)
	if err != nil {
		return nil, errors.New(text.Printable(fmt.Sprintf("%s%.420v", name, yamlfile.InFile("", err))))
	}
	return extended, nil
}

func (c *Catalog) read(content []byte) error {
	root, err := dialect().Parse(content)
	if err != nil {
		return err
	}
	return c.readRoot(root)
}

// Check returns the mistake in a profile that is part of another YAML file, with its line in that file.
func (c *Catalog) Check(profile *yaml.Node) error { return c.clone().readRoot(profile) }

func (c *Catalog) readRoot(root *yaml.Node) error {
	// Before all else, because a later format may have other keys.
	if line, format := yamlfile.Follow(root, "format"); format == nil || format.Value != strconv.Itoa(fileFormat) {
		return yamlfile.Errorf(line, "this release reads profiles that say \"format: %d\"", fileFormat)
	}
	var file profileFile
	if err := dialect().Decode(root, reflect.ValueOf(&file).Elem()); err != nil {
		return err
	}
	if len(file.Boards)+len(file.Chassis) == 0 {
		return yamlfile.Errorf(root.Line, "the file has no models; list them under boards or chassis")
	}
	boards, err := readModels(file.Boards, c.Board, c.addBoard)
	if err != nil {
		return err
	}
	for index, board := range boards {
		if found := c.checkBays(board); found != nil {
			return found.in(file.Boards[index])
		}
	}
	_, err = readModels(file.Chassis, c.Chassis, c.addChassis)
	if err != nil {
		return err
	}
	return c.readFaces(file.Faces)
}

func (c *Catalog) readFaces(nodes []*yaml.Node) error {
	for _, node := range nodes {
		var face Face
		if err := dialect().Decode(node, reflect.ValueOf(&face).Elem()); err != nil {
			return err
		}
		if found := face.check(); found != nil {
			return found.in(node)
		}
		c.faces = append([]Face{face}, c.faces...)
	}
	return nil
}

// readModels lays each model's keys over a copy of the model that it is like, and adds it.
func readModels[T Board | Chassis](nodes []*yaml.Node, find func(string) (*T, error), add func(*T) *flaw) ([]*T, error) {
	var models []*T
	for _, node := range nodes {
		if node.Kind != yaml.MappingNode {
			return nil, yamlfile.Errorf(node.Line, "each item of the list is a model, with keys such as model and title")
		}
		model := new(T)
		if line, like := yamlfile.Follow(node, "like"); like != nil {
			base, err := find(like.Value)
			if err != nil {
				return nil, yamlfile.At(line, err)
			}
			*model = *base
			reflect.ValueOf(model).Elem().FieldByName("Model").SetZero()
		}
		if err := dialect().Decode(node, reflect.ValueOf(model).Elem()); err != nil {
			return nil, err
		}
		if found := add(model); found != nil {
			return nil, found.in(node)
		}
		models = append(models, model)
	}
	return models, nil
}

func (f *flaw) in(model *yaml.Node) error {
	line, _ := yamlfile.Follow(model, f.path)
	return yamlfile.At(line, f.err)
}

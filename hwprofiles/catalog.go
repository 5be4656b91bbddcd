package hwprofiles

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/isrsim/isrsim/internal/suggest"
)

//go:embed data/*.yaml
var builtinFiles embed.FS

// Catalog is a set of models. It does not change once loaded.
type Catalog struct {
	boards  []*Board
	chassis []*Chassis
}

type profileFile struct {
	Format  int        `yaml:"format"`
	Boards  []*Board   `yaml:"boards"`
	Chassis []*Chassis `yaml:"chassis"`
}

var builtin = sync.OnceValue(func() *Catalog {
	catalog := &Catalog{}
	names, _ := fs.Glob(builtinFiles, "data/*.yaml")
	for _, name := range names {
		text, err := builtinFiles.ReadFile(name)
		if err == nil {
			err = catalog.add(text)
		}
		if err != nil {
			panic(fmt.Sprintf("built-in profile %s: %v", name, err))
		}
	}
	return catalog
})

// Builtin returns the models that ship with the program.
func Builtin() *Catalog { return builtin() }

func (c *Catalog) add(text []byte) error {
	var file profileFile
	if err := yaml.UnmarshalWithOptions(text, &file, yaml.Strict()); err != nil {
		return err
	}
	if file.Format != Format {
		return fmt.Errorf("format is %d, and this release reads %d", file.Format, Format)
	}
	for _, chassis := range file.Chassis {
		if err := chassis.expand(); err != nil {
			return err
		}
	}
	c.boards, c.chassis = append(c.boards, file.Boards...), append(c.chassis, file.Chassis...)
	return nil
}

func (c *Chassis) expand() error {
	for _, group := range c.Groups {
		for number := 1; number <= max(group.Count, 1); number++ {
			slot := Slot{SlotGroup: group, Name: group.Name, Number: number}
			if group.Count > 0 {
				slot.Name += strconv.Itoa(number)
			}
			c.slots = append(c.slots, slot)
		}
	}
	for _, rule := range c.Wiring {
		traces, err := rule.expand()
		if err != nil {
			return err
		}
		c.traces = append(c.traces, traces...)
	}
	return nil
}

// AllBoards returns every model of part.
func (c *Catalog) AllBoards() []*Board { return slices.Clone(c.boards) }

// AllChassis returns every model of chassis.
func (c *Catalog) AllChassis() []*Chassis { return slices.Clone(c.chassis) }

// Board returns a model of part. Letter case does not matter.
func (c *Catalog) Board(model string) (*Board, error) {
	return find(c.boards, "part model", model, func(b *Board) string { return b.Model })
}

// Chassis returns a model of chassis. Letter case does not matter.
func (c *Catalog) Chassis(model string) (*Chassis, error) {
	return find(c.chassis, "chassis model", model, func(c *Chassis) string { return c.Model })
}

func find[T any](all []*T, what, model string, modelOf func(*T) string) (*T, error) {
	for _, candidate := range all {
		if strings.EqualFold(modelOf(candidate), model) {
			return candidate, nil
		}
	}
	models := make([]string, len(all))
	for i, candidate := range all {
		models[i] = modelOf(candidate)
	}
	return nil, suggest.Unknown(what, model, slices.Values(models))
}

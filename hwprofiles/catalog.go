package hwprofiles

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/cores"
	"github.com/isrsim/isrsim/internal/base/suggest"
)

//go:embed data/*.yaml
var builtinFiles embed.FS

// builtinOrder lists each file after those whose models it uses.
var builtinOrder = []string{"adapters.yaml", "directors.yaml", "isr9024.yaml", "c7000.yaml", "later.yaml", "mellanox.yaml"}

// earlyFiles is how many of those the first releases had. What users stored
// then may have the name of a later model, or a dump whose switches were plain.
const earlyFiles = 4

// Catalog is a set of models. It does not change once loaded, and neither may its models.
type Catalog struct {
	boards  shelf[Board]
	chassis shelf[Chassis]
	// faces are those of users' files.
	faces []Face
	// early reads dumps as the first releases did.
	early bool
	// readsBuiltin is set while the built-in files are read, whose wiring a test has checked.
	readsBuiltin bool
}

// shelf keeps models in order, and by lower-case name.
type shelf[T Board | Chassis] struct {
	all   []*T
	names []string
	named map[string]*T
	// later has the built-in models that the first releases lacked. They give way to a user's own.
	later map[*T]bool
}

func (s shelf[T]) clone() shelf[T] {
	named := map[string]*T{}
	maps.Copy(named, s.named)
	return shelf[T]{slices.Clone(s.all), slices.Clone(s.names), named, s.later}
}

func (s *shelf[T]) add(name string, model *T) error {
	key := strings.ToLower(name)
	if index := slices.Index(s.all, s.named[key]); s.later[s.named[key]] {
		s.all, s.names = slices.Delete(s.all, index, index+1), slices.Delete(s.names, index, index+1)
	} else if index >= 0 {
		return fmt.Errorf("the model %s exists already; choose another name, and start from it with \"like: %s\"", name, name)
	}
	s.all, s.names, s.named[key] = append(s.all, model), append(s.names, name), model
	return nil
}

// markLater marks the models that an earlier state of the shelf lacks.
func (s *shelf[T]) markLater(earlier shelf[T]) {
	s.later = map[*T]bool{}
	for _, model := range s.all[len(earlier.all):] {
		s.later[model] = true
	}
}

// forDumps puts the later models last, or leaves them out.
func (s *shelf[T]) forDumps(early bool) []*T {
	models := slices.DeleteFunc(slices.Clone(s.all), func(model *T) bool { return s.later[model] })
	for _, model := range s.all {
		if s.later[model] && !early {
			models = append(models, model)
		}
	}
	return models
}

func (s *shelf[T]) find(what, name string) (*T, error) {
	if model := s.named[strings.ToLower(name)]; model != nil {
		return model, nil
	}
	return nil, suggest.Unknown(what, name, slices.Values(s.names))
}

var builtin = sync.OnceValue(readBuiltin)

func readBuiltin() *Catalog {
	files := make([]yaml.Node, len(builtinOrder))
	failures := make([]error, len(files))
	cores.Each(len(files), func(index int) { failures[index] = yaml.Unmarshal(textOf(builtinOrder[index]), &files[index]) })
	catalog := (&Catalog{}).clone()
	catalog.readsBuiltin = true
	var early *Catalog
	for index, file := range files {
		if index == earlyFiles {
			early = catalog.clone()
		}
		err := failures[index]
		if err == nil {
			err = catalog.readRoot(file.Content[0])
		}
		if err != nil {
			panic(fmt.Sprintf("built-in profile %s: %v", builtinOrder[index], err))
		}
	}
	catalog.boards.markLater(early.boards)
	catalog.chassis.markLater(early.chassis)
	catalog.readsBuiltin = false
	return catalog
}

// Builtin returns the models that ship with the program.
func Builtin() *Catalog { return builtin() }

// fileBreak stands between two files in BuiltinText.
const fileBreak = "\n--- # the next file\n"

// BuiltinText returns the files of the built-in models as one, for a recording to carry.
func BuiltinText() []byte { return textOf(builtinOrder...) }

// EarlyText stands for that of the releases whose recordings carried none.
func EarlyText() []byte { return textOf(builtinOrder[:earlyFiles]...) }

func textOf(names ...string) []byte {
	var files [][]byte
	for _, name := range names {
		text, _ := builtinFiles.ReadFile("data/" + name) // they are part of the program
		files = append(files, text)
	}
	return bytes.Join(files, []byte(fileBreak))
}

// BuiltinWith returns the built-in models, and those of another release's BuiltinText that this one no longer has.
// A model that both have is this release's, so that a lab gains from corrections.
func BuiltinWith(other []byte) *Catalog {
	if bytes.Equal(other, BuiltinText()) {
		return Builtin()
	}
	earlier := &Catalog{}
	for file := range bytes.SplitSeq(other, []byte(fileBreak)) {
		more, err := earlier.Load("", file)
		if err == nil { // or else a lab that needs one of its models says so
			earlier = more
		}
	}
	present := Builtin()
	boards := slices.DeleteFunc(earlier.AllBoards(), func(b *Board) bool { return present.boards.named[strings.ToLower(b.Model)] != nil })
	chassis := slices.DeleteFunc(earlier.AllChassis(), func(c *Chassis) bool { return present.chassis.named[strings.ToLower(c.Model)] != nil })
	extended, _ := present.With(boards, chassis)
	extended = cmp.Or(extended, present)
	if bytes.Count(other, []byte(fileBreak)) < earlyFiles {
		return extended.Early()
	}
	return extended
}

// Early returns a catalog with the same models, which reads dumps as the first releases did.
func (c *Catalog) Early() *Catalog {
	early := c.clone()
	early.early = true
	return early
}

// IsEarly reports such a catalog.
func (c *Catalog) IsEarly() bool { return c.early }

// IsLater reports a built-in model that the first releases lacked.
func (c *Catalog) IsLater(model *Chassis) bool { return c.chassis.later[model] }

// BoardsForDumps returns the models that a dump's nodes can become. Where several fit, the first is meant.
func (c *Catalog) BoardsForDumps() []*Board {
	return slices.DeleteFunc(c.boards.forDumps(c.early), func(b *Board) bool { return b.NotInDumps })
}

// ChassisForDumps is the same for chassis.
func (c *Catalog) ChassisForDumps() []*Chassis { return c.chassis.forDumps(c.early) }

func (c *Catalog) clone() *Catalog {
	return &Catalog{boards: c.boards.clone(), chassis: c.chassis.clone(), faces: c.faces, early: c.early}
}

// With returns a new catalog that also has the given models, which it checks as it does those of a file.
func (c *Catalog) With(boards []*Board, chassis []*Chassis) (*Catalog, error) {
	extended := c.clone()
	for _, board := range boards {
		if found := extended.addBoard(board); found != nil {
			return nil, found.err
		}
	}
	for _, board := range boards {
		if found := extended.checkBays(board); found != nil {
			return nil, found.err
		}
	}
	for _, model := range chassis {
		if found := extended.addChassis(model); found != nil {
			return nil, found.err
		}
	}
	return extended, nil
}

func (c *Catalog) addBoard(board *Board) *flaw {
	check := checker{model: board.Model}
	check.board(board)
	if check.first == nil {
		check.ok(c.boards.add(board.Model, board), "model")
	}
	return check.first
}

// checkBays comes after a file's boards have been added, so that a drawer may stand before its blades.
func (c *Catalog) checkBays(board *Board) *flaw {
	check := checker{model: board.Model}
	if board.Bays != nil {
		check.group(c, *board.Bays, "bays")
		check.that(board.Bays.Kind == Router && board.Bays.Name != "", "bays", "bays need a name and \"kind: router\"")
	}
	return check.first
}

func (c *Catalog) addChassis(model *Chassis) *flaw {
	check := checker{model: model.Model}
	check.chassis(c, model)
	if check.first == nil {
		check.ok(c.chassis.add(model.Model, model), "model")
	}
	return check.first
}

func (c *Catalog) AllBoards() []*Board { return slices.Clone(c.boards.all) }

func (c *Catalog) AllChassis() []*Chassis { return slices.Clone(c.chassis.all) }

// Board returns a model of part. Letter case does not matter.
func (c *Catalog) Board(model string) (*Board, error) { return c.boards.find("part model", model) }

// Chassis returns a model of chassis. Letter case does not matter.
func (c *Catalog) Chassis(model string) (*Chassis, error) {
	return c.chassis.find("chassis model", model)
}

package hwprofiles

import (
	"embed"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

// Face is the geometry of one side of a chassis, or of a part's front plate, in millimetres.
type Face struct {
	// Models are the chassis or parts that look like this.
	Models []string `yaml:"models"`
	// Side is for a chassis: front or rear.
	Side  string     `yaml:"side"`
	Size  [2]float64 `yaml:"size"`
	Marks []Mark     `yaml:"marks"`
}

// Shape is what a mark is drawn as.
type Shape string

// The shapes that stand for something with a name, and those that print a model's name.
const (
	SlotShape   Shape = "slot"
	PortShape   Shape = "port"
	LEDShape    Shape = "led"
	LatchShape  Shape = "latch"
	ButtonShape Shape = "button"
	JackShape   Shape = "jack"
	NameShape   Shape = "name"
	BadgeShape  Shape = "badge"
	InletShape  Shape = "inlet"
)

var shapes = []Shape{
	SlotShape, PortShape, LEDShape, LatchShape, ButtonShape, JackShape, "fan", NameShape, BadgeShape, InletShape,
	"serial", "rack", "grille", "handle", "screw",
}

// Mark is one thing on a face, or a grid of like things.
type Mark struct {
	Draw Shape `yaml:"draw"`
	// Name is relative to the chassis or part. In it and in Label, # stands for the number within a grid.
	Name  string `yaml:"name"`
	Label string `yaml:"label"`
	// Box is left, top, width and height.
	Box [4]float64 `yaml:"box"`
	// Upright turns the part in a slot by a quarter.
	Upright bool `yaml:"upright"`
	// Count makes a grid, Step apart: in rows of Across, or else in one line.
	Count  int        `yaml:"count"`
	Across int        `yaml:"across"`
	Step   [2]float64 `yaml:"step"`
}

// Expand returns the single marks of a grid.
func (m Mark) Expand() []Mark {
	marks := make([]Mark, max(m.Count, 1))
	for index := range marks {
		number, column, row := strconv.Itoa(index+1), index, index
		if m.Across > 0 {
			column, row = index%m.Across, index/m.Across
		}
		marks[index] = Mark{
			Draw: m.Draw, Name: strings.ReplaceAll(m.Name, "#", number), Label: strings.ReplaceAll(m.Label, "#", number), Upright: m.Upright,
			Box: [4]float64{m.Box[0] + float64(column)*m.Step[0], m.Box[1] + float64(row)*m.Step[1], m.Box[2], m.Box[3]},
		}
	}
	return marks
}

const (
	maxMarks       = 2048
	maxMillimetres = 5000
)

func (f Face) check() *flaw {
	check := checker{model: "the face of " + strings.Join(f.Models, ", ")}
	within := func(least float64, lengths ...float64) bool {
		return !slices.ContainsFunc(lengths, func(length float64) bool { return !(length >= least && length <= maxMillimetres) })
	}
	check.that(len(f.Models) > 0, "models", "list the models that look like this")
	check.that(slices.Contains([]string{"", "front", "rear"}, f.Side), "side", "the side is front or rear")
	check.that(within(1, f.Size[:]...), "size", "the size is a width and a height from 1 to %d", maxMillimetres)
	total := 0
	for index, mark := range f.Marks {
		path := "marks." + strconv.Itoa(index)
		total += min(max(mark.Count, 1), maxMarks+1)
		check.that(slices.Contains(shapes, mark.Draw), path, "draw is one of %s", suggest.Or(shapes))
		check.that(within(0, mark.Box[0], mark.Box[1], mark.Step[0], mark.Step[1]) && within(1, mark.Box[2:]...), path, "a box is left, top, width and height, and a step is right and down")
		check.that(total <= maxMarks, path, "a face has at most %d marks", maxMarks)
	}
	return check.first
}

//go:embed faces/*.yaml
var faceFiles embed.FS

// builtinFaces are read only when something is drawn, which keeps them out of a lab's start.
var builtinFaces = sync.OnceValue(func() (all []Face) {
	names, _ := fs.Glob(faceFiles, "faces/*.yaml")
	for _, name := range names {
		faces, err := readFaceFile(name)
		if err != nil {
			panic(fmt.Sprintf("built-in geometry %s: %v", name, err))
		}
		all = append(all, faces...)
	}
	return all
})

func readFaceFile(name string) (faces []Face, err error) {
	content, err := faceFiles.ReadFile(name)
	if err != nil {
		return nil, err
	}
	withAliases := yamlfile.Small()
	withAliases.NoAliases = ""
	root, err := withAliases.Parse(content)
	if err == nil {
		err = withAliases.Decode(root, reflect.ValueOf(&faces).Elem())
	}
	return faces, err
}

// Faces returns the geometry of a chassis or part, or else of the model that it is like. It may have none.
func (c *Catalog) Faces(model string) (faces []Face) {
	for _, face := range slices.Concat(c.faces, builtinFaces()) {
		taken := slices.ContainsFunc(faces, func(other Face) bool { return other.Side == face.Side })
		if !taken && slices.ContainsFunc(face.Models, func(name string) bool { return strings.EqualFold(name, model) }) {
			faces = append(faces, face)
		}
	}
	if faces != nil {
		return faces
	}
	if board := c.boards.named[strings.ToLower(model)]; board != nil && board.Like != "" {
		return c.Faces(board.Like)
	}
	if chassis := c.chassis.named[strings.ToLower(model)]; chassis != nil && chassis.Like != "" {
		return c.Faces(chassis.Like)
	}
	return nil
}

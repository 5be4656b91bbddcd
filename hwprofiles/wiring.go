package hwprofiles

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/internal/base/text"
)

// Wiring is a rule that yields one trace for each combination of its variables:
//
//	for:  {L: 12, c: 2}
//	from: line{L}/chip{c}/1
//	to:   fabric1/chip1/{2*(L-1)+c}
type Wiring struct {
	// For gives each variable's last value; all count from 1.
	For map[string]int `yaml:"for"`
	// From and To name chip ports, with formulas in braces.
	From string `yaml:"from"`
	To   string `yaml:"to"`
	// Optional leaves out the traces for which the chassis has no slot, or no part with such a port.
	// A model that is like another and has slots of its own needs that.
	Optional bool `yaml:"optional"`
}

// Pin is a chip port that faces the midplane.
type Pin struct {
	Slot       string
	Chip, Port int
}

// String returns the name within the chassis, such as line1/chip2/3.
func (p Pin) String() string { return fmt.Sprintf("%s/chip%d/%d", p.Slot, p.Chip, p.Port) }

// Trace is one link of the midplane.
type Trace [2]Pin

const (
	maxTraces  = 1 << 14
	maxPattern = 200
)

var (
	placeholder = text.Pattern(`\{[^{}]*\}`)
	pinName     = text.Pattern(`^(?:(.+)/)?chip(\d{1,3})/(\d{1,3})$`)
)

func (w Wiring) expand() ([]Trace, error) {
	if max(len(w.From), len(w.To)) > maxPattern {
		return nil, fmt.Errorf("from and to take at most %d characters", maxPattern)
	}
	names, combinations := slices.Sorted(maps.Keys(w.For)), 1
	for _, name := range names {
		if last := w.For[name]; last < 1 || last > maxTraces/combinations {
			return nil, fmt.Errorf("a rule must yield from 1 to %d traces", maxTraces)
		}
		combinations *= w.For[name]
	}
	ends := [2]template{newTemplate(w.From), newTemplate(w.To)}
	traces, values := make([]Trace, combinations), map[string]int{}
	for index := range traces {
		rest := index
		for _, name := range names {
			values[name], rest = rest%w.For[name]+1, rest/w.For[name]
		}
		for end, template := range ends {
			var err error
			traces[index][end], err = template.pin(values)
			if err != nil {
				return nil, err
			}
		}
	}
	return traces, nil
}

// template is the name of a pin, parsed once because a rule repeats it for every trace.
type template struct {
	// texts stand before, between and after the formulas, of which braced has the source.
	texts, braced []string
	formulas      []ast.Expr
}

func newTemplate(pattern string) template {
	t := template{texts: placeholder().Split(pattern, -1), braced: placeholder().FindAllString(pattern, -1)}
	for _, braced := range t.braced {
		formula, err := parser.ParseExpr(braced[1 : len(braced)-1])
		if err != nil {
			formula = nil // and not the part of it that could be read
		}
		t.formulas = append(t.formulas, formula)
	}
	return t
}

func (t template) pin(values map[string]int) (Pin, error) {
	name := t.texts[0]
	for index, formula := range t.formulas {
		value, valid := evaluate(formula, values)
		if !valid {
			return Pin{}, fmt.Errorf("%s is not a formula of the rule's variables, whole numbers, +, - and *", t.braced[index])
		}
		name += strconv.Itoa(value) + t.texts[index+1]
	}
	parts := pinName().FindStringSubmatch(name)
	if parts == nil {
		return Pin{}, fmt.Errorf("%q is not a chip port such as line1/chip2/3", name)
	}
	chip, _ := strconv.Atoi(parts[2])
	port, _ := strconv.Atoi(parts[3])
	return Pin{parts[1], chip, port}, nil
}

func evaluate(formula ast.Expr, values map[string]int) (int, bool) {
	switch formula := formula.(type) {
	case *ast.BasicLit:
		value, err := strconv.Atoi(formula.Value)
		return value, err == nil
	case *ast.Ident:
		value, known := values[formula.Name]
		return value, known
	case *ast.ParenExpr:
		return evaluate(formula.X, values)
	case *ast.BinaryExpr:
		x, validX := evaluate(formula.X, values)
		y, validY := evaluate(formula.Y, values)
		switch formula.Op {
		case token.ADD:
			return x + y, validX && validY
		case token.SUB:
			return x - y, validX && validY
		case token.MUL:
			return x * y, validX && validY
		}
	}
	return 0, false
}

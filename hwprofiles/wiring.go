package hwprofiles

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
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
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	pinName     = regexp.MustCompile(`^(?:(.+)/)?chip(\d{1,3})/(\d{1,3})$`)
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
	traces, values, formulas := make([]Trace, combinations), map[string]int{}, map[string]ast.Expr{}
	for index := range traces {
		rest := index
		for _, name := range names {
			values[name], rest = rest%w.For[name]+1, rest/w.For[name]
		}
		for end, pattern := range []string{w.From, w.To} {
			var err error
			traces[index][end], err = expandPin(pattern, values, formulas)
			if err != nil {
				return nil, err
			}
		}
	}
	return traces, nil
}

// expandPin keeps in formulas what it has parsed, because a rule repeats them for every trace.
func expandPin(pattern string, values map[string]int, formulas map[string]ast.Expr) (Pin, error) {
	var failure error
	name := placeholder.ReplaceAllStringFunc(pattern, func(braced string) string {
		if formulas[braced] == nil {
			if formula, err := parser.ParseExpr(braced[1 : len(braced)-1]); err == nil {
				formulas[braced] = formula
			}
		}
		value, valid := evaluate(formulas[braced], values)
		if !valid {
			failure = fmt.Errorf("%s is not a formula of the rule's variables, whole numbers, +, - and *", braced)
		}
		return strconv.Itoa(value)
	})
	if failure != nil {
		return Pin{}, failure
	}
	parts := pinName.FindStringSubmatch(name)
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

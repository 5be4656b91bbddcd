package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab"
)

// variables are what a seed has picked.
type variables struct {
	values map[string]string
	cables []lab.CableSpec
}

const variableName = `[a-z][a-z0-9_]*`

var (
	validVariable = text.Pattern(`^` + variableName + `$`)
	reference     = text.Pattern(`\$\$|\$(` + variableName + `)((?:\.(?:peer|up|local|last)\b)*)`)
	// bareRun is what YAML leaves of [1-4], which it takes for a list.
	bareRun = text.Pattern(`^\d+-\d+$`)
)

// pick draws a value for each variable. Where it can, it gives two variables different ones. With an error it returns the key to blame.
func pick(h head, seed uint64) (v *variables, key string, err error) {
	random := rand.New(rand.NewPCG(seed, uint64(len(h.Name))))
	v = &variables{values: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(h.Pick)) {
		choices, err := choicesOf(name, h.Pick[name])
		if err != nil {
			return nil, "pick." + name, err
		}
		taken := slices.Collect(maps.Values(v.values))
		if free := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return slices.Contains(taken, choice) }); len(free) > 0 {
			choices = free
		}
		v.values[name] = choices[random.IntN(len(choices))]
	}
	if len(h.Cases) > 0 {
		// In turn, so that a class with seeds 1, 2, 3 and so on meets every case.
		maps.Copy(v.values, h.Cases[seed%uint64(len(h.Cases))])
	}
	return v, "", nil
}

func choicesOf(name string, patterns []string) ([]string, error) {
	switch run := slices.IndexFunc(patterns, bareRun().MatchString); {
	case !validVariable().MatchString(name):
		return nil, fmt.Errorf("%.40q cannot be a variable: use small letters, digits and underscores, starting with a letter", name)
	case len(patterns) == 0:
		return nil, fmt.Errorf("%s has nothing to pick from", name)
	case run >= 0:
		return nil, fmt.Errorf(`write a range of numbers in brackets and quotes: "[%s]"`, patterns[run])
	}
	return names.ExpandAll(patterns)
}

// expand fills in references such as $host.peer.up. A case's values may hold references to picks.
func (v *variables) expand(written string) (string, error) { return v.expandWithin(written, 1) }

func (v *variables) expandWithin(written string, depth int) (string, error) {
	var failure error
	expanded := reference().ReplaceAllStringFunc(written, func(match string) string {
		if match == "$$" {
			return "$"
		}
		parts := reference().FindStringSubmatch(match)
		value, known := v.values[parts[1]]
		var err error
		switch {
		case !known:
			err = suggest.Unknown("variable", parts[1], slices.Values(slices.Sorted(maps.Keys(v.values))))
		case depth > 2:
			err = fmt.Errorf("%s refers to a variable that refers to another", match)
		default:
			value, err = v.expandWithin(value, depth+1)
		}
		for _, step := range strings.Split(parts[2], ".")[1:] {
			if err == nil {
				value, err = v.follow(value, step)
			}
		}
		failure = cmp.Or(failure, err)
		return value
	})
	return expanded, failure
}

func (v *variables) follow(name, step string) (string, error) {
	switch step {
	case "up":
		return path.Dir(name), nil
	case "last":
		return path.Base(name), nil
	case "local":
		_, rest, _ := strings.Cut(name, "/")
		return rest, nil
	}
	is := func(end string) bool { return strings.EqualFold(end, name) || strings.EqualFold(end, name+"/1") }
	for _, cable := range v.cables {
		if is(cable.From) {
			return cable.To, nil
		} else if is(cable.To) {
			return cable.From, nil
		}
	}
	return "", fmt.Errorf("%s has no peer: no cable is known to end there. A suffix applies to its own variable, not to the text before it", name)
}

package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/labfile"
	"github.com/isrsim/isrsim/internal/suggest"
)

// variables are what a seed has picked.
type variables struct {
	values map[string]string
	cables []lab.CableSpec
}

// pick draws a value for each variable. Where it can, it gives two variables different ones.
func pick(h head, seed uint64) (*variables, error) {
	random := rand.New(rand.NewPCG(seed, uint64(len(h.Name))))
	v := &variables{values: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(h.Pick)) {
		var choices []string
		for _, pattern := range h.Pick[name] {
			expanded, err := labfile.Expand(pattern)
			if err != nil {
				return nil, err
			}
			choices = append(choices, expanded...)
		}
		taken := slices.Collect(maps.Values(v.values))
		if free := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return slices.Contains(taken, choice) }); len(free) > 0 {
			choices = free
		}
		if len(choices) == 0 {
			return nil, fmt.Errorf("%s has nothing to pick from", name)
		}
		v.values[name] = choices[random.IntN(len(choices))]
	}
	if len(h.Cases) > 0 {
		// In turn, so that a class with seeds 1, 2, 3 and so on meets every case.
		maps.Copy(v.values, h.Cases[seed%uint64(len(h.Cases))])
	}
	return v, nil
}

var reference = regexp.MustCompile(`\$\$|\$([a-z][a-z_]*)((?:\.(?:peer|up|local|last)\b)*)`)

// expand fills in references such as $host.peer.up. A case's values may hold references to picks.
func (v *variables) expand(text string) (string, error) { return v.expandWithin(text, 1) }

func (v *variables) expandWithin(text string, depth int) (string, error) {
	var failure error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		parts := reference.FindStringSubmatch(match)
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
	is := func(end string) bool { return end == name || end == name+"/1" }
	for _, cable := range v.cables {
		if is(cable.From) {
			return cable.To, nil
		} else if is(cable.To) {
			return cable.From, nil
		}
	}
	return "", fmt.Errorf("%s has no peer: no cable is known to end there", name)
}

func (v *variables) openLab(exercisePath, text string) (lab.Spec, error) {
	text, err := v.expand(text)
	if err != nil {
		return lab.Spec{}, err
	}
	if strings.Contains(text, "\n") {
		return labfile.Parse(nil, filepath.Join(filepath.Dir(exercisePath), "lab"), []byte(text))
	}
	beside := filepath.Join(filepath.Dir(exercisePath), text)
	if _, err := os.Stat(beside); err == nil && strings.Contains(text, ".") {
		text = beside
	}
	return labfile.Open(nil, text)
}

// parseFault reads KIND TARGET [key=value…], in which the target may be a range.
func parseFault(words []string) (faults []lab.FaultSpec, err error) {
	if len(words) < 2 {
		return nil, errors.New("write a fault as KIND TARGET [key=value...]")
	}
	params := map[string]string{}
	for _, word := range words[2:] {
		key, value, paired := strings.Cut(word, "=")
		if params[key] = value; !paired {
			return nil, fmt.Errorf("%.40q is not key=value", word)
		}
	}
	targets, err := labfile.Expand(words[1])
	for _, target := range targets {
		faults = append(faults, lab.FaultSpec{Kind: words[0], Target: target, Params: params})
	}
	return faults, err
}

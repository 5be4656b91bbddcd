// Package suggest answers a wrong name with the nearest right ones.
package suggest

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxSuggestions = 3
	// maxCompared bounds the quadratic cost of comparing an absurd name.
	maxCompared = 80
)

// Nearest returns up to three of the candidates that are closest to name.
func Nearest(name string, candidates iter.Seq[string]) []string {
	name = strings.ToLower(name[:min(len(name), maxCompared)])
	var nearest []string
	best := 0
	for candidate := range candidates {
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if nearest == nil || distance < best {
			nearest, best = []string{candidate}, distance
		} else if distance == best && len(nearest) < maxSuggestions && !slices.Contains(nearest, candidate) {
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// UnknownError says that nothing of the wanted sort has a name.
type UnknownError struct {
	What    string
	Name    string
	Nearest []string
}

// Unknown returns the error for a name that is not among the candidates.
func Unknown(what, name string, candidates iter.Seq[string]) error {
	return &UnknownError{What: what, Name: name, Nearest: Nearest(name, candidates)}
}

func (e *UnknownError) Error() string {
	text := fmt.Sprintf("there is no %s %.80q", e.What, e.Name)
	if len(e.Nearest) == 0 {
		return text
	}
	return text + "; did you mean " + Or(e.Nearest) + "?"
}

// Or lists choices in words: "a, b or c".
func Or[S ~string](choices []S) string {
	var list strings.Builder
	for i, choice := range choices {
		switch i {
		case 0:
		case len(choices) - 1:
			list.WriteString(" or ")
		default:
			list.WriteString(", ")
		}
		list.WriteString(string(choice))
	}
	return list.String()
}

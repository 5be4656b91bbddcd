package api

import (
	"fmt"

	"github.com/danielgtaylor/huma/v2"
	"github.com/isrsim/isrsim/internal/ib/names"
)

// eachOf looks at what each name of a range stands for. A single name, or none, is a range of one.
func eachOf[T any](pattern string, look func(name string) (T, error)) (first T, others []T, err error) {
	all := []string{pattern}
	if pattern != "" {
		all, err = names.Expand(pattern)
		if err != nil {
			return first, nil, huma.Error404NotFound(fmt.Sprintf("there is nothing called %.80q, and it is no range: %v", pattern, err))
		}
	}
	found := make([]T, len(all))
	for index, name := range all {
		found[index], err = look(name)
		if err != nil {
			return first, nil, err
		}
	}
	return found[0], found[1:], nil
}

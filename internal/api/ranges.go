package api

import "github.com/isrsim/isrsim/internal/names"

// eachOf looks at what each name of a range stands for. A single name, or none, is a range of one.
func eachOf[T any](pattern string, look func(name string) (T, error)) (first T, others []T, err error) {
	all := []string{pattern}
	if pattern != "" {
		if all, err = names.Expand(pattern); err != nil {
			return first, nil, Invalid(err)
		}
	}
	found := make([]T, len(all))
	for index, name := range all {
		if found[index], err = look(name); err != nil {
			return first, nil, err
		}
	}
	return found[0], found[1:], nil
}

package state

import "fmt"

// reference is a pointer to a thing of any type.
type reference any

// Define gives a thing a number within the present group, by which components that come later can refer to it.
func Define[T any](a *Archive, thing *T) {
	id := 0
	if !a.loading {
		id = len(a.ids) + 1
		a.ids[thing] = id
	}
	Int(a, "id", &id)
	if a.loading && id != 0 {
		a.Require(a.defined[id] == nil, "two things have one number")
		a.defined[id] = thing
	}
}

// Defined reports, when saving, whether a thing has had its turn. One that has left the lab has not.
func Defined[T any](a *Archive, thing *T) bool { return a.ids[thing] != 0 }

// Refer persists a pointer to a thing that has been defined, or nil. It also loads nil if the model has lost the thing.
func Refer[T any](a *Archive, name string, pointer **T) {
	id := 0
	if !a.loading && *pointer != nil {
		id = a.ids[*pointer]
		if id == 0 {
			a.Must(fmt.Errorf("%s is a %T that is nowhere in it", name, *pointer))
		}
	}
	Int(a, name, &id)
	if a.loading {
		*pointer, _ = a.defined[id].(*T)
	}
}

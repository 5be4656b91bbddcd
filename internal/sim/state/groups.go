package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Group persists some fields under one name. If a checkpoint lacks it, it lacks each of them.
func (a *Archive) Group(name string, persist func()) {
	if a.loading {
		block, _ := a.find(name, wireGroup)
		a.enter(block, persist)
		return
	}
	a.Maybe(name, true, persist)
}

// Maybe is Group for something that is there or not. When saving, there says which. It reports that the
// checkpoint says that the thing is not there, which is not so if it lacks the name altogether.
func (a *Archive) Maybe(name string, there bool, persist func()) (absent bool) {
	switch {
	case a.loading:
		block, found := a.find(name, wireGroup)
		if found == present {
			a.enter(block, persist)
		}
		return found == none
	case there:
		a.put(name, wireGroup)
		a.putBlock(persist)
	default:
		a.put(name, wireNone)
	}
	return !there
}

func (a *Archive) putBlock(persist func()) {
	start := a.beginBlock()
	persist()
	a.endBlock(start)
}

// Pointer persists what a pointer leads to, or that it is nil.
func Pointer[T any](a *Archive, name string, pointer **T, persist func(*T)) {
	absent := a.Maybe(name, *pointer != nil, func() {
		if *pointer == nil {
			*pointer = new(T)
		}
		persist(*pointer)
	})
	if absent && a.loading {
		*pointer = nil
	}
}

// Each persists a row of groups. When saving there are count of them, and when loading as many as the checkpoint has.
func (a *Archive) Each(name string, count int, persist func(index int)) {
	if a.loading {
		items, _ := a.find(name, wireList)
		a.loadEach(items, persist)
		return
	}
	a.put(name, wireList)
	a.putBlock(func() {
		for index := range count {
			a.putBlock(func() { persist(index) })
		}
	})
}

func (a *Archive) loadEach(items []byte, persist func(index int)) {
	for index := 0; len(items) > 0; index++ {
		var block []byte
		block, items = a.cutBlock(items)
		a.enter(block, func() { persist(index) })
	}
}

// Row persists things in place whose number the model fixes, such as a chip's ports.
func Row[T any](a *Archive, name string, row []T, persist func(*T)) {
	a.Each(name, len(row), func(index int) {
		if index < len(row) {
			persist(&row[index])
		}
	})
}

// List persists a list of at most some length. When loading, persist fills in zero values, in a new list.
func List[T any](a *Archive, name string, list *[]T, most int, persist func(*T)) {
	if !a.loading {
		Row(a, name, *list, persist)
		return
	}
	items, found := a.find(name, wireList)
	if found == missing {
		return
	}
	count := 0
	for rest := items; len(rest) > 0; count++ {
		_, rest = a.cutBlock(rest)
	}
	if count > most {
		a.Require(false, fmt.Sprintf("it has more than %d %s", most, name))
	}
	var loaded []T
	if count > 0 {
		loaded = make([]T, count)
	}
	a.loadEach(items, func(index int) { persist(&loaded[index]) })
	*list = loaded
}

// Map persists a map in the order of its keys. persist names the fields of a key and of its value. When loading, the
// entries are added to the map, which is made if need be.
func Map[K comparable, V any](a *Archive, name string, table *map[K]V, order func(K, K) int, persist func(*K, *V)) {
	var keys []K
	if !a.loading && len(*table) > 0 {
		keys = slices.SortedFunc(maps.Keys(*table), order)
	}
	// Out here, so that an entry allocates nothing.
	var entry, empty struct {
		key   K
		value V
	}
	a.Each(name, len(keys), func(index int) {
		entry = empty
		if !a.loading {
			entry.key, entry.value = keys[index], (*table)[keys[index]]
		}
		persist(&entry.key, &entry.value)
		if !a.loading {
			return
		}
		if *table == nil {
			*table = map[K]V{}
		}
		(*table)[entry.key] = entry.value
	})
}

// ByNumber is Map for keys that are whole numbers.
func ByNumber[K Integer, V any](a *Archive, name string, table *map[K]V, persist func(*V)) {
	Map(a, name, table, cmp.Compare, func(key *K, value *V) {
		Int(a, "key", key)
		persist(value)
	})
}

// Flags persists a map from whole numbers to truth values.
func Flags[K Integer](a *Archive, name string, table *map[K]bool) {
	ByNumber(a, name, table, func(value *bool) { Bool(a, "value", value) })
}

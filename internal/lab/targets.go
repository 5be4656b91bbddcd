package lab

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// expand returns an action for each name of its ranges, with every target under its own name. Two ranges go in pairs.
func (l *Lab) expand(action Action) ([]Action, error) {
	verb, targets, count := VerbOf(action), map[string][]string{}, 0
	for _, field := range verb.Fields {
		written := field.of(action)
		if field.Enum != nil && !slices.Contains(field.Enum, written.String()) {
			return nil, InvalidError{fmt.Errorf("%s takes %s, not %.40q", verb.Name, suggest.Or(field.Enum), written.String())}
		}
		if field.Kinds == nil || written.IsZero() {
			continue
		}
		found, err := l.namesFor(action, field)
		if err != nil {
			return nil, err
		}
		if count != 0 && count != len(found) {
			return nil, InvalidError{fmt.Errorf("%.60q stands for %d names, and the other target for %d; give as many of each", written.String(), len(found), count)}
		}
		targets[field.Name], count = found, len(found)
	}
	singles := make([]Action, max(count, 1))
	for index := range singles {
		singles[index], _ = verb.Make(func(field Field, value reflect.Value) error {
			value.Set(field.of(action))
			if targets[field.Name] != nil {
				value.SetString(targets[field.Name][index])
			}
			return nil
		})
	}
	return singles, nil
}

func (l *Lab) namesFor(action Action, field Field) (found []string, err error) {
	kinds := field.Kinds
	if own, is := action.(withTargetKinds); is {
		kinds, err = own.targetKinds()
		if err != nil {
			return nil, err
		}
	}
	targets, err := l.ResolveAll(field.of(action).String(), kinds...)
	for _, target := range targets {
		found = append(found, target.Name)
	}
	return found, err
}

// ResolveAll is Resolve for each name of a range.
func (l *Lab) ResolveAll(pattern string, kinds ...chassis.ItemKind) ([]Target, error) {
	all, err := names.Expand(pattern)
	if err != nil {
		return nil, InvalidError{err}
	}
	targets := make([]Target, len(all))
	for index, name := range all {
		targets[index], err = l.Resolve(name, kinds...)
		if err == nil {
			continue
		}
		// A server blade also goes by its bay.
		bay, noBay := l.Resolve(name, chassis.PartItem)
		if noBay != nil || l.HostIn(bay.Slot) == nil || !slices.Contains(kinds, HostItem) {
			return nil, err
		}
		targets[index] = room.HostTargets(l.HostIn(bay.Slot))[0]
	}
	return targets, nil
}

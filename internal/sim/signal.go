package sim

import "slices"

// Signal tells watchers of something, in the order they began to watch. The
// zero value has no watchers. Watchers run on the model's goroutine and must not block.
type Signal[T any] struct {
	watchers []*func(T)
}

// Watch calls f at each Emit until cancel is called.
func (s *Signal[T]) Watch(f func(T)) (cancel func()) {
	s.watchers = append(s.watchers, &f)
	return func() {
		// A copy, because an Emit may be ranging over the old list.
		s.watchers = slices.DeleteFunc(slices.Clone(s.watchers), func(w *func(T)) bool { return w == &f })
	}
}

// Emit calls every watcher.
func (s *Signal[T]) Emit(value T) {
	for _, watcher := range s.watchers {
		(*watcher)(value)
	}
}

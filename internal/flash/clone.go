package flash

import "slices"

// Clone returns a store that starts with the same files, and then goes its own way.
func (m *Memory) Clone() *Memory {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	clone := &Memory{}
	for name, file := range m.files {
		clone.put(name, slices.Clip(file.data))
	}
	return clone
}

package sm

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// keptMKeys is how many M_Keys a manager tries: a port that was unplugged
// while the key was changed still has an earlier one.
const keptMKeys = 4

// keyFirst returns a new list with one key in front of the others. A 0 behind it would open nothing more.
func keyFirst(first uint64, others []uint64) []uint64 {
	keys := []uint64{first}
	for _, key := range others {
		if key != 0 && !slices.Contains(keys, key) && len(keys) < keptMKeys {
			keys = append(keys, key)
		}
	}
	return keys
}

// likelyMKeys starts with the key that was last handed out, which a new setting has yet to replace.
func (m *Manager) likelyMKeys() []uint64 {
	keys := keyFirst(m.config.MKey, m.site.Memory.MKeys)
	if past := m.site.Memory.MKeys; len(past) > 0 && past[0] != 0 {
		return keyFirst(past[0], keys)
	}
	return keys
}

// rememberMKey records that the configured key has been handed out.
func (m *Manager) rememberMKey(key uint64) {
	memory := m.site.Memory
	keys := keyFirst(key, memory.MKeys)
	m.requester.mkeys = keys
	if !slices.Equal(keys, memory.MKeys) && !slices.Equal(keys, []uint64{0}) {
		memory.MKeys = keys
		memory.Changed.Emit(struct{}{})
	}
}

// guard writes the M_Key settings into an end port's PortInfo.
func (c *Config) guard(info mad.PortInfo) {
	info.SetMKey(c.MKey)
	info.SetMKeyProtection(0)
	info.SetMKeyLeaseSeconds(0)
	if c.MKey != 0 {
		info.SetMKeyProtection(c.MKeyProtection)
		info.SetMKeyLeaseSeconds(c.MKeyLeaseSeconds)
	}
}

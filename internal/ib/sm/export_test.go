package sm

// ForgetUnrest makes the next few sweeps whole ones, and changes nothing else.
func (m *Manager) ForgetUnrest() { m.unrest.run = 0 }

// Memory returns what the manager keeps in flash.
func (m *Manager) Memory() *Memory { return m.site.Memory }

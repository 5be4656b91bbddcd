package sma

import "slices"

// Hung reports that the agent answers no request of any kind, which is how a crashed host shows.
func (a *Agent) Hung() bool {
	return slices.ContainsFunc(a.impairments, func(i *Impairment) bool {
		return i.Loss >= 1 && i.Class == 0 && i.Method == 0 && i.Attribute == 0 && i.Port == 0
	})
}

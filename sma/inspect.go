package sma

import "github.com/isrsim/isrsim/internal/ib/mad"

// Ignores reports whether the agent leaves every request like this one unanswered. It changes nothing.
func (a *Agent) Ignores(request mad.MAD) bool {
	for _, impairment := range a.impairments {
		if impairment.Loss >= 1 && impairment.covers(request) {
			return true
		}
	}
	return false
}

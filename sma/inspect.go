package sma

import (
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Treats returns the largest share of requests like this one that an impairment loses, and how late the others are answered. It changes nothing.
func (a *Agent) Treats(request mad.MAD) (loss float64, delay time.Duration) {
	for _, impairment := range a.impairments {
		if impairment.covers(request) {
			loss, delay = max(loss, impairment.Loss), delay+impairment.Delay
		}
	}
	return loss, delay
}

// Ignores reports whether the agent leaves every request like this one unanswered. It changes nothing.
func (a *Agent) Ignores(request mad.MAD) bool {
	loss, _ := a.Treats(request)
	return loss >= 1
}
